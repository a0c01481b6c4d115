"""Reading a sheet of an Excel or OpenDocument workbook."""

from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from reportgen.config.data import DataConfig
from reportgen.errors import InputError, suggestion
from reportgen.sources import limits, xlsx
from reportgen.sources.cells import Sheet
from reportgen.sources.frames import cells_of_objects, spell
from reportgen.sources.layout import SAMPLE_ROWS, TOP_ROWS, find_layout
from reportgen.sources.names import matching_names
from reportgen.sources.source import ReadingNote
from reportgen.sources.tidy import drop_surroundings

Grid = list[list[Any]]


def read_workbook(path: Path, config: DataConfig) -> Sheet:
    xlsx.check_extents(path, config.sheet)
    try:
        # Given a path, calamine would go by the file's extension.
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            name, grid = _choose_sheet(book, config)
            sheets = len(book.sheet_names)
    except CalamineError as error:
        raise InputError("It is damaged, has a password, or is not a workbook. Save it again as .xlsx.") from error
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # calamine's own crash, whose class cannot be imported
            raise
        raise InputError(
            "A cell is formatted as a date or a duration, but its number is too large or too small to be one. A "
            "spreadsheet shows it as ####. Mend the cell, or give it the format General."
        ) from None
    skipped = config.skip_lines or 0
    limits.check_shape(len(grid), len(grid[0]) if grid else 0)
    layout = find_layout([[spell(cell) for cell in row] for row in grid[skipped : skipped + SAMPLE_ROWS]], config)
    first_row = skipped + layout.first_row
    _refuse_uncalculated(xlsx.uncalculated_cells(path, name), layout.header or [], range(first_row, len(grid)), config)
    columns = [cells_of_objects(column) for column in zip(*grid[first_row:], strict=True)]
    notes = [ReadingNote("sheet", {"sheet": name, "sheets": sheets}), *layout.notes]
    sheet = Sheet(layout.header, columns, notes, lines=np.arange(first_row, len(grid)) + 1)
    drop_surroundings(sheet, layout.body)
    return sheet


def _refuse_uncalculated(cells: list[xlsx.Cell], header: list[str], rows: range, config: DataConfig) -> None:
    """Such formulas would read as gaps or zeros. Those of a title, of totals or of a dropped column do not matter."""
    dropped = {header.index(name) for wanted in config.drop for name in matching_names(wanted, header)}
    for cell in cells:
        if cell.row in rows[:-1] and cell.column not in dropped:
            raise InputError(
                f"Cell {cell.address} holds a formula whose result was never saved, as happens when a script writes "
                "a workbook. Open it in a spreadsheet program, recalculate and save it, or export the values."
            )


def _choose_sheet(book: CalamineWorkbook, config: DataConfig) -> tuple[str, Grid]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if config.sheet is not None:
        every = [sheet.name for sheet in sheets]
        if not (names := matching_names(config.sheet, every)):
            raise InputError(f"It has no sheet '{config.sheet}'. {suggestion(config.sheet, every)}", key="data.sheet")
    loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    filled = {sheet.name: sheet for sheet in loaded if sheet.start is not None}
    if not filled:
        raise InputError("It is empty." if config.sheet is None else f"Its sheet '{config.sheet}' is empty.")
    candidates = list(filled)
    if len(filled) > 1:
        candidates = [name for name in filled if _names_target(filled[name].to_python(nrows=TOP_ROWS), config.target)]
    if len(candidates) != 1:
        raise InputError(
            f"Several of its sheets could be the table: {', '.join((candidates or list(filled))[:12])}. "
            "Name one in `data.sheet`.",
            key="data.sheet",
        )
    return candidates[0], filled[candidates[0]].to_python(skip_empty_area=False)


def _names_target(top: Grid, target: str) -> bool:
    return any(matching_names(target, [spell(cell) for cell in row]) for row in top)
