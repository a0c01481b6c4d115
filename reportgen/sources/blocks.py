"""Cutting delimited text into blocks in which every row has the same number of cells.

pandas fills short rows and reads 007 as 7 without a word, so each block is inspected before it is parsed. A regular
block is inspected with NumPy. Any other goes through the csv module, which can name the line at fault.
"""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, TextIO

import numpy as np

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.body import is_remark
from reportgen.sources.dialect import Dialect
from reportgen.sources.layout import MOST_FOOTER_LINES
from reportgen.sources.source import ReadingNote

BLOCK_SIZE = 2**20
"""Small enough to be inspected within the processor's cache."""

MALFORMED_SHARE = 0.005
"""So few broken lines are accidents that move no score. More of them point to a wrong separator or a faulty export."""

SWALLOWED_SEPARATORS = 8
"""A quoted text hardly holds this many separators, without a space after them, in lines as wide as the table."""

_NOT_TEXT = "\0\ufeff\x1a"
"""The C parser would cut a cell short at a NUL. Joining files leaves byte order marks, and on Windows a Ctrl-Z."""
_NEWLINE, _SPACE, _ZERO, _NINE = b"\n 09"


@dataclass(frozen=True)
class Block:
    data: bytes
    row_ends: np.ndarray
    """Where in `data` the line break that ends each row is."""
    lines: np.ndarray
    """The line on which each row starts."""
    zero_led: set[int]
    """The columns in which a cell starts like 007."""
    has_breaks_in_cells: bool

    def row_bytes(self, index: int) -> bytes:
        return self.data[self.row_ends[index - 1] + 1 if index else 0 : self.row_ends[index]]


def read_line(stream: TextIO) -> str:
    line = stream.readline(limits.MAX_LINE + 1)
    if len(line) > limits.MAX_LINE:
        raise InputError(f"It has a line of more than {limits.MAX_LINE:,} characters, which is the limit.")
    return _only_text(line)


def _only_text(text: str) -> str:
    for mark in _NOT_TEXT:
        text = text.replace(mark, "") if mark in text else text  # the search alone is quicker
    return text


class Misfit(NamedTuple):
    """A row with the wrong number of cells."""

    line: int
    last_line: int
    cells: list[str]


class Blocks:
    """The rest of `stream`, of which `line` lines have been read. `most_skipped` lines may have the wrong width."""

    def __init__(
        self, stream: TextIO, line: int, dialect: Dialect, width: int, needed: int, ragged: str, most_skipped: float
    ) -> None:
        self.stream, self.line, self.dialect, self.width, self.ragged = stream, line, dialect, width, ragged
        self.needed = needed
        """The fewest cells that a row may have: the header can end in empty cells."""
        self.most_skipped = most_skipped
        self.ragged_lines = self.blank_lines = 0
        self.first_ragged: Misfit | None = None
        self.tail: list[Misfit] = []
        """Those since the last row. Unless a row follows, they may be a footer, or a row that was cut off."""
        self.last_row_line = line
        self.ends_in_line_break = True

    def __iter__(self) -> Iterator[Block]:
        for block in self._blocks():
            if block.has_breaks_in_cells:
                self._refuse_swallowed_rows(block)
            yield block

    def _blocks(self) -> Iterator[Block]:
        while text := self.stream.read(BLOCK_SIZE):
            text = _only_text(text) + read_line(self.stream)
            self.ends_in_line_break = text.endswith("\n")
            text += "" if self.ends_in_line_break else "\n"
            block = None if self.tail else _inspect(self.dialect.squeeze(text).encode(), self.dialect, self.width)
            if block:
                yield replace(block, lines=block.lines + self.line)
                self.line += int(block.lines[-1]) + block.row_bytes(len(block.lines) - 1).count(b"\n")
                self.last_row_line = self.line
                continue
            mended, lines = self._mend(text)
            if lines:
                block = _inspect(mended.encode(), self.dialect, self.width)
                assert block, "mended rows are regular"
                yield replace(block, lines=np.array(lines))

    def notes(self) -> list[ReadingNote]:
        notes = [ReadingNote("empty-rows", {"rows": self.blank_lines})] if self.blank_lines else []
        if self.first_ragged:
            facts = {"rows": self.ragged_lines, "line": self.first_ragged.line, "filled": self.ragged == "fill"}
            notes.insert(0, ReadingNote("ragged-rows", facts))
        return notes

    def count_ragged(self, row: Misfit) -> None:
        """Raises the error if the config allows no such row, or none more."""
        self.ragged_lines += row.last_line - row.line + 1
        self.first_ragged = first = self.first_ragged or row
        if self.ragged == "error" or (self.ragged == "fill" and not self._can_fill(row.cells)):
            raise self._too_ragged(row, "")
        if self.ragged == "auto" and self.ragged_lines > self.most_skipped:
            raise self._too_ragged(
                first, f" More than {MALFORMED_SHARE:.1%} of its lines have a wrong number of cells."
            )

    def _mend(self, text: str) -> tuple[str, list[int]]:
        """The rows that are kept, written again at the full width, and the lines on which they started."""
        lines = io.StringIO(text).readlines()
        reader = csv.reader(map(self.dialect.squeeze, self._run_on(lines)), **self.dialect.options)
        output = io.StringIO()
        writer = csv.writer(output, lineterminator="\n", **{"quoting": csv.QUOTE_ALL, **self.dialect.options})
        done, starts = 0, []
        for row in reader:
            if reader.line_num > done + 1 or (row and row[-1].endswith("\n")):
                self._check_quotes(lines[done : reader.line_num], self.line + done + 1)
            if self._keep(Misfit(self.line + done + 1, self.line + reader.line_num, row)):
                writer.writerow(row[: self.width] + [""] * (self.width - len(row)))
                starts.append(self.line + done + 1)
                self.last_row_line = self.line + reader.line_num
            done = reader.line_num
            if done >= len(lines):
                break
        self.line += done
        return output.getvalue(), starts

    def _run_on(self, lines: list[str]) -> Iterator[str]:
        """The lines, and then as many more as a quoted cell that runs on beyond the block asks for."""
        yield from lines
        while line := read_line(self.stream):
            lines.append(line)
            yield line

    def _check_quotes(self, lines: list[str], line: int) -> None:
        """A quote that is never closed would swallow the rows after it."""
        try:
            list(csv.reader(map(self.dialect.squeeze, lines), strict=True, **self.dialect.options))
        except csv.Error as error:
            raise InputError(
                f"A quote opens on line {line:,} and is not closed. Mend that line, or set `data.quote: none` if "
                "quotes are part of the text.",
                key="data.quote",
            ) from error

    def _refuse_swallowed_rows(self, block: Block) -> None:
        """Two stray quotes, such as ditto or inch marks, make one valid cell of all the rows between them."""
        separator, usual = self.dialect.separator.encode(), self.width - 1
        for row, line in enumerate(block.lines):
            if len(lines := block.row_bytes(row).split(b"\n")) == 1:
                continue
            whole = sum(one.count(separator) - one.count(separator + b" ") == usual for one in lines)
            if 2 * whole > len(lines) and whole * usual >= SWALLOWED_SEPARATORS:
                raise InputError(
                    f"A quote opens on line {line:,} and closes on line {line + len(lines) - 1:,}, but those lines "
                    "look like rows. Mend the two lines, or set `data.quote: none` if quotes are part of the text.",
                    key="data.quote",
                )

    def _keep(self, row: Misfit) -> bool:
        if not any(map(str.strip, row.cells)):
            self.blank_lines += 1
            return False
        fits = self.needed <= len(row.cells) <= self.width
        if not fits and not (self.ragged == "fill" and self._can_fill(row.cells)):
            self.tail.append(row)
            if len(self.tail) > MOST_FOOTER_LINES:
                self.count_ragged(self.tail.pop(0))
            return False
        for misfit in [*self.tail, *([] if fits else [row])]:
            self.count_ragged(misfit)
        self.tail.clear()
        return True

    def _can_fill(self, cells: list[str]) -> bool:
        return not any(map(str.strip, cells[self.width :])) and not (len(cells) == 1 and is_remark(cells[0]))

    def _too_ragged(self, row: Misfit, remark: str) -> InputError:
        count = len(row.cells)
        fill = ", or `fill` to keep them, with gaps for absent cells" if self._can_fill(row.cells) else ""
        return InputError(
            f"Line {row.line:,} has {count:,} {'cell' if count == 1 else 'cells'} where the table has {self.width:,} "
            f"columns.{remark} Mend the file, or set `data.ragged: skip` to leave such rows out{fill}.",
            key="data.ragged",
        )


def _inspect(data: bytes, dialect: Dialect, width: int) -> Block | None:
    """The block, if its quotes are orderly and every row has `width` cells."""
    chars = np.frombuffer(data, dtype=np.uint8)
    # One allocation for all the masks: fresh memory for each would cost more than the comparisons do.
    is_end, is_zero_led, spare = np.empty((3, len(chars)), dtype=bool)
    line_ends = np.flatnonzero(np.equal(chars, _NEWLINE, out=is_end))
    is_end |= np.equal(chars, ord(dialect.separator), out=spare)
    is_edge = is_end | (chars == _SPACE) if b" " in data else is_end
    if dialect.quote and dialect.quote.encode() in data:
        is_quote = chars == ord(dialect.quote)
        quotes = np.flatnonzero(is_quote)
        opens_cell = ((is_edge if dialect.padded else is_end) | is_quote)[quotes[::2] - 1]
        if len(quotes) % 2 or not (opens_cell.all() and (is_end | is_quote)[quotes[1::2] + 1].all()):
            return None
        is_edge = is_edge | is_quote
        is_end = is_end & ~np.logical_xor.accumulate(is_quote)
    last_lines = np.flatnonzero(is_end[line_ends])
    row_ends = line_ends[last_lines]
    np.equal(chars, _ZERO, out=is_zero_led)
    is_zero_led[1:] &= is_edge[:-1]
    is_zero_led[:-1] &= np.greater_equal(chars, _ZERO, out=spare)[1:]
    is_zero_led[:-1] &= np.less_equal(chars, _NINE, out=spare)[1:]
    cell_ends = np.flatnonzero(is_end)
    if len(cell_ends) != width * len(row_ends) or not np.array_equal(cell_ends[width - 1 :: width], row_ends):
        return None
    zero_led = np.unique(np.searchsorted(cell_ends, np.flatnonzero(is_zero_led)) % width)
    first_lines = np.append(0, last_lines[:-1] + 1) + 1
    return Block(data, row_ends, first_lines, set(zero_led.tolist()), len(line_ends) > len(row_ends))
