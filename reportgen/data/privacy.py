"""Which of the data's values a report may show. Reports get emailed."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np

from reportgen.config.data import ALL_COLUMNS, DataConfig
from reportgen.config.private_text import is_private
from reportgen.data.dataset import Dataset
from reportgen.data.hashing import occurrence
from reportgen.data.personal import Recognition, find_originals, recognise
from reportgen.data.rounding import MIN_ROWS_TO_NAME
from reportgen.data.table import Column
from reportgen.sources.gaps import is_gap
from reportgen.sources.source import Source

MAX_LEVELS_TO_NAME = 50
MIN_ROWS_FOR_QUANTILES = 50
"""The quantiles of fewer values would all but list them."""
ROWS_COMPARED = 20_000
"""Enough to see whether one column maps onto another."""


@dataclass(frozen=True)
class Privacy:
    hidden: frozenset[str]
    personal: dict[str, Recognition] = field(default_factory=dict)
    """The columns that are hidden because they look personal, though the config does not say so."""
    named_subgroups: frozenset[str] = frozenset()
    """The subgroup columns whose levels may be named. Being dropped from the model does not rule that out."""
    public: frozenset[str] = frozenset()
    """The columns whose levels are named even if they look like links or phone numbers."""

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        sensitive: Iterable[str],
        suspected_groups: Iterable[str],
        public: Iterable[str] = (),
        subgroups: Iterable[str] = (),
    ) -> "Privacy":
        """`public` overrules what we infer, and never what the config declares."""
        sensitive, public, subgroups = set(sensitive), set(public), set(subgroups)
        declared = sensitive | {column.name for column in dataset.with_role("id", "group")}
        unnamed = {column.name for column in dataset.with_role("identifier", "text", "dropped")}
        suspected = set(suspected_groups) - public
        undecided = [
            column
            for name, column in dataset.columns.items()
            if name not in sensitive | public and name != dataset.target.name
        ]
        personal = {column.name: found for column in undecided if (found := recognise(column, level_by_level=True))}
        secret = declared | suspected | set(personal)
        withheld = secret | (unnamed - subgroups)
        shown = [column for column in undecided if column.name not in withheld]
        personal |= _stand_ins(dataset, shown, secret)
        # With no level left to name, the report has to say why.
        nameless = [column.name for column in shown if _has_only_private_levels(column)]
        personal = dict.fromkeys(nameless, Recognition("contact or key", "values")) | personal
        if dataset.target.personal:
            personal[dataset.target.name] = dataset.target.personal
        named = {name for name in subgroups if dataset.columns[name].kind not in ("identifier", "text")}
        hidden = frozenset(secret | unnamed | set(personal))
        return cls(hidden, personal, frozenset(named - secret - set(personal)), frozenset(public))

    def shows_values(self, column: Column) -> bool:
        return column.name not in self.hidden and column.kind not in ("identifier", "text")

    def named_levels(self, column: Column) -> dict[int, str]:
        """The levels that may be named, by code."""
        levels = _common_levels(column) if self.shows_values(column) else {}
        return {code: level for code, level in levels.items() if column.name in self.public or not is_private(level)}


def hidden_in_config(hidden: Collection[str], data: DataConfig, source: Source) -> set[str]:
    """With ALL_COLUMNS if a hidden column holds a marker, or if a sensitive one could hold a word among them."""
    marked = {name for note in source.notes if note.code == "missing-markers" for name in note.facts["columns"]}
    words = [marker for marker in data.markers_of(ALL_COLUMNS) if any(map(str.isalpha, marker)) and not is_gap(marker)]
    return {*hidden, ALL_COLUMNS} if marked.intersection(hidden) or (words and data.sensitive) else set(hidden)


def _has_only_private_levels(column: Column) -> bool:
    levels = _common_levels(column).values()
    return bool(levels) and all(map(is_private, levels))


def _common_levels(column: Column) -> dict[int, str]:
    if column.levels is None:
        return {}
    counts = np.bincount(column.values + 1)[1:]
    if np.count_nonzero(counts) > MAX_LEVELS_TO_NAME:
        return {}
    return {int(code): str(column.levels[code]) for code in np.flatnonzero(counts >= MIN_ROWS_TO_NAME)}


def _stand_ins(dataset: Dataset, shown: list[Column], secret: set[str]) -> dict[str, Recognition]:
    if not secret:
        return {}
    # In a copied row every column repeats, which shows no map.
    duplicates = dataset.duplicates
    first = np.arange(min(len(dataset), ROWS_COMPARED))
    rows = first[~duplicates.copied[first] | (occurrence(duplicates.identity[first]) == 0)]
    originals = [column.take(rows) for name, column in dataset.columns.items() if name in secret]
    found = find_originals([column.take(rows) for column in shown], originals)
    return {name: Recognition("stand-in", "mapping", original) for name, original in found.items()}
