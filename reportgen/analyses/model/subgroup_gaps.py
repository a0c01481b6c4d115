"""Whether a model treats a subgroup differently, beyond what the subgroup's own outcomes bring about.

Where outcomes are commoner in one group, true risks select that group more often, and give it another recall,
specificity and precision too. So no such difference is a gap by itself. Each level is compared with the other rows,
after allowing for what happens to all rows that have a like prediction.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import special

from reportgen.data.binning import binned
from reportgen.data.hashing import factorize
from reportgen.data.rows import Rows
from reportgen.models.intervals import Z_95
from reportgen.models.metrics import Predictions, separation
from reportgen.models.tasks import Task

GapMeasure = Literal["selection_rate", "roc_auc", "calibration", "bias", "mae"]
GAP_ORDER: tuple[GapMeasure, ...] = ("selection_rate", "roc_auc", "calibration", "bias", "mae")
"""Where several differ, the first is told, as it tends to bring the later ones with it."""
TESTS_OF_CLASS, TESTS_OF_NUMBERS = 3, 2

LEAST_EFFECT = 0.2
"""Cohen's small effect. Of two rates, that is 30% against 40%, or 2% against 6%. Of a bias, it is standard deviations
of the errors."""
LEAST_RATIO = 1.25
"""Of the odds of the outcome, or of the mean error: the inverse of four fifths."""
LEAST_AUC_GAP, NEAR_GUESSING = 0.05, 0.5
"""An AUC is near to guessing when it has at most this share of the other levels' gain over guessing."""
WIDE_EFFECT = 0.25
"""Such as 30% against 42%."""
TWO_GROUPS_SHARE = 0.95
"""A column divides the rows in two when its two largest levels hold this share of them."""
CONTRADICTED = 0.01
"""Once selection is known to differ, only one question is left, so it may have a higher rate of false alarms."""
BIN_ROWS, BINS = 50, (2, 100)
"""Rows with like predictions: how many make a steady rate, and the fewest and most such bins."""


@dataclass(frozen=True)
class Disparity:
    """One measure, in a level and in all other rows."""

    measure: str
    inside: float
    outside: float


@dataclass(frozen=True)
class LevelGap:
    level: int
    main: Disparity
    evidence: float
    """The part that the outcomes do not explain, in standard errors."""
    label: str | None = None
    """The class that it is about."""
    outcome: Disparity | None = None
    expected: Disparity | None = None
    """The outcome rates of all rows with like predictions."""
    also: tuple[Disparity, ...] = ()
    """The other rates that differ, materially and beyond chance."""
    proven: bool = True
    """False where the outcomes are too few to say whether they explain a difference in selection."""


@dataclass(frozen=True, eq=False)
class Contrast:
    """A mean in each level, against that in all other rows."""

    inside: np.ndarray
    outside: np.ndarray
    z: np.ndarray

    def at(self, level: int, measure: str) -> Disparity:
        return Disparity(measure, float(self.inside[level]), float(self.outside[level]))

    @property
    def effect(self) -> np.ndarray:
        """Cohen's h, for rates."""
        inside, outside = np.arcsin(np.sqrt(np.clip([self.inside, self.outside], 0, 1)))
        return 2 * np.abs(inside - outside)


class LevelComparison:
    """Compares all the levels of one column with their other rows at once."""

    def __init__(self, level: np.ndarray, rows: Rows) -> None:
        self.level, self.count, self.weight = level, int(level.max()) + 1, rows.relative_weight
        self.rows = rows.counts(level)
        self.comparisons = 1 if self.count == 2 else self.count
        # Rows of one cluster err together, so they are summed before they are squared.
        self._cell = factorize(rows.clusters.astype(np.int64) * self.count + level)
        self._level_of_cell = np.empty(self._cell.max() + 1, int)
        self._level_of_cell[self._cell] = level
        cells = np.bincount(self._level_of_cell)
        self._freedom = np.maximum(np.minimum(cells, cells.sum() - cells) - 1, 1)

    def means(
        self, values: np.ndarray, among: np.ndarray | None = None, least_variance: np.ndarray | float = 0.0
    ) -> Contrast:
        """`least_variance` is each row's by chance alone: a few rows that all agree show none of their own."""
        weights = self.weight if among is None else self.weight * among
        rows, sums = self._sums(weights), self._sums(values * weights)
        inside_rows, outside_rows = np.maximum([rows, rows.sum() - rows], self.weight.min())
        inside, outside = sums / inside_rows, (sums.sum() - sums) / outside_rows
        by_cell = np.bincount(self._cell, (values - inside[self.level]) * weights)
        variance = np.maximum(np.bincount(self._level_of_cell, by_cell**2), self._sums(least_variance * weights**2))
        error = np.sqrt(variance / inside_rows**2 + (variance.sum() - variance) / outside_rows**2)
        comparable = (rows > 0) & (rows < rows.sum())
        t = np.where(comparable, inside - outside, 0) / np.maximum(error, np.finfo(float).tiny ** 0.5)
        tail = np.maximum(special.stdtr(self._freedom, -np.abs(t)), np.finfo(float).tiny)
        return Contrast(inside, outside, -np.sign(t) * special.ndtri(tail))

    def rates(self, happened: np.ndarray, among: np.ndarray | None = None) -> Contrast:
        judged = happened if among is None else happened[among]
        return self.means(happened, among, float(judged.var()) if len(judged) else 0.0)

    def _sums(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.level, values)


class ClassCalls:
    """One class against the rest: its outcomes, scores and calls, and what like scores lead one to expect."""

    def __init__(self, predictions: Predictions, task: Task, label: int) -> None:
        self.rows, self.label, self.score = predictions.rows, task.labels[label], predictions.values[:, label]
        self.happened, self.called = predictions.y == label, predictions.called == label
        self.classes_tried = len(task.classes_to_find)
        self.bins = _like_predictions(self.score)
        self.expected = self.rows.means_by(self.bins, self.happened)[self.bins]
        self.surprise, self.variance = self.happened - self.expected, self.expected * (1 - self.expected)
        # Bare calls say nothing of the risk among those called, which differs wherever outcome rates do.
        self.is_graded = bool(((self.score > self.score.min()) & (self.score < self.score.max())).any())


class ClassGaps:
    """The search for gaps in one class and one column. `z` is the evidence that one test needs."""

    def __init__(self, calls: ClassCalls, compare: LevelComparison, z: float) -> None:
        self.calls, self.compare, self.z = calls, compare, z
        self.selection, self.outcome = compare.rates(calls.called), compare.rates(calls.happened)
        self.surprise = compare.means(calls.surprise, least_variance=calls.variance)
        self.expected = compare.means(calls.expected)

    @property
    def selection_differs(self) -> np.ndarray:
        return self._differs(self.selection)

    def __iter__(self) -> Iterator[LevelGap]:
        contradicted = self._selection_contradicted()
        for level in _levels(self.selection_differs & (contradicted | self._selection_unsupported())):
            gap = self._gap(level, self.selection.at(level, "selection_rate"), self.surprise.z[level])
            yield replace(gap, proven=bool(contradicted[level]))
        if self.calls.is_graded:
            for level in _levels((np.abs(self.surprise.z) >= self.z) & self._outcomes_surprise()):
                yield self._gap(level, self.surprise.at(level, "calibration"), self.surprise.z[level])
        yield from self._worse_rankings()

    def _differs(self, rates: Contrast) -> np.ndarray:
        return (np.abs(rates.z) >= self.z) & (rates.effect >= LEAST_EFFECT)

    def _selection_contradicted(self) -> np.ndarray:
        """Whether the outcomes differ by less than the selection implies, beyond chance."""
        shared = CONTRADICTED / (self.compare.comparisons * self.calls.classes_tried)
        return (self._shortfall >= -special.ndtri(shared)) & self._outcomes_surprise()

    def _selection_unsupported(self) -> np.ndarray:
        """With few outcomes nothing can be contradicted. A wide difference then needs some sign of them behind it.

        That is asked of two groups only. Among more levels or classes, some real difference would lack it by chance.
        """
        selection, rows = self.selection, np.sort(self.compare.rows)
        two_groups = self.calls.classes_tried == 1 and rows[-2:].sum() >= TWO_GROUPS_SHARE * rows.sum()
        at_least = selection.effect * (1 - Z_95 / np.maximum(np.abs(selection.z), Z_95))
        wide = (selection.effect >= WIDE_EFFECT) & (at_least >= LEAST_EFFECT)
        return two_groups & wide & (self._shortfall > 0) & (np.sign(selection.z) * self.outcome.z < Z_95)

    @property
    def _shortfall(self) -> np.ndarray:
        """In standard errors, how far the outcomes lag behind the selection."""
        return -np.sign(self.selection.z) * self.surprise.z

    def _outcomes_surprise(self) -> np.ndarray:
        """Whether the odds of the outcome, against those expected, differ materially from the other rows'."""
        rates = [self.outcome.inside, self.expected.inside, self.outcome.outside, self.expected.outside]
        half_a_row = 0.5 / len(self.calls.score)
        inside, due_inside, outside, due_outside = special.logit(np.clip(rates, half_a_row, 1 - half_a_row))
        return np.abs(inside - due_inside - outside + due_outside) >= np.log(LEAST_RATIO)

    def _worse_rankings(self) -> Iterator[LevelGap]:
        """A level of like rows has a lower AUC by nature. So it must be lower than expected, or near to guessing."""
        calls, compare, rate = self.calls, self.compare, self.outcome.inside[self.compare.level]
        # An AUC's gain over guessing is the covariance of rank and outcome, over the outcome's variance.
        variance = rate * (1 - rate)
        weight = np.divide(self._ranks_in_level(), variance, out=np.zeros(len(rate)), where=variance > 0)
        above = compare.means((calls.happened - rate) * weight, variance > 0, variance * weight**2)
        beyond = compare.means(calls.surprise * weight, variance > 0, calls.variance * weight**2)
        unexpected = (beyond.z <= -self.z) & (beyond.outside - beyond.inside >= LEAST_AUC_GAP)
        near_guessing = (above.z <= -self.z) & (above.inside <= NEAR_GUESSING * above.outside)
        for level in _levels((unexpected | near_guessing) & (above.outside - above.inside >= LEAST_AUC_GAP)):
            rows = compare.level == level
            inside, outside = (
                separation(calls.score[side], calls.happened[side], calls.rows.take(side)) for side in (rows, ~rows)
            )
            if inside and outside and inside.value < outside.value:
                areas = Disparity("roc_auc", float(inside.value), float(outside.value))
                yield self._gap(level, areas, min(above.z[level], beyond.z[level]))

    def _ranks_in_level(self) -> np.ndarray:
        """From -0.5 to 0.5. The bins serve as ranks, which saves sorting each level."""
        bins, compare = self.calls.bins, self.compare
        width = bins.max() + 1
        counts = self.calls.rows.counts(compare.level * width + bins, compare.count * width).reshape(-1, width)
        shares = counts / compare.rows[:, None]
        return (shares.cumsum(axis=1) - shares / 2 - 0.5)[compare.level, bins]

    @cached_property
    def _rates(self) -> dict[str, Contrast]:
        called, happened = self.calls.called, self.calls.happened
        return {
            "selection_rate": self.selection,
            "recall": self.compare.rates(called, among=happened),
            "specificity": self.compare.rates(~called, among=~happened),
            "precision": self.compare.rates(happened, among=called),
        }

    def _gap(self, level: int, main: Disparity, z: float) -> LevelGap:
        differing = [name for name, rates in self._rates.items() if self._differs(rates)[level]]
        return LevelGap(
            level,
            main,
            float(abs(z)),
            self.calls.label,
            self.outcome.at(level, "outcome_rate"),
            self.expected.at(level, "expected_rate"),
            tuple(self._rates[name].at(level, name) for name in differing if name != main.measure),
        )


def gaps_in_numbers(predictions: Predictions, compare: LevelComparison, z: float) -> Iterator[LevelGap]:
    errors = predictions.values - predictions.y
    bias = compare.means(errors, least_variance=float(errors.var()))
    material = np.abs(bias.inside - bias.outside) >= LEAST_EFFECT * errors.std()
    for level in _levels((np.abs(bias.z) >= z) & material):
        yield LevelGap(level, bias.at(level, "bias"), float(abs(bias.z[level])))

    # Errors often grow with the prediction, so a level of large values has large errors by nature.
    sizes = np.abs(errors)
    bins = _like_predictions(predictions.values)
    expected = predictions.rows.means_by(bins, sizes)[bins]
    relative = np.divide(sizes, expected, out=np.ones(len(sizes)), where=expected > 0)
    mae, beyond = compare.means(sizes), compare.means(relative, least_variance=float(relative.var()))
    larger = (mae.inside >= LEAST_RATIO * mae.outside) & (beyond.inside >= LEAST_RATIO * beyond.outside)
    for level in _levels((beyond.z >= z) & larger):
        yield LevelGap(level, mae.at(level, "mae"), float(beyond.z[level]))


def evidence_needed(significance: float, comparisons: int, task: Task) -> float:
    """In standard errors, with the false alarms shared among all levels, classes and measures."""
    measures = TESTS_OF_CLASS * len(task.classes_to_find) or TESTS_OF_NUMBERS
    return float(-special.ndtri(significance / 2 / max(comparisons * measures, 1)))


def _like_predictions(values: np.ndarray) -> np.ndarray:
    return binned(values.astype(float), int(np.clip(len(values) // BIN_ROWS, *BINS)))


def _levels(marked: np.ndarray) -> list[int]:
    return np.flatnonzero(marked).tolist()
