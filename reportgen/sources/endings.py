"""How a text file ends: in remarks, or in a row that was cut off, as by a full disk or a broken transfer."""

import re

import numpy as np

from reportgen.errors import InputError
from reportgen.sources.blocks import Blocks, Misfit
from reportgen.sources.body import Body, is_value
from reportgen.sources.cells import Cells

_PLAINLY_A_REMARK = re.compile(r"[#(\[*`©=-]|.*: |.*\b(?:rows|records|source|total|generated|exported|end of)\b", re.I)
_FEWEST_ROWS = 50
"""In a smaller table, a last cell that is like no other proves nothing."""
_FEW_LEVELS = 100
_TEXTS_TRIED = 1000


def settle_ending(blocks: Blocks, body: Body, columns: list[Cells], lines: np.ndarray) -> int:
    """Refuse a file that was cut off, count its last broken rows, and return how many lines are a footer."""
    if not len(lines):
        for row in blocks.tail:
            blocks.count_ragged(row)
        return 0
    must_be_whole = blocks.ragged in ("auto", "error")
    broken = [row for row in blocks.tail if _is_a_row(row, blocks, body, columns[0])]
    if must_be_whole and broken and broken[-1] is blocks.tail[-1] and len(broken[-1].cells) < blocks.needed:
        raise InputError(
            f"It seems to be cut off: line {broken[-1].line:,}, its last, holds only the start of a row. Export or "
            "copy it again. If that line is a remark, delete it or put an empty line above it."
        )
    ends_in_a_row = not (blocks.ends_in_line_break or blocks.tail)
    if must_be_whole and ends_in_a_row and len(lines) >= _FEWEST_ROWS and _ends_in_a_stump(columns[-1]):
        raise InputError(
            f"It seems to be cut off in the last cell of line {lines[-1]:,}. Export or copy it again. If that line is "
            "whole, end it with a line break."
        )
    for row in broken:
        blocks.count_ragged(row)
    return len(blocks.tail) - len(broken)


def _is_a_row(row: Misfit, blocks: Blocks, body: Body, first_column: Cells) -> bool:
    """Whether a line of the wrong width below the table is all or part of a row, and not a remark."""
    first = row.cells[0].strip()
    if is_value(first):
        return True
    if _PLAINLY_A_REMARK.match(next(filter(None, map(str.strip, row.cells)))):
        return False
    values, words = body.over_values(row.cells)
    if len(row.cells) > 1 and values + body.over_words(row.cells)[0] > words:
        return True
    if row.line > blocks.last_row_line + 1:
        return False
    if 0 in body.valued:
        return not (blocks.ends_in_line_break or first[:1].isalpha())  # as 2024-0 is no date yet
    others = first_column.distinct[-_TEXTS_TRIED:]
    if blocks.ends_in_line_break:
        return any(other.startswith(first) or other.split()[:1] == first.split()[:1] for other in others)
    return len(first.split()) <= max((len(other.split()) for other in others), default=1)


def _ends_in_a_stump(cells: Cells) -> bool:
    """Whether the last cell is the column's only gap, or is a level of its own that is the start of another."""
    if cells.texts is None:
        return bool(np.isnan(cells.values[-1]) and not np.isnan(cells.values[:-1]).any())
    last = cells.text_at(-1)
    is_alone = len(cells.texts) <= min(_FEW_LEVELS, len(cells.values) // 5) and cells.counts[cells.values[-1]] == 1
    return is_alone and any(text.startswith(last) and text.strip() != last for text in cells.texts)
