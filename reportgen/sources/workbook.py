"""Reading a sheet of an Excel or OpenDocument workbook."""

import re
import zipfile
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from reportgen.config.data import DataConfig
from reportgen.errors import InputError, suggestion
from reportgen.sources import limits
from reportgen.sources.cells import Sheet
from reportgen.sources.frames import cells_of_objects, spell
from reportgen.sources.layout import SAMPLE_ROWS, find_layout
from reportgen.sources.names import clean_name
from reportgen.sources.source import ReadingNote

Grid = list[list[Any]]


def read_workbook(path: Path, config: DataConfig) -> Sheet:
    _check_dimensions(path)
    try:
        # Given a path, calamine would go by the file's extension.
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            name, grid = _choose_sheet(book, config)
            sheets = len(book.sheet_names)
    except CalamineError as error:
        raise InputError("It is damaged, has a password, or is not a workbook. Save it again as .xlsx.") from error
    grid = grid[config.skip_lines or 0 :]
    limits.check_shape(len(grid), len(grid[0]) if grid else 0)
    layout = find_layout([[spell(cell) for cell in row] for row in grid[:SAMPLE_ROWS]], config)
    columns = [cells_of_objects(column) for column in zip(*grid[layout.first_row :], strict=True)]
    return Sheet(layout.header, columns, [ReadingNote("sheet", {"sheet": name, "sheets": sheets}), *layout.notes])


def _choose_sheet(book: CalamineWorkbook, config: DataConfig) -> tuple[str, Grid]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if config.sheet is not None:
        if config.sheet not in (names := [sheet.name for sheet in sheets]):
            raise InputError(f"It has no sheet '{config.sheet}'. {suggestion(config.sheet, names)}", key="data.sheet")
        names = [config.sheet]
    loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    filled = {sheet.name: sheet for sheet in loaded if sheet.start is not None}
    if not filled:
        raise InputError("It is empty." if config.sheet is None else f"Its sheet '{config.sheet}' is empty.")
    candidates = list(filled)
    if len(filled) > 1:
        candidates = [name for name in filled if _names_target(filled[name].to_python(nrows=30), config.target)]
    if len(candidates) != 1:
        raise InputError(
            f"Several of its sheets could be the table: {', '.join((candidates or list(filled))[:12])}. "
            "Name one in `data.sheet`.",
            key="data.sheet",
        )
    return candidates[0], filled[candidates[0]].to_python(skip_empty_area=False)


def _names_target(top: Grid, target: str) -> bool:
    return any(clean_name(spell(cell)) == target for row in top for cell in row)


def _check_dimensions(path: Path) -> None:
    """One stray cell in a far corner makes a small file a huge grid, which calamine would allocate whole."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as stream:
                    corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', stream.read(4096))
                if corner:
                    columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                    limits.check_shape(int(corner[2]), columns)
