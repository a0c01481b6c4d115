"""What is known about a leak, and about a suspect that may turn out to be one."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from reportgen.data.rounding import rounded_quantiles
from reportgen.data.table import Column

Way = Literal[
    "missingness",
    "marker",
    "recoding",
    "bands",
    "levels",
    "cut",
    "value",
    "sum",
    "product",
    "sum_cut",
    "product_cut",
    "comparison",
]
Strength = Literal["proof", "exact", "close"]
"""A proof stands by itself. An exact rule has to beat the other columns, and a close one has more to show than that."""

EXACT_WRONG_SHARE, CLOSE_WRONG_SHARE = 0.002, 0.05
"""Of the rows: room for a few mistyped ones, and for a label that was recorded carelessly."""
EXACT_R2, CLOSE_R2 = 0.995, 0.975
"""Room for rounding, and for noise of a sixth of the target's spread."""
CUT_SHARES, MAX_END_SHARE = np.linspace(0.05, 0.95, 19), 0.6
"""Where a numeric target is cut into ends. An end is small or about half, since the other end covers the rest."""


@dataclass(frozen=True)
class Marker:
    """A state of a column that all but never occurs outside one outcome: a class, or one end of a numeric target."""

    state: Literal["filled", "blank", "not_zero", "one_value"]
    hits: int
    """The rows with the outcome that are in this state."""
    rows: int
    strays: int
    """The other rows that are in this state."""
    other_rows: int
    label: str | None = None
    side: Literal["up_to", "from"] | None = None
    cut: float | None = None

    def by_state(self, with_outcome: bool) -> list[int]:
        """Of the rows with the outcome, or of the others: how many are in this state, and how many are not."""
        in_state, rows = (self.hits, self.rows) if with_outcome else (self.strays, self.other_rows)
        return [in_state, rows - in_state]

    @property
    def totals(self) -> list[int]:
        return [sum(pair) for pair in zip(self.by_state(True), self.by_state(False), strict=True)]


@dataclass(frozen=True)
class Leak:
    """A rule that gives the target away, measured on training rows. What does not apply to its `way` is None."""

    way: Way
    columns: tuple[str, ...]
    """The guilty columns."""
    rows: int
    """The rows that the rule was measured on."""
    beside: tuple[str, ...] = ()
    """Columns that the rule also reads, and that are known in time."""
    levels: int | None = None
    marker: Marker | None = None
    wrong: int | None = None
    """For classes: how many of `rows` the rule gets wrong."""
    others_wrong: int | None = None
    """How many of as many rows a model of the other columns gets wrong."""
    r2: float | None = None
    """For a numeric target: the rule's R². With `ranked`, it is that of the ranks."""
    ranked: bool = False
    others_r2: float | None = None

    @property
    def error(self) -> float:
        """The share of the rows, or of the target's variance, that the rule gets wrong."""
        return (self.wrong or 0) / self.rows if self.r2 is None else 1 - self.r2

    @property
    def strength(self) -> Strength | None:
        """How well the rule fits, or None if too poorly to be suspected."""
        exact, close = (EXACT_WRONG_SHARE, CLOSE_WRONG_SHARE) if self.r2 is None else (1 - EXACT_R2, 1 - CLOSE_R2)
        return "exact" if self.error <= exact else "close" if self.error <= close else None


@dataclass(frozen=True, eq=False)
class Suspect:
    leak: Leak
    strength: Strength
    may_be_cause: bool = False
    """Whether a real cause of the outcome could look like this, as it could with any close rule."""
    marked: np.ndarray | None = None
    """The rows that the rule speaks of, if not all. They are of one class."""
    groups: np.ndarray | None = None
    """Levels that would be honest if they turned out to name things."""
    measured: np.ndarray | None = None
    """Numbers that would be honest if they turned out to measure something."""


@dataclass(frozen=True, eq=False)
class OneOutcome:
    """A class, or one end of a numeric target."""

    holds: np.ndarray
    label: str | None = None
    side: Literal["up_to", "from"] | None = None
    cut: float | None = None

    @cached_property
    def rows(self) -> int:
        return int(self.holds.sum())


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The target of the rows that are searched."""

    y: np.ndarray
    labels: tuple[str, ...]
    """The classes; none for a numeric target."""

    @cached_property
    def parts(self) -> list[OneOutcome]:
        """Each class, or each end of a number. The cuts are round, since a report shows one."""
        if self.labels:
            return [OneOutcome(self.y == code, label=label) for code, label in enumerate(self.labels)]
        cuts = sorted(set(rounded_quantiles(Column("", "number", self.y), CUT_SHARES)))
        ends = [OneOutcome(self.y <= cut, side="up_to", cut=cut) for cut in cuts]
        ends += [OneOutcome(self.y >= cut, side="from", cut=cut) for cut in cuts]
        return [end for end in ends if end.rows <= MAX_END_SHARE * len(self.y)]


def leaked(leaks: Iterable[Leak]) -> list[str]:
    return [name for leak in leaks for name in leak.columns]
