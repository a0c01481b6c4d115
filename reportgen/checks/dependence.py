"""Checks that the test rows are independent of the training rows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from reportgen.analyses.data.group_leaks import GroupLeak
from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.data.profile import whole_rows
from reportgen.analyses.data.repeats import overlapping_test_rows, training_twins
from reportgen.analyses.evidence.shifts import across_split
from reportgen.analyses.inflation import Inflation
from reportgen.checks.declaration import Harm, Mends, Need, check
from reportgen.checks.finding import AffectedRows, ColumnFacts, Facts, Finding, Severity, warn_if
from reportgen.checks.rows import MIN_ROWS
from reportgen.data.hashing import factorize
from reportgen.errors import NotAssessed

SHARED_SHARE = 0.5
"""Of the test rows. Where fewer share a group with training and the score gains nothing, that is only a note."""


class IdentifierLeak(ColumnFacts):
    metric: str
    score: float
    chance: float


@check("identifier-leak", explained_in_column_by=("group-leak",), needs=(Need.FITTING,))
def identifier_leak(data: DataMeasurements) -> Iterator[Finding[IdentifierLeak]]:
    identifiers, task = data.dataset.with_role("identifier", "id"), data.task
    if not identifiers:
        raise NotAssessed("no_identifier")
    if data.dataset.split.rule in ("time", "blocks"):
        raise NotAssessed(f"{data.dataset.split.rule}_split")
    data.require_rows()
    for column in identifiers:
        # Levels are sorted, so their numbers run in the identifiers' own order.
        if (score := data.score_in_order_of(column.values, data.limits.significance / len(identifiers))) is not None:
            fix: dict[str, Any] = {"drop": [column.name]} | ({"id": None} if data.config.data.id == column.name else {})
            facts = IdentifierLeak(column=column.name, metric=task.check_metric, score=score, chance=task.chance)
            yield Finding("info", facts, fix={"data": fix})


class SharedGroups(Facts):
    groups: int
    rows_each: float
    shared_rows: int
    test_rows: int
    declared: bool
    prefix: bool
    inflation: Inflation
    inflates: bool
    error_ratio: float | None
    """How much larger the squared error is on unseen groups, where that is notable."""


def _groups_shared_with_development(data: DataMeasurements) -> Iterator[Finding[SharedGroups]]:
    """Whether a finished model recognises a group is not measured, only whether ours do, so it is never critical."""
    for finding in group_leak.judge(data):
        if finding.facts.shared_rows:
            yield replace(finding, severity=warn_if(finding.severity != "info"), fix={})


@check(
    "group-leak",
    harm=Harm.LEAK,
    sets_aside=Mends.GROUPS,
    news_by_column=True,
    needs=(Need.TWO_SAMPLES, Need.FEATURES),
    without_fitting=_groups_shared_with_development,
)
def group_leak(data: DataMeasurements) -> Iterator[Finding[SharedGroups]]:
    dataset = data.dataset
    if dataset.split.rule == "time":
        raise NotAssessed("groups_in_time")
    if "group" not in dataset.declared:
        data.require_rows()
    for leak in data.group_leaks:
        count = factorize(leak.entity.groups).max() + 1
        facts = SharedGroups(
            groups=count,
            rows_each=len(dataset) / count,
            shared_rows=leak.shared_rows,
            test_rows=len(dataset.test),
            declared=leak.declared,
            prefix=bool(leak.entity.pattern),
            inflation=leak.dependence.inflation,
            inflates=leak.inflates,
            error_ratio=leak.dependence.error_ratio if leak.lowers_error and not leak.inflates else None,
        )
        column, fix = leak.entity.column, _by_group(data, leak) if leak.can_split else {}
        matters = leak.declared or leak.lowers_error or leak.shared_rows >= SHARED_SHARE * len(dataset.test)
        yield Finding("critical" if leak.inflates and fix else warn_if(matters), facts, (column,), fix)


class TrainTestOverlap(Facts):
    copies: int
    same_id: int
    share: float
    inflation: Inflation | None
    method: str


@check("train-test-overlap", harm=Harm.LEAK, sets_aside=Mends.COPIES, needs=(Need.TWO_SAMPLES,))
def train_test_overlap(data: DataMeasurements) -> Iterator[Finding[TrainTestOverlap]]:
    dataset = data.dataset
    copies, same_id = overlapping_test_rows(dataset)
    if not (shared := copies | same_id).any():
        return
    severity: Severity = "info"
    inflation = None
    if shared.sum() >= max(data.limits.duplicate_share * len(shared), MIN_ROWS):
        inflation = data.inflation_by_overlap(shared.mean())
        severity = "critical" if inflation.size >= data.limits.inflation and copies.any() else "warning"
    # Removing repeats leaves a row that differs in its outcome, or that only shares an id.
    whole = whole_rows(dataset)
    all_repeats = np.isin(whole[dataset.test.index[shared]], whole[dataset.train.index]).all()
    fix: dict[str, Any] = {"data": {"deduplicate": True}} if all_repeats else {}
    if dataset.split.method == "random":
        fix = {"split": {"method": "auto"}}
    facts = TrainTestOverlap(
        copies=copies.sum(),
        same_id=same_id.sum(),
        share=shared.mean(),
        inflation=inflation,
        method=dataset.split.method,
    )
    rows = AffectedRows.of(dataset, dataset.test.index[shared], training_twins(dataset, copies, same_id))
    yield Finding(severity, facts, (dataset.declared["id"].name,) if same_id.any() else (), fix, rows)


class TimeOverlap(Facts):
    rows: int
    share: float
    own_file: bool


@check("time-overlap", harm=Harm.DOUBTFUL_SCORE, needs=(Need.TWO_SAMPLES,))
def time_overlap(data: DataMeasurements) -> Iterator[Finding[TimeOverlap]]:
    dataset = data.dataset
    if (time := dataset.declared.get("time")) is None:
        raise NotAssessed("no_time")
    train, test = time.values[dataset.train.index], time.values[dataset.test.index]
    if np.isnan(train).all() or np.isnan(test).all():
        raise NotAssessed("no_time")
    # One shared moment at the boundary is how a cut by date ordinarily falls.
    early = test < np.nanmax(train) if np.nanmax(test) > np.nanmax(train) else ~np.isnan(test)
    if early.any():
        facts = TimeOverlap(rows=early.sum(), share=early.mean(), own_file=dataset.split.own_test_file)
        severity = warn_if(facts.share >= data.limits.duplicate_share)
        rows = AffectedRows.of(dataset, dataset.test.index[early])
        yield Finding(
            severity, facts, (time.name,), _split_by(data, "time"), rows, partial(across_split, dataset, time)
        )


def _split_by(data: DataMeasurements, method: str) -> dict[str, Any]:
    return {"split": {"method": method}} | ({"data": {"test_path": None}} if data.dataset.split.own_test_file else {})


def _by_group(data: DataMeasurements, leak: GroupLeak) -> dict[str, Any]:
    if leak.declared:
        return _split_by(data, "group")
    entity, declared = leak.entity, data.config.data.group
    fix: dict[str, Any] = {"data": {"group": entity.column}}
    if entity.pattern or data.config.data.group_pattern:
        fix["data"]["group_pattern"] = entity.pattern
    if declared and declared != entity.column:  # it would otherwise become a feature
        fix["data"]["drop"] = [declared]
    return fix if data.config.split.method == "auto" else fix | {"split": {"method": "group"}}
