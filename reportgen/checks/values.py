"""Checks of the values in single cells."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.data.sentinels import Sentinel, as_written
from reportgen.analyses.inflation import MAX_ROWS, price
from reportgen.checks.finding import Finding, Remedy, Severity, warn_if
from reportgen.data.dataset import plain_spelling
from reportgen.data.table import Column
from reportgen.errors import NotAssessed

NEGLIGIBLE_SHARE, MATERIAL_SHARE = 0.005, 0.01
FEW_LEVELS = 12


def missing_values(probe: DataMeasurements) -> Iterator[Finding]:
    rows = len(probe.dataset)
    counts = {column.name: int(column.gaps.sum()) - column.non_finite for column in probe.dataset.features}
    for name, count in sorted(counts.items(), key=lambda item: -item[1]):
        if count > 0:
            severe = count / rows >= probe.limits.missing_share
            fix = {"data": {"drop": [name]}} if severe else {}
            yield Finding("missing-values", warn_if(severe), (name,), {"rows": count, "share": count / rows}, fix)


def missing_target(probe: DataMeasurements) -> Iterator[Finding]:
    dataset = probe.dataset
    if count := dataset.rows_without_target:
        share = count / (count + len(dataset) + dataset.repeats_removed)
        # Rows that the config itself declares missing are a decision already taken.
        declared = isinstance(markers := probe.config.data.missing, dict) and dataset.target.name in markers
        facts = {"rows": count, "share": share, "declared": declared}
        yield Finding(
            "missing-target", warn_if(share >= NEGLIGIBLE_SHARE and not declared), (dataset.target.name,), facts
        )


def disguised_missing(probe: DataMeasurements) -> Iterator[Finding]:
    dataset = probe.dataset
    codes, coded = probe.target_sentinels
    if codes:
        sample = probe.experiment.sample.at_most(MAX_ROWS)
        cost = price(sample, sample.take(~coded[sample.rows.index]))
        material = abs(cost.inflation) >= probe.limits.inflation or coded.mean() >= MATERIAL_SHARE
        severity: Severity = "critical" if material else "warning"
        facts = _code_facts(probe, dataset.columns[dataset.target.name], codes, int(coded.sum())) | {"price": cost}
        name = dataset.target.name
        yield Finding("disguised-missing", severity, (name,), facts, _as_missing(name, codes), Remedy(keep=~coded))
    for name, codes in probe.feature_sentinels.items():
        column, rows = dataset.columns[name], sum(code.rows for code in codes)
        fix = _as_missing(name, codes) if probe.privacy.shows_values(column) else {}
        yield Finding("disguised-missing", "warning", (name,), _code_facts(probe, column, codes, rows), fix)


def non_finite(probe: DataMeasurements) -> Iterator[Finding]:
    for column in probe.dataset.with_role("feature", "target", "empty"):
        if column.non_finite:
            fix = {"data": {"missing": {column.name: ["inf", "-inf"]}}}
            yield Finding("non-finite", "warning", (column.name,), {"rows": column.non_finite}, fix)


def mixed_types(probe: DataMeasurements) -> Iterator[Finding]:
    dataset = probe.dataset
    for column in dataset.with_role("feature", "target", "identifier", "text"):
        if column.stray_cells and column.name not in probe.config.data.types:
            # A few levels such as 1, 2 and "3+" are an ordinary category.
            few_levels = column.levels is not None and len(column.levels) <= FEW_LEVELS
            matters = column.numeric_cells >= column.stray_cells and not few_levels
            used = dataset.roles[column.name] in ("feature", "target")
            kind = "category" if column.kind == "boolean" else column.kind
            facts = {"numbers": column.numeric_cells, "words": column.stray_cells, "read_as": kind}
            fix = {"data": {"types": {column.name: kind}}}
            yield Finding("mixed-types", warn_if(matters and used), (column.name,), facts, fix)


def spelling_variants(probe: DataMeasurements) -> Iterator[Finding]:
    dataset = probe.dataset
    columns = [column for column in dataset.with_role("feature", "target", "group") if column.levels is not None]
    if not columns:
        raise NotAssessed("no_categories")
    for column in columns:
        is_target = column.name == dataset.target.name
        values, levels = (dataset.target.y, dataset.target.labels) if is_target else (column.values, column.levels)
        assert levels is not None
        counts = np.bincount(values + 1, minlength=len(levels) + 1)[1:]
        spellings = defaultdict(list)
        for code in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
            spellings[plain_spelling(levels[code])].append(int(code))
        if variants := [group for group in spellings.values() if len(group) > 1]:
            named = dict(enumerate(levels)) if is_target else probe.privacy.named_levels(column)
            example = next(
                ([named[code] for code in group[:2]] for group in variants if named.keys() >= {*group[:2]}), None
            )
            rows = int(sum(counts[group[1:]].sum() for group in variants))
            facts = {"levels": len(variants), "rows": rows, "example": example}
            matters = is_target or rows >= NEGLIGIBLE_SHARE * len(values)
            fix = {"data": {"unify": [column.name]}}
            yield Finding("spelling-variants", warn_if(matters), (column.name,), facts, fix)


def _code_facts(probe: DataMeasurements, column: Column, codes: list[Sentinel], rows: int) -> dict[str, object]:
    facts: dict[str, object] = {"rows": rows, "share": rows / len(column.values), "codes": None}
    if probe.privacy.shows_values(column):
        facts |= {"codes": [as_written(code.value) for code in codes], "low": codes[-1].low, "high": codes[-1].high}
    return facts


def _as_missing(name: str, codes: list[Sentinel]) -> dict[str, object]:
    return {"data": {"missing": {name: [as_written(code.value) for code in codes]}}}
