"""What has moved: between training and test rows, since an earlier run, or along the file."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from reportgen.analyses.evidence import distributions
from reportgen.analyses.evidence.distributions import MAX_LEVELS, PairedHistogram, PairedLevels
from reportgen.analyses.trend.drift import Drift
from reportgen.data.dataset import Dataset
from reportgen.data.privacy import Privacy
from reportgen.data.rounding import MIN_ROWS_TO_NAME, rounded
from reportgen.data.table import Column
from reportgen.history import summaries

MAX_ROWS, MAX_COLUMNS = 5000, 8
STRETCHES, ROWS_A_STRETCH = 20, 2 * MIN_ROWS_TO_NAME


@dataclass(frozen=True)
class PairedMeasures:
    """One measure of some columns, or of some pairs of them, in the training rows and in the test rows."""

    names: list[str]
    before: list[float]
    after: list[float]


@dataclass(frozen=True)
class OutcomeAlong:
    """In equal stretches of the training rows, the share of the class `label`, or else the median outcome."""

    label: str | None
    heights: list[float]
    has_values: bool


def across_split(dataset: Dataset, column: Column, privacy: Privacy) -> PairedHistogram | PairedLevels:
    compare = distributions.paired_histogram if column.is_numeric else distributions.paired_levels
    return compare(column, dataset.train.index, dataset.test.index, privacy)


def outcome_across_split(dataset: Dataset, privacy: Privacy) -> PairedHistogram | PairedLevels:
    if not (labels := dataset.target.labels):
        return across_split(dataset, dataset.columns[dataset.target.name], privacy)
    old, new = (np.bincount(rows.y, minlength=len(labels)) for rows in (dataset.train, dataset.test))
    return distributions.most_moved(labels, old / old.sum(), new / new.sum(), old + new)


def above_the_median(dataset: Dataset, names: tuple[str, ...], _: Privacy) -> PairedMeasures:
    """The share of each column above its training median. A row at the median counts as half."""
    train, test = _sides(dataset, names[:MAX_LEVELS])
    before, after = (((np.sign(side - train.median()) + 1) / 2).mean().tolist() for side in (train, test))
    return PairedMeasures(list(train), before, after)


def changed_correlations(dataset: Dataset, names: tuple[str, ...], _: Privacy) -> PairedMeasures:
    before, after = (side.corr("spearman").fillna(0) for side in _sides(dataset, names[:MAX_COLUMNS]))
    pairs = sorted(combinations(before, 2), key=lambda pair: -abs(after.at[pair] - before.at[pair]))[:MAX_LEVELS]
    old, new = ([float(side.at[pair]) for pair in pairs] for side in (before, after))
    return PairedMeasures([", ".join(pair) for pair in pairs], old, new)


def since_summary(drift: Drift, whole: Column, privacy: Privacy) -> PairedHistogram | PairedLevels | None:
    """In the bins or levels that the earlier run stored, under today's rules of privacy."""
    before, column = drift.baseline, drift.compared
    filled, shown = int((~column.gaps).sum()), privacy.shows_values(whole)
    if before.levels:
        old, new = np.array(before.shares), summaries.shares_of_levels(before.levels, column)
        names = before.levels if privacy.named_levels(whole) else [None] * len(old)
        return distributions.most_moved(names, old, new, (old * before.filled + new * filled).round())
    if not before.cuts:
        return None
    shares = [
        np.diff([0, *up_to, 1]).tolist() for up_to in (before.shares, summaries.shares_up_to(before.cuts, column))
    ]
    ticks = [(float(place), cut) for place, cut in enumerate(rounded(whole, before.cuts), 1)] if shown else []
    return replace(distributions.from_shares(shares, (before.filled, filled)), ticks=ticks)


def outcome_along_file(dataset: Dataset, privacy: Privacy) -> OutcomeAlong:
    y, labels = dataset.target.y[np.sort(dataset.train.index)], dataset.target.labels
    stretches = np.array_split(y, int(np.clip(len(y) // ROWS_A_STRETCH, 2, STRETCHES)))
    if labels:
        shares = np.array([np.bincount(one, minlength=len(labels)) / len(one) for one in stretches])
        label = len(labels) - 1 - int(shares.var(axis=0).round(9)[::-1].argmax())  # of two, the positive class
        return OutcomeAlong(labels[label], shares[:, label].tolist(), True)
    target = dataset.columns[dataset.target.name]
    return OutcomeAlong(None, rounded(target, map(np.median, stretches)), privacy.shows_values(target))


def _sides(dataset: Dataset, names: tuple[str, ...]) -> list[pd.DataFrame]:
    samples = (rows.index[rows.sample(MAX_ROWS)] for rows in (dataset.train, dataset.test))
    return [pd.DataFrame({name: dataset.columns[name].values[rows] for name in names}) for rows in samples]
