"""How a text file separates and quotes its cells, settled from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from reportgen.config.data import DataConfig
from reportgen.errors import InputError
from reportgen.sources.layout import TOP_ROWS
from reportgen.sources.names import matching_names
from reportgen.sources.numbers import read_number

WHITESPACE = " "
# On a tie the earlier one wins: commas and spaces also occur inside cells.
_CANDIDATES = ("\t", ";", "|", ",", WHITESPACE)
_SPACES_BETWEEN_NUMBERS, _SPACES_BETWEEN_WORDS = 1.01, 0.5
_NAMED = {"tab": "\t", "\\t": "\t", "whitespace": WHITESPACE, "space": WHITESPACE, "\\s+": WHITESPACE}


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str | None
    padded: bool = False
    """Whether a space follows every separator."""

    @property
    def options(self) -> dict[str, Any]:
        """Keyword arguments that the csv module and pandas both take."""
        quoting = {"quotechar": self.quote} if self.quote else {"quotechar": None, "quoting": csv.QUOTE_NONE}
        return {"delimiter": self.separator, "skipinitialspace": self.padded, **quoting}

    def squeeze(self, text: str) -> str:
        """Whole lines with each run of white space made one separator, if white space is what separates."""
        if self.separator != WHITESPACE:
            return text
        parts = text.split(self.quote) if self.quote else [text]
        outside = "\0".join(parts[::2]).replace("\t", " ")
        while "  " in outside:
            outside = outside.replace("  ", " ")
        parts[::2] = outside.replace("\n ", "\n").replace(" \n", "\n").strip(" ").split("\0")
        return (self.quote or "").join(parts)

    def split(self, lines: Iterable[str]) -> tuple[list[list[str]], list[int]]:
        """The rows, and how many lines come before each. A last entry counts them all."""
        reader = csv.reader(map(self.squeeze, lines), **self.options)
        rows, starts = [], [0]
        for row in reader:
            rows.append(row)
            starts.append(reader.line_num)
        return rows, starts


def declared_separator(line: str) -> str | None:
    """The separator that a first line such as `sep=;` declares for Excel."""
    match = re.fullmatch(r'"?sep=(.)"?[,;\t]*\n?', line, re.IGNORECASE)
    return match[1] if match else None


def find_dialect(lines: list[str], config: DataConfig, declared: str | None) -> Dialect:
    quote = None if config.quote == "none" else config.quote
    if config.separator != "auto" or declared:
        separator = _NAMED.get(config.separator, config.separator) if config.separator != "auto" else str(declared)
        if len(separator) != 1 or not separator.isascii() or separator in ("\n", "\r", "\0", quote):
            raise InputError("The separator must be one ASCII character, `tab` or `whitespace`.", key="data.separator")
        return _with_padding(Dialect(separator, quote), lines)
    text = "".join(lines)
    dialects = [_with_padding(Dialect(separator, quote), lines) for separator in _CANDIDATES if separator in text]
    scores = {dialect: _score(dialect, lines, config.target) for dialect in dialects}
    if not any(scores.values()):
        raise InputError(
            "No separator splits its lines into columns. If it is a table, set `data.separator`.", key="data.separator"
        )
    return max(scores, key=scores.__getitem__)


def _with_padding(dialect: Dialect, lines: list[str]) -> Dialect:
    if dialect.separator == WHITESPACE:
        return dialect
    lower = "".join(lines[len(lines) // 2 :])
    if dialect.quote:
        lower = "_".join(lower.split(dialect.quote)[::2])
    mark = re.escape(dialect.separator)
    padded = f"{dialect.separator} " in lower and not re.search(rf"{mark}[^ \n{mark}]", lower)
    return replace(dialect, padded=padded)


def _score(dialect: Dialect, lines: list[str], target: str) -> float:
    """The share of rows that have the usual number of cells, raised if one of them names the target."""
    rows = [row for row in dialect.split(lines)[0] if any(map(str.strip, row))]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    score = max(widths.values()) / len(rows)
    names_target = any(len(row) > 1 and matching_names(target, row) for row in rows[:TOP_ROWS])
    if dialect.separator == WHITESPACE:
        # Sentences and date-times split evenly on spaces too, so spaces win a close call only between numbers.
        score *= _SPACES_BETWEEN_NUMBERS if all(map(read_number, rows[-1])) else _SPACES_BETWEEN_WORDS
        names_target = names_target and any(
            len(row) == len(rows[-1]) and matching_names(target, row) for row in rows[:TOP_ROWS]
        )
    return score * (2 if names_target else 1)
