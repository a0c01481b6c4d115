"""A set of rows that knows its split's rule, and so can be sampled and folded without breaking it."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from reportgen.data.hashing import factorize, mix, occurrence

MIN_SHOWN_COUNT = 5
"""A class whose weighted count is smaller would round to nothing in a confusion matrix."""
_SAMPLED_UNITS = 100
_ARRAYS = ("index", "y", "unit", "stratum", "weight")


@dataclass(frozen=True, eq=False)
class Folds:
    """One row of each mask a fold. Folds in time never hold out their earliest rows."""

    fit: np.ndarray
    held: np.ndarray

    def __len__(self) -> int:
        return len(self.fit)

    @property
    def scored(self) -> np.ndarray:
        return np.asarray(self.held.any(axis=0))

    @property
    def numbers(self) -> np.ndarray:
        """For each scored row, the fold that holds it out."""
        return self.held.argmax(axis=0)[self.scored]


@dataclass(frozen=True, eq=False)
class Rows:
    index: np.ndarray
    """Positions in the dataset."""
    y: np.ndarray
    unit: np.ndarray
    """Rows of one unit (a group, duplicates or a moment) are never parted. A seeded hash, so it orders them too."""
    stratum: np.ndarray
    """The class, or 0 in a regression."""
    weight: np.ndarray
    """Multiplies the row's part in every fit, score and share. Only the ratios between weights matter."""
    in_time_order: bool = False

    @classmethod
    def independent(cls, y: np.ndarray) -> Self:
        """Rows of equal weight that belong to no split."""
        index = np.arange(len(y))
        return cls(index, y, index, np.zeros_like(index), np.ones(len(y)))

    def __len__(self) -> int:
        return len(self.index)

    def take(self, which: np.ndarray) -> Self:
        taken: dict[str, Any] = {name: getattr(self, name)[which] for name in _ARRAYS}
        return replace(self, **taken)

    def followed_by(self, other: Self) -> Self:
        joined: dict[str, Any] = {name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in _ARRAYS}
        return replace(self, **joined)

    def unweighted(self) -> Self:
        return replace(self, weight=np.ones(len(self)))

    @cached_property
    def is_weighted(self) -> bool:
        return bool(len(self) and np.ptp(self.weight))

    @property
    def relative_weight(self) -> np.ndarray:
        """With a mean of 1, so that weighted counts add up to the number of rows."""
        return self.weight / self.weight.mean() if self.is_weighted else np.ones(len(self))

    @property
    def effective_size(self) -> float:
        return effective_size(self.weight)

    def class_weights(self, classes: int = 0) -> np.ndarray:
        """Each class's mean relative weight. It undoes a sample that was drawn by class."""
        rows = np.bincount(self.stratum, minlength=classes)
        return np.divide(self.counts(self.stratum, classes), rows, out=np.ones(len(rows)), where=rows > 0)

    @cached_property
    def count_scale(self) -> int:
        """The power of ten by which weighted counts are shown, so that a class of little weight keeps some."""
        rows = np.bincount(self.stratum)
        shortfall = np.minimum(rows / 2, MIN_SHOWN_COUNT) / (self.class_weights() * np.maximum(rows, 1))
        return int(10 ** np.ceil(np.log10(shortfall.max(initial=1))))

    @property
    def total_count(self) -> int:
        """What the counts that are shown add up to."""
        return len(self) * self.count_scale

    @property
    def are_independent_and_equal(self) -> bool:
        return not self.is_weighted and self.clusters.max() + 1 == len(self)

    def mean(self, values: np.ndarray) -> Any:
        """Along the first axis."""
        return np.average(values, axis=0, weights=self.weight) if self.is_weighted else values.mean(axis=0)

    def counts(self, bins: np.ndarray, size: int = 0) -> np.ndarray:
        """The weighted number of rows in each bin."""
        return np.bincount(bins, self.relative_weight, size)

    def means_by(self, bins: np.ndarray, values: np.ndarray) -> np.ndarray:
        """0 for a bin without rows."""
        return np.bincount(bins, self.weight * values) / np.maximum(
            np.bincount(bins, self.weight), np.finfo(float).tiny
        )

    def quantiles(self, values: np.ndarray, shares: Any) -> np.ndarray:
        """For each share, the least value at or below which that share of the weight lies."""
        order = np.argsort(values)
        below = np.cumsum(self.weight[order])
        return values[order[np.searchsorted(below, np.multiply(shares, below[-1] * (1 - 1e-12)))]]

    def bins(self, values: np.ndarray, most: int) -> np.ndarray:
        """Numbers from 0 up for at most `most` ordered bins of about equal weight. Equal values share a bin."""
        if len(edges := np.unique(values)) > most:
            edges = self.quantiles(values, np.arange(1, most) / most)
        return np.unique(np.searchsorted(edges, values), return_inverse=True)[1]

    @property
    def unit_count(self) -> int:
        return int(factorize(self.unit).max()) + 1 if len(self) else 0

    @cached_property
    def clusters(self) -> np.ndarray:
        """Rows whose errors may move together, for intervals. In time, that is a stretch of neighbours."""
        unit = factorize(self.unit)
        if not self.in_time_order:
            return unit
        units = unit.max() + 1
        return unit * int(np.ceil(min(units, max(np.sqrt(units), 10)))) // units

    def once(self) -> np.ndarray:
        """Positions of one row of each unit: independent rows, for tests."""
        if self.in_time_order:
            return np.arange(len(self))
        return np.flatnonzero(occurrence(self.unit) == 0)

    def sample(self, size: int) -> np.ndarray:
        """Positions of about `size` rows, with each class in proportion and none left out.

        Small units are taken whole. Large ones, and stretches of time, are thinned, so that many of them stay in.
        """
        chosen = np.arange(len(self))
        if len(self) <= size:
            return chosen
        at_least = min(10, size // 50 + 1)
        if not self.in_time_order:
            share = max(size / len(self), min(size, _SAMPLED_UNITS) / self.unit_count)
            chosen = np.flatnonzero(first_share(mix(self.unit, 1), self.stratum, share, at_least))
            if len(chosen) <= 1.25 * size:
                return chosen
        by_class = [chosen[self.stratum[chosen] == value] for value in np.unique(self.stratum)]
        thinned = [_evenly(rows, max(round(len(rows) * size / len(chosen)), at_least)) for rows in by_class]
        return np.sort(np.concatenate(thinned))

    def folds(self, count: int, shuffle: bool = True, seed: int = 0) -> Folds:
        unit = factorize(self.unit)
        units = unit.max() + 1
        if units < 2:
            unit, units = np.arange(len(self)), len(self)
        if self.in_time_order:
            return _forward_folds(unit, count)
        stratum = unit_strata(unit, self.stratum)
        count = min(count, units)
        stratify = np.bincount(stratum).max() >= count and stratum.max() > stratum.min()
        splitter = (StratifiedKFold if stratify else KFold)(
            count, shuffle=shuffle, random_state=seed if shuffle else None
        )
        fold_of_unit = np.empty(units, int)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # a rare class is a finding instead
            for fold, (_, held) in enumerate(splitter.split(stratum, stratum)):
                fold_of_unit[held] = fold
        held = fold_of_unit[unit] == np.arange(count)[:, None]
        return Folds(~held, held)


def effective_size(weight: np.ndarray) -> float:
    """How many rows of equal weight these are worth, by Kish's formula."""
    return float(weight.sum() ** 2 / (weight @ weight)) if len(weight) else 0.0


def unit_strata(unit: np.ndarray, stratum: np.ndarray) -> np.ndarray:
    """Each unit's rarest class, which is the one that most needs spreading."""
    by_rarity = np.argsort(np.bincount(stratum), kind="stable")
    rank = np.full(unit.max() + 1, len(by_rarity))
    np.minimum.at(rank, unit, np.argsort(by_rarity)[stratum])
    return by_rarity[rank]


def first_share(key: np.ndarray, stratum: np.ndarray, share: float, at_least: int = 0) -> np.ndarray:
    """Order the units (rows with one key) by key within each class, and mark the first `share` of the rows."""
    _, unit, size = np.unique(key, return_inverse=True, return_counts=True)
    strata = unit_strata(unit, stratum)
    chosen = np.zeros(len(size), bool)
    for value in np.unique(strata):
        members = np.flatnonzero(strata == value)
        middle = np.cumsum(size[members]) - size[members] / 2
        chosen[members] = middle < share * size[members].sum()
        chosen[members[:at_least]] = True
    return chosen[unit]


def _evenly(rows: np.ndarray, count: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(int)]


def _forward_folds(moment: np.ndarray, count: int) -> Folds:
    """Each fold fits on the past and holds out the next stretch. The first third is only ever fitted on."""
    start_of_moment = np.searchsorted(moment, moment) / len(moment)
    block = np.where(start_of_moment < 1 / 3, -1, (start_of_moment - 1 / 3) * 1.5 * count // 1)
    if block.max() < 0:
        block = np.where(moment == moment[-1], 0, -1)
    stretches = np.unique(block[block >= 0])[:, None]
    return Folds(block < stretches, block == stretches)
