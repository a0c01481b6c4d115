"""Checks of the values in single cells."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.data.outliers import find_outliers
from reportgen.analyses.data.sentinels import Sentinel, as_written, is_nines
from reportgen.analyses.data.spellings import Difference, find_variants
from reportgen.analyses.evidence.distributions import around_codes, spelling_rows
from reportgen.analyses.inflation import Inflation
from reportgen.checks.declaration import Harm, Mends, Need, check
from reportgen.checks.finding import AffectedRows, ColumnFacts, Facts, Finding, Severity, warn_if
from reportgen.data.rounding import rounded
from reportgen.data.table import Column
from reportgen.errors import NotAssessed

NEGLIGIBLE_SHARE, MATERIAL_SHARE = 0.005, 0.01
"""Fewer rows than the first cannot move a score. From the second, false outcomes distort every score."""
FEW_LEVELS = 12
"""A few levels such as 1, 2 and "3+" are an ordinary category."""
CODES_READ, CODES_SHARE = 200, 0.8
_CODE = re.compile(r"\d+( \d\d?)*|[A-Z][A-Z\d ./-]*|\d+[-/ ]?[A-Z]\d*")


class MissingValues(ColumnFacts):
    rows: int
    share: float


@check(
    "missing-values", "columns", explained_in_column_by=("target-leak",), needs=(Need.FEATURES,), fix_needs_fitting=True
)
def missing_values(data: DataMeasurements) -> Iterator[Finding[MissingValues]]:
    counts = {column.name: int(column.gaps.sum()) - column.non_finite for column in data.dataset.features}
    for name, count in sorted(counts.items(), key=lambda item: -item[1]):
        if count > 0:
            facts = MissingValues(column=name, rows=count, share=count / len(data.dataset))
            yield Finding(warn_if(facts.share >= data.limits.missing_share), facts)


class MissingTarget(Facts):
    rows: int
    share: float
    declared: bool


@check("missing-target", "data")
def missing_target(data: DataMeasurements) -> Iterator[Finding[MissingTarget]]:
    dataset = data.dataset
    if count := dataset.rows_without_target:
        share = count / (count + len(dataset) + dataset.repeats_removed)
        # Rows that the config itself declares missing are a decision already taken.
        declared = isinstance(markers := data.config.data.missing, dict) and dataset.target.name in markers
        facts = MissingTarget(rows=count, share=share, declared=declared)
        rows = AffectedRows.in_order(dataset.unlabelled)
        yield Finding(warn_if(share >= NEGLIGIBLE_SHARE and not declared), facts, (dataset.target.name,), rows=rows)


class DisguisedMissing(ColumnFacts):
    rows: int
    share: float
    codes: list[int | float] | None = None
    low: float | None = None
    high: float | None = None
    inflation: Inflation | None = None
    """For the target only."""


@check(
    "disguised-missing",
    "columns",
    sets_aside=Mends.OUTCOMES,
    harm=Harm.BROKEN_DATA,
    explained_in_column_by=("target-leak",),
)
def disguised_missing(data: DataMeasurements) -> Iterator[Finding[DisguisedMissing]]:
    dataset = data.dataset
    sentinels, coded = data.target_sentinels
    if sentinels:
        name, inflation = dataset.target.name, data.inflation_by_sentinels()
        material = inflation.reaches(data.limits.inflation) or coded.mean() >= MATERIAL_SHARE
        severity: Severity = "critical" if material and _written_as_codes(sentinels) else "warning"
        facts = _sentinel_facts(data, dataset.columns[name], sentinels, int(coded.sum()), inflation)
        rows, piles = AffectedRows.of(dataset, coded), _piles(dataset.columns[name], sentinels)
        yield Finding(
            severity, facts, fix=_declaring(facts, sentinels), rows=rows, evidence=None if data.task.classes else piles
        )
    for name, sentinels in data.feature_sentinels.items():
        facts = _sentinel_facts(data, dataset.columns[name], sentinels, sum(one.rows for one in sentinels))
        rows = AffectedRows.of(dataset, np.isin(dataset.columns[name].values, [one.value for one in sentinels]))
        piles = _piles(dataset.columns[name], sentinels)
        yield Finding("warning", facts, fix=_declaring(facts, sentinels), rows=rows, evidence=piles)


class NonFinite(ColumnFacts):
    rows: int


@check("non-finite", needs=(Need.FEATURES,))
def non_finite(data: DataMeasurements) -> Iterator[Finding[NonFinite]]:
    for column in data.dataset.with_role("feature", "target", "empty"):
        if column.non_finite:
            facts = NonFinite(column=column.name, rows=column.non_finite)
            yield Finding("warning", facts, fix=_as_missing(column.name, ["inf", "-inf"]))


class MixedTypes(ColumnFacts):
    numbers: int
    words: int
    read_as: str


@check("mixed-types", explained_in_column_by=("target-leak",))
def mixed_types(data: DataMeasurements) -> Iterator[Finding[MixedTypes]]:
    for column in data.dataset.with_role("feature", "target", "identifier", "text"):
        if column.stray_cells and column.name not in data.config.data.types:
            few_levels = column.levels is not None and len(column.levels) <= FEW_LEVELS
            is_mixed = column.numeric_cells >= column.stray_cells >= NEGLIGIBLE_SHARE * column.numeric_cells
            matters = is_mixed and not (few_levels or _are_codes(column))
            used = data.dataset.roles[column.name] in ("feature", "target")
            kind = "category" if column.kind == "boolean" else column.kind
            facts = MixedTypes(column=column.name, numbers=column.numeric_cells, words=column.stray_cells, read_as=kind)
            yield Finding(warn_if(matters and used), facts, fix={"data": {"types": {column.name: kind}}})


class SpellingVariants(ColumnFacts):
    difference: Difference
    levels: int
    rows: int
    example: list[str] | None


@check("spelling-variants", needs=(Need.FEATURES,))
def spelling_variants(data: DataMeasurements) -> Iterator[Finding[SpellingVariants]]:
    dataset = data.dataset
    columns = [column for column in dataset.with_role("feature", "target", "group") if column.levels is not None]
    if not columns:
        raise NotAssessed("no_categories")
    for column in columns:
        is_target = column.name == dataset.target.name
        values, levels = (dataset.target.y, dataset.target.labels) if is_target else (column.values, column.levels)
        assert levels is not None
        variants = find_variants(values, levels)
        if not variants or (variants.difference == "capitals" and column.name in data.config.data.keep_case):
            continue
        named = dict(enumerate(levels)) if is_target else data.privacy.named_levels(column)
        pairs = [group[:2] for group in variants.groups if named.keys() >= {*group[:2]}]
        facts = SpellingVariants(
            column=column.name,
            difference=variants.difference,
            levels=len(variants.groups),
            rows=np.isin(values, [level for group in variants.groups for level in group[1:]]).sum(),
            example=[named[level] for level in pairs[0]] if pairs else None,
        )
        # Reading left these capitals alone because they may carry meaning, which only the user knows.
        fix = {} if variants.difference == "capitals" else {"data": {"unify": [column.name]}}
        spellings = partial(spelling_rows, Column(column.name, "category", values, np.array(levels)), variants.groups)
        yield Finding(
            warn_if(is_target or facts.rows >= NEGLIGIBLE_SHARE * len(values)), facts, fix=fix, evidence=spellings
        )


class OutlyingValues(ColumnFacts):
    rows: int
    swamps: bool
    farthest: float | None
    low: float | None
    high: float | None


@check("outliers", "columns", explained_in_column_by=("target-leak",))
def outliers(data: DataMeasurements) -> Iterator[Finding[OutlyingValues]]:
    for column, found in find_outliers(data):
        shown = data.privacy.shows_values(column)
        farthest, low, high = (found.farthest, found.low, found.high) if shown else (None, None, None)
        facts = OutlyingValues(
            column=column.name, rows=len(found.rows), swamps=found.swamps, farthest=farthest, low=low, high=high
        )
        # In the target they swamp every score, too.
        severe = found.swamps and (column.name == data.dataset.target.name or found.extreme)
        fix = _as_missing(column.name, [as_written(found.code)]) if shown and found.code else {}
        rows = AffectedRows.of(data.dataset, found.rows)
        yield Finding(warn_if(severe), facts, fix=fix, rows=rows, evidence=found.share_of_variance)


def _are_codes(column: Column) -> bool:
    """Such as ticket numbers, of which some have letters. They are rightly read as a category."""
    if column.levels is None:
        return False
    levels = column.levels[:: len(column.levels) // CODES_READ + 1]
    return sum(bool(_CODE.fullmatch(level)) for level in levels) >= CODES_SHARE * len(levels)


def _sentinel_facts(
    data: DataMeasurements, column: Column, sentinels: list[Sentinel], rows: int, inflation: Inflation | None = None
) -> DisguisedMissing:
    facts = DisguisedMissing(column=column.name, rows=rows, share=rows / len(column.values), inflation=inflation)
    if not data.privacy.shows_values(column):
        return facts
    values: dict[str, object] = {"codes": [as_written(one.value) for one in sentinels]}
    if (last := sentinels[-1]).low < last.high:  # classes have no range
        real = column.take(np.flatnonzero(~np.isin(column.values, [one.value for one in sentinels])))
        values["low"], values["high"] = rounded(real, [last.low, last.high])
    return facts.model_copy(update=values)


def _piles(column: Column, sentinels: list[Sentinel]) -> partial:
    return partial(around_codes, column, [one.value for one in sentinels], (sentinels[-1].low, sentinels[-1].high))


def _written_as_codes(sentinels: list[Sentinel]) -> bool:
    """A pile at 5,000, far from the rest, may be a flat rate."""
    return all(one.value <= 0 or is_nines(one.value) for one in sentinels)


def _declaring(facts: DisguisedMissing, sentinels: list[Sentinel]) -> dict[str, object]:
    return _as_missing(facts.column, facts.codes) if _written_as_codes(sentinels) else {}


def _as_missing(name: str, markers: list | None) -> dict[str, object]:
    return {"data": {"missing": {name: markers}}} if markers else {}
