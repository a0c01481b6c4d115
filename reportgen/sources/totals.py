"""Rows of totals and subtotals, as a spreadsheet's Subtotal command or a pivot table adds them.

A label alone proves nothing, since Total is also a firm and "Very Good" also follows "Good". So every row with the
label must also add up the rows beside it, or be empty where no record is. Without a known label, the
rows that leave a column empty are totals if each of their numbers is such a sum.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

from reportgen.sources import gaps
from reportgen.sources.cells import Cells, Sheet
from reportgen.sources.names import plain_spelling
from reportgen.sources.numbers import read_number

_TOTAL = r"(?:grand |overall |sub[- ]?|sous-)?(?:totals?|totale|totaal|sum|summe|gesamt(?:ergebnis)?|итого|合计|合計)"
_ONLY_TOTAL = re.compile(rf"{_TOTAL}(?: g[eé]n[eé]ral)?:?")
_WITH_TOTAL = re.compile(rf"(?:{_TOTAL}|grand)\b.*|.*\b{_TOTAL}:?")
_ROUNDING = 1e-3
_MOST_LABELS = 20_000
"""In a column with more different texts, only the last row is tried. Such a table is no printed report."""


@dataclass(frozen=True, eq=False)
class _Label:
    column: Cells
    rows: np.ndarray
    says_only_total: bool
    has_no_other_words: bool


def total_rows(sheet: Sheet) -> np.ndarray:
    labels = [label for column in sheet.columns if sheet.rows > 2 for label in _labels_in(column, sheet)]
    records = _Records(sheet, _rows_of(labels))
    return _rows_of([label for label in labels if all(records.exclude(label, row) for row in label.rows)])


def unlabelled_total_rows(sheet: Sheet) -> np.ndarray:
    amounts = cache(_amounts)
    numbers_first = sorted(sheet.columns, key=lambda column: column.texts is not None)  # texts are slow to add up
    for column in sheet.columns:
        rows = np.flatnonzero(_is_empty(column)) if len(column.distinct) <= _MOST_LABELS else np.empty(0, int)
        if 0 < len(rows) < sheet.rows / 2 and all(
            _only_adds_up(numbers_first, amounts, rows, int(row)) for row in rows
        ):
            return rows
    return np.empty(0, int)


def _only_adds_up(columns: list[Cells], amounts: Callable[[Cells], np.ndarray], totals: np.ndarray, row: int) -> bool:
    """Of the records since the total before, or of all. One sum must exceed every record, which rules out chance."""
    earlier, exceeds = totals[totals < row], False
    for column in columns:
        if (value := _amount(column.text_at(row))) and np.isfinite(value):
            values = amounts(column)
            since = values[earlier[-1] + 1 if len(earlier) else 0 : row]
            if not np.isclose([np.nansum(since), np.nansum(np.delete(values[:row], earlier))], value, _ROUNDING).any():
                return False
            exceeds |= not (np.abs(np.delete(values, totals)) >= abs(value)).any()
    return exceeds


def _rows_of(labels: list[_Label]) -> np.ndarray:
    return np.unique(np.concatenate([np.empty(0, int), *(label.rows for label in labels)]))


def _labels_in(column: Cells, sheet: Sheet) -> Iterator[_Label]:
    """Such as "Total" and "North Total", or in any language "North" and one more word, beside the rows of North."""
    if column.texts is None:
        return
    codes = range(len(column.texts)) if len(column.texts) <= _MOST_LABELS else {column.values[-1]} - {-1}
    texts = {code: plain_spelling(column.texts[code]) for code in codes}
    known = {text: code for code, text in texts.items() if text}
    rows_by_code = cache(lambda: pd.Series(column.values).groupby(column.values).indices)
    for code, text in texts.items():
        groups = [known[part] for part in (text.partition(" ")[2], text.rpartition(" ")[0]) if part in known]
        has_total = _WITH_TOTAL.fullmatch(text)
        if not (groups or has_total):
            continue
        rows = rows_by_code()[code] if len(texts) > 1 else np.flatnonzero(column.values == code)
        beside = column.values[np.clip([rows - 1, rows + 1], 0, sheet.rows - 1)]
        if has_total or np.isin(beside, groups).any(axis=0).all():
            is_bare = all(_has_no_other_words(sheet, column, row) for row in map(int, rows))
            if (only_total := bool(_ONLY_TOTAL.fullmatch(text))) or is_bare:
                yield _Label(column, rows, only_total, is_bare)


def _has_no_other_words(sheet: Sheet, labelled: Cells, row: int) -> bool:
    """The names of wider groups, to the left of the label, are repeated from the row above and do not count."""
    place = sheet.columns.index(labelled)
    return all(
        gaps.is_gap(text := column.text_at(row))
        or read_number(text)
        or (at < place and text == column.text_at(row - 1))
        for at, column in enumerate(sheet.columns)
        if at != place and (column.texts is not None or column.stored_as == "date")
    )


@dataclass(eq=False)
class _Records:
    """The rows of the sheet other than `candidates`, which may be totals."""

    sheet: Sheet
    candidates: np.ndarray

    def exclude(self, label: _Label, row: int) -> bool:
        if label.has_no_other_words:
            is_last_line = label.says_only_total and label.column is self.sheet.columns[0] and len(label.rows) == 1
            if (is_last_line and row == self.sheet.rows - 1) or self._is_empty_where_none_is(row):
                return True
        sums = self._sums_in(row, label)
        return any(sums) if label.says_only_total else bool(sums) and all(sums)

    def _is_empty_where_none_is(self, row: int) -> bool:
        return any(gaps.is_gap(column.text_at(row)) for column in self._always_filled)

    @cached_property
    def _always_filled(self) -> list[Cells]:
        return [column for column in self.sheet.columns if not np.delete(_is_empty(column), self.candidates).any()]

    def _sums_in(self, row: int, label: _Label) -> list[bool]:
        """For each number of the row, whether it is the sum of the records back to, or on to, another total."""
        alike = self.candidates[label.column.values[self.candidates] >= 0]
        edges = {0, self.sheet.rows - 1}
        for totals in (self.candidates, alike):
            place = int(np.searchsorted(totals, row))
            edges.update(totals[max(place - 1, 0) : place + 2])
        found = []
        for values, running in self._running_sums:
            if values[row] and np.isfinite(values[row]):
                sums = [running[max(edge, row) + 1] - running[min(edge, row)] for edge in edges]
                found.append(bool(np.isclose(sums, values[row], rtol=_ROUNDING).any()))
        return found

    @cached_property
    def _running_sums(self) -> list[tuple[np.ndarray, np.ndarray]]:
        sums = []
        for values in map(_amounts, self.sheet.columns):
            of_records = np.where(np.isfinite(values), values, 0)
            of_records[self.candidates] = 0
            sums.append((values, np.append(0, np.cumsum(of_records))))
        return sums


def _is_empty(column: Cells) -> np.ndarray:
    if column.texts is None:
        return np.asarray(np.isnan(column.values))
    return np.asarray(np.isnan(column.spread(np.where(list(map(gaps.is_gap, column.texts)), np.nan, 0))))


def _amounts(column: Cells) -> np.ndarray:
    return column.values if column.texts is None else column.spread(np.array(list(map(_amount, column.texts))))


def _amount(text: str) -> float:
    reading = read_number(text)
    return reading.value if reading else np.nan
