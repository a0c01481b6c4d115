"""Columns, or prefixes of them, that name a person or thing with several rows. No model is fitted here.

Holding out whole values of any strong predictor lowers the score, so that loss proves no entity. The signs of one are
that other columns stay alike within it, that it has one row for each occasion, that its number is arbitrary, and its
name.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.analyses.data.likeness import MAX_COLUMNS, Portraits, spread_out
from reportgen.analyses.statistics import clustering
from reportgen.data.binning import binned, group_means
from reportgen.data.dataset import Dataset, grouped_by
from reportgen.data.hashing import factorize, mix, occurrence
from reportgen.data.rows import Rows
from reportgen.data.table import Column
from reportgen.data.types import vocabulary
from reportgen.data.types.identifiers import YEARS
from reportgen.models.tasks import Task

MIN_GROUPS, MANY_GROUPS, SMALL_GROUP = 10, 50, 60
"""A few large groups are an ordinary category, unless much else says otherwise."""
MIN_REPEATED_SHARE, MAX_GROUP_SHARE = 0.1, 0.25
"""Of the rows: those that share their value with another, and those of the largest group."""
MIN_TARGET_SHARE = 0.05
"""Of the target's variance, between groups."""
ALIKE, ALIKE_Z = 0.5, 3.5
"""A column describes the groups if it varies half as much within them as between them, and that is beyond chance."""
FINGERPRINT_COLUMNS, FINGERPRINT_SHARE = 2, 0.3
"""Without a telling name, this many columns, and this share of them, have to describe the groups."""
ARBITRARY, ARBITRARY_IF_NAMED = 0.6, 0.3
"""Real numberings follow time or place a little, so neighbours are somewhat alike."""
DENSE, CODE_DIGITS = 0.5, 4
"""A numbering uses half of the numbers in its range, or has this many digits throughout."""
PANEL_COINCIDENCES, PANEL_REPEATS = 15, 0.1
"""In a panel, chance would put this many pairs of a group's rows on one occasion, and hardly any are."""
MAX_ROWS, GROUPS_KEPT = 6000, 100
_OUTCOME_BINS, _OCCASION_BINS, _OCCASIONS_TRIED = 10, 30, 10
_LEVELS_TRIED, _LEVELS_MATCHED, _MATCHED_SHARE, _MAX_PREFIX_SHARE = 20_000, 200, 0.9, 0.75
_PATTERNS = (
    r"^(.+)[^A-Za-z0-9][A-Za-z0-9]*$",
    r"^(.+)(?:[^A-Za-z0-9][A-Za-z0-9]*){2}$",
    r"^([A-Za-z0-9]+)[^A-Za-z0-9]",
    r"^(.*[0-9])[A-Za-z]+[0-9]*$",
)


@dataclass(frozen=True, eq=False)
class Entity:
    column: str
    pattern: str | None
    """What picks the entity's name from the column's value, if that is only a part of it."""
    groups: np.ndarray
    """For each row of the dataset. A row without a value is a group of its own."""
    certain: bool
    """Its name or a panel's layout declares it, and the target clusters by it. Any other is only a suspect."""
    likeness: float
    """How alike the rows of a group are, from 0 to 1: half for the target, and half for the other columns."""


@dataclass(frozen=True)
class _Resemblance:
    """Among the rows of a group."""

    describing: int
    """The number of other columns that describe the groups."""
    is_fingerprint: bool
    mean: float
    arbitrariness: float
    """Of a number: 0 if rows with neighbouring values are as alike as a group's own, 1 if no more than any two."""


def find_entities(dataset: Dataset, task: Task, significance: float) -> list[Entity]:
    """Among the training rows, the likeliest first."""
    rows, candidates = dataset.train, list(_candidates(dataset))
    if not candidates:
        return []
    # Copies of a row share all its values, which shows no entity.
    if dataset.duplicates.copied.any():
        rows = rows.take(occurrence(dataset.duplicates.identity[rows.index]) == 0)
    search = _Search(dataset, task, significance / len(candidates), _occasions(dataset))
    found = [(entity, one) for one in candidates if (entity := search.examine(rows, *one))]
    if not found:
        return []
    found.sort(key=lambda pair: _rank(dataset, pair[0]), reverse=True)
    # Whatever describes an entity also clusters by it, so another suspect has to show in one row of each.
    declared = dataset.declared.get("group")
    known = row_groups(declared) if declared else found[0][0].groups
    one_each = rows.take(occurrence(known[rows.index]) == 0)
    return [
        entity
        for entity, candidate in found
        if entity.certain or keeps_whole(known, entity.groups) or search.examine(one_each, *candidate)
    ]


def row_groups(column: Column) -> np.ndarray:
    return np.where(column.gaps, len(column.values) + np.arange(len(column.values)), factorize(column.values))


def keeps_whole(outer: np.ndarray, inner: np.ndarray) -> bool:
    """Whether each inner group lies within one outer group."""
    return bool(factorize(mix(inner, outer)).max() == factorize(inner).max())


@dataclass(frozen=True, eq=False)
class _Search:
    dataset: Dataset
    task: Task
    significance: float
    occasions: list[Column]

    def examine(self, rows: Rows, column: Column, pattern: str | None) -> Entity | None:
        if (repeating := _repeating_rows(rows, column)) is None:
            return None
        rows = repeating
        values, groups = np.unique(column.values[rows.index], return_inverse=True)
        meaning = vocabulary.meaning(column.name)
        is_named = meaning == "entity"
        is_key = not pattern and _may_name_a_key(column.name)
        occasion = self._panel_occasion(rows, groups, column)
        # A place or a product is an ordinary category, unless it is what a panel follows through time.
        if meaning in ("place", "kind") and occasion is None:
            return None
        if column.is_numeric and not (meaning or is_key or _is_numbering(values)):
            return None

        targets = self.task.outcomes(rows.y)
        if occasion is not None:  # growth over time would hide that each entity has its own level
            targets -= group_means(occasion, targets)[occasion]
        shares, p_values = clustering(groups, targets)
        clusters = shares.max() >= MIN_TARGET_SHARE and p_values[shares.argmax()] < self.significance
        # A person who has every outcome, as a speaker has every vowel, can still be recognised.
        if not (clusters or is_named):
            return None

        alike = self._resemblance(rows, groups, column, targets if clusters else None)
        # A number called `school` or `child_no` may be years or a count. One called `id`, or a panel's, is not.
        is_id = vocabulary.ends_in_id(column.name)
        is_label = not column.is_numeric or (is_named and (is_id or occasion is not None))
        if not is_label and alike.arbitrariness < (ARBITRARY_IF_NAMED if meaning or is_key else ARBITRARY):
            return None
        is_fine = len(values) > MANY_GROUPS or len(rows) <= SMALL_GROUP * len(values)
        certain = clusters and (occasion is not None or (is_named and (is_fine or alike.describing > 0)))
        by_name = (is_named and alike.describing > 0) or (is_key and alike.describing >= FINGERPRINT_COLUMNS)
        if not (certain or by_name or alike.is_fingerprint):
            return None
        return Entity(column.name, pattern, row_groups(column), bool(certain), float(shares.max() + alike.mean) / 2)

    def _panel_occasion(self, rows: Rows, groups: np.ndarray, column: Column) -> np.ndarray | None:
        """If a group has at most one row for each value of a time column, then each row's stretch of that time."""
        for occasion in self.occasions:
            if occasion.name == column.name:
                continue
            moments = occasion.values[rows.index].astype(float)
            moment = factorize(moments)
            by_chance = _pairs(groups) * _pairs(moment) / _pairs(np.zeros_like(moment))
            repeats = _pairs(factorize(groups * len(moment) + moment))
            if by_chance >= PANEL_COINCIDENCES and repeats <= PANEL_REPEATS * by_chance:
                return binned(moments, _OCCASION_BINS)
        return None

    def _resemblance(self, rows: Rows, groups: np.ndarray, column: Column, targets: np.ndarray | None) -> _Resemblance:
        others = [one for one in self.dataset.features if one.name != column.name]
        portraits = Portraits.of([others[i] for i in spread_out(len(others), MAX_COLUMNS)], rows.index)
        identity = self.dataset.duplicates.identity[rows.index]
        shuffled = np.argsort(mix(identity, occurrence(identity)))  # the same in any order of the file
        own, neighbours = _partners(groups, shuffled)
        strangers = shuffled[1:], shuffled[:-1]
        # Rows with one outcome are alike by nature, so those are what a group's rows are compared with.
        outcome = binned(rows.y.astype(float), max(self.task.classes, _OUTCOME_BINS))
        by_outcome = shuffled[np.argsort(outcome[shuffled], kind="stable")]
        peers = portraits.distances(by_outcome[1:], by_outcome[:-1])

        within, between = portraits.distances(*own).mean(axis=0), peers.mean(axis=0)
        is_real = (between - within) * np.sqrt(len(own[0])) > ALIKE_Z * peers.std(axis=0) + np.finfo(float).eps
        likeness = np.where(is_real, 1 - within / np.where(is_real, between, 1), 0)
        describing = int((likeness >= ALIKE).sum())

        pairs = own, neighbours, strangers
        arbitrariness = _arbitrariness(*(portraits.distances(*pair).mean(axis=0)[is_real] for pair in pairs))
        if targets is not None:
            by_target = (np.square(targets[a] - targets[b]).sum(axis=1).mean(keepdims=True) for a, b in pairs)
            arbitrariness = max(arbitrariness, _arbitrariness(*by_target))
        is_fingerprint = describing >= max(FINGERPRINT_COLUMNS, FINGERPRINT_SHARE * len(likeness))
        return _Resemblance(describing, is_fingerprint, likeness.sum() / max(len(likeness), 1), arbitrariness)


def _arbitrariness(own: np.ndarray, neighbours: np.ndarray, strangers: np.ndarray) -> float:
    """From each column's mean distance between such pairs of rows."""
    scale = np.maximum(strangers, np.finfo(np.float32).tiny)
    step, whole = ((neighbours - own) / scale).sum(), ((strangers - own) / scale).sum()
    return float(step / whole) if whole > 0 else 0.0


def _partners(groups: np.ndarray, shuffled: np.ndarray) -> tuple[tuple[np.ndarray, np.ndarray], ...]:
    """Pairs of rows from one group, and pairs from groups that are next to each other in number."""
    order = shuffled[np.argsort(groups[shuffled], kind="stable")]
    group, sizes = groups[order], np.bincount(groups)
    together = group[1:] == group[:-1]
    following = np.where(group < len(sizes) - 1, group + 1, group - 1)
    neighbour = (np.cumsum(sizes) - sizes)[following] + occurrence(group) % sizes[following]
    return (order[1:][together], order[:-1][together]), (order, order[neighbour])


def _pairs(codes: np.ndarray) -> float:
    """The number of pairs of rows with one code."""
    sizes = np.bincount(codes).astype(float)
    return float(sizes @ (sizes - 1) / 2)


def _repeating_rows(rows: Rows, column: Column) -> Rows | None:
    """Rows to judge by, if the column's values repeat as names do. A sample takes whole groups where it can."""
    filled = np.flatnonzero(~column.gaps[rows.index])
    values = column.values[rows.index[filled]]
    groups = factorize(values)
    sizes = np.bincount(groups)
    if len(sizes) < MIN_GROUPS or sizes.max() > MAX_GROUP_SHARE * len(rows):
        return None
    if sizes[sizes > 1].sum() < MIN_REPEATED_SHARE * len(rows):
        return None
    if len(filled) > MAX_ROWS:
        share = max(MAX_ROWS / len(filled), GROUPS_KEPT / len(sizes))
        filled = filled[mix(values.astype(np.int64)) / 2**64 < share]
    return rows.take(filled[spread_out(len(filled), MAX_ROWS)])


def _is_numbering(values: np.ndarray) -> bool:
    """Whether these sorted numbers could have been handed out, and not measured."""
    low, high = values[0], values[-1]
    if low < 0 or _are_years(low, high):
        return False
    digits = len(f"{low:.0f}")
    return bool(len(values) >= DENSE * (high - low + 1) or len(f"{high:.0f}") == digits >= CODE_DIGITS)


def _may_name_a_key(name: str) -> bool:
    return vocabulary.names_a_key(name) or vocabulary.ends_like_a_key(name) or vocabulary.ends_in_id(name)


def _are_years(low: float, high: float) -> bool:
    return YEARS[0] <= low and high <= YEARS[1]


def _occasions(dataset: Dataset) -> list[Column]:
    def tells_time(column: Column) -> bool:
        if column.kind == "date" or vocabulary.meaning(column.name) == "time":
            return True
        return column.is_numeric and _are_years(np.nanmin(column.values), np.nanmax(column.values))

    return list(filter(tells_time, dataset.with_role("feature", "time")))[:_OCCASIONS_TRIED]


def _rank(dataset: Dataset, entity: Entity) -> tuple[bool, bool, float, bool]:
    """What describes each entity groups the rows as well as its name does, so the column's own name counts first."""
    is_named = vocabulary.meaning(entity.column) in ("entity", "place") or _may_name_a_key(entity.column)
    is_text = not dataset.columns[entity.column].is_numeric
    return entity.certain, is_named or is_text, round(entity.likeness, 1), is_text


def _candidates(dataset: Dataset) -> Iterator[tuple[Column, str | None]]:
    for column in dataset.with_role("feature", "identifier", "text", "id"):
        if column.kind == "date" or vocabulary.meaning(column.name) in ("time", "measure"):
            continue
        if column.levels is None:
            if not (column.values[:MAX_ROWS] % 1 > 0).any():
                yield column, None
            continue
        yield column, None
        if len(column.levels) > MANY_GROUPS:
            yield from ((grouped_by(column, pattern), pattern) for pattern in _shared_prefixes(column.levels))


def _shared_prefixes(levels: np.ndarray) -> Iterator[str]:
    # Sorted levels put those with one prefix side by side, so the first few show whether any is shared.
    first, seen = levels[:_LEVELS_TRIED], set()
    for pattern in _PATTERNS:
        search = re.compile(pattern).search
        if np.mean([bool(search(level)) for level in first[:_LEVELS_MATCHED]]) < _MATCHED_SHARE:
            continue
        parts = frozenset(match[1] for match in map(search, first) if match)
        if MIN_GROUPS <= len(parts) <= _MAX_PREFIX_SHARE * len(first) and parts not in seen:
            seen.add(parts)
            yield pattern
