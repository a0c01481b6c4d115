"""Columns as a reader found them, before they have a kind."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from reportgen.sources.names import plain_spellings
from reportgen.sources.source import ReadingNote

LONG_NUMBER = 1e15
"""Whole numbers from here up may lose digits as floats, so readers hand them over as text."""

_EXACT_INTEGERS = 2**53
MICROSECONDS_A_DAY = 86_400_000_000


def has_long_numbers(values: np.ndarray) -> bool:
    is_long = np.abs(values) >= LONG_NUMBER
    return bool(is_long.any() and np.isfinite(values[is_long]).any())


def spell_number(value: float) -> str:
    """One spelling for a number, whatever stored it."""
    return str(int(value)) if float(value).is_integer() and abs(value) <= _EXACT_INTEGERS else repr(float(value))


def stored_number(text: str) -> int | float:
    """The reverse of `spell_number`."""
    return int(text) if text.lstrip("-").isdecimal() else float(text)


class InFrame(NamedTuple):
    """How a DataFrame held a column, so that a user's model can be given the like."""

    label: Hashable
    dtype: Any


@dataclass(frozen=True, eq=False)
class Cells:
    """Floats with NaN for a gap, or codes into `texts` with -1 for a gap. Every text is distinct and in use."""

    values: np.ndarray
    texts: np.ndarray | None = None
    stored_numbers: frozenset[str] = frozenset()
    """The texts that spell what the source stored as a number. Their decimal mark is never in doubt."""
    stored_as: Literal["date", "category"] | None = None
    """What the source itself says of the column. Dates are floats that count days since 1970."""
    in_frame: InFrame | None = None
    originals: np.ndarray | None = None
    """Each cell as the source gave it, where the rest does not tell: as an object, or as ASCII bytes for text."""
    decimal_mark: str = ""
    """Empty if the floats were whole numbers in the source, since pandas reads 1 and 1.0 differently."""
    files: tuple["Cells", ...] = ()
    """The cells of the main table and of the test table as each was read, if these are the two joined."""

    @classmethod
    def from_moments(cls, moments: np.ndarray) -> Self:
        """From NumPy's datetime64."""
        days = moments.astype("datetime64[us]").view(np.int64) / MICROSECONDS_A_DAY
        return cls(np.where(np.isnat(moments), np.nan, days), stored_as="date")

    @classmethod
    def from_codes(
        cls, codes: np.ndarray, texts: Sequence[str | None] | np.ndarray, stored_numbers: frozenset[str] = frozenset()
    ) -> Self:
        """`texts` may repeat, be unused, or be None for a gap."""
        spelled = np.array(texts, dtype=object)
        spelled[np.bincount(codes + 1, minlength=len(spelled) + 1)[1:] == 0] = None
        merged, distinct = pd.factorize(spelled)
        return cls(np.append(merged, -1).astype(np.int32)[codes], distinct, stored_numbers)

    @classmethod
    def join(cls, parts: Sequence["Cells"]) -> "Cells":
        """The parts, one below the other."""
        in_frame = next((part.in_frame for part in parts if part.in_frame), None)
        if len(parts) == 1:
            return parts[0]
        originals, kept = None, [part.originals.dtype.kind for part in parts if part.originals is not None]
        if kept:
            all_bytes = kept == ["S"] * len(parts)
            originals = np.concatenate([part.originals if all_bytes else part.as_objects() for part in parts])
        mark = max(part.decimal_mark for part in parts)
        return replace(cls._joined(parts), in_frame=in_frame, originals=originals, decimal_mark=mark)

    @classmethod
    def _joined(cls, parts: Sequence["Cells"]) -> "Cells":
        stored_as = next((part.stored_as for part in parts if part.stored_as), None)
        if all(part.texts is None and (part.stored_as == stored_as or np.isnan(part.values).all()) for part in parts):
            return cls(np.concatenate([part.values for part in parts]), stored_as=stored_as)
        parts = [part.as_text() for part in parts]
        merged, distinct = pd.factorize(np.concatenate([part.distinct for part in parts]))
        renumbered = np.split(merged, np.cumsum([len(part.distinct) for part in parts[:-1]]))
        codes = [np.append(new, -1).astype(np.int32)[part.values] for new, part in zip(renumbered, parts, strict=True)]
        stored_numbers = frozenset().union(*(part.stored_numbers for part in parts))
        return cls(np.concatenate(codes), distinct, stored_numbers, "category" if stored_as == "category" else None)

    def followed_by(self, test: "Cells") -> "Cells":
        joined, files = Cells.join([self, test]), (self, test)
        if joined.texts is None:  # views, so that the numbers are held only once
            first, second = np.split(joined.values, [len(self.values)])
            files = (replace(self, values=first), replace(test, values=second))
        return replace(joined, files=files)

    @property
    def distinct(self) -> np.ndarray:
        """The texts, of which a column of floats has none."""
        return np.empty(0, dtype=object) if self.texts is None else self.texts

    @cached_property
    def plain(self) -> list[str]:
        """The `plain_spelling` of each text."""
        return plain_spellings(self.distinct)

    @property
    def counts(self) -> np.ndarray:
        """How many cells hold each text."""
        return np.bincount(self.values + 1, minlength=len(self.distinct) + 1)[1:]

    def as_text(self) -> "Cells":
        if self.texts is not None:
            return self
        codes, numbers = pd.factorize(self.values + 0.0)
        if self.stored_as == "date":
            moments = np.round(numbers * MICROSECONDS_A_DAY).astype(np.int64).view("datetime64[us]")
            return Cells.from_codes(codes, np.datetime_as_string(moments, unit="us" if (numbers % 1).any() else "D"))
        texts = [spell_number(number) for number in numbers.tolist()]
        return Cells(codes.astype(np.int32), np.array(texts, dtype=object), frozenset(texts))

    def as_objects(self) -> np.ndarray:
        """Each cell as the source gave it, with None for a gap."""
        if self.originals is not None:
            return (self.originals.astype(str) if self.originals.dtype.kind == "S" else self.originals).astype(object)
        if self.texts is None and self.stored_as != "date":
            whole = not self.decimal_mark and not (self.values % 1 > 0).any() and not np.isinf(self.values).any()
            numbers = np.nan_to_num(self.values).astype(np.int64) if whole else self.values
            return np.where(np.isnan(self.values), np.array(None), numbers.astype(object))
        cells = self.as_text()
        objects = [stored_number(text) if text in cells.stored_numbers else text for text in cells.distinct]
        return np.array([*objects, None], object)[cells.values]

    def respell(self, texts: Sequence[str | None] | np.ndarray) -> "Cells":
        """The same cells with each text replaced by its counterpart."""
        return replace(Cells.from_codes(self.values, texts, self.stored_numbers), stored_as=self.stored_as)

    def without(self, unwanted: np.ndarray) -> "Cells":
        """The same cells with gaps in place of the texts that the mask picks."""
        if not unwanted.any():
            return self
        codes = np.append(np.where(unwanted, -1, np.cumsum(~unwanted) - 1), -1).astype(np.int32)
        return replace(self, values=codes[self.values], texts=self.distinct[~unwanted])

    def spread(self, by_text: np.ndarray) -> np.ndarray:
        """One float for each cell, from one for each text."""
        return np.append(by_text, np.nan)[self.values]

    def take(self, rows: np.ndarray) -> "Cells":
        originals = None if self.originals is None else self.originals[rows]
        taken = replace(self, values=self.values[rows], originals=originals)
        return taken if self.texts is None else taken.without(taken.counts == 0)

    def text_at(self, row: int) -> str:
        """One cell as text, empty for a gap."""
        value = self.values[row]
        if self.texts is None:
            return "" if np.isnan(value) else self.take(np.array([row])).as_text().distinct[0]
        return "" if value < 0 else self.texts[value]


class Habits(NamedTuple):
    """How a text file writes its cells, which no longer shows in the columns that its reader has made floats of."""

    decimal_marks: frozenset[str] = frozenset()
    gap_words: frozenset[str] = frozenset()
    semicolons: bool = False

    def together_with(self, other: "Habits") -> "Habits":
        marks, words = self.decimal_marks | other.decimal_marks, self.gap_words | other.gap_words
        return Habits(marks, words, self.semicolons or other.semicolons)


@dataclass
class Sheet:
    """What a reader found."""

    header: list[str] | None
    columns: list[Cells]
    notes: list[ReadingNote] = field(default_factory=list)
    habits: Habits = field(default_factory=Habits)
    lines: np.ndarray | None = None
    """The line of the file, or the row of the worksheet, on which each row starts. None where rows are only counted."""

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @property
    def row_lines(self) -> np.ndarray:
        return np.arange(1, self.rows + 1) if self.lines is None else self.lines
