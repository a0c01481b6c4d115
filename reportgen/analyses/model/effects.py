"""How the audited model's prediction follows each of its leading drivers: partial dependence.

The same rows are given each range or level of the column in turn, and the predictions are averaged. The
values are lent by real rows, so this works for any model and any encoding, and no point stands for fewer than ten rows.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analyses.model.drivers import Driver
from reportgen.data.binning import binned
from reportgen.data.dataset import Dataset
from reportgen.data.privacy import MIN_ROWS_FOR_QUANTILES, Privacy
from reportgen.data.rounding import MIN_ROWS_TO_NAME, rounded
from reportgen.data.table import Column, Kind
from reportgen.models.contract import Fitted, Traits
from reportgen.models.sample import Sample

MAX_CURVES, MAX_POINTS, MAX_LEVELS, MAX_CLASSES = 4, 12, 6, 3
"""What a small chart has room for."""
ROWS = 200
"""Every point averages the same rows, so few of them give a steady curve."""
ROWS_A_POINT = 2 * MIN_ROWS_TO_NAME
"""Ties make bins uneven, so they are planned twice as full as they have to be."""


@dataclass(frozen=True)
class EffectPoint:
    at: float | str | None
    """A place on the column's axis, or a level. None stands for a gap."""
    prediction: list[float]
    """The mean prediction, or that for each of the curve's classes."""


@dataclass(frozen=True)
class Effect:
    column: str
    kind: Kind
    points: list[EffectPoint]
    ends: tuple[float, float] | None
    """The first and the last place, rounded. A category has none."""
    classes: list[int]
    """The positive class of two, or those of many that the column moves most."""
    more_levels: bool


@dataclass(frozen=True, eq=False)
class Effects:
    curves: list[Effect]
    unshown: list[str]
    """Leading drivers whose values may not be shown."""
    measure: Literal["number", "probability", "calls"]
    """A model without probabilities is followed by the share of rows that it gives a class."""


def trace_effects(
    fitted: Fitted, traits: Traits, sample: Sample, drivers: list[Driver], dataset: Dataset, privacy: Privacy
) -> Effects:
    task = sample.task
    background = sample.take(np.random.default_rng(0).permutation(len(sample))[:ROWS])
    by_calls = bool(task.classes) and not traits.has_probabilities
    curves: list[Effect] = []
    unshown = []
    for driver in drivers:
        if len(curves) == MAX_CURVES or not driver.matters:
            break
        column = dataset.columns[driver.column]
        lenders = _lenders(column, sample, privacy)
        if len(lenders) < 2:
            unshown.append(column.name)
            continue
        copies = background.take(np.tile(np.arange(len(background)), len(lenders)))
        lent = np.concatenate([_evenly(rows, len(background)) for rows in lenders.values()])
        predictions = fitted.predict(copies.with_column_of(sample.take(lent), column.name))
        values = task.perfect(predictions.called) if by_calls else predictions.values
        means = background.rows.mean(values.reshape(len(lenders), len(background), -1).swapaxes(0, 1))
        curves.append(_effect(column, list(lenders), means, task.classes_to_find))
    return Effects(curves, unshown, "calls" if by_calls else "probability" if task.classes else "number")


def _lenders(column: Column, sample: Sample, privacy: Privacy) -> dict[float | str | None, np.ndarray]:
    """For each point of the curve, the positions in the sample of the rows that lend it their values."""
    taken = column.take(sample.rows.index)
    values, filled = taken.values, np.flatnonzero(~taken.gaps)
    lenders: dict[float | str | None, np.ndarray] = {}
    if not column.is_numeric:
        levels = {name: np.flatnonzero(values == code) for code, name in privacy.named_levels(column).items()}
        commonest = sorted(levels, key=lambda name: -len(levels[name]))[:MAX_LEVELS]
        lenders = {name: levels[name] for name in commonest if len(levels[name]) >= MIN_ROWS_TO_NAME}
    elif privacy.shows_values(column) and len(filled) >= MIN_ROWS_FOR_QUANTILES:
        filled = filled[np.argsort(values[filled], kind="stable")]
        bins = binned(values[filled], min(MAX_POINTS, len(filled) // ROWS_A_POINT))
        for rows in np.split(filled, np.flatnonzero(np.diff(bins)) + 1):
            if len(rows) >= MIN_ROWS_TO_NAME:
                margin = min(len(rows) // 4, (len(rows) - MIN_ROWS_TO_NAME) // 2)  # keeps outliers off the axis
                middle = rows[margin : len(rows) - margin]
                lenders[float(values[middle].mean() if np.ptp(values[middle]) else values[middle[0]])] = middle
    if lenders and len(values) - len(filled) >= MIN_ROWS_TO_NAME:
        lenders[None] = np.flatnonzero(taken.gaps)
    return lenders


def _evenly(rows: np.ndarray, count: int) -> np.ndarray:
    return rows[np.arange(count) * len(rows) // count]


def _effect(column: Column, places: list[float | str | None], means: np.ndarray, candidates: range) -> Effect:
    """`means` has a row for each place, and a column for each class or one for a number."""
    movement = np.ptp(means, axis=0)
    classes = sorted(candidates, key=lambda label: -movement[label])[:MAX_CLASSES]
    points = [EffectPoint(at, row[classes or [0]].tolist()) for at, row in zip(places, means, strict=True)]
    if numbers := [at for at in places if isinstance(at, float)]:
        low, high = sorted(rounded(column, [numbers[0], numbers[-1]], inward=True))
        return Effect(column.name, column.kind, points, (low, high), classes, more_levels=False)
    levels = int(np.count_nonzero(np.bincount(column.values + 1)[1:]))
    return Effect(column.name, column.kind, points, None, classes, levels > len(set(places) - {None}))
