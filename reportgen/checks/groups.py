"""The check for one person or thing whose rows fall on both sides of a split."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from reportgen.analyses import inflation
from reportgen.analyses.data.groups import Grouping, row_groups
from reportgen.analyses.data.leaks import leaked
from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.checks.finding import Finding, Remedy, Severity
from reportgen.data.hashing import factorize, mix
from reportgen.data.rows import Rows
from reportgen.errors import NotAssessed
from reportgen.models.metrics import difference

GROUPINGS_PRICED = 2


def group_leak(probe: DataMeasurements) -> Iterator[Finding]:
    dataset = probe.dataset
    if dataset.split.rule == "time":
        raise NotAssessed("groups_in_time")
    if "group" in dataset.declared:
        first = row_groups(dataset.declared["group"])
        yield from _declared(probe, first)
    else:
        probe.require_rows()
        if (finding := _undeclared(probe, probe.groupings, dataset.train, None)) is None:
            return
        yield finding
        assert finding.remedy and finding.remedy.groups is not None
        first = finding.remedy.groups
    # Whatever describes a group also clusters by it, so a second grouping has to show in one row of each.
    others = probe.groupings_beside(first)
    if second := _undeclared(probe, others, inflation.regrouped(dataset.train, first), first):
        yield second


def _declared(probe: DataMeasurements, groups: np.ndarray) -> Iterator[Finding]:
    dataset = probe.dataset
    facts = _facts(probe, groups)
    if not facts["shared_rows"]:
        return
    train = dataset.train if dataset.split.rule == "group" else dataset.train.take(dataset.train.once())
    cost, inflates = _price(probe, train, groups, [])
    severity: Severity = "critical" if inflates else "warning"
    fix = {"split": {"method": "group"}} | ({"data": {"test_path": None}} if dataset.split.own_test_file else {})
    facts |= {"declared": True, "prefix": False, "price": cost}
    yield Finding("group-leak", severity, (dataset.declared["group"].name,), facts, fix, Remedy(groups=groups))


def _undeclared(
    probe: DataMeasurements, groupings: list[Grouping], rows: Rows, first: np.ndarray | None
) -> Finding | None:
    """The likeliest grouping that inflates the score. `first` holds the groups that are already kept together."""
    leaks = leaked(probe.leaks)
    for grouping in [one for one in groupings if one.column not in leaks][:GROUPINGS_PRICED]:
        # Any category helps less with levels it has not seen; that alone is no leak, so its own column is left out.
        leave_out = [grouping.column] if grouping.recognisable else []
        cost, inflates = _price(probe, rows.take(rows.once()), grouping.groups, leave_out)
        if not inflates:
            continue
        facts = _facts(probe, grouping.groups) | {"declared": False, "prefix": bool(grouping.pattern), "price": cost}
        # A split follows one column, which serves for both only if it keeps the first groups whole.
        can_split = first is None or factorize(mix(first, grouping.groups)).max() == factorize(first).max()
        fix = _as_group(probe, grouping) if can_split else {}
        remedy = Remedy(drop=(grouping.column,), groups=grouping.groups if can_split else None)
        return Finding("group-leak", "critical", (grouping.column,), facts, fix, remedy)
    return None


def _as_group(probe: DataMeasurements, grouping: Grouping) -> dict[str, Any]:
    fix: dict[str, Any] = {"data": {"group": grouping.column}}
    if grouping.pattern or probe.config.data.group_pattern:
        fix["data"]["group_pattern"] = grouping.pattern
    if probe.config.split.method != "auto":
        fix["split"] = {"method": "group"}
    return fix


def _facts(probe: DataMeasurements, groups: np.ndarray) -> dict[str, Any]:
    shared = np.isin(groups[probe.dataset.test.index], groups[probe.dataset.train.index])
    count = int(factorize(groups).max()) + 1
    return {
        "groups": count,
        "rows_each": len(groups) / count,
        "shared_rows": int(shared.sum()),
        "test_rows": len(shared),
    }


def _price(
    probe: DataMeasurements, rows: Rows, groups: np.ndarray, leave_out: list[str]
) -> tuple[inflation.Price, bool]:
    """Shuffled folds against grouped ones, and whether the gap is material and beyond chance."""
    rows = inflation.regrouped(rows.take(~probe.target_sentinels[1][rows.index]), groups)
    sample = probe.experiment.encode(rows.take(rows.sample(inflation.MAX_ROWS))).without(
        leaked(probe.leaks) + leave_out
    )
    grouped, shuffled = inflation.forest_predictions(sample), inflation.forest_predictions(inflation.ungrouped(sample))
    gap = difference(probe.task.skill, grouped, shuffled)
    cost = inflation.Price(probe.task.skill, inflation.skill(sample, shuffled), inflation.skill(sample, grouped))
    return cost, gap is not None and gap.high < 0 and cost.inflation >= probe.limits.inflation
