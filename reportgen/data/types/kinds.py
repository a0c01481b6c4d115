"""Giving each column its kind and its values."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.config.data import DataConfig
from reportgen.data.table import Column, Kind
from reportgen.data.types.conventions import Conventions
from reportgen.data.types.dates import Dates, dates_from_numbers, days_of, fits_format, outside_calendar, read_dates
from reportgen.data.types.durations import read_durations
from reportgen.data.types.gap_words import gaps_among_text, words_for_gaps
from reportgen.data.types.identifiers import DistinctRows, is_numeric_key, kind_of_text
from reportgen.data.types.levels import among, mask, sorted_levels, unwrap
from reportgen.data.types.numbers import Numbers, equal_as_stored, read_numbers
from reportgen.data.types.periods import may_be_calendar, spell_as_dates
from reportgen.data.types.spellings import merge_spellings, spelled_as
from reportgen.errors import InputError
from reportgen.sources import gaps
from reportgen.sources.cells import Cells
from reportgen.sources.names import plain_spelling
from reportgen.sources.numbers import read_number
from reportgen.sources.source import ReadingNote

_BOOLEANS = ({"yes", "no"}, {"true", "false"}, {"y", "n"}, {"t", "f"})
_CODE = re.compile(r"\s*(?:[A-Za-z]{1,4}[-_/]?\d{3,}\w*|\d{4,}[-_/]?[A-Z]{1,2})\s*")
_ZERO_LED = re.compile(r"\s*0\d+\s*")
_LONG = re.compile(r"\s*\d{16,}\s*")
_CAPITALS = re.compile(r"\s*[A-Z]{2,6}\s*")
_FEW_LEVELS = 10


@dataclass(eq=False)
class _Draft:
    """A column whose cells have been read in every way that they allow."""

    name: str
    cells: Cells
    wanted: str | None
    numbers: Numbers | None = None
    dates: Dates | None = None
    numeric_cells: int = 0
    stray_cells: int = 0
    gap_words: frozenset[str] = frozenset()
    """The words such as NA that stand among its numbers, dates or booleans."""

    @property
    def is_text(self) -> bool:
        return self.cells.texts is not None and not (self.numbers or self.dates)

    def keep(self, cells: Cells) -> None:
        """Go on with these cells, which have gaps where words such as NA stood."""
        self.gap_words |= gaps.TOOL_WORDS.intersection(self.cells.plain)
        self.cells = cells


class Typist:
    """Types the columns of one table together, since one column can settle how another spells numbers or dates."""

    def __init__(self, config: DataConfig, conventions: Conventions, rows: DistinctRows) -> None:
        self.config, self.conventions, self.rows = config, conventions, rows
        self._gap_words: frozenset[str] = frozenset()
        self._noted: dict[tuple[Any, ...], list[str]] = {}

    def type_columns(self, columns: dict[str, Cells]) -> dict[str, Column]:
        drafts = [self._draft(name, cells) for name, cells in columns.items()]
        for draft in drafts:
            self.conventions.learn(draft.numbers, draft.dates)
        among_values = self.conventions.gap_words.union(*(draft.gap_words for draft in drafts))
        self._gap_words = words_for_gaps(
            [draft.cells for draft in drafts if draft.is_text], among_values, columns.values()
        )
        names = Counter(map(plain_spelling, columns))
        return {
            draft.name: replace(self._finish(draft), has_namesake=names[plain_spelling(draft.name)] > 1)
            for draft in drafts
        }

    @property
    def notes(self) -> list[ReadingNote]:
        return [ReadingNote(code, {**dict(facts), "columns": names}) for (code, *facts), names in self._noted.items()]

    def _note(self, code: str, name: str, **facts: Any) -> None:
        names = self._noted.setdefault((code, *facts.items()), [])
        if name not in names[-1:]:
            names.append(name)

    def _markers(self, name: str) -> list[str]:
        missing = self.config.missing
        return missing.get(name, []) if isinstance(missing, dict) else missing

    def _draft(self, name: str, cells: Cells) -> _Draft:
        draft = _Draft(name, cells, self.config.types.get(name))
        if draft.wanted:
            self._note("declared-type", name, kind=draft.wanted)
        if cells.stored_as == "date":
            if draft.wanted == "date" or (draft.wanted is None and name != self.config.target):
                return draft
            draft.cells = cells.as_text()
        elif self._is_declared_date(draft) and cells.texts is None and may_be_calendar(cells.values):
            draft.cells = cells.as_text()  # 6.2024 and 20240131 are dates by their digits, not by their size
        if draft.cells.texts is not None:
            draft.cells = self._cleaned(name, draft.cells)
            if draft.wanted in (None, "number", "date"):
                self._read_values(draft)
        return draft

    def _cleaned(self, name: str, cells: Cells) -> Cells:
        cells, changes = unwrap(cells.without(among(cells, gaps.ALWAYS)))
        for code in changes:
            self._note(code, name)
        if (marked := spelled_as(cells, self._markers(name), name in self.config.keep_case)).any():
            self._note("missing-markers", name)
        return cells.without(marked | among(cells, gaps.ALWAYS))

    def _read_values(self, draft: _Draft) -> None:
        """Fill in the draft's dates or its numbers, if the column holds either."""
        cells = draft.cells.without(among(draft.cells, gaps.AMONG_VALUES))
        if not len(cells.distinct):
            draft.keep(cells)
        elif _is_boolean(cells) and len(set(cells.plain)) == 2:
            # Beside yes and no, none is a third answer. Beside true and false, it is Python's gap.
            answers = gaps.ANSWERS if "true" not in cells.plain else frozenset()
            draft.keep(draft.cells.without(among(draft.cells, gaps.AMONG_VALUES - answers)))
        elif not self._read_dates(draft, cells) and not self._is_stored_category(draft):
            if (seconds := read_durations(cells, declared=draft.wanted == "number")) is None:
                self._read_numbers(draft, cells)
            else:
                self._note("durations", draft.name)
                draft.keep(cells)
                draft.cells = Cells(cells.spread(seconds))
                if stray_cells := int(cells.counts[np.isnan(seconds)].sum()):
                    draft.numeric_cells, draft.stray_cells = int(cells.counts.sum()) - stray_cells, stray_cells

    def _read_dates(self, draft: _Draft, cells: Cells) -> bool:
        if draft.wanted == "number" or (draft.wanted is None and draft.name == self.config.target):
            return False
        date_format, declared = self.config.date_format, self._is_declared_date(draft)
        if declared and not fits_format(cells, date_format) and (spelled := spell_as_dates(draft.name, cells)):
            self._note("period-dates", draft.name)
            cells, date_format = spelled, None
        dates = read_dates(cells, date_format)
        if dates and _are_dates(dates, cells, declared or bool(date_format)):
            draft.keep(cells)
            draft.dates = dates
        return draft.dates is not None

    def _read_numbers(self, draft: _Draft, cells: Cells) -> None:
        numbers = read_numbers(cells, self.config.decimal)
        found = numbers.found
        if not found.any():
            return
        counts = cells.counts
        if not found.all():
            draft.numeric_cells, draft.stray_cells = int(counts[found].sum()), int(counts[~found].sum())
        if draft.wanted or (draft.name == self.config.time and draft.stray_cells < counts.sum() / 2):
            is_number = True
        elif _are_codes(cells, numbers):
            self._note("digit-codes", draft.name)
            draft.keep(cells)
            is_number = False
        else:
            is_target = draft.name == self.config.target
            is_number = not draft.stray_cells or _has_few_strays(draft, cells, numbers, is_target)
        if is_number:
            draft.keep(cells)
            draft.numbers = numbers

    def _finish(self, draft: _Draft) -> Column:
        try:
            column = self._column(draft)
        except InputError:
            if draft.name not in self.config.drop or draft.name == self.config.time:
                raise
            return self._of_levels(replace(draft, wanted="category"))
        if draft.name == self.config.time and column.kind not in ("date", "number"):
            raise InputError(
                f"Column '{draft.name}' holds neither dates nor numbers, so it cannot put the rows in order of time. "
                "If it does hold dates, say how they are written in `data.date_format`.",
                key="data.time",
            )
        return column

    def _column(self, draft: _Draft) -> Column:
        name, cells = draft.name, draft.cells
        if draft.dates:
            return self._of_dates(draft, draft.dates)
        if cells.stored_as == "date":
            self._note("dates", name, order=None)
            return self._of_days(name, cells.values)
        if draft.numbers:
            return self._of_numbers(draft, cells.spread(self._spelled_numbers(name, draft.numbers, cells)))
        if cells.texts is None:
            return self._of_numbers(draft, cells.values)
        if not len(cells.texts):
            return Column(name, "empty", np.full(len(cells.values), np.nan))
        if draft.wanted in ("number", "date"):
            raise _not_as_declared(name, draft.wanted)
        return self._of_levels(draft)

    def _spelled_numbers(self, name: str, numbers: Numbers, cells: Cells) -> np.ndarray:
        mark = self.conventions.decimal_for(name, numbers, cells)
        if mark == "," and any("," in text for text in cells.distinct):
            self._note("decimal-comma", name)
        other_mark = "," if mark == "." else "."
        typed = (text for text in cells.distinct[numbers.found] if text not in cells.stored_numbers)
        if numbers.grouped or (len(numbers.marks) < 2 and any(other_mark in text for text in typed)):
            self._note("thousands", name)
        if numbers.unit:
            self._note("percent" if numbers.unit == "%" else "currency", name)
        return numbers.values(mark)

    def _of_numbers(self, draft: _Draft, values: np.ndarray) -> Column:
        name = draft.name
        if markers := [reading for reading in map(read_number, self._markers(name)) if reading]:
            marked = equal_as_stored(values, [marker.value for marker in markers])
            if marked.any():
                self._note("missing-markers", name)
                values = np.where(marked, np.nan, values)
        if draft.wanted in ("category", "text") and not np.isnan(values).all():
            return self._of_levels(replace(draft, cells=Cells(values)))
        finite = np.isfinite(values)
        non_finite = int(np.count_nonzero(np.isinf(values)))
        # One NaN and one zero, so that equal tables have equal bytes. Most columns need no copy for that.
        if non_finite or np.signbit(values[~finite | (values == 0)]).any():
            values = np.where(finite, values + 0.0, np.nan)
        values = np.ascontiguousarray(values)
        if draft.stray_cells:
            self._note("stray-cells", name)
        kind: Kind = "number"
        if not finite.any():
            kind = "number" if non_finite else "empty"
        elif draft.wanted == "date":
            if not (dated := dates_from_numbers(values)):
                raise _not_as_declared(name, "date")
            values, kind = dated[0], "date"
            self._note("numeric-dates", name, spelling=dated[1])
        elif self._is_declared_key(draft) or (self._is_free(draft) and is_numeric_key(name, values, self.rows)):
            kind = "identifier"
        return Column(name, kind, values, None, non_finite, draft.numeric_cells, draft.stray_cells)

    def _of_dates(self, draft: _Draft, dates: Dates) -> Column:
        order = self.conventions.order_for(draft.name, dates)
        self._note("dates", draft.name, order=order)
        if not dates.found.all():
            self._note("stray-dates", draft.name)
        return self._of_days(draft.name, draft.cells.spread(dates.month_first if order == "month" else dates.day_first))

    def _of_days(self, name: str, days: np.ndarray) -> Column:
        if (marked := np.isin(days, days_of(self._markers(name)))).any():
            self._note("missing-markers", name)
        if (impossible := outside_calendar(days)).any():
            self._note("stray-dates", name)
        days = np.where(marked | impossible, np.nan, days)
        return Column(name, "empty" if np.isnan(days).all() else "date", days)

    def _of_levels(self, draft: _Draft) -> Column:
        cells = draft.cells.as_text()
        if (gap_words := gaps_among_text(cells, self._gap_words)).any():
            self._note("gap-words", draft.name)
            cells = cells.without(gap_words)
        merged = merge_spellings(cells, keep_case=draft.name in self.config.keep_case)
        if merged is not cells:
            self._note("merged-spellings", draft.name)
        cells = sorted_levels(merged)
        kind: Kind = "category"
        if self._is_declared_key(draft):
            kind = "identifier"
        elif draft.wanted == "text":
            kind = "text"
        elif draft.wanted is None and len(cells.distinct) <= 2 and _is_boolean(cells):
            kind = "boolean"
        elif self._is_free(draft):
            kind = kind_of_text(draft.name, cells, self.rows)
        return Column(draft.name, kind, cells.values, cells.distinct, 0, draft.numeric_cells, draft.stray_cells)

    def _is_stored_category(self, draft: _Draft) -> bool:
        """Whether the source calls it a category, as of store numbers, and the config asks for no numbers."""
        is_quantity = draft.name == self.config.target and self.config.task == "regression"
        return draft.cells.stored_as == "category" and not (
            draft.wanted or is_quantity or self._is_declared_date(draft)
        )

    def _is_declared_date(self, draft: _Draft) -> bool:
        return draft.wanted == "date" or (draft.wanted is None and draft.name == self.config.time)

    def _is_declared_key(self, draft: _Draft) -> bool:
        return draft.wanted == "identifier" or (self._is_free(draft) and draft.name == self.config.id)

    def _is_free(self, draft: _Draft) -> bool:
        """Whether the config leaves it open that the column is an identifier or free text."""
        return draft.wanted is None and draft.name not in (self.config.target, self.config.time, self.config.group)


def _is_boolean(cells: Cells) -> bool:
    if len(cells.distinct) > _FEW_LEVELS:
        return False
    words = set(cells.plain)
    # A lone F or N is more likely a code than an answer.
    return words in _BOOLEANS or (len(words) == 1 and any(words < pair for pair in _BOOLEANS[:2]))


def _are_dates(dates: Dates, cells: Cells, declared: bool) -> bool:
    counts, found = cells.counts, dates.found
    dated, strays = counts[found].sum(), counts[~found].sum()
    return bool(dated > strays and (declared or strays <= max(1, 0.05 * dated)))


def _are_codes(cells: Cells, numbers: Numbers) -> bool:
    """Whether the digits matter as digits: 007 is not 7, and a float cannot hold a 20-digit key."""
    texts = cells.distinct[numbers.found]
    if not all(text.strip().isdecimal() for text in texts):
        return False
    return any(map(_ZERO_LED.fullmatch, texts)) or bool(mask(texts, _LONG.fullmatch).mean() > 0.5)


def _has_few_strays(draft: _Draft, cells: Cells, numbers: Numbers, is_target: bool) -> bool:
    """Whether a mixed column is measurements with stray words, and not codes or levels of which some are digits."""
    found = numbers.found
    strays, distinct_numbers = cells.distinct[~found], int(found.sum())
    if all(text.strip().isdecimal() for text in cells.distinct[found]) and mask(strays, _CODE.fullmatch).mean() >= 0.5:
        return False
    share = draft.stray_cells / (draft.stray_cells + draft.numeric_cells)
    if distinct_numbers <= _FEW_LEVELS and draft.numeric_cells > 2 * distinct_numbers:
        # As in 0, 1, 2, 3+. Levels lose nothing here, and a target's odd label stays a class.
        return not is_target and (share <= 0.02 or draft.stray_cells == 1)
    few_words = len(strays) <= 3 and distinct_numbers > 2 * len(strays)
    return share <= 0.1 or (few_words and (share <= 0.5 or distinct_numbers > 2 * _FEW_LEVELS))


def _not_as_declared(name: str, kind: str) -> InputError:
    if kind == "date":
        return InputError(
            f"`data.types` makes '{name}' a date, but its cells do not read as dates. "
            "Say how they are written in `data.date_format`, such as %d/%m/%Y.",
            key="data.date_format",
        )
    return InputError(f"`data.types` makes '{name}' a number, but none of its cells is one.", key="data.types")
