"""Reading what comes row by row: the result of a query, or a file of JSON lines."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.blocks import read_line
from reportgen.sources.cells import Cells, Sheet
from reportgen.sources.files import open_text
from reportgen.sources.frames import cells_of_objects
from reportgen.sources.names import clean_name

BATCH_ROWS = 2000


def sheet_of_rows(header: list[str], fetch: Callable[[int], Sequence[Sequence[Any]]]) -> Sheet:
    """`fetch` gives up to so many more rows, and may add to `header`. A new column has gaps in the rows before."""
    parts: list[list[Cells]] = []
    rows = size = 0
    wanted = 1
    while batch := fetch(wanted):
        limits.check_shape(rows + len(batch), len(header))
        parts += [[Cells(np.full(rows, np.nan))] for _ in header[len(parts) :]]
        for column, values in zip(parts, zip(*batch, strict=True), strict=True):
            column.append(cells_of_objects(values))
        batch_size = sum(_size_of(column[-1]) for column in parts)
        rows, size = rows + len(batch), size + batch_size
        limits.check_bytes(size)
        wanted = min(2 * wanted, BATCH_ROWS, limits.rows_in_budget(len(batch), batch_size))
    return Sheet([clean_name(str(name)) for name in header], [Cells.join(column) for column in parts])


def _size_of(cells: Cells) -> int:
    """About the bytes that it took to fetch them."""
    return cells.values.nbytes + (0 if cells.texts is None else int(cells.counts @ list(map(len, cells.texts))))


def read_json_lines(path: Path, encoding: str) -> Sheet:
    header: list[str] = []
    lines: list[int] = []

    def fetch(count: int) -> list[list[Any]]:
        batch = list(islice(records, count))
        header[:] = dict.fromkeys([*header, *(name for record in batch for name in record)])
        limits.check_shape(len(lines), len(header))
        return [[record.get(name) for name in header] for record in batch]

    with open_text(path, encoding) as stream:
        records = _records(iter(lambda: read_line(stream), ""), lines)
        sheet = sheet_of_rows(header, fetch)
    if sheet.rows == 1:
        raise _not_json_lines("It is one JSON document")
    sheet.lines = np.array(lines)
    return sheet


def _records(texts: Iterable[str], lines: list[int]) -> Iterator[dict[str, Any]]:
    """The object on each line that has one. Their line numbers are added to `lines`."""
    for line, text in enumerate(texts, 1):
        if text.isspace():
            continue
        try:
            record = dict(_flattened(json.loads(text)))
        except (ValueError, AttributeError, RecursionError):
            raise _not_json_lines(f"Line {line:,} is not one whole JSON object") from None
        lines.append(line)
        yield record


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _not_json_lines(cause: str) -> InputError:
    return InputError(f"{cause}. JSON is read only as JSON lines, with one object for each row on a line of its own.")
