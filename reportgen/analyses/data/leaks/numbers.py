"""A number that copies a numeric target, or whose ranges are the classes."""

from dataclasses import replace
from itertools import pairwise, starmap

import numpy as np
from scipy import stats
from sklearn.tree import DecisionTreeClassifier

from reportgen.analyses.data.leaks.leak import Leak, Outcomes, Suspect
from reportgen.analyses.data.leaks.levels import MAX_WRONG_OF_GUESSING
from reportgen.data.encoding import standardised
from reportgen.data.table import Column

MIN_FILLED_SHARE = 0.5
MIN_RANK_R2 = 0.9
"""A few huge values can make any line look exact, so the ranks have to agree as well."""
IDENTICAL_R2, ROUNDED_R2 = 1 - 1e-9, 0.9999
"""The target in another unit, and the same after rounding. A curve is different: a physical law can be that exact."""
THINNING = 1.7
"""How much further apart rows may lie at a cut than beside it. Classes that barely touch by nature give about 2.7."""
SPIKE_DISTANCE = 10
"""In standard deviations within a class. Classes that lie further apart than this are a label with a little noise."""


def by_value(column: Column, outcome: Outcomes) -> Suspect | None:
    filled = ~column.gaps
    if not column.is_numeric or filled.mean() < MIN_FILLED_SHARE:
        return None
    values, y = standardised(column.values[filled]), outcome.y[filled]
    if np.ptp(values) == 0 or np.ptp(y) == 0:
        return None
    leak = Leak("value", (column.name,), len(y))
    if not outcome.labels:
        return _as_copy(leak, column, values, y)
    leak = replace(leak, wrong=_wrong_by_ranges(values, y))
    if not leak.strength or leak.error >= MAX_WRONG_OF_GUESSING * (1 - np.bincount(y).max() / len(y)):
        return None
    if leak.strength == "exact" and all(starmap(_is_cut, _neighbouring_classes(values, y))):
        return Suspect(replace(leak, way="cut"), "exact")
    if leak.strength == "exact" and looks_made(values, y):
        return Suspect(leak, "exact", may_be_cause=True)
    return Suspect(leak, "close", measured=column.values)


def looks_made(values: np.ndarray, y: np.ndarray) -> bool:
    """Whether classes that do not overlap were cut from the number, or the number was written from the classes.

    Classes that lie apart by nature do neither: each has a spread of its own, and thins out towards the next.
    """
    pairs = _neighbouring_classes(values, y)
    return all(starmap(_is_cut, pairs)) or all(starmap(_are_spikes, pairs))


def _neighbouring_classes(values: np.ndarray, y: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    return list(pairwise(sorted((np.sort(values[y == code]) for code in np.unique(y)), key=np.median)))


def _is_cut(low: np.ndarray, high: np.ndarray) -> bool:
    if np.ptp(low) == 0 or np.ptp(high) == 0:  # as with an amount that is zero unless the outcome occurred
        return True
    step = (min(len(low), len(high)) - 1) // 4
    at_the_cut = high[step] - low[-1 - step]
    beside_it = high[2 * step] - low[-1 - 2 * step] - at_the_cut
    return bool(at_the_cut <= THINNING * beside_it)


def _are_spikes(low: np.ndarray, high: np.ndarray) -> bool:
    return bool(high.mean() - low.mean() >= SPIKE_DISTANCE * (low.std() + high.std()) / 2)


def _wrong_by_ranges(values: np.ndarray, y: np.ndarray) -> int:
    """With one range of the values for each class."""
    ranks = stats.rankdata(values)[:, None]
    tree = DecisionTreeClassifier(max_leaf_nodes=len(np.unique(y)), random_state=0).fit(ranks, y)
    return int((tree.predict(ranks) != y).sum())


def _as_copy(leak: Leak, column: Column, values: np.ndarray, y: np.ndarray) -> Suspect | None:
    straight = float(np.corrcoef(values, y)[0, 1] ** 2)
    ranked = float(stats.spearmanr(values, y).statistic ** 2)
    leak = replace(leak, r2=max(straight, ranked), ranked=ranked > straight and straight < IDENTICAL_R2)
    if not leak.strength or ranked < MIN_RANK_R2:
        return None
    if straight >= IDENTICAL_R2:
        return Suspect(leak, "proof")
    if leak.strength == "exact":
        return Suspect(leak, "exact", may_be_cause=straight < ROUNDED_R2)
    return Suspect(leak, "close", measured=column.values)
