"""Cutting delimited text into blocks in which every row has the same number of cells.

pandas fills short rows and reads 007 as 7 without a word, so each block is inspected before it is parsed. A regular
block is inspected with NumPy. Any other goes through the csv module, which can name the line at fault.
"""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TextIO

import numpy as np

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.dialect import Dialect
from reportgen.sources.layout import is_remark
from reportgen.sources.source import ReadingNote

BLOCK_SIZE = 2**20
"""Small enough to be inspected within the processor's cache."""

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

    def row_bytes(self, index: int) -> bytes:
        return self.data[self.row_ends[index - 1] + 1 if index else 0 : self.row_ends[index]]


def read_line(stream: TextIO) -> str:
    line = stream.readline(limits.MAX_LINE + 1)
    if len(line) > limits.MAX_LINE:
        raise InputError(f"It has a line of more than {limits.MAX_LINE:,} characters, which is the limit.")
    return line.replace("\0", "")


class Blocks:
    """The rest of `stream`, of which `line` lines have been read."""

    def __init__(self, stream: TextIO, line: int, dialect: Dialect, width: int, needed: int, ragged: str) -> None:
        self.stream, self.line, self.dialect, self.width, self.ragged = stream, line, dialect, width, ragged
        self.needed = needed
        """The fewest cells that a row may have: the header can end in empty cells."""
        self.ragged_rows = self.first_ragged_line = self.blank_lines = 0
        self.remarks: list[int] = []
        """The lines, since the last row, that hold one remark. They are a footer unless a row follows."""
        self.last_row_line = line
        self.lone_cell = ""
        """A remark on the line just below the last row. It may instead be the start of a row that was cut off."""
        self.ends_in_line_break = True

    def __iter__(self) -> Iterator[Block]:
        while text := self.stream.read(BLOCK_SIZE):
            # The C parser would cut a cell short at a NUL.
            text = (text.replace("\0", "") if "\0" in text else text) + read_line(self.stream)
            self.ends_in_line_break = text.endswith("\n")
            text += "" if self.ends_in_line_break else "\n"
            block = None if self.remarks else _inspect(self.dialect.squeeze(text).encode(), self.dialect, self.width)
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
        ragged = {"rows": self.ragged_rows, "line": self.first_ragged_line, "filled": self.ragged == "fill"}
        notes = [
            (self.ragged_rows, ReadingNote("ragged-rows", ragged)),
            (self.blank_lines, ReadingNote("empty-rows", {"rows": self.blank_lines})),
            (len(self.remarks), ReadingNote("footer-lines", {"lines": len(self.remarks)})),
        ]
        return [note for count, note in notes if count]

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
            if self._keep(row, self.line + done + 1):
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

    def _keep(self, row: list[str], line: int) -> bool:
        if not any(map(str.strip, row)):
            self.blank_lines += 1
            return False
        if len(row) == 1 < self.needed and is_remark(row[0]):
            self.lone_cell = row[0] if line == self.last_row_line + 1 else ""
            self.remarks.append(line)
            return False
        for remark in self.remarks:
            self._ragged(remark, 1, can_fill=False)
        self.remarks.clear()
        self.lone_cell = ""
        if self.needed <= len(row) <= self.width:
            return True
        self._ragged(line, len(row), can_fill=not any(map(str.strip, row[self.width :])))
        return self.ragged == "fill"

    def _ragged(self, line: int, cells: int, can_fill: bool) -> None:
        if self.ragged == "error" or (self.ragged == "fill" and not can_fill):
            fill = ", or `fill` to keep them, with gaps for absent cells" if can_fill else ""
            raise InputError(
                f"Line {line:,} has {cells:,} {'cell' if cells == 1 else 'cells'} where the table has "
                f"{self.width:,} columns. Mend the line, or set `data.ragged: skip` to leave such rows out{fill}.",
                key="data.ragged",
            )
        self.ragged_rows += 1
        self.first_ragged_line = self.first_ragged_line or line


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
    return Block(data, row_ends, np.append(0, last_lines[:-1] + 1) + 1, set(zero_led.tolist()))
