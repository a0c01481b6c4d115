"""A test file that is unlike the training file."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from benchmarks.scorecard.clean import Needs
from benchmarks.scorecard.faults.kind import Kind, pick, some, wrong_outcomes
from benchmarks.scorecard.table import TARGET, Table

TWO_FILES = Needs(min_rows=800, test_file=True)
"""The weakest of these faults cannot be told from chance in a test file of much under 200 rows."""
NUMBER, CATEGORY = replace(TWO_FILES, numbers=1), replace(TWO_FILES, categories=1)


def moved_mean(table: Table, deviations: float, rng: Generator) -> list[str]:
    name = pick(table.numbers, rng)
    table.frame.loc[table.in_test, name] += round(deviations * table.frame[name].std() * rng.choice([-1, 1]), 3)
    return [name]


def wider_spread(table: Table, factor: float, rng: Generator) -> list[str]:
    name = pick(table.numbers, rng)
    values = table.frame.loc[table.in_test, name]
    table.frame.loc[table.in_test, name] = (values.median() + factor * (values - values.median())).round(4)
    return [name]


def more_gaps(table: Table, share: float, rng: Generator) -> list[str]:
    name = pick(table.numbers, rng)
    table.frame.loc[some(table.in_test, share, rng), name] = np.nan
    return [name]


def other_levels(table: Table, share: float, rng: Generator) -> list[str]:
    name = pick(table.categories, rng)
    table.frame.loc[some(table.in_test, share, rng), name] = table.frame[name].value_counts().index[-1]
    return [name]


def all_moved(table: Table, deviations: float, rng: Generator) -> list[str]:
    for name in table.numbers:
        table.frame.loc[table.in_test, name] += round(deviations * table.frame[name].std() * rng.choice([-1, 1]), 3)
    return table.numbers


def changed_relation(table: Table, correlation: float, rng: Generator) -> list[str]:
    """Two columns go together in training and not in test, while each keeps its distribution."""
    shared, own, other = rng.normal(size=(3, len(table)))
    second = np.where(table.in_test, other, correlation * shared + np.sqrt(1 - correlation**2) * own)
    table.frame["inlet"], table.frame["outlet"] = shared.round(4), second.round(4)
    return ["inlet", "outlet"]


def moved_target(table: Table, strength: float, rng: Generator) -> list[str]:
    """A number moves by `strength` deviations; of classes, half that share of the test rows joins one class."""
    if table.task == "regression":
        table.frame.loc[table.in_test, TARGET] += round(strength * table.y.std(), 2)
    else:
        rows, in_test = np.arange(len(table)), table.in_test
        replaced = some(in_test, strength * 0.5, rng)
        rows[replaced] = rng.choice(np.flatnonzero(in_test & (table.y == 1)), len(replaced))
        table.frame[TARGET] = table.frame[TARGET].to_numpy()[rows]
    return [TARGET]


def new_level(table: Table, share: float, rng: Generator) -> list[str]:
    name = pick(table.categories, rng)
    table.frame.loc[some(table.in_test, share, rng), name] = "willow"
    return [name]


def flipped_labels(table: Table, share: float, rng: Generator) -> list[str]:
    rows = some(table.in_test, share, rng)
    table.frame.loc[rows, TARGET] = wrong_outcomes(table, TARGET, rows, rng)
    return []


KINDS = [
    Kind("shift of a mean", "feature-shift", moved_mean, (0.5, 0.6, 1.5), NUMBER),
    Kind("shift of a spread", "feature-shift", wider_spread, (1.7, 2.5, 0.3), NUMBER),
    Kind("shift of gaps", "feature-shift", more_gaps, (0.15, 0.3, 0.6), NUMBER),
    Kind("shift of levels", "feature-shift", other_levels, (0.3, 0.5, 0.8), CATEGORY),
    Kind("joint shift", "feature-shift", all_moved, (0.25, 0.35), replace(TWO_FILES, numbers=6), any_column=True),
    Kind("shift of a relation", "feature-shift", changed_relation, (0.6, 0.85), TWO_FILES, any_column=True),
    Kind("shift of the target", "target-shift", moved_target, (0.6, 0.8, 1.2), TWO_FILES),
    Kind("unseen level", "unseen-category", new_level, (0.05, 0.15, 0.4), replace(CATEGORY, min_rows=300)),
    Kind("flipped test labels", "score-gap", flipped_labels, (0.2, 0.3, 0.5), replace(TWO_FILES, min_signal=1.5)),
]
