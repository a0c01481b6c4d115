"""Columns, or prefixes of them, that may name a person or thing with several rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.analyses.statistics import clustering
from reportgen.data.binning import binned, group_means
from reportgen.data.dataset import grouped_by
from reportgen.data.hashing import factorize
from reportgen.data.table import Column
from reportgen.models.experiment import Experiment
from reportgen.models.sample import Sample

MIN_GROUPS, MANY_GROUPS = 10, 50
SMALL_GROUP = 60
MIN_TARGET_SHARE, NAMED_SHARE, DECISIVE_SHARE = 0.05, 0.3, 0.7
"""Of the target's variance, between groups: to count at all, where only the name shows them, and in large groups."""
MIN_FEATURE_SHARE = 0.25
ALL_TREND = 0.9
"""A number whose trend explains this much of the target is a copy of it, not the name of a group."""
NUMBER_HANDICAP = 0.05
_PATTERNS = (
    r"^(.+)[^A-Za-z0-9][A-Za-z0-9]*$",
    r"^(.+)(?:[^A-Za-z0-9][A-Za-z0-9]*){2}$",
    r"^([A-Za-z0-9]+)[^A-Za-z0-9]",
    r"^(.*[0-9])[A-Za-z]+[0-9]*$",
)
_TERMS_TRIED, _LEVELS_TRIED, _OUTCOME_BINS = 200, 20_000, 10


@dataclass(frozen=True, eq=False)
class Grouping:
    column: str
    pattern: str | None
    groups: np.ndarray
    """For each row of the dataset. A row without a value is a group of its own."""
    likeness: float
    """How alike the rows of a group are, from 0 to 1: half for the target, and half for the other columns."""
    recognisable: bool
    """Whether other columns tell the groups apart, so that a model can recognise one without its name."""


def find_groupings(experiment: Experiment, sample: Sample) -> list[Grouping]:
    """Those in which the target clusters, the likeliest first. Only a price shows that one does harm."""
    sample = sample.take(sample.rows.once())
    candidates = list(_candidates(experiment, sample.rows.index))
    found = [_examine(experiment, sample, column, pattern, len(candidates)) for column, pattern in candidates]

    def rank(one: Grouping) -> float:
        # A whole number that describes each entity groups the rows as well as its name does.
        return one.likeness - (NUMBER_HANDICAP if experiment.dataset.columns[one.column].kind == "number" else 0)

    return sorted(filter(None, found), key=rank, reverse=True)


def _examine(
    experiment: Experiment, sample: Sample, column: Column, pattern: str | None, tests: int
) -> Grouping | None:
    known = np.flatnonzero(~column.gaps[sample.rows.index])
    values, y = column.values[sample.rows.index[known]], sample.rows.y[known]
    groups = factorize(values)
    sizes = np.bincount(groups)
    if len(sizes) < MIN_GROUPS or sizes[sizes > 1].sum() < len(sample) / 10 or sizes.max() > len(sample) / 4:
        return None

    # A measurement's neighbouring values have like targets too; only what that trend leaves is a group's own.
    is_number, targets = column.kind == "number", experiment.task.outcomes(y)
    trend = binned(values, int(np.clip(len(sizes) // 8, 2, 30))) if is_number else np.zeros_like(groups)
    shares, p_values = clustering(groups, _less(trend, targets))
    share, p_value = shares.max(), p_values[shares.argmax()]
    if share < MIN_TARGET_SHARE or p_value * tests > experiment.config.checks.thresholds.significance:
        return None
    if clustering(trend, targets)[0].max() >= ALL_TREND:
        return None
    # A few large groups are an ordinary category, and a dozen numbers are a scale or the months.
    small = sizes.mean() <= SMALL_GROUP and not (is_number and len(sizes) <= 12)
    if not (small or len(sizes) > MANY_GROUPS or share >= DECISIVE_SHARE):
        return None

    # Rows with one outcome are alike by nature, so that likeness is taken out too.
    others = [i for i, term in enumerate(sample.encoder.terms) if term.column != column.name][:_TERMS_TRIED]
    outcome = y if experiment.task.classes else binned(y, _OUTCOME_BINS)
    features = sample.matrix[:, others][known].astype(float)
    alike, alike_p = clustering(groups, _less(outcome, _less(trend, features)))
    recognisable = bool(((alike >= MIN_FEATURE_SHARE) & (alike_p < 1e-6)).any())
    is_feature = experiment.dataset.roles[column.name] == "feature" and not pattern
    if not (recognisable or (is_feature and len(sizes) > MANY_GROUPS and share >= NAMED_SHARE)):
        return None
    likeness = (share + (alike.mean() if others else 0)) / 2
    return Grouping(column.name, pattern, row_groups(column), float(likeness), recognisable)


def row_groups(column: Column) -> np.ndarray:
    return np.where(column.gaps, len(column.values) + np.arange(len(column.values)), factorize(column.values))


def _less(trend: np.ndarray, values: np.ndarray) -> np.ndarray:
    return values - group_means(trend, values)[trend]


def _candidates(experiment: Experiment, index: np.ndarray) -> Iterator[tuple[Column, str | None]]:
    for column in experiment.dataset.with_role("feature", "identifier", "text", "id"):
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
