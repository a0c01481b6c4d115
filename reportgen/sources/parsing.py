"""Parsing blocks of delimited text with pandas' C parser: plain numbers as floats, and all else as typed."""

import io
import os
import warnings
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pandas as pd

from reportgen.sources import limits
from reportgen.sources.blocks import Blocks
from reportgen.sources.cells import Cells, has_long_numbers

COMMON_GAPS = ("", "?", "NA", "N/A", "NaN", "nan", "NULL", "null")
"""Gaps that keep a column of numbers on the fast path. Any other is settled when its text is typed."""

NO_DECIMAL = "\x01"
"""With this as its decimal mark, pandas leaves as text any column that has a point or a comma."""

BATCH_BLOCKS = 24
_THREADS = min(os.cpu_count() or 1, 4)


def parse_blocks(blocks: Blocks, as_text: set[int], decimal: str) -> list[Cells] | None:
    """The columns, adding to `as_text` those that prove not to be plain numbers.

    None if one of them had been made floats in another batch. Its spelling is lost, so parsing must start again.
    """
    parts: list[list[Cells]] = [[] for _ in range(blocks.width)]
    pending: deque[Future[list[Cells]]] = deque()

    def collect() -> None:
        for position, cells in enumerate(pending.popleft().result()):
            parts[position].append(cells)
            if cells.texts is not None:
                as_text.add(position)
        limits.check_shape(rows=sum(len(cells.values) for cells in parts[0]), columns=blocks.width)

    # The parser releases the GIL, so blocks are parsed while the next ones are read and inspected.
    with warnings.catch_warnings(), ThreadPoolExecutor(_THREADS) as pool:
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # such a column is parsed again as text
        for batch in _batches(blocks, as_text):
            pending.append(pool.submit(_parse, batch, blocks, frozenset(as_text), decimal))
            if len(pending) > _THREADS:
                collect()
        while pending:
            collect()
        if any(cells.texts is None for position, part in enumerate(parts) if position in as_text for cells in part):
            return None
        return list(pool.map(_join, parts))


def _join(parts: list[Cells]) -> Cells:
    joined = Cells.join(parts or [Cells(np.empty(0))])
    parts.clear()  # so that the table is never held twice
    return joined


class _Chain(io.RawIOBase):
    """Blocks read as one file, without the copy that joining them would make."""

    def __init__(self, batch: list[bytes]) -> None:
        self.streams = deque(map(io.BytesIO, batch))

    def read(self, size: int = -1) -> bytes:
        while self.streams:
            if data := self.streams[0].read(size):
                return data
            self.streams.popleft()
        return b""


def _batches(blocks: Blocks, as_text: set[int]) -> Iterator[list[bytes]]:
    """Blocks in groups, since each call of the parser has a cost for every column."""
    batch: list[bytes] = []
    for block in blocks:
        as_text |= block.zero_led
        batch.append(block.data)
        if len(batch) == BATCH_BLOCKS:
            yield batch
            batch = []
    if batch:
        yield batch


def _parse(batch: list[bytes], blocks: Blocks, as_text: frozenset[int], decimal: str) -> list[Cells]:
    frame = pd.read_csv(
        _Chain(batch),
        header=None,
        dtype=dict.fromkeys(as_text, object),
        na_values={position: COMMON_GAPS for position in range(blocks.width) if position not in as_text},
        keep_default_na=False,
        decimal=decimal,
        skip_blank_lines=False,
        **blocks.dialect.options,
    )
    columns, inexact = [], set()
    for position, column in frame.items():
        if position in as_text:
            codes, texts = pd.factorize(column.to_numpy())
            columns.append(Cells(codes.astype(np.int32), texts))
        elif column.dtype.kind in "iuf" and not has_long_numbers(values := column.to_numpy(dtype=np.float64)):
            columns.append(Cells(values))
        else:
            inexact.add(position)
    return _parse(batch, blocks, as_text | inexact, decimal) if inexact else columns
