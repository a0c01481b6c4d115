"""Rows that repeat more often than chance explains: within a side, across the split, or with other outcomes."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from reportgen.analyses.data.profile import whole_rows
from reportgen.analyses.inflation import (
    FEW_FOLDS,
    MAX_ROWS,
    Inflation,
    measure_inflation,
    memorised_predictions,
    regrouped,
    ungrouped,
)
from reportgen.data.dataset import Dataset
from reportgen.data.hashing import factorize, occurrence
from reportgen.models.experiment import Experiment


@dataclass(frozen=True, eq=False)
class Repeats:
    rows: np.ndarray
    originals: np.ndarray
    """For each of those rows, the first that is equal to it."""
    clump: int | None
    """The rows of the commonest pattern, if it is too common to keep on one side."""
    clump_outcomes: int


@dataclass(frozen=True, eq=False)
class Conflicts:
    sets: int
    rows: np.ndarray
    firsts: np.ndarray
    """For each of those rows, the first of its set."""
    outvoted: int


def count_repeats(dataset: Dataset) -> Repeats | None:
    duplicates = dataset.duplicates
    if not duplicates.copied.any():
        return None
    # A test file's copies of training rows are overlap, and are told as that.
    side = np.zeros(len(dataset), int)
    side[dataset.test.index] = dataset.split.own_test_file
    keys = 2 * whole_rows(dataset) + side
    repeated = occurrence(keys) > 0
    if not (repeated & duplicates.copied).any():
        return None
    pattern = factorize(duplicates.identity)
    largest = pattern == np.bincount(pattern, duplicates.copied).argmax()
    clump = int(largest.sum()) if duplicates.in_clump[largest].any() else None
    rows = np.flatnonzero(repeated)
    return Repeats(rows, _first_with(keys, keys[rows]), clump, len(np.unique(dataset.target.y[largest])))


def inflation_by_duplicates(experiment: Experiment) -> Inflation:
    duplicates = experiment.dataset.duplicates
    pattern = factorize(duplicates.identity)
    units = np.where(duplicates.together, pattern, len(pattern) + np.arange(len(pattern)))
    rows = regrouped(experiment.dataset.train, units)
    sample = experiment.encode(rows.take(rows.sample(MAX_ROWS)))
    return measure_inflation(ungrouped(sample), sample, partial(memorised_predictions, folds=FEW_FOLDS))


def count_conflicts(dataset: Dataset) -> Conflicts | None:
    if not (copied := dataset.duplicates.copied).any():
        return None
    counts = pd.DataFrame({"set": dataset.duplicates.identity[copied], "y": dataset.target.y[copied]}).value_counts()
    by_set = counts.groupby(level="set").agg(["sum", "max"])
    mixed = by_set[by_set["sum"] > by_set["max"]]
    if mixed.empty:
        return None
    identity = dataset.duplicates.identity
    rows = np.flatnonzero(copied & np.isin(identity, mixed.index))
    return Conflicts(len(mixed), rows, _first_with(identity, identity[rows]), len(rows) - int(mixed["max"].sum()))


def variance_among_copies(dataset: Dataset) -> float:
    """How much a numeric target differs between rows with equal features, as a share of its whole variance."""
    copied, y = dataset.duplicates.copied, dataset.target.y
    variances = pd.Series(y[copied]).groupby(dataset.duplicates.identity[copied]).var()
    return float(variances[variances > 0].mean() / y.var())


def overlapping_test_rows(dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the test rows that copy a training row, and of the others that share a declared id with one."""
    train, test, duplicates = dataset.train.index, dataset.test.index, dataset.duplicates
    copies = duplicates.together[test]
    if copies.any():
        copies &= np.isin(duplicates.identity[test], duplicates.identity[train])
    if (ids := dataset.declared.get("id")) is None:
        return copies, np.zeros(len(test), bool)
    return copies, np.isin(ids.values[test], ids.values[train]) & ~ids.gaps[test] & ~copies


def training_twins(dataset: Dataset, copies: np.ndarray, same_id: np.ndarray) -> np.ndarray:
    """For each overlapping test row, in order, a training row with its features or else with its id."""
    train, test, identity = dataset.train.index, dataset.test.index, dataset.duplicates.identity
    twins = np.zeros(len(test), int)
    twins[copies] = _first_with(identity[train], identity[test[copies]])
    if same_id.any():
        ids = dataset.declared["id"].values
        twins[same_id] = _first_with(ids[train], ids[test[same_id]])
    return train[twins[copies | same_id]]


def _first_with(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each wanted key first stands."""
    distinct, first = np.unique(keys, return_index=True)
    return first[np.searchsorted(distinct, wanted)]
