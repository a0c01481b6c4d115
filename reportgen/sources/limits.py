"""How large a table may be."""

from reportgen.errors import InputError

MAX_BYTES = 4 * 2**30
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 500_000_000
MAX_LINE = 2**24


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
