"""The one comparison of two samples. It needs only their shares in common bins, which is all that a history stores.

Rows that are weighted, or that resemble others of their cluster, are worth fewer independent rows. How many fewer is
measured for each column, so declaring groups costs nothing in a column that does not follow them.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.data.rows import Rows

PERCENTILES = np.arange(1, 100) / 100
MIN_EXPECTED = 5
"""Levels with fewer expected rows on a side are pooled, as a chi-squared test needs."""


@dataclass(frozen=True, eq=False)
class Tally:
    shares: np.ndarray
    rows: float
    """How many independent rows of equal weight it is worth."""
    clusters: float = np.inf
    """How many clusters that worth was estimated from."""


@dataclass(frozen=True)
class Shift:
    distance: float
    """The share of rows that moved: the widest gap between cumulative shares, or of levels the total beyond chance."""
    p_value: float
    place: int
    """The bin at which the two differ most."""


def compare(before: Tally, after: Tally, ordered: bool) -> Shift:
    sizes = np.array([before.rows, after.rows])
    shares, freedom = np.array([before.shares, after.shares]), min(before.clusters, after.clusters, 1e9) - 1
    pooled, gap, noise = sizes @ shares / sizes.sum(), shares[1] - shares[0], (1 / sizes).sum()
    if np.count_nonzero(pooled) < 2:
        return Shift(0.0, 1.0, 0)
    if ordered:  # Kolmogorov and Smirnov's test of the shape, Wilcoxon's of the place, and Mood's of the spread
        gaps = np.abs(np.cumsum(gap))
        z = [abs(gap @ score) / np.sqrt(max(_variance(score, pooled), 1e-12) * noise) for score in _rank_scores(pooled)]
        tails = special.stdtr(max(freedom, 1), -np.array([2 * gaps.max() / np.sqrt(noise), *z]))
        p_values = [special.kolmogorov(-special.ndtri(tails[0]) / 2), *(2 * tails[1:])]
        return Shift(float(gaps.max()), float(min(len(p_values) * min(p_values), 1)), int(gaps.argmax()))
    place, rare = int(np.abs(gap).argmax()), pooled * sizes.min() < MIN_EXPECTED
    shares = np.column_stack([shares[:, ~rare], shares[:, rare].sum(axis=1)])
    pooled, gap = sizes @ shares / sizes.sum(), shares[1] - shares[0]
    if not (levels := np.count_nonzero(pooled) - 1):
        return Shift(0.0, 1.0, place)
    distance = np.sqrt(np.maximum(gap**2 - pooled * (1 - pooled) * noise, 0)).sum() / 2
    # The likelihood ratio stays honest in thin cells, where Pearson's statistic overstates.
    ratio = max(2 * sizes @ special.rel_entr(shares, pooled).sum(axis=1), 0)
    return Shift(float(distance), float(special.fdtrc(levels, max(freedom, 1), ratio / levels)), place)


def bins_of_numbers(before: np.ndarray, after: np.ndarray, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Cut on both sides of each percentile of `before`, so that a common value has a bin of its own."""
    cuts = np.unique(rows.quantiles(before, PERCENTILES))
    cuts = np.column_stack([np.nextafter(cuts, -np.inf), cuts]).ravel()
    return np.searchsorted(cuts, before), np.searchsorted(cuts, after)


def tallies(
    bins: tuple[np.ndarray, np.ndarray], sides: tuple[Rows, Rows], ordered: bool, memory: int = 1
) -> list[Tally]:
    """Of rows in time order, `memory` neighbours are worth one. Their stretches would take a trend for noise."""
    size = max(int(side.max()) for side in bins) + 1
    shares = [rows.counts(side, size) / len(rows) for side, rows in zip(bins, sides, strict=True)]
    worth = [rows.effective_size / memory for rows in sides]
    if sides[0].in_time_order or all(rows.are_independent_and_equal for rows in sides):
        return list(map(Tally, shares, worth))
    # The larger serves for both, since a side in which the column hardly varies cannot show one.
    effect = max(1, *(worth[side] * _noise(bins[side], sides[side], shares[side], ordered) for side in (0, 1)))
    clusters = [1 / np.square(rows.counts(rows.clusters) / len(rows)).sum() for rows in sides]
    return [
        Tally(share, max(count / effect, least), least)
        for share, count, least in zip(shares, worth, clusters, strict=True)
    ]


def _noise(bins: np.ndarray, rows: Rows, shares: np.ndarray, ordered: bool) -> float:
    """The variance of a mean over the clusters, relative to that of a single row."""
    weight = rows.weight / rows.weight.sum()
    if ordered:
        scores = [(score - score @ shares, _variance(score, shares)) for score in _rank_scores(shares)]
        sums = [(np.bincount(rows.clusters, weight * score[bins]), variance) for score, variance in scores]
        return max(float(total @ total) / max(variance, 1e-12) for total, variance in sums)
    cells, cell = np.unique(rows.clusters * len(shares) + bins, return_inverse=True)
    in_cell, in_cluster = np.bincount(cell, weight), np.bincount(rows.clusters, weight)
    expected = in_cluster[cells // len(shares)] * shares[cells % len(shares)]
    variance = in_cell @ (in_cell - 2 * expected) + (in_cluster @ in_cluster) * (shares @ shares)
    return float(variance / max(1 - shares @ shares, 1e-12))


def _rank_scores(shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each bin's mean rank, and its squared distance from the middle."""
    rank = np.cumsum(shares) - shares / 2 - 0.5
    return rank, rank**2


def _variance(score: np.ndarray, shares: np.ndarray) -> float:
    return float(shares @ np.square(score - shares @ score))
