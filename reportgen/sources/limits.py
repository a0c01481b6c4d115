"""How large a table may be."""

from collections.abc import Iterable
from typing import NamedTuple

from reportgen.errors import InputError

MAX_BYTES = 4 * 2**30
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 500_000_000
MAX_LINE = 2**24
BATCH_BYTES = 2**26
"""Rows of unknown size are fetched in batches of about this much, so that a limit stops them before memory ends."""


class Extent(NamedTuple):
    """What is known of a file before its rows are parsed. 0 is unknown."""

    size: int
    rows: int = 0
    columns: int = 0


def check_together(extents: Iterable[Extent]) -> None:
    size = rows = 0
    for extent in extents:
        size, rows = size + extent.size, rows + extent.rows
        check_bytes(size)
        check_shape(rows, extent.columns)


def rows_in_budget(rows: int, size: int) -> int:
    """How many rows fit in a batch, if these took `size` bytes."""
    return max(1, BATCH_BYTES * rows // max(size, 1))


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"It holds more than {MAX_BYTES / 2**30:g} GiB uncompressed, which is the limit. Audit a sample of rows."
        )


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"It has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Audit a selection of them.")
    if rows > MAX_ROWS:
        raise InputError(f"It has more than {MAX_ROWS:,} rows, which is the limit. Audit a sample of them.")
    if rows * columns > MAX_CELLS:
        raise InputError(f"It has more than {MAX_CELLS:,} cells, which is the limit. Audit a sample of its rows.")
