"""Setting aside the rows and columns of a sheet that are not data, and naming the rest."""

from collections.abc import Callable

import numpy as np

from reportgen.config.data import DataConfig
from reportgen.errors import InputError
from reportgen.sources import gaps
from reportgen.sources.body import Body, count_filled, is_remark
from reportgen.sources.cells import Cells, Sheet
from reportgen.sources.layout import MOST_FOOTER_LINES
from reportgen.sources.names import clean_name, name_columns
from reportgen.sources.source import ReadingNote, add_note
from reportgen.sources.totals import total_rows, unlabelled_total_rows


def drop_empty_rows(sheet: Sheet) -> None:
    _drop(sheet, _rows_where(sheet, _is_empty), "empty-rows", "rows")


def drop_surroundings(sheet: Sheet, body: Body) -> None:
    """Leave out what people put around the rows of a sheet: repeated headers, a footer, totals and subtotals."""
    drop_empty_rows(sheet)
    if not sheet.rows:
        return
    if header := sheet.header:
        repeats = _rows_where(sheet, lambda position, text: clean_name(text) == header[position])
        _drop(sheet, repeats, "repeated-headers", "rows")
    _drop(sheet, np.arange(_footer_start(sheet, body), sheet.rows), "footer-lines", "lines")
    _drop(sheet, total_rows(sheet), "totals-row", "rows")
    _drop(sheet, unlabelled_total_rows(sheet), "totals-row", "rows")


def named_columns(sheet: Sheet, config: DataConfig) -> dict[str, Cells]:
    """The columns by name, without those that have neither a name nor a value."""
    header = dict(enumerate(sheet.header or [""] * len(sheet.columns)))
    kept = {position: name for position, name in header.items() if name or not is_blank(sheet.columns[position])}
    if config.columns:
        positions = header if len(config.columns) == len(header) else kept
        if len(config.columns) != len(positions):
            raise InputError(
                f"It has {len(kept):,} columns, and `data.columns` names {len(config.columns):,}.", key="data.columns"
            )
        kept = dict(zip(positions, map(clean_name, config.columns), strict=True))
    if len(kept) < len(header):
        sheet.notes.append(ReadingNote("empty-columns", {"count": len(header) - len(kept)}))
    names, notes = name_columns(kept)
    sheet.notes += notes
    if unnamed := [name for name, cell in zip(names, kept.values(), strict=True) if sheet.header and not cell]:
        sheet.notes.append(ReadingNote("unnamed-columns", {"columns": unnamed}))
    return {name: sheet.columns[position] for name, position in zip(names, kept, strict=True)}


def is_blank(cells: Cells) -> bool:
    return bool(np.isnan(cells.values).all()) if cells.texts is None else all(map(gaps.is_gap, cells.texts))


def _is_empty(position: int, text: str) -> bool:
    return gaps.is_gap(text)


def _rows_where(sheet: Sheet, test: Callable[[int, str], bool]) -> np.ndarray:
    """The rows in which every cell passes `test`. Numbers never do."""
    rows = np.arange(sheet.rows)
    # The columns with the fewest texts go first, and usually leave no row to test in the others.
    for position, cells in sorted(enumerate(sheet.columns), key=lambda pair: len(pair[1].distinct)):
        if not len(rows):
            break
        values = cells.values[rows]
        if cells.texts is None:
            rows = rows[np.isnan(values) & test(position, "")]
        else:
            passing = [code for code in np.unique(values) if test(position, cells.texts[code] if code >= 0 else "")]
            rows = rows[np.isin(values, passing)]
    return rows


def _drop(sheet: Sheet, rows: np.ndarray, code: str, fact: str) -> None:
    if not len(rows):
        return
    kept = np.delete(np.arange(sheet.rows), rows)
    sheet.lines = sheet.row_lines[kept]
    for position, cells in enumerate(sheet.columns):
        sheet.columns[position] = cells.take(kept)
    add_note(sheet.notes, ReadingNote(code, {fact: len(rows)}))


def _footer_start(sheet: Sheet, body: Body) -> int:
    """The first of the last rows that are remarks or sums, and no records."""
    steps = np.diff(sheet.row_lines[-2 * MOST_FOOTER_LINES :])
    usual_step = np.median(steps) if len(steps) else 1
    start, are_all_remarks = sheet.rows, True
    for row in range(sheet.rows - 1, max(0, sheet.rows - MOST_FOOTER_LINES), -1):
        cells = [column.text_at(row).strip() for column in sheet.columns]
        is_foreign = body.is_foreign(cells) and count_filled(cells) < body.filled
        is_remark_row = is_foreign or _is_lone_remark(cells, sheet, row)
        if not (is_remark_row or body.is_sparse(cells)):
            break
        are_all_remarks = are_all_remarks and is_remark_row
        # A record can be sparse too, but an empty row does not set it off from the others.
        if are_all_remarks or sheet.row_lines[row] - sheet.row_lines[row - 1] > usual_step:
            start = row
    return start


def _is_lone_remark(cells: list[str], sheet: Sheet, row: int) -> bool:
    """Whether the row holds only some words, in the first column that is in use, that no other row has."""
    if count_filled(cells) != 1:
        return False
    first, *others = [column for column in sheet.columns if not is_blank(column)] or sheet.columns
    is_words = bool(others) and first.texts is not None and bool(text := first.text_at(row).strip()) and is_remark(text)
    return is_words and np.count_nonzero(first.values == first.values[row]) == 1
