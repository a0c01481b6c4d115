"""Setting aside the rows and columns of a sheet that are not data, and naming the rest."""

import re
from collections.abc import Callable

import numpy as np

from reportgen.config.data import DataConfig
from reportgen.errors import InputError
from reportgen.sources import gaps
from reportgen.sources.cells import Cells, Sheet
from reportgen.sources.layout import is_remark
from reportgen.sources.names import clean_name, name_columns
from reportgen.sources.numbers import read_number
from reportgen.sources.source import ReadingNote

_MOST_FOOTER_LINES = 50
_ROUNDING_OF_TOTALS = 1e-3
_TOTAL = re.compile(r"(grand |overall )?(totals?|totale?|totaal|sum|summe|gesamt|итого|合计|合計):?", re.IGNORECASE)


def drop_empty_rows(sheet: Sheet) -> None:
    _drop(sheet, _rows_where(sheet, _is_empty), "empty-rows", "rows")


def drop_surroundings(sheet: Sheet) -> None:
    """Leave out what people put around the rows of a sheet: repeated headers, a footer and a row of totals."""
    drop_empty_rows(sheet)
    if not sheet.rows:
        return
    if header := sheet.header:
        repeats = _rows_where(sheet, lambda position, text: clean_name(text) == header[position])
        _drop(sheet, repeats, "repeated-headers", "rows")
    _drop(sheet, np.arange(_footer_start(sheet), sheet.rows), "footer-lines", "lines")
    if _ends_in_totals(sheet):
        _drop(sheet, np.array([sheet.rows - 1]), "totals-row", "rows")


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
    earlier = sum(note.facts[fact] for note in sheet.notes if note.code == code)
    sheet.notes[:] = [note for note in sheet.notes if note.code != code]
    sheet.notes.append(ReadingNote(code, {fact: earlier + len(rows)}))


def _footer_start(sheet: Sheet) -> int:
    """The first of the last rows that hold nothing but a remark in the first column."""
    first, *others = [cells for cells in sheet.columns if not is_blank(cells)] or sheet.columns
    end = sheet.rows
    while end > max(1, sheet.rows - _MOST_FOOTER_LINES) and others and first.texts is not None:
        if any(cells.text_at(end - 1).strip() for cells in others) or not is_remark(first.text_at(end - 1)):
            break
        if np.count_nonzero(first.values == first.values[end - 1]) > 1:
            break
        end -= 1
    return end


def _ends_in_totals(sheet: Sheet) -> bool:
    """Whether the last row is labelled as a total, and either adds up or has no other text."""
    if sheet.rows < 3:
        return False
    last = [cells.text_at(-1).strip() for cells in sheet.columns]
    labelled = next((cells for cells, text in zip(sheet.columns, last, strict=True) if _TOTAL.fullmatch(text)), None)
    if labelled is None or np.count_nonzero(labelled.values == labelled.values[-1]) > 1:
        return False
    other_text = False
    for cells, text in zip(sheet.columns, last, strict=True):
        if cells is labelled or gaps.is_gap(text):
            continue
        values = (
            cells.values if cells.texts is None else cells.spread(np.array([_amount(text) for text in cells.texts]))
        )
        other_text = other_text or bool(np.isnan(values[-1]))
        if (
            values[-1]
            and np.isfinite(values[-1])
            and np.isclose(np.nansum(values[:-1]), values[-1], rtol=_ROUNDING_OF_TOTALS)
        ):
            return True
    return not other_text and ("" in last or labelled is sheet.columns[0])


def _amount(text: str) -> float:
    reading = read_number(text)
    return reading.value if reading else np.nan
