"""Checks of the order of the rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.checks.declaration import check
from reportgen.checks.finding import Facts, Finding, warn_if
from reportgen.errors import NotAssessed


class SortedRows(Facts):
    metric: str
    score: float | None
    by_target: bool
    date: str | None
    unshuffled: bool


@check("sorted-rows", "split", explained_by=("group-leak",))
def sorted_rows(data: DataMeasurements) -> Iterator[Finding[SortedRows]]:
    dataset = data.dataset
    if dataset.split.rule == "time":
        raise NotAssessed("time_split")
    data.require_rows()
    score = data.skill_in_order_of(np.arange(len(dataset)), data.limits.significance)
    in_file = np.sort(dataset.train.index)
    dates = [column for column in dataset.features if column.kind == "date" and _is_monotone(column.values[in_file])]
    if score is None and not dates:
        return
    y, date = dataset.target.y[in_file], dates[0].name if dates else None
    by_target = _is_monotone(y) or np.count_nonzero(np.diff(y)) < data.task.classes
    unshuffled = score is not None and not data.config.cross_validation.shuffle and dataset.split.rule != "random"
    facts = SortedRows(metric=data.task.skill, score=score, by_target=by_target, date=date, unshuffled=unshuffled)
    fix: dict[str, Any] = {}
    if date:
        fix = {"data": {"time": date}}
    elif unshuffled:
        fix = {"cross_validation": {"shuffle": True}}
    yield Finding(warn_if(unshuffled), facts, (date or dataset.target.name,), fix)


def _is_monotone(values: np.ndarray) -> bool:
    steps = np.diff(values[~np.isnan(values)])
    return bool(steps.any() and ((steps >= 0).all() or (steps <= 0).all()))
