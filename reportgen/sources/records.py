"""Reading what comes row by row: the result of a query, or a file of JSON lines."""

import json
from collections.abc import Iterable, Iterator, Sequence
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

BATCH_ROWS = 10_000


def sheet_of_rows(header: list[str], batches: Iterable[Sequence[Sequence[Any]]]) -> Sheet:
    """`header` may grow while the batches are read. A column that is new has gaps in the rows before."""
    parts: list[list[Cells]] = []
    rows = size = 0
    for batch in batches:
        limits.check_shape(rows + len(batch), len(header))
        parts += [[Cells(np.full(rows, np.nan))] for _ in header[len(parts) :]]
        for column, values in zip(parts, zip(*batch, strict=True), strict=True):
            column.append(cells_of_objects(values))
            size += column[-1].values.nbytes + sum(map(len, column[-1].distinct))
        rows += len(batch)
        limits.check_bytes(size)
    return Sheet([clean_name(str(name)) for name in header], [Cells.join(column) for column in parts])


def read_json_lines(path: Path, encoding: str) -> Sheet:
    header: list[str] = []
    lines: list[int] = []

    def batches(records: Iterator[dict[str, Any]]) -> Iterator[list[list[Any]]]:
        while batch := list(islice(records, BATCH_ROWS)):
            header[:] = dict.fromkeys([*header, *(name for record in batch for name in record)])
            limits.check_shape(len(lines), len(header))
            yield [[record.get(name) for name in header] for record in batch]

    with open_text(path, encoding) as stream:
        sheet = sheet_of_rows(header, batches(_records(iter(lambda: read_line(stream), ""), lines)))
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
