"""Checks for ways in which the answers reach the model."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from reportgen.analyses import inflation
from reportgen.analyses.data.leaks import leaked
from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.data.profile import whole_rows
from reportgen.analyses.model.measurements import ModelMeasurements
from reportgen.analyses.statistics import skill_of_order
from reportgen.checks.finding import Finding, Remedy, Severity, warn_if
from reportgen.data.hashing import occurrence
from reportgen.errors import NotAssessed

ALL_BUT_AUC, ALL_BUT_R2 = 0.86, 0.9
"""The share of the way from guessing to perfection at which one column all but predicts the target."""
GOOD_MODEL, EXCELLENT_MODEL = 0.6, 0.82
"""On the same scale, for all columns together."""
WIDE_TABLE = 10
TELLING_ORDER = 0.24
"""Above guessing, in AUC or R². Real numberings often follow the outcome a little, through time or place."""


def target_leak(probe: DataMeasurements) -> Iterator[Finding]:
    probe.require_rows()
    if not probe.leaks:
        return
    cost = inflation.price(probe.sample, probe.sample.without(leaked(probe.leaks)))
    for leak in probe.leaks:
        facts = {"way": leak.way, "parts": leak.columns, "metric": probe.task.skill, "price": cost, **leak.facts}
        fix = {"data": {"drop": list(leak.columns)}}
        yield Finding("target-leak", "critical", leak.columns, facts, fix, Remedy(drop=leak.columns))


def dominant_feature(probe: DataMeasurements, evidence: ModelMeasurements) -> Iterator[Finding]:
    probe.require_rows()
    if evidence.drivers is None:
        raise NotAssessed("crashed_before")
    task, leaks = probe.task, leaked(probe.leaks)
    alone = sorted(((score, name) for name, score in probe.alone.items() if name not in leaks), reverse=True)
    if len(alone) < 2:
        raise NotAssessed("one_feature")
    (best, name), (second, _) = alone[:2]
    nearly_perfect = task.above_chance(best) >= (ALL_BUT_AUC if task.classes else ALL_BUT_R2)
    all_but_the_answer = nearly_perfect and 1 - second >= 1.8 * (1 - best)
    runner_up = alone[1][1]
    if not all_but_the_answer:
        pulls = [driver for driver in evidence.drivers if driver.column not in leaks]
        if leaks or len(pulls) < 2 or pulls[0].share < 1.3 * pulls[1].share or pulls[0].column != name:
            return
        runner_up = pulls[1].column

    sample = probe.sample.without(leaks)
    full, without, without_next = (
        inflation.skill(sample, inflation.linear_predictions(sample.without(gone)))
        for gone in ([], [name], [runner_up])
    )
    lost, lost_next, reach = full - without, full - without_next, task.above_chance(full)
    carries = reach >= GOOD_MODEL and lost >= 0.3 * (full - task.chance) and lost >= 3 * lost_next
    if not (all_but_the_answer or carries):
        return
    # Some column is always the strongest. It is suspicious when it lifts a wide, middling model to an excellent one.
    stands_out = reach >= EXCELLENT_MODEL and lost >= 6 * lost_next and len(alone) >= WIDE_TABLE and bool(task.classes)
    facts = {"alone": best, "price": inflation.Price(task.skill, full, without), "carries": bool(carries)}
    # Where the other columns do as well without it, the scores stand whenever it becomes known.
    severity = warn_if((all_but_the_answer and lost >= probe.limits.inflation / 2) or stands_out)
    yield Finding("dominant-feature", severity, (name,), facts, {"data": {"drop": [name]}})


def identifier_leak(probe: DataMeasurements) -> Iterator[Finding]:
    identifiers = probe.dataset.with_role("identifier", "id")
    if not identifiers:
        raise NotAssessed("no_identifier")
    if probe.dataset.split.rule == "time":
        raise NotAssessed("time_split")
    probe.require_rows()
    task, rows = probe.task, probe.sample.rows.take(probe.sample.rows.once())
    for column in identifiers:
        # Levels are sorted, so their codes run in the identifiers' own order.
        values = column.values[rows.index].astype(float)
        if (score := skill_of_order(task, rows, values, probe.limits.significance / len(identifiers))) is None:
            continue
        fix: dict[str, Any] = {"drop": [column.name]}
        if probe.config.data.id == column.name:
            fix["id"] = None
        facts = {"metric": task.skill, "score": score, "chance": task.chance}
        severity = warn_if(score >= task.chance + TELLING_ORDER)
        yield Finding("identifier-leak", severity, (column.name,), facts, {"data": fix})


def train_test_overlap(probe: DataMeasurements) -> Iterator[Finding]:
    dataset = probe.dataset
    train, test, duplicates = dataset.train.index, dataset.test.index, dataset.duplicates
    copies = duplicates.together[test]
    if copies.any():
        copies &= np.isin(duplicates.identity[test], duplicates.identity[train])
    same_id = np.zeros(len(test), bool)
    if ids := dataset.declared.get("id"):
        same_id = np.isin(ids.values[test], ids.values[train]) & ~ids.gaps[test] & ~copies
    if not (shared := copies | same_id).any():
        return
    facts = {"copies": int(copies.sum()), "same_id": int(same_id.sum()), "share": shared.mean(), "price": None}
    severity: Severity = "info"
    if shared.sum() >= max(probe.limits.duplicate_share * len(test), 3):
        facts["price"] = cost = inflation.price_of_copies(probe.sample.without(leaked(probe.leaks)), shared.mean())
        severity = "critical" if cost.inflation >= probe.limits.inflation and copies.any() else "warning"
    # Removing repeats leaves a row that differs in its outcome, or that only shares an id.
    whole = whole_rows(dataset)
    fix: dict[str, Any] = {"data": {"deduplicate": True}} if np.isin(whole[test[shared]], whole[train]).all() else {}
    if dataset.split.method == "random":
        fix = {"split": {"method": "auto"}}
    columns = (ids.name,) if ids and same_id.any() else ()
    # Folds by group or time may part duplicates, so there the honest estimate takes one of each.
    parted = dataset.split.rule in ("group", "time")
    remedy = Remedy(keep=~duplicates.together | (occurrence(duplicates.identity) == 0) if parted else None)
    yield Finding("train-test-overlap", severity, columns, facts | {"method": dataset.split.method}, fix, remedy)


def time_overlap(probe: DataMeasurements) -> Iterator[Finding]:
    dataset = probe.dataset
    if (time := dataset.declared.get("time")) is None:
        raise NotAssessed("no_time")
    train, test = time.values[dataset.train.index], time.values[dataset.test.index]
    if np.isnan(train).all() or np.isnan(test).all():
        raise NotAssessed("no_time")
    # One shared moment at the boundary is how a cut by date ordinarily falls.
    early = test < np.nanmax(train) if np.nanmax(test) > np.nanmax(train) else ~np.isnan(test)
    if early.any():
        facts = {"rows": int(early.sum()), "share": early.mean(), "own_file": dataset.split.own_test_file}
        fix = {"split": {"method": "time"}} | ({"data": {"test_path": None}} if dataset.split.own_test_file else {})
        yield Finding("time-overlap", warn_if(early.mean() >= probe.limits.duplicate_share), (time.name,), facts, fix)
