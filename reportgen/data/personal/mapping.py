"""Columns that say the same as a hidden one, such as a patient's number beside the patient's name."""

import numpy as np

from reportgen.data.hashing import factorize
from reportgen.data.table import Column

MIN_CONFIRMING_ROWS = 10
"""Rows that repeat a pair of values, the commonest pair aside. Two columns of distinct values have none."""
AGREEMENT = 0.9
"""Namesakes and typing errors spoil a few pairs. With fewer than nine values, the map has to be exact."""


def maps_onto(column: Column, hidden: Column) -> bool:
    """Whether each value of one column goes with one value of the other, and the rows repeat enough to show it."""
    filled = ~column.gaps & ~hidden.gaps
    if np.count_nonzero(filled) <= MIN_CONFIRMING_ROWS:
        return False
    first, second = factorize(column.values[filled]), factorize(hidden.values[filled])
    fewest, most = sorted((first.max() + 1, second.max() + 1))
    if fewest < AGREEMENT * most:
        return False
    pairs = np.bincount(factorize(first * most + second))
    repeats = len(first) - len(pairs)
    return bool(
        fewest >= AGREEMENT * len(pairs)
        and repeats >= AGREEMENT * (len(first) - fewest)
        and repeats - (pairs.max() - 1) >= MIN_CONFIRMING_ROWS
    )
