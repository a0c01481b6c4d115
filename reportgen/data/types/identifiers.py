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
from reportgen.data.types import vocabulary
from reportgen.sources.cells import Cells
from reportgen.sources.frames import hashes_by_row

_FEWEST_ROWS, _FEWEST_VALUES, _FEWEST_CODES = 8, 3, 30
"""To judge by the values alone, to judge at all, and to judge by the digits."""
_MOSTLY_DISTINCT, _NEARLY_DISTINCT = 0.75, 0.9
"""Distinct values for each row. Records get entered twice, so a key may repeat: more so, the surer its other signs."""
_CATEGORY_SHARE = 0.2
"""Text with fewer distinct values for each row is a category, whatever else is true of it."""
_GAP_SPAN, _TELLING_TIES, _TIES_SHORTFALL = 5, 10, 4
"""Density is judged over this many gaps. Where chance would give ten ties, a key has a quarter of the rest at most."""
_CODE_DIGITS = 8
_ROUND_SHARE = 0.3
"""If more of the numbers are whole hundreds, they are amounts."""
_UNEVENNESS = 0.12
"""The largest gap from a uniform distribution. A bell curve is further off, and a long tail much further."""
_SENTENCE_WORDS = 6
YEARS = (1800, 2100)


class DistinctRows:
    """The rows that uniqueness is judged on: those of the main file, with repeats of a row counted once."""

    def __init__(self, features: Sequence[Cells], count: int) -> None:
        self.features, self.count = features, count

    @cached_property
    def _first_copies(self) -> np.ndarray:
        return ~pd.Series(hashes_by_row(self.features, self.count)).duplicated().to_numpy()

    def distinct_and_filled(self, values: np.ndarray, filled: np.ndarray) -> tuple[np.ndarray, int]:
        """The sorted distinct values, and the number of different rows that hold them."""
        values, filled = values[: self.count], filled[: self.count]
        distinct, cells = np.sort(pd.unique(values[filled])), int(np.count_nonzero(filled))
        # With very few columns or values, rows repeat by chance and not because they were copied.
        if len(self.features) >= 3 and cells > len(distinct) >= max(_CATEGORY_SHARE * cells, 2 * _FEWEST_ROWS):
            cells = int(np.count_nonzero(filled & self._first_copies))
        return distinct, cells


def is_numeric_key(name: str, values: np.ndarray, rows: DistinctRows) -> bool:
    if (values[:100] % 1 > 0).any() or (values < 0).any() or (np.floor(values) < values).any():
        return False
    distinct, cells = rows.distinct_and_filled(values, ~np.isnan(values))
    if len(distinct) < max(_FEWEST_VALUES, _MOSTLY_DISTINCT * cells):
        return False
    nearly_distinct = len(distinct) >= _NEARLY_DISTINCT * cells
    if vocabulary.names_a_key(name) or (nearly_distinct and vocabulary.ends_like_a_key(name)):
        return True
    is_year = distinct[0] >= YEARS[0] and distinct[-1] <= YEARS[1]
    is_sparse = np.isnan(values[: rows.count]).mean() > 0.5  # a key names nearly every row
    if len(distinct) < _FEWEST_ROWS or is_year or is_sparse or vocabulary.mentions_quantity(name):
        return False
    if _is_numbering(distinct, ties=cells - len(distinct)):
        return True
    if vocabulary.ends_in_id(name) and _is_evenly_spread(distinct):
        return True
    return nearly_distinct and len(distinct) >= _FEWEST_CODES and _has_digits_of_codes(distinct)


def kind_of_text(name: str, cells: Cells, rows: DistinctRows) -> Kind:
    is_filled = cells.values >= 0
    if len(cells.distinct) < _CATEGORY_SHARE * np.count_nonzero(is_filled[: rows.count]):
        return "category"  # most columns end here, without a pass over their rows
    codes, filled = rows.distinct_and_filled(cells.values, is_filled)
    share = len(codes) / max(filled, 1)
    if share < _CATEGORY_SHARE or len(codes) < _FEWEST_VALUES:
        return "category"
    if share >= _MOSTLY_DISTINCT and (vocabulary.names_a_key(name) or vocabulary.ends_in_id(name)):
        return "identifier"
    if share >= _NEARLY_DISTINCT and vocabulary.ends_like_a_key(name):
        return "identifier"
    if len(codes) < _FEWEST_ROWS:
        return "category"
    # The levels are sorted, so this sample is the same in any order of rows.
    sample = cells.distinct[codes[:: len(codes) // 1000 + 1]]
    words = np.mean([len(text.split()) for text in sample])
    if words < 1.5 and np.mean([bool(re.search(r"[\d@]", text)) for text in sample]) >= 0.8:
        return "identifier" if share >= _NEARLY_DISTINCT else "category"
    is_prose = words >= _SENTENCE_WORDS and len(codes) >= _FEWEST_CODES
    return "text" if share >= _NEARLY_DISTINCT or is_prose else "category"


def _is_numbering(distinct: np.ndarray, ties: int) -> bool:
    """Measurements packed this closely would often coincide, as birthdays do in a class. Keys seldom do."""
    if not ties and distinct[-1] - distinct[0] == len(distinct) - 1:
        return True
    by_chance = np.sum(_GAP_SPAN / 2 / (distinct[_GAP_SPAN:] - distinct[:-_GAP_SPAN]))
    return bool(ties <= (by_chance - _TELLING_TIES) / _TIES_SHORTFALL)


def _is_evenly_spread(distinct: np.ndarray) -> bool:
    """Keys fill their range evenly, where amounts thin out towards one end or both."""
    place = (distinct - distinct[0]) / (distinct[-1] - distinct[0])
    is_even = np.abs(place - np.linspace(0, 1, len(place))).max() <= _UNEVENNESS
    return bool(is_even and np.mean(distinct % 100 == 0) <= _ROUND_SHARE)


def _has_digits_of_codes(distinct: np.ndarray) -> bool:
    """Whether the numbers are long and of one length, or of many lengths and yet start alike."""
    if distinct[0] < 1000 or np.mean(distinct % 100 == 0) > _ROUND_SHARE:
        return False
    lengths = np.floor(np.log10(distinct)) + 1
    if lengths[0] == lengths[-1]:
        return bool(lengths[0] >= _CODE_DIGITS)
    # Amounts that span several powers of ten start with any digit, and most often with 1 (Benford's law).
    starts = np.sort(np.bincount((distinct // 10 ** (lengths - 1)).astype(int)))
    low, high = np.quantile(distinct, [0.1, 0.9])
    return bool(high >= 30 * low and starts[-2:].sum() >= 0.9 * len(distinct))
