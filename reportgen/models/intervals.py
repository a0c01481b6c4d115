"""Every 95% interval of the report comes from `interval`.

A statistic gives its value and each row's influence on it. Summing the influences within clusters (groups, duplicates,
stretches of time) gives a standard error that respects the split, and subtracting two sets of influences gives a paired
comparison, all without resampling. A row's weight is part of its influence.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from reportgen.data.rows import Rows

Scale = Literal["any", "share", "loss", "r2", "square"]
"""The values that a statistic can take. Its interval stays among them."""

Z_95 = float(special.ndtri(0.975))
FREEDOM_OF_LOSSES = 0.5
"""Losses have a long tail, so their variance is about as sure as that of half as many normal values."""
_MOST_LOG_MARGIN = 10


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @property
    def error(self) -> float:
        """The standard error that the interval's width implies."""
        return (self.high - self.low) / (2 * Z_95)

    def mapped(self, function: Callable[[float], float]) -> "Estimate":
        """The estimate of a rising or falling function of the value."""
        return Estimate(float(function(self.value)), *sorted((float(function(self.low)), float(function(self.high)))))


@dataclass(frozen=True, eq=False)
class Measured:
    value: float
    influence: np.ndarray
    """To first order, the value's error is the sum of these."""
    basis: np.ndarray | None = None
    """How much the value rests on each row, apart from its weight. Recall, for example, rests on the positive rows."""
    unseen_variance: float = 0.0
    """What the influences miss: a small class whose rows are all right, or all wrong, shows no variation."""


def interval(measured: Measured, rows: Rows, scale: Scale = "any") -> Estimate:
    """The cluster jackknife with Student's t. Clusters that weigh much, or hold most cases, leave fewer degrees."""
    value, influence = float(measured.value), measured.influence
    mass = rows.weight if measured.basis is None else rows.weight * measured.basis
    leverage = np.bincount(rows.clusters, mass) / mass.sum()
    clusters, variance, quantile = 1 / (leverage @ leverage), influence @ influence, Z_95
    if np.count_nonzero(leverage) == 1:  # nothing shows how clusters differ, so it counts as a single row
        variance *= np.count_nonzero(mass)
    elif scale != "share" or not rows.are_independent_and_equal:  # for those, Wilson's interval needs no correction
        variance = max(variance, np.square(np.bincount(rows.clusters, influence) / (1 - leverage)).sum())
        quantile = float(special.stdtrit(max((clusters - 1) * (FREEDOM_OF_LOSSES if scale == "loss" else 1), 1), 0.975))
    error = float(np.sqrt(variance + measured.unseen_variance))
    if scale == "any":
        return Estimate(value, value - quantile * error, value + quantile * error)
    if scale == "square":  # it grows with the square of a difference, so its interval is even around its root
        root, margin = np.sqrt(value), quantile * error / (2 * np.sqrt(value)) if value > 0 else 0.0
        return Estimate(value, float(min(max(root - margin, 0) ** 2, value)), float(max((root + margin) ** 2, value)))
    if scale == "share":
        varies = error > 1e-9 and 1e-9 < value < 1 - 1e-9
        return _wilson(value, value * (1 - value) / error**2 if varies else clusters, quantile)
    # A loss, or the share that R² leaves unexplained, is positive and skewed: its interval is even on a log scale.
    loss = value if scale == "loss" else 1 - value
    factor = float(np.exp(min(quantile * error / loss, _MOST_LOG_MARGIN))) if loss > 0 else 1.0
    if scale == "loss":
        return Estimate(value, loss / factor, loss * factor)
    return Estimate(value, min(value, 1 - loss * factor), max(value, 1 - loss / factor))


def mean_of(values: np.ndarray, rows: Rows, among: np.ndarray | None = None) -> Measured | None:
    """None if no row is among them."""
    weight = rows.weight if among is None else rows.weight * among
    if not (total := weight.sum()):
        return None
    mean = values @ weight / total
    return Measured(mean, (values - mean) * weight / total, among)


def estimate_mean(values: np.ndarray, rows: Rows, among: np.ndarray | None = None) -> Estimate:
    """Of booleans, the share that is true."""
    measured = mean_of(values, rows, among)
    assert measured, "there are rows to average"
    return interval(measured, rows, "share" if values.dtype == bool else "any")


def _wilson(share: float, rows: float, quantile: float) -> Estimate:
    share = min(max(share, 0.0), 1.0)
    shrinkage = quantile**2 / rows
    centre = (share + shrinkage / 2) / (1 + shrinkage)
    margin = np.sqrt(shrinkage * share * (1 - share) + shrinkage**2 / 4) / (1 + shrinkage)
    return Estimate(share, float(np.clip(centre - margin, 0, share)), float(np.clip(centre + margin, share, 1)))
