"""The parts of a table, as Spark, Hive or Dask write them, joined into one sheet."""

from collections.abc import Iterable

import numpy as np

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.cells import Cells, Habits, Sheet
from reportgen.sources.finding import File
from reportgen.sources.names import name_columns
from reportgen.sources.source import ReadingNote


def join_parts(parts: Iterable[tuple[File, Sheet]]) -> Sheet:
    """Columns are matched by name. Rows are numbered through all the parts."""
    columns: dict[str, list[Cells]] = {}
    files: list[File] = []
    habits, notes, rows = Habits(), [], 0
    for file, sheet in parts:
        if not sheet.rows:
            continue
        found = _with_partition(file, sheet)
        if files and (odd := found.keys() ^ columns.keys()):
            raise InputError(
                f"Its parts are not of one table: only one of {files[0].path} and {file.path} has the column "
                f"'{min(odd)}'. Remove what does not belong, or export the table again."
            )
        for name, cells in found.items():
            columns.setdefault(name, []).append(cells)
        habits, rows = habits.together_with(sheet.habits), rows + sheet.rows
        limits.check_shape(rows, len(columns))
        notes += [note for note in sheet.notes if note not in notes]
        files.append(file)
    notes.append(ReadingNote("parts", {"count": len(files), "columns": list(files[0].partition) if files else []}))
    return Sheet(list(columns), [Cells.join(columns.pop(name)) for name in list(columns)], notes, habits)


def _with_partition(file: File, sheet: Sheet) -> dict[str, Cells]:
    names, _ = name_columns(dict(enumerate(sheet.header or [""] * len(sheet.columns))))
    columns = dict(zip(names, sheet.columns, strict=True))
    for name, value in file.partition.items():
        columns.setdefault(name, Cells.from_codes(np.zeros(sheet.rows, dtype=np.int32), [value]))
    return columns
