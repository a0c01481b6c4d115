"""Which column of an earlier run became which of a later one, as far as their summaries show it."""

import re
from collections import Counter
from collections.abc import Callable, Hashable

import numpy as np

from reportgen.history.runs import Record
from reportgen.history.snapshot import Snapshot, kind_family, read_record
from reportgen.history.summaries import ColumnSummary
from reportgen.sources.names import name_words

ALIKE = 0.1
"""The largest difference in any share between two summaries of one column, beside that of sampling."""
SAMPLING_REACH = 1.5
"""In units of the root of 1/m + 1/n. Two samples of one distribution differ by more on one night in fifty."""
MAX_PAIRS_TRIED = 10_000
"""Columns that have neither name nor place in common are matched by trying every pair, up to this many."""

Pair = tuple[str, str]


def renames(before: Snapshot, now: Snapshot) -> dict[str, str]:
    """New names by old ones. The surest evidence is used first, and a column with two candidates gets neither."""
    gone = [name for name in before.kinds if name not in now.kinds]
    new = [name for name in now.kinds if name not in before.kinds]
    if not gone or not new:
        return {}
    found = _identical(before, now, gone, new)
    # If the rows are as they were, a renamed column has the very same summary.
    kept = [name for name, summary in before.summaries.items() if summary.describes_values and name in now.summaries]
    same_rows = before.release == now.release and before.rows == now.rows and bool(kept or found)
    same_rows &= all(before.summaries[name] == now.summaries[name] for name in kept)

    def could_be(old: str, name: str) -> bool:
        first, second = before.summaries.get(old), now.summaries.get(name)
        if kind_family(before.kinds[old]) != kind_family(now.kinds[name]):
            return False
        return not (first and second) or _alike(first, second, exactly=same_rows)

    def shown_by_values(old: str, name: str) -> bool:
        summaries = before.summaries.get(old), now.summaries.get(name)
        return all(summary and summary.describes_values for summary in summaries)

    def add(candidates: Callable[[list[str], list[str]], list[Pair]]) -> None:
        taken = set(found.values())
        pairs = candidates([name for name in gone if name not in found], [name for name in new if name not in taken])
        found.update(_unambiguous([pair for pair in pairs if could_be(*pair)]))

    def in_place(olds: list[str], names: list[str]) -> list[Pair]:
        left = {*olds, *names}
        pairs = [pair for pair in zip(before.kinds, now.kinds, strict=False) if left.issuperset(pair)]
        pairs = [(old, name) for old, name in pairs if old in before.kinds and name in now.kinds]
        return [pair for pair in pairs if found or shown_by_values(*pair)]

    def anywhere(olds: list[str], names: list[str]) -> list[Pair]:
        few = len(olds) * len(names) <= MAX_PAIRS_TRIED
        return [(old, name) for old in olds for name in names if shown_by_values(old, name)] if few else []

    # A place is evidence for a column without a summary only once others have been found, so it is tried twice.
    for candidates in (_respelled, _named_alike, in_place, anywhere, in_place):
        add(candidates)
    return {name: found[name] for name in gone if name in found}


def as_named_in(record: Record, now: Snapshot) -> Snapshot | None:
    """The snapshot with the stored run's names for its target and for the columns that are surely the same.

    None if the two runs predict different columns of one table.
    """
    before = read_record(Snapshot, record)
    if before is None or not before.summaries:
        return None
    old_target, target = (next(iter(run.summaries)) for run in (before, now))
    if old_target != target and (old_target in now.kinds or target in before.kinds):
        return None
    old_names = {name: old for old, name in _identical(before, now, list(before.kinds), list(now.kinds)).items()}
    kinds = {old_names.get(name, name): kind for name, kind in now.kinds.items()}
    return now.model_copy(
        update={"series": now.series.replace(f" | {target} | ", f" | {old_target} | "), "kinds": kinds}
    )


def _identical(before: Snapshot, now: Snapshot, olds: list[str], names: list[str]) -> dict[str, str]:
    def keys(run: Snapshot, columns: list[str]) -> dict[str, Hashable]:
        summaries = {name: run.summaries[name] for name in columns if name in run.summaries}
        return {name: summary.model_dump_json() for name, summary in summaries.items() if summary.describes_values}

    return _unambiguous(_with_equal_keys(keys(before, olds), keys(now, names)))


def bare_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _respelled(olds: list[str], names: list[str]) -> list[Pair]:
    return _with_equal_keys({old: bare_name(old) for old in olds}, {name: bare_name(name) for name in names})


def _named_alike(olds: list[str], names: list[str]) -> list[Pair]:
    """One name is the other with words before or after it."""
    spaced = {name: f" {' '.join(name_words(name, with_numbers=True))} " for name in (*olds, *names)}
    return [(old, name) for old in olds for name in names if spaced[old] in spaced[name] or spaced[name] in spaced[old]]


def _with_equal_keys(olds: dict[str, Hashable], names: dict[str, Hashable]) -> list[Pair]:
    by_key: dict[Hashable, list[str]] = {}
    for name, key in names.items():
        by_key.setdefault(key, []).append(name)
    return [(old, name) for old, key in olds.items() for name in by_key.get(key, [])]


def _unambiguous(pairs: list[Pair]) -> dict[str, str]:
    uses = Counter(name for pair in pairs for name in pair)
    return {old: name for old, name in pairs if uses[old] == uses[name] == 1}


def _alike(first: ColumnSummary, second: ColumnSummary, exactly: bool) -> bool:
    """A new name can hide a column or reveal it, and summaries of two forms tell nothing against a match."""
    if exactly and bool(first.shares) == bool(second.shares):
        return first == second
    allowed = ALIKE + SAMPLING_REACH * np.sqrt(1 / max(first.filled, 1) + 1 / max(second.filled, 1))
    if first.cuts and second.cuts:
        return max(_beyond_bounds(first, second), _beyond_bounds(second, first)) <= allowed
    if first.levels and second.levels:
        old, new = (dict(zip(one.levels, one.shares, strict=True)) for one in (first, second))
        return sum(abs(old.get(level, 0) - new.get(level, 0)) for level in old | new) / 2 <= allowed
    if first.matches and second.matches:
        return abs(first.matches[0] - second.matches[0]) <= ALIKE and first.magnitude == second.magnitude
    return True


def _beyond_bounds(first: ColumnSummary, second: ColumnSummary) -> float:
    """At each cut of the first, the share of the second lies between those at its own cuts on either side."""
    bounds = np.array([0, *second.shares, 1])
    low = bounds[np.searchsorted(second.cuts, first.cuts, "right")]
    high = bounds[np.searchsorted(second.cuts, first.cuts, "left") + 1]
    return float(np.maximum(low - first.shares, first.shares - high).max())
