"""A column whose levels, however many, are nested in the classes or in bands of a numeric target."""

import numpy as np
import pandas as pd

from reportgen.analyses.data.leaks.leak import Leak, Outcomes, Suspect
from reportgen.analyses.statistics import clustering
from reportgen.data.hashing import factorize
from reportgen.data.table import Column

MIN_REPEATED_ROWS = 30
MIN_REPEATED_SHARE = 0.6
"""Of the whole column. A level that is seen once predicts nothing, so where many are, the column is an identifier."""
MAX_STATUSES = 10
"""So few levels cannot be the names of people or things."""
MAX_WRONG_OF_GUESSING = 1 / 3
"""Where one class has nearly all rows, any rule is nearly always right."""
MIN_BAND_ROWS = 10
SPACE_BETWEEN_BANDS = 0.1
"""In standard deviations of the target. A real effect too large for any overlap leaves a space. A cut does not."""


def by_recoding(column: Column, outcome: Outcomes) -> Suspect | None:
    value, label = factorize(column.values), factorize(outcome.y)
    if not np.array_equal(value, label) or label.max() >= len(label) / 2:
        return None
    return Suspect(Leak("recoding", (column.name,), len(label), levels=int(label.max()) + 1), "proof")


def by_bands(column: Column, outcome: Outcomes) -> Suspect | None:
    filled = ~column.gaps
    if outcome.labels or filled.mean() < 1 / 2:
        return None
    level, y = factorize(column.values[filled]), outcome.y[filled]
    if not 2 <= level.max() + 1 <= min(len(y) / MIN_BAND_ROWS, len(np.unique(y)) / 2):
        return None
    ranges = pd.Series(y).groupby(level).agg(["min", "max", "size"]).sort_values("min")
    spaces = ranges["min"].to_numpy()[1:] - ranges["max"].to_numpy()[:-1]
    is_cut = spaces.min() >= 0 and np.median(spaces) < SPACE_BETWEEN_BANDS * y.std()
    if not is_cut or ranges["size"].nlargest(2).min() < MIN_BAND_ROWS:
        return None
    return Suspect(Leak("bands", (column.name,), len(y), levels=len(ranges)), "proof")


def by_nesting(column: Column, outcome: Outcomes, whole: np.ndarray) -> Suspect | None:
    """`whole` holds the column's values in all training rows, since a sample of many levels has few that repeat."""
    level = factorize(column.values)
    repeated = np.bincount(level)[level] > 1
    if repeated.sum() < MIN_REPEATED_ROWS:
        return None
    kept, y = factorize(level[repeated]), outcome.y[repeated]
    levels = int(kept.max()) + 1
    if outcome.labels:
        wrong = _wrong_by_the_rest_of_its_level(kept, y)
        if wrong >= MAX_WRONG_OF_GUESSING * (len(y) - np.bincount(y).max()):
            return None
        leak = Leak("levels", (column.name,), len(y), levels=levels, wrong=wrong)
    else:
        leak = Leak("levels", (column.name,), len(y), levels=levels, r2=float(clustering(kept, y[:, None])[0][0]))
    if not leak.strength or pd.Series(whole).duplicated(keep=False).mean() < MIN_REPEATED_SHARE:
        return None
    if levels > MAX_STATUSES:
        return Suspect(leak, leak.strength, groups=level)
    # A few narrow bands with space between them are also what an experiment with a large effect gives.
    return (
        Suspect(leak, "exact") if outcome.labels and leak.strength == "exact" else Suspect(leak, "close", groups=level)
    )


def _wrong_by_the_rest_of_its_level(level: np.ndarray, y: np.ndarray) -> int:
    """A row has no vote on itself, so many small levels gain nothing by chance."""
    counts = np.zeros((level.max() + 1, y.max() + 1), int)
    np.add.at(counts, (level, y), 1)
    votes = counts[level] - np.eye(y.max() + 1, dtype=int)[y]
    return int((votes.argmax(axis=1) != y).sum())
