"""Signs that a text file was cut off in its last row, as by a full disk or a broken transfer."""

import re

import numpy as np

from reportgen.errors import InputError
from reportgen.sources.blocks import Blocks
from reportgen.sources.cells import Cells

_PLAINLY_A_REMARK = re.compile(r"[#(\[*`©=-]|.*: |.*\b(?:rows|records|source|total|generated|exported|end of)\b", re.I)
_FEWEST_ROWS = 50
"""In a smaller table, a last cell that is like no other proves nothing."""
_FEW_LEVELS = 100
_TEXTS_TRIED = 1000


def refuse_if_cut_off(blocks: Blocks, columns: list[Cells], lines: np.ndarray) -> None:
    if blocks.ragged != "error" or not len(lines):
        return
    if blocks.lone_cell and _may_start_a_row(blocks.lone_cell.strip(), columns[0], blocks.ends_in_line_break):
        raise InputError(
            f"It seems to be cut off: line {blocks.remarks[0]:,}, its last, holds only the start of a row. Export or "
            "copy it again. If that line is a remark, delete it or put an empty line above it."
        )
    ends_in_a_row = not (blocks.ends_in_line_break or blocks.remarks)
    if ends_in_a_row and len(lines) >= _FEWEST_ROWS and _ends_in_a_stump(columns[-1]):
        raise InputError(
            f"It seems to be cut off in the last cell of line {lines[-1]:,}. Export or copy it again. If that line is "
            "whole, end it with a line break."
        )


def _may_start_a_row(cell: str, first_column: Cells, ends_in_line_break: bool) -> bool:
    if _PLAINLY_A_REMARK.match(cell):
        return False
    others = first_column.distinct[-_TEXTS_TRIED:]
    if ends_in_line_break:
        return any(other.startswith(cell) or other.split()[:1] == cell.split()[:1] for other in others)
    return len(cell.split()) <= max((len(other.split()) for other in others), default=1)


def _ends_in_a_stump(cells: Cells) -> bool:
    """Whether the last cell is the column's only gap, or is a level of its own that is the start of another."""
    if cells.texts is None:
        return bool(np.isnan(cells.values[-1]) and not np.isnan(cells.values[:-1]).any())
    last = cells.text_at(-1)
    is_alone = len(cells.texts) <= min(_FEW_LEVELS, len(cells.values) // 5) and cells.counts[cells.values[-1]] == 1
    return is_alone and any(text.startswith(last) and text.strip() != last for text in cells.texts)
