"""Parsing blocks of delimited text with pandas' C parser: plain numbers as floats, and all else as typed."""

import csv
import io
import os
import re
import warnings
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from reportgen.sources import gaps, limits
from reportgen.sources.blocks import Block, Blocks
from reportgen.sources.cells import Cells, has_long_numbers
from reportgen.sources.dialect import Dialect

COMMON_GAPS = ("", "?", "NA", "N/A", "NaN", "nan", "NULL", "null")
"""Gaps that keep a column of numbers on the fast path. Any other is settled when its text is typed."""

MAX_LEVELS = 1000
"""To pandas, a ? makes a column text. With up to so many values a model may know them as levels, so they stay text."""

NO_DECIMAL = "\x01"
"""With this as its decimal mark, pandas leaves as text any column that has a point or a comma."""

BATCH_BLOCKS = 24
_CELLS_TRIED = 1000
_THREADS = min(os.cpu_count() or 1, 4)
_ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d.*")


@dataclass
class ParsingPlan:
    """What is known of the columns, by position. `as_text` grows as more of them prove not to be plain numbers."""

    decimal: str
    as_text: set[int]
    worded: set[int]
    """Text columns with words. They parse fastest if pandas is left to see for itself that they are text."""
    as_typed: set[int]
    """Columns that the config may want as text, even if they hold date-times."""


@dataclass
class Parsed:
    columns: list[Cells]
    lines: np.ndarray
    gap_words: set[str] = field(default_factory=set)


@dataclass
class _Batch:
    columns: list[Cells | pd.Series]
    lines: np.ndarray
    gap_words: set[str]


def parse_blocks(blocks: Blocks, plan: ParsingPlan) -> Parsed | None:
    """None if a column proved to be text after it had been made floats. Its spelling is lost, so start again."""
    parts: list[list[Cells | pd.Series]] = [[] for _ in range(blocks.width)]
    lines: list[np.ndarray] = [np.empty(0, dtype=int)]
    gap_words: set[str] = set()
    pending: deque[Future[_Batch]] = deque()

    def collect() -> None:
        batch = pending.popleft().result()
        lines.append(batch.lines)
        gap_words.update(batch.gap_words)
        for position, column in enumerate(batch.columns):
            parts[position].append(column)
            if not _holds_floats(column):
                plan.as_text.add(position)
        limits.check_shape(rows=sum(map(len, lines)), columns=blocks.width)

    # The parser releases the GIL, so blocks are parsed while the next ones are read and inspected.
    with warnings.catch_warnings(), ThreadPoolExecutor(_THREADS) as pool:
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # such a column is parsed again as text
        for batch in _batches(blocks, plan):
            pending.append(pool.submit(_parse, batch, blocks, plan, frozenset(plan.as_text), frozenset(plan.worded)))
            if len(pending) > _THREADS:
                collect()
        while pending:
            collect()
        if any(_holds_floats(column) for position in plan.as_text for column in parts[position]):
            return None
        columns = pool.map(_join, parts, [position in plan.as_typed for position in range(blocks.width)])
        return Parsed(list(columns), np.concatenate(lines), gap_words)


def _batches(blocks: Blocks, plan: ParsingPlan) -> Iterator[list[Block]]:
    """Blocks in groups, since each call of the parser has a cost for every column."""
    batch: list[Block] = []
    for block in blocks:
        plan.as_text |= block.zero_led
        batch.append(block)
        if len(batch) == BATCH_BLOCKS:
            yield batch
            batch = []
    if batch:
        yield batch


def _parse(
    batch: list[Block], blocks: Blocks, plan: ParsingPlan, as_text: frozenset[int], worded: frozenset[int]
) -> _Batch:
    # Between commas, pandas reads a quoted "1,5" as text, so its spelling is kept for a user's model.
    decimal = NO_DECIMAL if plan.decimal == blocks.dialect.separator else plan.decimal
    frame = pd.read_csv(
        io.BytesIO(b"".join(block.data for block in batch)),
        header=None,
        dtype=dict.fromkeys(as_text - worded, object),
        na_values={position: COMMON_GAPS for position in range(blocks.width) if position not in as_text},
        keep_default_na=False,
        decimal=decimal,
        skip_blank_lines=False,
        **blocks.dialect.options,
    )
    columns = [column for _, column in frame.items()]
    inexact = {position for position in worded if pd.api.types.infer_dtype(columns[position]) != "string"}
    first_gaps, has_question_marks = {}, any(b"?" in block.data for block in batch)
    for position in set(range(blocks.width)) - as_text:
        values = columns[position].to_numpy()
        if values.dtype.kind not in "iuf" or has_long_numbers(values):
            inexact.add(position)
        elif (is_gap := np.isnan(values)).any():
            first_gaps[position] = int(is_gap.argmax())
            if has_question_marks and len(pd.unique(values)) <= MAX_LEVELS:
                inexact.add(position)
    if inexact:
        return _parse(batch, blocks, plan, as_text | inexact, worded - inexact)
    rows = {row: _cells_of_row(batch, row, blocks.dialect) for row in set(first_gaps.values())}
    gap_words = {rows[row][position].lower() for position, row in first_gaps.items()} & gaps.TOOL_WORDS
    parts = [_as_part(column, position in as_text, decimal) for position, column in enumerate(columns)]
    return _Batch(parts, np.concatenate([block.lines for block in batch]), gap_words)


def _as_part(column: pd.Series, is_text: bool, decimal: str) -> Cells | pd.Series:
    """Text that seldom repeats is left as it is, so that its distinct values are found only once."""
    if not is_text:
        has_mark = column.dtype.kind == "f" and decimal != NO_DECIMAL and (not column.hasnans or (column % 1).any())
        return Cells(column.to_numpy(dtype=np.float64), decimal_mark=decimal if has_mark else "")
    start = column.array[:_CELLS_TRIED]
    return _as_texts(column) if 2 * len(start.unique()) < len(start) else column


def _cells_of_row(batch: list[Block], row: int, dialect: Dialect) -> list[str]:
    for block in batch:
        if row < len(block.lines):
            break
        row -= len(block.lines)
    return next(csv.reader([block.row_bytes(row).decode()], **dialect.options))


def _join(parts: list[Cells | pd.Series], as_typed: bool) -> Cells:
    if parts and all(isinstance(part, pd.Series) for part in parts):
        column = pd.concat(parts)
        cells = (None if as_typed else _as_moments(column)) or _as_texts(column)
    else:
        cells = Cells.join(
            [part if isinstance(part, Cells) else _as_texts(part) for part in parts] or [Cells(np.empty(0))]
        )
    parts.clear()  # so that the table is never held twice
    return cells


def _as_moments(column: pd.Series) -> Cells | None:
    """ISO date-times seldom repeat, so they are converted whole and not by distinct text, if every cell is one."""
    if not _ISO_MOMENT.fullmatch(column.iloc[0]):
        return None
    texts = column.to_numpy(dtype=object)
    moments = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True, cache=False)
    if any(texts[moments.isna()]):
        return None
    return replace(Cells.from_moments(moments.tz_convert(None).to_numpy()), originals=texts.astype(bytes))


def _as_texts(column: pd.Series) -> Cells:
    codes, texts = pd.factorize(column)
    return Cells(codes.astype(np.int32), texts.to_numpy(dtype=object))


def _holds_floats(part: Cells | pd.Series) -> bool:
    return isinstance(part, Cells) and part.texts is None
