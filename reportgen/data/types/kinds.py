"""Giving each column its kind and its values."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.config.data import DataConfig
from reportgen.data.table import Column, Kind
from reportgen.data.types import vocabulary
from reportgen.data.types.conventions import Conventions
from reportgen.data.types.dates import Dates, dates_from_numbers, days_of, days_of_serials, outside_calendar
from reportgen.data.types.drafts import Draft, Drafter, is_boolean
from reportgen.data.types.gap_words import gaps_among_text, words_for_gaps
from reportgen.data.types.identifiers import DistinctRows, is_numeric_key, kind_of_text
from reportgen.data.types.levels import sorted_levels
from reportgen.data.types.numbers import Numbers, equal_as_stored
from reportgen.data.types.spellings import merge_spellings
from reportgen.errors import InputError
from reportgen.sources.cells import Cells
from reportgen.sources.names import plain_spelling
from reportgen.sources.numbers import read_number
from reportgen.sources.source import ReadingNote


class Typist:
    """Types the columns of one table together, since one column can settle how another spells numbers or dates."""

    def __init__(self, config: DataConfig, conventions: Conventions, rows: DistinctRows) -> None:
        self.config, self.conventions, self.rows = config, conventions, rows
        self._gap_words: frozenset[str] = frozenset()
        self._noted: dict[tuple[Any, ...], list[str]] = {}

    def type_columns(self, columns: dict[str, Cells]) -> dict[str, Column]:
        drafter = Drafter(self.config, self._note)
        drafts = [drafter.draft(name, cells) for name, cells in columns.items()]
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

    def _finish(self, draft: Draft) -> Column:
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

    def _column(self, draft: Draft) -> Column:
        name, cells = draft.name, draft.cells
        if draft.dates:
            return self._of_dates(draft, draft.dates)
        if cells.stored_as == "date":
            self._note("dates", name, order=None)
            return self._of_days(draft, cells.values)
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

    def _of_numbers(self, draft: Draft, values: np.ndarray) -> Column:
        name = draft.name
        if markers := [reading for reading in map(read_number, draft.markers) if reading]:
            marked = equal_as_stored(values, [marker.value for marker in markers])
            if marked.any():
                self._note("missing-markers", name)
                values = np.where(marked, np.nan, values)
        if draft.wanted in ("category", "text") and not np.isnan(values).all():
            return self._of_levels(replace(draft, cells=Cells(values)))
        finite = np.isfinite(values)
        non_finite = int(np.count_nonzero(np.isinf(values)))
        # One NaN and one zero, so that equal tables have equal bytes. In place, to hold the table only once, unless
        # that would erase an infinity from cells that may be typed again.
        values = values.copy() if non_finite else np.require(values, requirements=["WRITEABLE", "C_CONTIGUOUS"])
        values[~finite] = np.nan
        values += 0.0
        if draft.stray_cells:
            self._note("stray-cells", name)
        kind: Kind = "number"
        if not finite.any():
            kind = "number" if non_finite else "empty"
        elif dated := self._as_days(draft, values):
            self._note("numeric-dates", name, spelling=dated[1])
            return replace(self._of_days(draft, dated[0]), non_finite=non_finite)
        elif self._is_declared_key(draft) or (self._is_free(draft) and is_numeric_key(name, values, self.rows)):
            kind = "identifier"
        return Column(name, kind, values, None, non_finite, draft.numeric_cells, draft.stray_cells)

    def _as_days(self, draft: Draft, values: np.ndarray) -> tuple[np.ndarray, str] | None:
        """Days for numbers that are declared as dates, or that are a spreadsheet's days under the name of a date."""
        if draft.wanted == "date":
            if not (dated := dates_from_numbers(values)):
                raise _not_as_declared(draft.name, "date")
            return dated
        is_open = self._is_free(draft) or (draft.wanted is None and draft.name == self.config.time)
        has_unit = draft.numbers and draft.numbers.unit
        days = days_of_serials(values) if is_open and not has_unit and vocabulary.names_a_date(draft.name) else None
        return None if days is None else (days, "serial")

    def _of_dates(self, draft: Draft, dates: Dates) -> Column:
        order = self.conventions.order_for(draft.name, dates)
        self._note("dates", draft.name, order=order)
        if not dates.found.all():
            self._note("stray-dates", draft.name)
        return self._of_days(draft, draft.cells.spread(dates.month_first if order == "month" else dates.day_first))

    def _of_days(self, draft: Draft, days: np.ndarray) -> Column:
        name = draft.name
        if (marked := np.isin(days, days_of(draft.markers))).any():
            self._note("missing-markers", name)
        if (impossible := outside_calendar(days)).any():
            self._note("stray-dates", name)
        days = np.where(marked | impossible, np.nan, days)
        return Column(name, "empty" if np.isnan(days).all() else "date", days)

    def _of_levels(self, draft: Draft) -> Column:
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
        elif draft.wanted is None and len(cells.distinct) <= 2 and is_boolean(cells):
            kind = "boolean"
        elif self._is_free(draft):
            kind = kind_of_text(draft.name, cells, self.rows)
        return Column(draft.name, kind, cells.values, cells.distinct, 0, draft.numeric_cells, draft.stray_cells)

    def _is_declared_key(self, draft: Draft) -> bool:
        return draft.wanted == "identifier" or (self._is_free(draft) and draft.name == self.config.id)

    def _is_free(self, draft: Draft) -> bool:
        """Whether the config leaves it open that the column is an identifier or free text."""
        return draft.wanted is None and draft.name not in (
            self.config.target,
            self.config.time,
            self.config.group,
            self.config.weight,
        )


def _not_as_declared(name: str, kind: str) -> InputError:
    if kind == "date":
        return InputError(
            f"`data.types` makes '{name}' a date, but its cells do not read as dates. "
            "Say how they are written in `data.date_format`, such as %d/%m/%Y.",
            key="data.date_format",
        )
    return InputError(f"`data.types` makes '{name}' a number, but none of its cells is one.", key="data.types")
