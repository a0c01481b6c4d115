"""Where a table starts in its first rows: title lines, a header or none, a row of units."""

import re
from collections import Counter
from dataclasses import dataclass

from reportgen.config.data import DataConfig
from reportgen.errors import InputError
from reportgen.sources.dates import looks_like_date
from reportgen.sources.gaps import is_gap
from reportgen.sources.names import clean_name, matching_names
from reportgen.sources.numbers import read_number
from reportgen.sources.source import ReadingNote

SAMPLE_ROWS = 200
TOP_ROWS = 30
"""The header is looked for this far down."""
MOSTLY_VALUES = 0.8
"""The share of numbers or dates that makes a sampled column one of values."""
_COLUMNS_JUDGED, _CELLS_JUDGED = 60, 20
_MOST_HEADER_LINES = 5
_FEWEST_NEW_CELLS = 3
"""A row of data hardly ever has a value of its own in this many columns that repeat, and shares none."""

Row = list[str]


@dataclass(frozen=True)
class Layout:
    header: Row | None
    first_row: int
    """The index of the first row of data."""
    width: int
    notes: list[ReadingNote]


def is_remark(cell: str) -> bool:
    """Whether a cell that is alone on its line reads as a remark, and not as the start of a row."""
    return not (re.fullmatch(r"[\w.-]+", cell.strip()) or _is_value(cell))


def find_layout(sample: list[Row], config: DataConfig) -> Layout:
    places = [place for place, row in enumerate(sample) if _filled(row)]
    if not places:
        raise InputError("It is empty.")
    rows = [[clean_name(cell) for cell in sample[place]] for place in places]
    body = _Body(rows)
    start = 0 if config.skip_lines is not None else _skip_titles(rows, body, config.target)
    has_header = _is_header(rows, start, config) if config.header == "auto" else config.header
    if not has_header:
        # With no header to mark the start, only what is plainly not a row may be skipped.
        while start and places[start] == places[start - 1] + 1 and not _is_title(rows[start - 1], body):
            start -= 1
    notes = [ReadingNote("title-lines", {"lines": start})] if start else []
    notes.append(ReadingNote("header", {"present": has_header}))
    if not has_header:
        return Layout(None, places[start], body.width, notes)
    last = start + _lines_below_header(rows[start + 1 :])
    if last > start:
        notes.append(ReadingNote("units-row", {"rows": last - start}))
    header = rows[start]
    if _has_row_names(header, rows[last + 1 :]):
        header = ["", *header]
        notes.append(ReadingNote("row-names"))
    return Layout(header, places[last] + 1, len(header), notes)


class _Body:
    """What the rows of the table usually hold, against which a row near the top is judged."""

    def __init__(self, rows: list[Row]) -> None:
        lower = rows[len(rows) // 2 :]  # title lines are in the upper half, if anywhere
        lower = [row for row in lower if len(row) > 1] or lower
        self.width = Counter(map(len, lower)).most_common(1)[0][0] if lower else 0
        self.filled = sorted(map(_filled, lower))[len(lower) // 2] if lower else 0
        self.valued: set[int] = set()
        """The columns of numbers or dates."""
        self.words: dict[int, Counter[str]] = {}
        """The other columns, with their cells."""
        for column in range(self.width):
            if _COLUMNS_JUDGED // 2 <= column < self.width - _COLUMNS_JUDGED // 2:
                continue
            cells = [row[column] for row in rows if column < len(row) and not is_gap(row[column])]
            recent = cells[len(cells) // 2 :][-_CELLS_JUDGED:]
            if recent and sum(map(_is_value, recent)) >= MOSTLY_VALUES * len(recent):
                self.valued.add(column)
            elif cells:
                self.words[column] = Counter(cells)

    def over_values(self, row: Row) -> tuple[int, int]:
        """How many values and how many words the row has in the columns of numbers or dates."""
        cells = [row[column] for column in self.valued if column < len(row) and not is_gap(row[column])]
        values = sum(map(_is_value, cells))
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


def _skip_titles(rows: list[Row], body: _Body, target: str) -> int:
    """The index of the row that names the target, or else of the first that is about as full as the table."""
    for start, row in enumerate(rows):
        names_target = len(row) > 1 and matching_names(target, row)
        if names_target and _filled(row) >= body.filled:
            return start
        is_full = len(row) >= body.width - 1 and 2 * _filled(row) >= body.filled
        if names_target or (is_full and not _is_title(row, body)):
            # Export details and group names can be as full as a header, which then comes further down.
            return _header_below(rows, start, target) or start
    return 0


def _header_below(rows: list[Row], start: int, target: str) -> int | None:
    """A row soon after `start` that names the target, reads as a header, and has no data above it."""
    for index, row in enumerate(rows[start + 1 : min(start + TOP_ROWS, len(rows) - 1)], start + 1):
        if matching_names(target, row) and len(row) > 1 and row != rows[start]:
            below = _Body(rows[index + 1 :])
            values, words = below.over_values(row)
            is_header = not below.over_words(row)[0] and not _is_value(target) and (words or not values)
            after_data = any(below.over_words(above)[0] for above in rows[start:index])
            return index if is_header and not after_data else None
    return None


def _lines_below_header(rows: list[Row]) -> int:
    """How many of the first rows still describe the columns, with units, questions or a survey's field codes."""
    count = 0
    while count < min(_MOST_HEADER_LINES, len(rows) - 2) and _Body(rows[count + 1 :]).describes_columns(rows[count]):
        count += 1
    return count


def _has_row_names(header: Row, below: list[Row]) -> bool:
    """R writes row names without a header cell. Repeats and decimals are not row names, and leave the rows ragged."""
    below = [row for row in below if len(row) > 1]
    if len(below) < 2 or any(len(row) != len(header) + 1 for row in below) or not any(row[-1] for row in below):
        return False
    names = {row[0] for row in below}
    return len(names) == len(below) and not any("." in name and _is_value(name) for name in names)


def _is_title(row: Row, body: _Body) -> bool:
    if len(row) != body.width and (row[0].startswith("#") or len(row) == 1):
        return True
    return _filled(row) == 1 < body.filled and not body.over_values(row)[0]


def _is_header(rows: list[Row], start: int, config: DataConfig) -> bool:
    row = rows[start]
    below = [other for other in rows[start + 1 :] if other != row]
    if named := matching_names(config.target, row):
        column = row.index(named[0])
        if not _is_value(config.target) or all(other[column : column + 1] != [config.target] for other in below):
            return True
    body = _Body(below)
    values, words = body.over_values(row)
    recurring, new = body.over_words(row)
    if config.columns or re.fullmatch(r"column_\d+", config.target, re.IGNORECASE):
        # The config expects no header, so it takes more than a stray word to see one.
        return words > values + recurring or (not values and not recurring and new > 2)
    counting = len(row) > 2 and any(row == [str(first + i) for i in range(len(row))] for first in (0, 1))
    if words or counting:
        return counting or words >= recurring
    return not recurring and (new > 0 or not any(map(_is_value, row)))


def _is_value(cell: str) -> bool:
    cell = cell.strip("'")
    return read_number(cell) is not None or looks_like_date(cell)


def _filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))
