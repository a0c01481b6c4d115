"""Telling identifiers and free text from measurements and categories.

An identifier is kept from the model, so distinct values alone never make one of a column of numbers: prices in a small
table are all distinct too. Nothing here depends on the order of the rows or on the target.
"""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.data.table import Kind
from reportgen.sources.cells import Cells

_FEWEST_ROWS = 8
_KEY_WORDS = {"id", "uid", "uuid", "guid", "pid", "key", "pk", "identifier", "rowid", "idx", "ssn", "sku"}
_KEY_ENDINGS = {"no", "nr", "num", "number", "code", "ref", "reference", "serial"}
_KEY_NAMES = {"index", "row", "record", "obs", "case", "unnamed"}
_ENDS_IN_ID = re.compile(
    r".{3,}(?<!pa)(?<!val)(?<!ac)(?<!lip)(?<!qu)(?<!flu)(?<!sol)(?<!hum)(?<![bgo])(?<!gr)(?<!br)id"
)
_MEASURE_WORDS = {
    *(
        "price",
        "cost",
        "income",
        "salary",
        "wage",
        "revenue",
        "sales",
        "amount",
        "balance",
        "value",
        "budget",
        "profit",
    ),
    *("population", "pop", "gdp", "count", "total", "size", "area", "weight", "height", "volume", "distance", "score"),
    *("age", "year", "date", "time", "timestamp", "duration"),
}


class DistinctRows:
    """The rows that uniqueness is judged on: those of the main file, with repeats of a row counted once."""

    def __init__(self, features: Sequence[Cells], count: int) -> None:
        self.features, self.count = features, count

    @cached_property
    def _first_copies(self) -> np.ndarray:
        hashes = np.zeros(self.count, dtype=np.uint64)
        for cells in self.features:
            hashes = hashes * np.uint64(1_000_003) + pd.util.hash_array(cells.values[: self.count])
        return ~pd.Series(hashes).duplicated().to_numpy()

    def distinct_and_filled(self, values: np.ndarray, filled: np.ndarray) -> tuple[np.ndarray, int]:
        """The sorted distinct values, and the number of different rows that hold them."""
        values, filled = values[: self.count], filled[: self.count]
        distinct, cells = np.sort(pd.unique(values[filled])), int(np.count_nonzero(filled))
        # With very few columns or values, rows repeat by chance and not because they were copied.
        if len(self.features) >= 3 and cells > len(distinct) >= max(cells / 5, 2 * _FEWEST_ROWS):
            cells = int(np.count_nonzero(filled & self._first_copies))
        return distinct, cells


def is_numeric_key(name: str, values: np.ndarray, rows: DistinctRows) -> bool:
    if (values[:100] % 1 > 0).any() or (values < 0).any() or (np.floor(values) < values).any():
        return False
    distinct, cells = rows.distinct_and_filled(values, ~np.isnan(values))
    count, ties = len(distinct), cells - len(distinct)
    if count < 3 or ties > 0.05 * cells:
        return False
    if _named_like_key(name):
        return True
    is_year = distinct[0] >= 1800 and distinct[-1] <= 2100
    is_sparse = np.isnan(values[: rows.count]).mean() > 0.5  # a key names nearly every row
    if count < _FEWEST_ROWS or is_year or is_sparse or _MEASURE_WORDS & set(_words(name)):
        return False
    if not ties and distinct[-1] - distinct[0] == count - 1:
        return True
    # Measurements packed this closely would often coincide, as birthdays do in a class. Keys never do.
    expected_ties = np.sum(2 / (distinct[5:] - distinct[:-5]))
    if expected_ties >= 8 and ties <= expected_ties / 50:
        return True
    return not ties and count >= 30 and _has_digits_of_codes(distinct)


def kind_of_text(name: str, cells: Cells, rows: DistinctRows) -> Kind:
    is_filled = cells.values >= 0
    if len(cells.distinct) < 0.2 * np.count_nonzero(is_filled[: rows.count]):
        return "category"  # most columns end here, without a pass over their rows
    codes, filled = rows.distinct_and_filled(cells.values, is_filled)
    share = len(codes) / max(filled, 1)
    if share < 0.2 or len(codes) < 3:
        return "category"
    if share >= 0.9 and _named_like_key(name):
        return "identifier"
    if len(codes) < _FEWEST_ROWS:
        return "category"
    # The levels are sorted, so this sample is the same in any order of rows.
    sample = cells.distinct[codes[:: len(codes) // 1000 + 1]]
    words = np.mean([len(text.split()) for text in sample])
    if words < 1.5 and np.mean([bool(re.search(r"[\d@]", text)) for text in sample]) >= 0.8:
        return "identifier" if share >= 0.95 else "category"
    return "text" if share >= 0.9 or (words >= 6 and len(codes) >= 30) else "category"


def _has_digits_of_codes(distinct: np.ndarray) -> bool:
    """Whether the numbers are long and of one length, or of many lengths and yet start alike."""
    if distinct[0] < 1000 or np.mean(distinct % 100 == 0) > 0.3:
        return False
    lengths = np.floor(np.log10(distinct)) + 1
    if lengths[0] == lengths[-1]:
        return bool(lengths[0] >= 8)
    # Amounts that span several powers of ten start with any digit, and most often with 1 (Benford's law).
    starts = np.sort(np.bincount((distinct // 10 ** (lengths - 1)).astype(int)))
    low, high = np.quantile(distinct, [0.1, 0.9])
    return bool(high >= 30 * low and starts[-2:].sum() >= 0.9 * len(distinct))


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def _named_like_key(name: str) -> bool:
    words = _words(name)
    if not words:
        return name in ("#", "№")
    if _KEY_WORDS & {words[0], words[-1]} and not _MEASURE_WORDS & {words[-1]}:
        return True
    return words[-1] in _KEY_ENDINGS or " ".join(words) in _KEY_NAMES or bool(_ENDS_IN_ID.fullmatch(words[-1]))
