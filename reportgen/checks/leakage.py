"""Checks for ways in which the answers reach the model."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from reportgen.analyses.evidence import Evidence
from reportgen.checks import pricing
from reportgen.checks.finding import Finding, NotAssessed, Remedy, Severity, warn_if
from reportgen.checks.group_search import row_groups
from reportgen.checks.leak_search import leaked
from reportgen.checks.probe import Probe
from reportgen.checks.statistics import binned, clustering, lookup_skill, outcomes
from reportgen.data.hashing import codes
from reportgen.models.metrics import difference

GROUPINGS_PRICED = 2


def target_leak(probe: Probe) -> Iterator[Finding]:
    _require_rows(probe)
    if not probe.leaks:
        return
    cost = pricing.price(probe.sample, probe.sample.without(leaked(probe.leaks)))
    for leak in probe.leaks:
        facts = {"way": leak.way, "parts": leak.columns, "metric": probe.task.skill, "price": cost, **leak.facts}
        fix = {"data": {"drop": list(leak.columns)}}
        yield Finding("target-leak", "critical", leak.columns, facts, fix, Remedy(drop=leak.columns))


def dominant_feature(probe: Probe, evidence: Evidence) -> Iterator[Finding]:
    _require_rows(probe)
    if evidence.drivers is None:
        raise NotAssessed("crashed_before")
    task, leaks = probe.task, leaked(probe.leaks)
    alone = sorted(((score, name) for name, score in probe.alone.items() if name not in leaks), reverse=True)
    if len(alone) < 2:
        raise NotAssessed("one_feature")
    (best, name), (second, _) = alone[:2]
    all_but_the_answer = task.above_chance(best) >= (0.86 if task.classes else 0.9) and 1 - second >= 1.8 * (1 - best)
    runner_up = alone[1][1]
    if not all_but_the_answer:
        pulls = [driver for driver in evidence.drivers if driver.column not in leaks]
        if leaks or len(pulls) < 2 or pulls[0].share < 1.3 * pulls[1].share or pulls[0].column != name:
            return
        runner_up = pulls[1].column

    sample = probe.sample.without(leaks)
    full, without, without_next = (
        pricing.skill(sample, pricing.by_line(sample.without(gone))) for gone in ([], [name], [runner_up])
    )
    lost, lost_next, reach = full - without, full - without_next, task.above_chance(full)
    carries = reach >= 0.6 and lost >= 0.3 * (full - task.chance) and lost >= 3 * lost_next
    if not (all_but_the_answer or carries):
        return
    # Some column is always the strongest. It is suspicious when it lifts a wide, middling model to an excellent one.
    stands_out = reach >= 0.82 and lost >= 6 * lost_next and len(alone) >= 10 and bool(task.classes)
    facts = {"alone": best, "price": pricing.Price(task.skill, full, without), "carries": bool(carries)}
    yield Finding(
        "dominant-feature", warn_if(all_but_the_answer or stands_out), (name,), facts, {"data": {"drop": [name]}}
    )


def identifier_leak(probe: Probe) -> Iterator[Finding]:
    identifiers = probe.dataset.with_role("identifier", "id")
    if not identifiers:
        raise NotAssessed("no_identifier")
    if probe.dataset.split.rule == "time":
        raise NotAssessed("time_split")
    _require_rows(probe)
    task, rows = probe.task, probe.sample.rows.take(probe.sample.rows.once())
    for column in identifiers:
        # Levels are sorted, so their codes run in the identifiers' own order.
        bins = binned(column.values[rows.index].astype(float), int(np.clip(len(rows) // 15, 4, 40)))
        share, p_value = clustering(bins, outcomes(task, rows.y))
        if share.max() >= 0.1 and p_value.min() * len(p_value) * len(identifiers) < probe.limits.significance:
            score = lookup_skill(task, rows, bins)
            facts = {"metric": task.skill, "score": score, "chance": task.chance}
            fix: dict[str, Any] = {"drop": [column.name]} | (
                {"id": None} if probe.config.data.id == column.name else {}
            )
            yield Finding("identifier-leak", warn_if(score >= task.chance + 0.24), (column.name,), facts, {"data": fix})


def group_leak(probe: Probe) -> Iterator[Finding]:
    dataset = probe.dataset
    if dataset.split.rule == "time":
        raise NotAssessed("time_split")
    if "group" in dataset.declared:
        yield from _declared_groups(probe)
        return
    _require_rows(probe)
    leaks = leaked(probe.leaks)
    for grouping in [one for one in probe.groupings if one.column not in leaks][:GROUPINGS_PRICED]:
        # Any category helps less with levels it has not seen; that alone is no leak, so its own column is left out.
        cost, certain = _price_groups(probe, grouping.groups, [grouping.column] * grouping.recognisable)
        if certain and cost.inflation >= probe.limits.inflation:
            facts = _group_facts(probe, grouping.groups) | {
                "declared": False,
                "prefix": bool(grouping.pattern),
                "price": cost,
            }
            fix: dict[str, Any] = {"data": {"group": grouping.column}}
            if grouping.pattern:
                fix["data"]["group_pattern"] = grouping.pattern
            if probe.config.split.method != "auto":
                fix["split"] = {"method": "group"}
            remedy = Remedy(drop=(grouping.column,), groups=grouping.groups)
            yield Finding("group-leak", "critical", (grouping.column,), facts, fix, remedy)
            return


def train_test_overlap(probe: Probe) -> Iterator[Finding]:
    dataset = probe.dataset
    train, test, twins = dataset.train.index, dataset.test.index, dataset.twins
    copies = twins.together[test]
    if copies.any():
        copies &= np.isin(twins.identity[test], twins.identity[train])
    same_id = np.zeros(len(test), bool)
    if ids := dataset.declared.get("id"):
        same_id = np.isin(ids.values[test], ids.values[train]) & ~ids.gaps[test] & ~copies
    if not (shared := copies | same_id).any():
        return
    facts = {"copies": int(copies.sum()), "same_id": int(same_id.sum()), "share": shared.mean(), "price": None}
    severity: Severity = "info"
    if shared.sum() >= max(probe.limits.duplicate_share * len(test), 3):
        facts["price"] = cost = pricing.price_of_copies(probe.sample.without(leaked(probe.leaks)), shared.mean())
        severity = "critical" if cost.inflation >= probe.limits.inflation and copies.any() else "warning"
    fix: dict[str, Any] = {"data": {"deduplicate": True}} if not same_id.any() else {}
    if dataset.split.method == "random":
        fix = {"split": {"method": "auto"}}
    columns = (ids.name,) if ids and same_id.any() else ()
    yield Finding("train-test-overlap", severity, columns, facts | {"method": dataset.split.method}, fix, Remedy())


def time_overlap(probe: Probe) -> Iterator[Finding]:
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


def _declared_groups(probe: Probe) -> Iterator[Finding]:
    dataset = probe.dataset
    column = dataset.declared["group"]
    groups = row_groups(column)
    facts = _group_facts(probe, groups)
    if not facts["shared_rows"]:
        return
    cost, certain = _price_groups(probe, groups, [])
    severity: Severity = "critical" if certain and cost.inflation >= probe.limits.inflation else "warning"
    fix = {"split": {"method": "group"}} | ({"data": {"test_path": None}} if dataset.split.own_test_file else {})
    facts |= {"declared": True, "prefix": False, "price": cost}
    yield Finding("group-leak", severity, (column.name,), facts, fix, Remedy(groups=groups))


def _group_facts(probe: Probe, groups: np.ndarray) -> dict[str, Any]:
    shared = np.isin(groups[probe.dataset.test.index], groups[probe.dataset.train.index])
    count = int(codes(groups).max()) + 1
    return {
        "groups": count,
        "rows_each": len(groups) / count,
        "shared_rows": int(shared.sum()),
        "test_rows": len(shared),
    }


def _price_groups(probe: Probe, groups: np.ndarray, leave_out: list[str]) -> tuple[pricing.Price, bool]:
    """Shuffled folds against grouped ones, and whether the gap is beyond chance."""
    train = probe.dataset.train
    rows = pricing.regrouped(train.take(train.once()) if probe.dataset.split.rule != "group" else train, groups)
    rows = rows.take(~probe.target_codes[1][rows.index])
    sample = probe.study.encode(rows.take(rows.sample(pricing.MAX_ROWS))).without(leaked(probe.leaks) + leave_out)
    grouped, shuffled = pricing.by_forest(sample), pricing.by_forest(pricing.ungrouped(sample))
    gap = difference(probe.task.skill, grouped, shuffled)
    cost = pricing.Price(probe.task.skill, pricing.skill(sample, shuffled), pricing.skill(sample, grouped))
    return cost, gap is not None and gap.high < 0


def _require_rows(probe: Probe) -> None:
    if not probe.can_relate:
        raise NotAssessed("too_few_rows")
