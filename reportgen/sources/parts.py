"""The parts of a table, as Spark, Hive or Dask write them, joined into one sheet."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.cells import Cells, Habits, Sheet
from reportgen.sources.frames import hashes_by_row
from reportgen.sources.listing import File, without_partition_values
from reportgen.sources.names import name_columns
from reportgen.sources.source import ReadingNote, add_note

_COPIED_SHARE, _DISTINCT_SHARE, _FEWEST_ROWS = 0.8, 0.9, 20
"""If nine in ten of a part's rows are distinct, chance puts at most a fifth of another part's rows among them."""


def join_parts(parts: Iterable[tuple[File, Sheet]]) -> Sheet:
    """Columns are matched by name. Rows are numbered through all the parts."""
    columns: dict[str, list[Cells]] = {}
    files: list[File] = []
    lengths: list[int] = []
    notes: list[ReadingNote] = []
    habits, rows, size = Habits(), 0, 0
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
        size += sum(len("".join(cells.distinct)) for cells in found.values())
        limits.check_shape(rows, len(columns))
        limits.check_bytes(size)
        for note in sheet.notes:
            part = {"part": without_partition_values(str(file.path))}
            add_note(notes, ReadingNote(note.code, note.facts | part) if "line" in note.facts else note)
        files.append(file)
        lengths.append(sheet.rows)
    notes.append(ReadingNote("parts", {"count": len(files), "columns": list(files[0].partition) if files else []}))
    sheet = Sheet(list(columns), [Cells.join(columns.pop(name)) for name in list(columns)], notes, habits)
    if len(files) > 1:
        _refuse_copies(sheet, files, np.array(lengths))
    return sheet


def _with_partition(file: File, sheet: Sheet) -> dict[str, Cells]:
    names, _ = name_columns(dict(enumerate(sheet.header or [""] * len(sheet.columns))))
    columns = dict(zip(names, sheet.columns, strict=True))
    for name, value in file.partition.items():
        columns.setdefault(name, Cells.from_codes(np.zeros(sheet.rows, dtype=np.int32), [value]))
    return columns


def _refuse_copies(sheet: Sheet, files: list[File], lengths: np.ndarray) -> None:
    """A backup or an earlier export shares its rows with a part, whatever it is called."""
    hashes = hashes_by_row(sheet.columns, sheet.rows)
    rows = pd.DataFrame({"hash": hashes, "part": np.repeat(np.arange(len(files)), lengths)}).drop_duplicates()
    distinct = np.bincount(rows.part)
    rows = rows[((distinct >= _DISTINCT_SHARE * lengths) & (distinct >= _FEWEST_ROWS))[rows.part]]
    rows = rows.assign(first=rows.groupby("hash", sort=False).part.transform("first"))
    for (first, part), shared in rows[rows["first"] != rows.part].groupby(["first", "part"]).size().items():
        if shared >= _COPIED_SHARE * min(distinct[first], distinct[part]):
            raise InputError(
                f"{files[first].path} and {files[part].path} have {shared:,} rows in common, so one of them is a copy "
                "or another export, and not a part of the same table. Move it away, or name one file."
            )
