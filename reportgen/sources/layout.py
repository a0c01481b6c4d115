"""Where a table starts in its first rows: title lines, a header or none, a row of units."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, groupby

from reportgen.config.data import DataConfig
from reportgen.errors import InputError
from reportgen.sources.body import Body, Row, count_filled, is_value
from reportgen.sources.names import clean_name, matching_names
from reportgen.sources.source import ReadingNote

SAMPLE_ROWS = 200
TOP_ROWS = 30
"""The header is looked for this far down."""
_MOST_HEADER_LINES = 5
MOST_FOOTER_LINES = 50


@dataclass(frozen=True)
class Layout:
    header: Row | None
    first_row: int
    """The index of the first row of data."""
    width: int
    notes: list[ReadingNote]
    body: Body
    """Of the first rows of data, and never of so many that a footer could be among them."""


def find_layout(sample: list[Row], config: DataConfig) -> Layout:
    places = [place for place, row in enumerate(sample) if count_filled(row)]
    if not places:
        raise InputError("It is empty.")
    rows = [[clean_name(cell) for cell in sample[place]] for place in places]
    body = Body(rows)
    start = 0 if config.skip_lines is not None else _skip_titles(rows, body, config.target)
    has_header = _is_header(rows, start, config) if config.header == "auto" else config.header
    if not has_header:
        # With no header to mark the start, only what is plainly not a row may be skipped.
        while start and places[start] == places[start - 1] + 1 and not _is_title(rows[start - 1], body):
            start -= 1
    notes = [ReadingNote("title-lines", {"lines": start})] if start else []
    notes.append(ReadingNote("header", {"present": has_header}))
    if not has_header:
        return Layout(None, places[start], body.width, notes, _body_of(rows[start:]))
    described = start + _lines_below_header(rows[start + 1 :])
    header, last = rows[start], start
    if start + 1 < len(rows) and (joined := _with_row_below(header, rows[start + 1], described > start, body)):
        header, last = joined, start + 1
    elif start and places[start - 1] == places[start] - 1 and (joined := _with_row_above(rows[start - 1], header)):
        header = joined
        notes[:1] = [ReadingNote("title-lines", {"lines": start - 1})] if start > 1 else []
    if header is not rows[start]:
        notes.append(ReadingNote("joined-header"))
    if described > last:
        notes.append(ReadingNote("units-row", {"rows": described - last}))
    last = max(last, described)
    if _has_row_names(header, rows[last + 1 :]):
        header = ["", *header]
        notes.append(ReadingNote("row-names"))
    return Layout(header, places[last] + 1, len(header), notes, _body_of(rows[last + 1 :]))


def _body_of(rows: list[Row]) -> Body:
    return Body(rows[: max((len(rows) + 1) // 2, len(rows) - MOST_FOOTER_LINES)])


def _padded(row: Row, width: int) -> Row:
    return [*row, *[""] * width][:width]


def _headings(upper: Row, width: int) -> list[tuple[str, bool]]:
    """Each column's heading, and whether it is merged over several: repeated, or followed by empty cells."""
    spread: Iterable[str] = accumulate(_padded(upper, width), lambda heading, cell: cell or heading)
    runs = [(heading, len(list(run))) for heading, run in groupby(spread)]
    return [(heading, bool(heading) and length > 1) for heading, length in runs for _ in range(length)]


def _with_row_below(upper: Row, lower: Row, is_words: bool, body: Body) -> Row | None:
    """The names, if the header's headings are merged over columns that the next row names."""
    width = max(len(upper), len(lower))
    columns = list(zip(_headings(upper, width), _padded(upper, width), _padded(lower, width), strict=True))
    divided = [cell for (_, is_merged), _, cell in columns if is_merged and cell]
    undivided = [cell for (_, is_merged), own, cell in columns if own and not is_merged]
    # Names that are numbers, such as years, differ from a row of data by standing under the merged headings alone.
    stands_alone = bool(undivided) and not any(undivided) and len(divided) < body.filled
    if len(divided) < 2 or not (is_words or stands_alone):
        return None
    return [f"{heading} {cell}" if is_merged and cell else own or cell for (heading, is_merged), own, cell in columns]


def _with_row_above(upper: Row, lower: Row) -> Row | None:
    """The names, if the header has empty or repeated cells that the headings above it tell apart."""
    counts, own = Counter(lower), _padded(upper, len(lower))
    names = [
        (f"{heading} {cell}".strip() if counts[cell] > 1 else cell) if cell else own[place]
        for place, (cell, (heading, _)) in enumerate(zip(lower, _headings(upper, len(lower)), strict=True))
    ]
    # A title in the first cell, or a line of export details, is no row of headings.
    is_repeated = any(cell and count > 1 for cell, count in counts.items())
    is_merged = len(upper) == len(lower) and count_filled(upper) > 1 and "" in upper
    is_headings = any(upper[1:]) and (is_repeated or is_merged)
    return names if is_headings and len(set(names) - {""}) > len(counts.keys() - {""}) else None


def _skip_titles(rows: list[Row], body: Body, target: str) -> int:
    """The index of the row that names the target, or else of the first that is about as full as the table."""
    for start, row in enumerate(rows):
        names_target = len(row) > 1 and matching_names(target, row)
        if names_target and count_filled(row) >= body.filled:
            return start
        is_full = len(row) >= body.width - 1 and 2 * count_filled(row) >= body.filled
        if names_target or (is_full and not _is_title(row, body)):
            # Export details and group names can be as full as a header, which then comes further down.
            return _header_below(rows, start, target) or start
    return 0


def _header_below(rows: list[Row], start: int, target: str) -> int | None:
    """A row soon after `start` that names the target, reads as a header, and has no data above it."""
    for index, row in enumerate(rows[start + 1 : min(start + TOP_ROWS, len(rows) - 1)], start + 1):
        if matching_names(target, row) and len(row) > 1 and row != rows[start]:
            below = Body(rows[index + 1 :])
            values, words = below.over_values(row)
            is_header = not below.over_words(row)[0] and not is_value(target) and (words or not values)
            after_data = any(below.over_words(above)[0] for above in rows[start:index])
            return index if is_header and not after_data else None
    return None


def _lines_below_header(rows: list[Row]) -> int:
    """How many of the first rows still describe the columns, with units, questions or a survey's field codes."""
    count = 0
    while count < min(_MOST_HEADER_LINES, len(rows) - 2) and Body(rows[count + 1 :]).describes_columns(rows[count]):
        count += 1
    return count


def _has_row_names(header: Row, below: list[Row]) -> bool:
    """R writes row names without a header cell. Repeats and decimals are not row names, and leave the rows ragged."""
    below = [row for row in below if len(row) > 1]
    if len(below) < 2 or any(len(row) != len(header) + 1 for row in below) or not any(row[-1] for row in below):
        return False
    names = {row[0] for row in below}
    return len(names) == len(below) and not any("." in name and is_value(name) for name in names)


def _is_title(row: Row, body: Body) -> bool:
    if len(row) != body.width and (row[0].startswith("#") or len(row) == 1):
        return True
    return count_filled(row) == 1 < body.filled and not body.over_values(row)[0]


def _is_header(rows: list[Row], start: int, config: DataConfig) -> bool:
    row = rows[start]
    below = [other for other in rows[start + 1 :] if other != row]
    if named := matching_names(config.target, row):
        column = row.index(named[0])
        if not is_value(config.target) or all(other[column : column + 1] != [config.target] for other in below):
            return True
    body = Body(below)
    values, words = body.over_values(row)
    recurring, new = body.over_words(row)
    if config.columns or re.fullmatch(r"column_\d+", config.target, re.IGNORECASE):
        # The config expects no header, so it takes more than a stray word to see one.
        return words > values + recurring or (not values and not recurring and new > 2)
    counting = len(row) > 2 and any(row == [str(first + i) for i in range(len(row))] for first in (0, 1))
    if words or counting:
        return counting or words >= recurring
    return not recurring and (new > 0 or not any(map(is_value, row)))
