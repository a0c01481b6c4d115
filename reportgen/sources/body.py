"""Telling a row of data from the words around a table, by what the table's other rows hold."""

import re
from collections import Counter

from reportgen.sources.dates import looks_like_date
from reportgen.sources.gaps import is_gap
from reportgen.sources.numbers import read_number

MOSTLY_VALUES = 0.8
"""The share of numbers or dates that makes a sampled column one of values."""
_COLUMNS_JUDGED, _CELLS_JUDGED = 60, 20
_FEWEST_NEW_CELLS = 3
"""A row of data hardly ever has a value of its own in this many columns that repeat, and shares none."""

Row = list[str]


class Body:
    """What the rows of the table usually hold, against which a row near its top or its end is judged."""

    def __init__(self, rows: list[Row]) -> None:
        lower = rows[len(rows) // 2 :]  # title lines are in the upper half, if anywhere
        lower = [row for row in lower if len(row) > 1] or lower
        self.width = Counter(map(len, lower)).most_common(1)[0][0] if lower else 0
        self.filled = sorted(map(count_filled, lower))[len(lower) // 2] if lower else 0
        self.valued: set[int] = set()
        """The columns of numbers or dates."""
        self.words: dict[int, Counter[str]] = {}
        """The other columns, with their cells."""
        for column in range(self.width):
            if _COLUMNS_JUDGED // 2 <= column < self.width - _COLUMNS_JUDGED // 2:
                continue
            cells = [row[column] for row in rows if column < len(row) and not is_gap(row[column])]
            recent = cells[len(cells) // 2 :][-_CELLS_JUDGED:]
            if recent and sum(map(is_value, recent)) >= MOSTLY_VALUES * len(recent):
                self.valued.add(column)
            elif cells:
                self.words[column] = Counter(cells)

    def over_values(self, row: Row) -> tuple[int, int]:
        """How many values and how many words the row has in the columns of numbers or dates."""
        cells = [row[column] for column in self.valued if column < len(row) and not is_gap(row[column])]
        values = sum(map(is_value, cells))
        return values, len(cells) - values

    def over_words(self, row: Row) -> tuple[int, int]:
        """How many of the row's cells recur in their column, and how many are new to a column that repeats itself."""
        cells = [(row[column], seen) for column, seen in self.words.items() if column < len(row) and row[column]]
        new = sum(cell not in seen and 2 * len(seen) <= seen.total() for cell, seen in cells)
        return sum(cell in seen for cell, seen in cells), new

    def describes_columns(self, row: Row) -> bool:
        values, words = self.over_values(row)
        recurring, new = self.over_words(row)
        if values or recurring or len(row) != self.width:
            return False
        # One word alone might be a stray cell in a real row.
        is_alone = words == 1 and all(is_gap(row[column]) for column in self.words)
        return is_alone or words > 1 or words + new >= _FEWEST_NEW_CELLS

    def is_foreign(self, row: Row) -> bool:
        """Whether it has words where the table has numbers or dates, and nothing that the table's rows have."""
        values, words = self.over_values(row)
        return bool(words) and not values and not self.over_words(row)[0]

    def is_sparse(self, row: Row) -> bool:
        return 2 * count_filled(row) <= self.filled


def is_remark(cell: str) -> bool:
    """Whether a cell that is alone on its line reads as a remark, and not as the start of a row."""
    return not (re.fullmatch(r"[\w.-]+", cell.strip()) or is_value(cell))


def is_value(cell: str) -> bool:
    cell = cell.strip("'")
    return read_number(cell) is not None or looks_like_date(cell)


def count_filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))
