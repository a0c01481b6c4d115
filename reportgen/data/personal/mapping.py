"""Columns that say the same as a hidden one, such as a patient's number beside the patient's name."""

import numpy as np

from reportgen.data.hashing import factorize
from reportgen.data.table import Column

MIN_CONFIRMING_ROWS = 10
"""Rows that repeat a pair of values, the commonest pair aside. Two columns of distinct values have none."""
AGREEMENT = 0.9
"""Namesakes and typing errors spoil a few pairs. With fewer than nine values, the map has to be exact."""
SIMILAR_COUNTS = 0.5
"""Columns whose numbers of values differ by more than this are not compared at all."""


def find_originals(columns: list[Column], hidden: list[Column]) -> dict[str, str]:
    """For each column that maps one to one onto a hidden one, the name of that one."""
    counted = [(one, _count_values(one)) for one in hidden]
    repeating = [(one, count) for one, count in counted if count + MIN_CONFIRMING_ROWS <= len(one.values)]
    originals: dict[str, str] = {}
    for column in columns if repeating else ():
        own = _count_values(column)
        for one, count in repeating:
            if min(own, count) >= SIMILAR_COUNTS * max(own, count) and _maps_onto(column, one):
                originals.setdefault(column.name, one.name)
    return originals


def _count_values(column: Column) -> int:
    return int(factorize(column.values).max()) + 1


def _maps_onto(column: Column, hidden: Column) -> bool:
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
