"""Columns that give the target away: by their value, by being filled in, or in an exact combination."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from reportgen.analyses.data.leak_gaps import marks_one_outcome
from reportgen.analyses.data.leak_sums import find_combination
from reportgen.analyses.inflation import forest_predictions, linear_predictions, skill
from reportgen.data.dataset import Dataset
from reportgen.data.hashing import factorize
from reportgen.data.table import Column
from reportgen.models.sample import Sample

SUSPECT_AUC, SUSPECT_AUC_OF_STATUS, SUSPECT_R2 = 0.97, 0.94, 0.95
"""From this skill alone, a column is compared with all the others together."""
EXACT_ERROR, ROUNDING_ERROR = 0.005, 0.003
"""In 1 - skill: a column that is as good as perfect, and other columns that are too."""
MAX_LEAKS = 50
MIN_BAND_ROWS = 10


@dataclass(frozen=True)
class Leak:
    way: Literal["value", "recoding", "bands", "missingness", "combination"]
    columns: tuple[str, ...]
    facts: dict[str, Any]


def find_leaks(dataset: Dataset, sample: Sample, alone: dict[str, float], entities: set[str]) -> list[Leak]:
    """`alone` is each feature's skill by itself, and `entities` are the columns that seem to name a group."""
    columns = [column.take(sample.rows.index) for column in dataset.features]
    once, labels = sample.rows.once(), dataset.target.labels
    y = sample.rows.y[once]
    leaks = []
    for column in columns:
        if facts := marks_one_outcome(column.gaps[once], y, labels, len(columns)):
            leaks.append(Leak("missingness", (column.name,), facts))
        elif not labels and (bands := _count_bands(column.take(once), y)):
            leaks.append(Leak("bands", (column.name,), {"bands": bands}))
    sample = sample.without(entities)
    # Leaks come in families that hide one another, so look again once one is set aside.
    while len(leaks) < MAX_LEAKS:
        rest = [column for column in columns if column.name not in {*leaked(leaks), *entities}]
        if not (more := _by_value(rest, sample, alone, leaks) or _by_combination(rest, sample, leaks)):
            break
        leaks += more
    return leaks


def leaked(leaks: list[Leak]) -> list[str]:
    return [name for leak in leaks for name in leak.columns]


def _others_reach(sample: Sample, without: list[str], enough: float = 1.0) -> float:
    """The better of a linear model and a forest. The slow forest is spared if the line already reaches `enough`."""
    rest = sample.without(without)
    linear = skill(rest, linear_predictions(rest))
    return linear if linear >= enough else max(linear, skill(rest, forest_predictions(rest)))


def _count_bands(column: Column, y: np.ndarray) -> int:
    """How many ranges a column cuts a numeric target into; 0 if its values are no such ranges."""
    value, y = factorize(column.values[~column.gaps]), y[~column.gaps]
    if len(y) < len(column.values) / 2 or not 2 <= value.max() + 1 <= min(len(y) / MIN_BAND_ROWS, len(set(y)) / 2):
        return 0
    ranges = pd.Series(y).groupby(value).agg(["min", "max", "size"]).sort_values("min")
    between = ranges["min"].to_numpy()[1:] - ranges["max"].to_numpy()[:-1]
    # A real effect that is too large for any overlap leaves a space between the levels. A cut leaves none.
    cut = between.min() >= 0 and np.median(between) < y.std() / 10
    return len(ranges) if cut and ranges["size"].nlargest(2).min() >= MIN_BAND_ROWS else 0


def _by_value(columns: list[Column], sample: Sample, alone: dict[str, float], known: list[Leak]) -> list[Leak]:
    task = sample.task

    def is_status(column: Column) -> bool:
        """With about as many values as there are classes, it could be the label, recorded with some mistakes."""
        return factorize(column.values).max() < 2 * task.classes

    def is_suspect(column: Column) -> bool:
        if alone[column.name] >= (SUSPECT_AUC if task.classes else SUSPECT_R2):
            return True
        return alone[column.name] >= SUSPECT_AUC_OF_STATUS and is_status(column)

    if not (suspects := list(filter(is_suspect, columns))):
        return []
    # All suspects are set aside together: each would otherwise vouch for the others.
    names = [column.name for column in suspects]
    others = _others_reach(sample, leaked(known) + names, enough=max(alone[name] for name in names))
    others_error, least_error = 1 - others, 0.1 if task.classes > 2 else 0.05
    leaks = []
    for column in suspects:
        error = 1 - alone[column.name]
        times = 2 if is_status(column) else 3
        far_beyond = others_error >= max(times * error, least_error) and len(suspects) < len(columns)
        exact = error <= EXACT_ERROR and others_error >= max(10 * error, ROUNDING_ERROR)
        recoding = _match_value_for_value(column.values, sample.rows.y)
        if recoding or far_beyond or exact:
            facts = {"alone": alone[column.name], "others": others}
            leaks.append(Leak("recoding" if recoding else "value", (column.name,), facts))
    return leaks


def _match_value_for_value(values: np.ndarray, y: np.ndarray) -> bool:
    value, label = factorize(values), factorize(y)
    return bool(np.array_equal(value, label) and label.max() < len(y) / 2)


def _by_combination(columns: list[Column], sample: Sample, known: list[Leak]) -> list[Leak]:
    if (found := find_combination(columns, sample)) is None:
        return []
    others = _others_reach(sample, leaked(known) + list(found.columns))
    # Classes that lie far apart by nature have a clean boundary too, and then the other columns also do well.
    if 1 - others < (0.05 if found.form == "boundary" else ROUNDING_ERROR):
        return []
    return [Leak("combination", found.columns, {"form": found.form, "others": others})]
