"""Reading CSV, TSV and whitespace-separated text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, zip_longest
from pathlib import Path
from typing import TextIO

from reportgen.config.data import DataConfig
from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.blocks import MALFORMED_SHARE, Blocks, read_line
from reportgen.sources.body import MOSTLY_VALUES, Row
from reportgen.sources.cells import Habits, Sheet
from reportgen.sources.dialect import declared_separator, find_dialect
from reportgen.sources.endings import settle_ending
from reportgen.sources.files import open_text
from reportgen.sources.gaps import is_gap
from reportgen.sources.layout import SAMPLE_ROWS, Layout, find_layout
from reportgen.sources.names import plain_spelling
from reportgen.sources.numbers import decimal_shown, read_number
from reportgen.sources.parsing import COMMON_GAPS, NO_DECIMAL, ParsingPlan, parse_blocks
from reportgen.sources.source import ReadingNote
from reportgen.sources.tidy import drop_surroundings

_PLAIN_NUMBER = re.compile(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?")
_YEAR_AND_PART = re.compile(r"\s*\d{4}[.,]\d\d?\s*")
"""As a number, a time of 2024.10 would be that of 2024.1."""
_ROWS_TRIED, _COLUMNS_TRIED, _CELLS_TRIED = 3, 60, 40
_SAMPLE_SIZE, _FEWEST_SAMPLE_LINES = 2**19, 12
"""Of a very wide table, fewer lines are sampled."""


def read_delimited(path: Path, config: DataConfig, lines_in_file: int) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_BYTES // 4))
    skipped = config.skip_lines or 0
    with _open_text(path, config.encoding, skipped) as stream:
        lines = _first_lines(stream)
    if not any(map(str.strip, lines)):
        raise InputError("It is empty." if not skipped else "Nothing follows the lines that `data.skip_lines` skips.")
    if declared := declared_separator(lines[0]):
        lines, skipped = lines[1:], skipped + 1
    dialect = find_dialect(lines, config, declared)
    sample, starts = dialect.split(lines)
    layout = find_layout(sample, config)
    if layout.width < 2:
        raise InputError("It has one column only. Check `data.separator`.", key="data.separator")
    first_line = skipped + starts[layout.first_row]
    limits.check_shape(lines_in_file - first_line, layout.width)
    rows = [row for row in sample[layout.first_row :] if any(map(str.strip, row))]
    width, needed = _widths(layout, rows)
    decimal = config.decimal if config.decimal != "auto" else _decimal_in(rows)
    plan = _plan(layout.header or [], rows, width, config, decimal or ("." if dialect.separator == "," else NO_DECIMAL))
    # A column can turn out to be text after its first blocks were made floats. Then the file is read again.
    parsed = None
    while parsed is None:
        with _open_text(path, config.encoding, first_line) as stream:
            blocks = Blocks(stream, first_line, dialect, width, needed, config.ragged, MALFORMED_SHARE * lines_in_file)
            parsed = parse_blocks(blocks, plan)
    footer = settle_ending(blocks, layout.body, parsed.columns, parsed.lines)

    notes = [ReadingNote("separator", {"separator": dialect.separator, "padded": dialect.padded}), *layout.notes]
    header = layout.header and (layout.header + [""] * width)[:width]
    habits = Habits(frozenset(decimal or ""), frozenset(parsed.gap_words), semicolons=dialect.separator == ";")
    notes += blocks.notes() + ([ReadingNote("footer-lines", {"lines": footer})] if footer else [])
    sheet = Sheet(header, parsed.columns, notes, habits, parsed.lines)
    drop_surroundings(sheet, layout.body)
    return sheet


@contextmanager
def _open_text(path: Path, encoding: str, skip: int) -> Iterator[TextIO]:
    with open_text(path, encoding) as stream:
        while skip and read_line(stream):
            skip -= 1
        yield stream


def _first_lines(stream: TextIO) -> list[str]:
    lines: list[str] = []
    size = 0
    while (
        len(lines) < SAMPLE_ROWS
        and (size < _SAMPLE_SIZE or len(lines) < _FEWEST_SAMPLE_LINES)
        and (line := read_line(stream))
    ):
        lines.append(line)
        size += len(line)
    return lines


def _widths(layout: Layout, rows: list[Row]) -> tuple[int, int]:
    """The most and the fewest cells of a row. They differ if the header or the rows end in spare separators."""
    if not layout.header or not rows:
        return layout.width, layout.width
    needed = max(position for position, name in enumerate(layout.header, 1) if name)
    usual = Counter(map(len, rows)).most_common(1)[0][0]
    spare = not any(any(map(str.strip, row[layout.width :])) for row in rows if len(row) == usual)
    return max(needed, usual) if spare else layout.width, needed


def _decimal_in(rows: list[Row]) -> str | None:
    """The decimal mark, if the columns of numbers in the sample show one and agree."""
    marks = set()
    for column in islice(zip_longest(*rows, fillvalue=""), _COLUMNS_TRIED):
        cells = [cell for cell in dict.fromkeys(column) if not is_gap(cell)][:_CELLS_TRIED]
        if any("." in cell or "," in cell for cell in cells):
            readings = [reading for reading in map(read_number, cells) if reading]
            if len(readings) >= MOSTLY_VALUES * len(cells):
                marks |= set(map(decimal_shown, readings)) - {None}
    return marks.pop() if len(marks) == 1 else None


def _plan(header: Row, rows: list[Row], width: int, config: DataConfig, decimal: str) -> ParsingPlan:
    """A first guess at the columns of text, which spares parsing the first blocks twice."""
    names = [*map(plain_spelling, config.columns or header), *[""] * width]
    names = [name or f"column_{position + 1}" for position, name in enumerate(names[:width])]
    not_numbers = {plain_spelling(name) for name, kind in config.types.items() if kind != "number"}
    declared = {position for position, name in enumerate(names) if name in not_numbers}
    as_typed = {
        position for position, name in enumerate(names) if config.date_format or name == plain_spelling(config.target)
    }
    plan = ParsingPlan(decimal, as_text=set(declared), worded=set(), as_typed=as_typed | declared)
    for position, cells in enumerate(islice(zip_longest(*rows, fillvalue=""), width)):
        first = [cell for cell in map(str.strip, cells[:_ROWS_TRIED]) if cell not in COMMON_GAPS]
        if not all(map(_PLAIN_NUMBER.fullmatch, first)):
            plan.as_text.add(position)
            if not {"true", "false"} & {cell.lower() for cell in first}:
                plan.worded.add(position)
        elif names[position] == plain_spelling(config.time or "") and any(map(_YEAR_AND_PART.fullmatch, cells)):
            plan.as_text.add(position)
    return plan
