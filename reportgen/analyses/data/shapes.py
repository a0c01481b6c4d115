"""Each column's distribution and the outcome across it, on training rows and in as much detail as privacy allows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analyses.data.profile import ColumnProfile, Profile
from reportgen.analyses.data.with_target import TargetRelation
from reportgen.data.dataset import Dataset
from reportgen.data.rounding import MIN_ROWS_TO_NAME, rounded
from reportgen.data.rows import Rows
from reportgen.data.table import Column
from reportgen.models.tasks import Task

BINS = 14
THIN_SHARE = 0.02
"""Neighbouring bins are joined until they hold this share of the rows, or the outcome in a tail would be noise."""
MAX_CLASSES = 7
"""More colours than this cannot be told apart."""
WILD_SHARE = 0.01
"""A numeric target is capped this far from each end, so that no single row decides a mean."""


@dataclass(frozen=True)
class Stretch:
    """Neighbouring bins, from `first` to `last`, that hold at least ten rows together."""

    first: int
    last: int
    outcome: list[float]
    """The mean of a numeric target, or the share of each of the shown classes."""


@dataclass(frozen=True)
class Shape:
    """The bins of the column's values come first, then one for all values that are not shown, then one for gaps."""

    rows: list[int]
    bins: Literal["ranges", "levels"]
    """Ranges are drawn as bars that touch, and so are the classes of a target with too many to stand apart."""
    stretches: list[Stretch]


@dataclass(frozen=True, eq=False)
class Shapes:
    by_column: dict[str, Shape]
    with_target: dict[str, float | None]
    rows: int
    classes: list[int]
    """Those whose shares are shown: the positive one of two, or the commonest of many."""
    overall: list[float]
    """The outcome in all rows."""
    low: float
    high: float
    """The ends of the one scale on which the outcome is drawn. It is made for the features."""
    overflows: bool
    """Whether another column, such as a leak, goes beyond that scale."""


def measure_shapes(dataset: Dataset, task: Task, rows: Rows, profile: Profile) -> Shapes:
    """`rows` are training rows."""
    relation, target = TargetRelation(task, rows.y), dataset.target.name
    commonest = np.argsort(-np.bincount(rows.stratum, minlength=task.classes), kind="stable").tolist()
    classes = sorted([label for label in commonest if label in task.classes_to_find][:MAX_CLASSES])
    outcomes = (rows.y == np.array(classes)[:, None]).astype(float) if task.classes else _capped(rows.y)[None]
    shapes, strengths = {}, {}
    for one in profile.columns:
        column = dataset.columns[one.name].take(rows.index)
        strengths[one.name] = None if one.name == target else relation.strength(column)
        if one.name == target and task.classes:
            counts = np.bincount(rows.y, minlength=task.classes)[commonest].tolist()
            shapes[target] = Shape([*counts, 0, 0], "ranges" if task.classes > BINS else "levels", [])
        else:
            shapes[one.name] = _shape(column, one, None if one.name == target else outcomes)
    overall = outcomes.mean(axis=1).tolist()
    heights = {name: [sum(one.outcome) for one in shape.stretches] for name, shape in shapes.items()}
    usual = [sum(overall), *(height for name in profile.named("feature") for height in heights[name])]
    low, high = 0 if task.classes else min(usual), max(usual)
    overflows = any(not low <= height <= high for of_column in heights.values() for height in of_column)
    if not task.classes:
        low, high = sorted(rounded(dataset.columns[target], [low, high]))
    return Shapes(shapes, strengths, len(rows), classes, overall, low, high, overflows)


def _capped(y: np.ndarray) -> np.ndarray:
    low, high = np.quantile(y, [WILD_SHARE, 1 - WILD_SHARE])
    return np.clip(y, low, high) if low < high else y


def _shape(column: Column, profile: ColumnProfile, outcomes: np.ndarray | None) -> Shape:
    if profile.range:
        edges = _edges(column.values, profile.range[0], profile.range[-1])
        shown, bins = len(edges) + 1, np.searchsorted(edges, column.values, "right")
    else:
        codes = [level.code for level in profile.levels[:BINS]]
        shown, bins = len(codes), np.full(len(column.values), len(codes))
        for place, code in enumerate(codes):
            bins[column.values == code] = place
    bins[column.gaps] = shown + 1
    rows = np.bincount(bins, minlength=shown + 2).tolist()
    kind: Literal["ranges", "levels"] = "ranges" if profile.range else "levels"
    if outcomes is None:
        return Shape(rows, kind, [])
    spans = _joined(rows[:shown], max(MIN_ROWS_TO_NAME, THIN_SHARE * len(bins))) if profile.range else []
    spans += [(one, one) for one in range(shown if profile.range else 0, len(rows)) if rows[one] >= MIN_ROWS_TO_NAME]
    sums = [np.bincount(bins, outcome, len(rows)).tolist() for outcome in outcomes]
    stretches = [
        Stretch(first, last, [sum(totals[first : last + 1]) / sum(rows[first : last + 1]) for totals in sums])
        for first, last in spans
    ]
    return Shape(rows, kind, stretches)


def _edges(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Between equally wide bins from `low` to `high`. The outer bins also hold what lies beyond."""
    if low == high:
        return np.array([low, np.nextafter(low, np.inf)])
    if np.array_equal(values, np.floor(values), equal_nan=True) and high - low < BINS**2:
        step = np.ceil((np.ceil(high) - np.floor(low) + 1) / BINS)  # or some bins would hold more whole numbers
        return np.arange(np.floor(low) + step, np.ceil(high) + 1, step)
    shares = np.arange(1, BINS) / BINS
    return low * (1 - shares) + high * shares


def _joined(rows: list[int], least: float) -> list[tuple[int, int]]:
    """The first and the last bin of each stretch of at least `least` rows. A few left over join the last one."""
    spans: list[tuple[int, int]] = []
    pending: list[int] = []
    for place in (place for place, count in enumerate(rows) if count):
        pending.append(place)
        if sum(rows[pending[0] : place + 1]) >= least:
            spans.append((pending[0], place))
            pending = []
    if pending and sum(rows[pending[0] :]) >= MIN_ROWS_TO_NAME:
        spans.append((pending[0], pending[-1]))
    elif pending and spans:
        spans[-1] = (spans[-1][0], pending[-1])
    return spans
