"""Columns, or prefixes of them, that may name a person or thing with several rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.analyses.study import Study
from reportgen.checks.statistics import binned, clustering, group_means, outcomes
from reportgen.data.dataset import grouped_by
from reportgen.data.hashing import codes
from reportgen.data.table import Column

MIN_GROUPS, MANY_GROUPS = 10, 50
_SMALL_GROUP = 60
_PATTERNS = (
    r"^(.+)[^A-Za-z0-9][A-Za-z0-9]*$",
    r"^(.+)(?:[^A-Za-z0-9][A-Za-z0-9]*){2}$",
    r"^([A-Za-z0-9]+)[^A-Za-z0-9]",
    r"^(.*[0-9])[A-Za-z]+[0-9]*$",
)
_TERMS_TRIED, _LEVELS_TRIED = 200, 20_000


@dataclass(frozen=True, eq=False)
class Grouping:
    column: str
    pattern: str | None
    groups: np.ndarray
    """For each row of the dataset. A row without a value is a group of its own."""
    likeness: float
    """The share of the target's variance that lies between groups."""
    recognisable: bool
    """Whether other columns tell the groups apart, so that a model can recognise one without its name."""


def find_groupings(study: Study) -> list[Grouping]:
    """Those in which the target clusters, the likeliest first. Only a price shows that one does harm."""
    sample = study.sample
    once = sample.rows.once()
    index, targets = sample.rows.index[once], outcomes(study.task, sample.rows.y[once])
    candidates = list(_candidates(study, index))
    found = []
    for column, pattern in candidates:
        values = column.values[index]
        known = ~column.gaps[index]
        groups = codes(values[known])
        sizes = np.bincount(groups)
        if len(sizes) < MIN_GROUPS or sizes[sizes > 1].sum() < 0.1 * len(index) or sizes.max() > 0.25 * len(index):
            continue
        # A measurement's neighbouring values have like targets too; only what that trend leaves is a group's own.
        trend = binned(values[known], int(np.clip(len(sizes) // 8, 2, 30))) if column.kind == "number" else 0 * groups
        likeness, p_value = clustering(groups, _less(trend, targets[known]))
        best = likeness.argmax()
        calendar_like = column.kind == "number" and len(sizes) <= 12
        small = (
            (sizes.mean() <= _SMALL_GROUP and not calendar_like) or len(sizes) > MANY_GROUPS or likeness[best] >= 0.7
        )
        if (
            not small
            or likeness[best] < 0.05
            or p_value[best] * len(candidates) > study.config.checks.thresholds.significance
        ):
            continue
        others = [i for i, term in enumerate(sample.encoder.terms) if term.column != column.name][:_TERMS_TRIED]
        alike, alike_p = clustering(groups, _less(trend, sample.matrix[np.ix_(once[known], others)].astype(float)))
        recognisable = bool(((alike >= 0.25) & (alike_p < 1e-6)).any())
        named = len(sizes) > MANY_GROUPS and likeness[best] >= 0.3 and study.dataset.roles[column.name] == "feature"
        if recognisable or (named and not pattern):
            found.append(Grouping(column.name, pattern, row_groups(column), float(likeness[best]), recognisable))
    return sorted(found, key=lambda one: (study.dataset.columns[one.column].kind == "number", -round(one.likeness, 2)))


def row_groups(column: Column) -> np.ndarray:
    return np.where(column.gaps, len(column.values) + np.arange(len(column.values)), codes(column.values))


def _less(trend: np.ndarray, values: np.ndarray) -> np.ndarray:
    return values - group_means(trend, values)[trend]


def _candidates(study: Study, index: np.ndarray) -> Iterator[tuple[Column, str | None]]:
    for column in study.dataset.with_role("feature", "identifier", "text", "id"):
        if column.levels is None:
            if not (np.nan_to_num(column.values[index]) % 1).any():
                yield column, None
            continue
        yield column, None
        if len(column.levels) <= MANY_GROUPS:
            continue
        seen = set()
        for pattern in _PATTERNS:
            # Sorted levels put those with one prefix side by side, so the first few show whether any is shared.
            first = column.levels[:_LEVELS_TRIED]
            parts = frozenset(match[1] for match in map(re.compile(pattern).search, first) if match)
            matched = sum(bool(re.search(pattern, level)) for level in first[:200]) >= 0.9 * len(first[:200])
            if matched and MIN_GROUPS <= len(parts) <= 0.75 * len(first) and parts not in seen:
                seen.add(parts)
                yield grouped_by(column, pattern), pattern
