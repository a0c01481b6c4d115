"""Real tables without a known fault, to plant faults in."""

import csv
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.scorecard.clean import Needs
from benchmarks.scorecard.table import TARGET, Table
from reportgen.analyses.inflation import check_score, linear_predictions
from reportgen.config.schema import Config
from reportgen.pipeline import prepare
from reportgen.workers import fixed_settings

MAX_ROWS = 5000
"""A larger table is sampled, which keeps a run short and only makes a fault harder to see."""
MANY_VALUES, FEW_LEVELS = 50, range(3, 9)
TEST_SHARE = 0.25
FAULT_COLUMNS = ("leaks", "ask", "group", "finds", "may")


@cache
def real_tables(listing: Path) -> list[tuple[Table, float]]:
    """Each table with the strength of its signal.

    `listing` is a TSV file with the columns `name` and `target`, in or above the folder of their files.
    A table with an entry under any of `FAULT_COLUMNS` has a fault of its own, and is left out.
    """
    with listing.open(newline="") as file:
        honest = [one for one in csv.DictReader(file, delimiter="\t") if not any(map(one.get, FAULT_COLUMNS))]
    return [_read(next(listing.parent.rglob(f"{one['name']}.*")), one["target"]) for one in honest]


def real_table(listing: Path, rng: Generator, needs: Needs) -> Table | None:
    """A copy of one of the tables that meet the needs, in a new order; None if there is none."""
    suitable = [
        table
        for table, signal in real_tables(listing)
        if table.task in needs.tasks
        and len(table) >= needs.min_rows
        and signal >= needs.min_signal
        and len(table.numbers) >= needs.numbers
        and len(table.categories) >= needs.categories
    ]
    if not suitable:
        return None
    table = replace(suitable[rng.integers(len(suitable))], settings={})
    table.take(rng.permutation(len(table))[: min(needs.max_rows, MAX_ROWS)])
    if needs.test_file:
        table.in_test[-round(len(table) * TEST_SHARE) :] = True
    return table


@fixed_settings()
def _read(path: Path, target: str) -> tuple[Table, float]:
    experiment = prepare(Config.model_validate({"data": {"path": path, "target": target}})).experiment
    dataset, task, sample = experiment.dataset, experiment.task, experiment.sample.at_most(MAX_ROWS)
    frame = pd.DataFrame(
        {
            column.name: column.values if column.levels is None else np.append(column.levels, None)[column.values]
            for column in dataset.features
        }
    )
    frame[TARGET] = np.array(task.labels, object)[dataset.target.y] if task.labels else dataset.target.y
    distinct = frame.drop(columns=TARGET).nunique()
    numbers = [one.name for one in dataset.features if one.kind == "number" and distinct[one.name] >= MANY_VALUES]
    categories = [one.name for one in dataset.features if not one.is_numeric and distinct[one.name] in FEW_LEVELS]
    explained = np.clip(task.above_chance(check_score(sample, linear_predictions(sample))), 0, 0.99)
    table = Table(frame, task.name, path.name.partition(".csv")[0], numbers, categories, np.zeros(len(frame), bool))
    return table, float(np.sqrt(explained / (1 - explained)))
