"""Checks of the order of the rows."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.data.series import is_monotone
from reportgen.analyses.evidence.shifts import outcome_along_file
from reportgen.analyses.inflation import Inflation
from reportgen.checks.declaration import Harm, Mends, Need, check
from reportgen.checks.finding import Facts, Finding, warn_if
from reportgen.errors import NotAssessed


class SortedRows(Facts):
    metric: str
    score: float | None
    by_target: bool
    date: str | None
    unshuffled: bool
    dependent: bool
    """Whether the rows form a series or groups, which shuffling would part."""


@check("sorted-rows", explained_by=("group-leak", "serial-rows"), needs=(Need.FITTING,))
def sorted_rows(data: DataMeasurements) -> Iterator[Finding[SortedRows]]:
    dataset = data.dataset
    _require_shuffled_split(data)
    data.require_rows()
    score = data.score_in_order_of(np.arange(len(dataset)), data.limits.significance)
    in_file = np.sort(dataset.train.index)
    dates = [column for column in dataset.features if column.kind == "date" and is_monotone(column.values[in_file])]
    if score is None and not dates:
        return
    y, date = dataset.target.y[in_file], dates[0].name if dates else None
    by_target = is_monotone(y) or np.count_nonzero(np.diff(y)) < data.task.classes
    unshuffled = score is not None and not data.config.cross_validation.shuffle and dataset.split.rule != "random"
    facts = SortedRows(
        metric=data.task.check_metric,
        score=score,
        by_target=by_target,
        date=date,
        unshuffled=unshuffled and not data.series,
        dependent=bool(data.series or data.entities) or "group" in dataset.declared,
    )
    fix: dict[str, Any] = {}
    if date and not dates[0].gaps.any():
        fix = {"data": {"time": date}}
    elif facts.unshuffled:
        fix = {"cross_validation": {"shuffle": True}}
    along = partial(outcome_along_file, dataset)
    yield Finding(warn_if(facts.unshuffled), facts, (date or dataset.target.name,), fix, evidence=along)


class SerialRows(Facts):
    time: str | None
    in_file_order: bool
    inflation: Inflation
    error_ratio: float
    own_test_file: bool


@check("serial-rows", harm=Harm.LEAK, sets_aside=Mends.SERIES, needs=(Need.FITTING,))
def serial_rows(data: DataMeasurements) -> Iterator[Finding[SerialRows]]:
    split = data.dataset.split
    _require_shuffled_split(data)
    if split.rule == "group":
        raise NotAssessed("group_split")
    data.require_rows()
    series, dependence = data.series, data.serial_dependence
    if not (series and dependence):
        return
    facts = SerialRows(
        time=series.time,
        in_file_order=series.in_file_order,
        inflation=dependence.inflation,
        error_ratio=dependence.error_ratio,
        own_test_file=split.own_test_file,
    )
    fix: dict[str, Any] = {"split": {"method": "blocks"}}
    if series.time:
        fix = {"data": {"time": series.time}}
        if data.config.split.method != "auto":
            fix["split"] = {"method": "time"}
    yield Finding("critical" if dependence.is_material else "warning", facts, fix=fix)


def _require_shuffled_split(data: DataMeasurements) -> None:
    if (rule := data.dataset.split.rule) in ("time", "blocks"):
        raise NotAssessed(f"{rule}_split")
