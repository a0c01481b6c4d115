"""Faults in the rows: copies, order and numbers."""

import numpy as np
from numpy.random import Generator

from benchmarks.scorecard.clean import Needs, dates
from benchmarks.scorecard.faults.kind import CLASSES, Kind, some, wrong_outcomes
from benchmarks.scorecard.table import TARGET, Table

DISTINCT = Needs(numbers=1)
"""Without a measurement, rows repeat by nature, and nobody could tell a copy."""
SENSORS = Needs(min_rows=800, numbers=3, test_file=False)


def duplicates(table: Table, share: float, rng: Generator) -> list[str]:
    copies = rng.choice(np.flatnonzero(~table.in_test), round(share * len(table)))
    table.take(rng.permutation(np.concatenate([np.arange(len(table)), copies])))
    return []


def conflicting_twins(table: Table, share: float, rng: Generator) -> list[str]:
    rows, copies = len(table), some(~table.in_test, share, rng)
    outcomes = wrong_outcomes(table, TARGET, copies, rng)
    table.take(np.concatenate([np.arange(rows), copies]))
    table.frame.loc[rows:, TARGET] = outcomes
    table.take(rng.permutation(len(table)))
    return []


def copied_into_test(table: Table, share: float, rng: Generator) -> list[str]:
    in_test, rows = table.in_test, np.arange(len(table))
    replaced = some(in_test, share, rng)
    rows[replaced] = rng.choice(np.flatnonzero(~in_test), len(replaced), replace=False)
    table.take(rows)
    table.in_test = in_test
    return []


def shared_dates(table: Table, share: float, rng: Generator) -> list[str]:
    days, early = np.sort(dates(len(table), rng)), some(table.in_test, share, rng)
    days[early] = rng.choice(days[~table.in_test], len(early))
    table.frame["day"], table.settings["time"] = days, "day"
    return ["day"]


def sorted_by_outcome(table: Table, noise: float, rng: Generator) -> list[str]:
    table.take(np.argsort(table.y + rng.normal(0, noise * table.y.std(), len(table)), kind="stable"))
    return []


def series(table: Table, rows_each: int, rng: Generator) -> list[str]:
    """Glide from each of fewer rows to the next, as a sensor's readings do. Half of the outcomes are luck."""
    place = np.arange(len(table)) / rows_each
    stops = np.arange(int(place[-1]) + 2)
    numbers = {name: table.frame[name].fillna(table.frame[name].median()).to_numpy() for name in table.numbers}
    outcomes = table.frame[TARGET].to_numpy()
    outcomes = np.where(rng.random(len(stops)) < 0.5, outcomes[stops], rng.choice(outcomes, len(stops)))
    nearest = place.round().astype(int)
    table.take(nearest)
    for name, values in numbers.items():
        noise = rng.normal(0, 0.05 * values.std(), len(table))
        table.frame[name] = (np.interp(place, stops, values[stops]) + noise).round(4)
    table.frame[TARGET] = np.interp(place, stops, outcomes) if table.task == "regression" else outcomes[nearest]
    return []


def dated_series(table: Table, rows_each: int, rng: Generator) -> list[str]:
    series(table, rows_each, rng)
    table.frame["taken"] = (np.datetime64("2021-01-01T00") + np.arange(len(table))).astype("datetime64[s]").astype(str)
    if rng.random() < 0.5:
        table.take(rng.permutation(len(table)))
    return []


def imbalance(table: Table, share: float, rng: Generator) -> list[str]:
    common, rare = np.flatnonzero(table.y == 0), np.flatnonzero(table.y == 1)
    table.take(np.sort(np.concatenate([common, rare[: round(len(common) * share / (1 - share))]])))
    return [TARGET]


def rare_class(table: Table, rows: int, rng: Generator) -> list[str]:
    outcome = table.frame[TARGET]
    table.frame.loc[rng.choice(len(table), rows, replace=False), TARGET] = 9 if outcome.dtype.kind == "i" else "other"
    return [TARGET]


def few_rows(table: Table, rows: int, rng: Generator) -> list[str]:
    table.take(np.arange(rows))
    return []


KINDS = [
    Kind("duplicates", "duplicate-rows", duplicates, (0.03, 0.2, 0.6), DISTINCT),
    Kind("conflicting duplicates", "conflicting-labels", conflicting_twins, (0.03, 0.05, 0.15), DISTINCT),
    Kind(
        "train rows in test", "train-test-overlap", copied_into_test, (0.1, 0.25, 0.5), Needs(test_file=True, numbers=1)
    ),
    Kind("train dates in test", "time-overlap", shared_dates, (0.1, 0.4, 1.0), Needs(test_file=True)),
    Kind("imbalance", "class-imbalance", imbalance, (0.06, 0.04, 0.02), Needs(("binary",), 800, test_file=False)),
    Kind("rare class", "rare-class", rare_class, (9, 5, 2), Needs(CLASSES, test_file=False)),
    Kind("few rows", "small-sample", few_rows, (100, 70, 40), Needs(max_rows=200, test_file=False)),
    Kind("series", "serial-rows", series, (6, 12, 25), SENSORS),
    Kind("series with dates", "serial-rows", dated_series, (6, 12, 25), SENSORS),
    Kind("row order", "sorted-rows", sorted_by_outcome, (1.0, 0.5, 0.0), note_only=True),
]
