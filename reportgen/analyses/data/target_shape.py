"""The shape of a regression's target: a pile at a limit, or a long tail that its logarithm fits far better."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.preprocessing import StandardScaler

from reportgen.data.rows import Rows

MIN_VALUES = 15
"""With fewer different values the target is a rating scale or a short count, whose ends are ordinary answers."""
MIN_PILE_ROWS, MIN_PILE_SHARE = 10, 0.01
NEIGHBOURS = 3
PILE_HEIGHT = 3
"""A pile holds this many times the rows of any value next to it."""
HEAP_SHARE, ABOVE_HEAPS = 0.25, 1.5
"""People report round numbers, so a pile must also outgrow each value among the nearest quarter of the other rows."""

MIN_ROWS, MIN_SKEWNESS = 50, 1.0
"""A skewness above 1 is the textbook's "highly skewed"."""
FAR_BETTER = 0.1
"""The share of the mean absolute error that the logarithm has to save."""
R2_TOLERANCE = 0.02
"""What it may lose in R², which a few of the largest rows decide."""
SIGNIFICANCE = 0.01
FOLDS = 5


@dataclass(frozen=True)
class Cap:
    end: Literal["top", "bottom"]
    value: float
    rows: int
    next_rows: int
    """The most rows that any of the nearest values has."""


@dataclass(frozen=True)
class LinearFit:
    """Held-out scores of a linear model, in the target's own unit."""

    r2: float
    mae: float


@dataclass(frozen=True)
class LogGain:
    plain: LinearFit
    logged: LinearFit


def find_caps(y: np.ndarray) -> list[Cap]:
    """`y` holds no missing-value codes."""
    distinct, counts = np.unique(y, return_counts=True)
    if len(distinct) < MIN_VALUES:
        return []
    caps = [_cap("top", distinct[::-1], counts[::-1])]
    counts_from_one = distinct[0] == 1 and not (distinct % 1).any()
    if not counts_from_one:
        caps.append(_cap("bottom", distinct, counts))
    return [cap for cap in caps if cap and cap.value != 0]  # zero is where amounts end by nature


def _cap(end: Literal["top", "bottom"], distinct: np.ndarray, counts: np.ndarray) -> Cap | None:
    pile, rest = counts[0], counts[1:]
    nearest = rest[: max(int(np.searchsorted(np.cumsum(rest), HEAP_SHARE * rest.sum())), NEIGHBOURS)]
    is_large = pile >= max(MIN_PILE_ROWS, MIN_PILE_SHARE * counts.sum())
    stands_out = pile >= max(PILE_HEIGHT * rest[:NEIGHBOURS].max(), ABOVE_HEAPS * nearest.max())
    return Cap(end, float(distinct[0]), int(pile), int(rest[:NEIGHBOURS].max())) if is_large and stands_out else None


def gain_from_logarithm(features: np.ndarray, rows: Rows) -> LogGain | None:
    """None unless the target has a long tail, and a fit to its logarithm is far better.

    R² on the logarithm says nothing about R² on the target. So both fits predict the mean, in the target's own unit,
    for the same held-out rows.
    """
    y = rows.y
    if len(y) < MIN_ROWS or y.min() < 0 or len(np.unique(y)) < MIN_VALUES or stats.skew(y / y.max()) < MIN_SKEWNESS:
        return None
    folds = rows.folds(FOLDS)
    plain, logged = np.zeros((2, len(y)))
    for fit, held in zip(folds.fit, folds.held, strict=True):
        plain[held], logged[held] = _predict_both_ways(features[fit], y[fit], features[held])
    y, plain, logged = y[folds.scored], plain[folds.scored], logged[folds.scored]
    gain = LogGain(*(LinearFit(float(r2_score(y, one)), float(np.abs(y - one).mean())) for one in (plain, logged)))
    if gain.logged.mae > (1 - FAR_BETTER) * gain.plain.mae or gain.logged.r2 < gain.plain.r2 - R2_TOLERANCE:
        return None
    test = stats.ttest_rel(np.abs(y - logged), np.abs(y - plain), alternative="less")
    return gain if test.pvalue < SIGNIFICANCE else None


def _predict_both_ways(features: np.ndarray, y: np.ndarray, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    shift = float(y.min() == 0)
    scaler, logarithm = StandardScaler().fit(features), np.log(y + shift)
    features, held = scaler.transform(features), scaler.transform(held)
    model = Ridge().fit(features, np.column_stack([y, logarithm]))
    plain, logged = model.predict(held).T
    # The exponential of a mean logarithm is too low. Duan's smearing factor makes a mean of it again.
    smearing = np.exp(logarithm - model.predict(features)[:, 1]).mean()
    return plain, smearing * np.exp(np.minimum(logged, logarithm.max())) - shift
