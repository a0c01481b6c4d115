"""A leak needs something to be compared with: what a model reaches without any of the suspects."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import get_args

import numpy as np
from scipy import stats

from reportgen.analyses.data.leaks.leak import Leak, Strength, Suspect, leaked
from reportgen.analyses.inflation import (
    check_score,
    linear_predictions,
    memorised_predictions,
    reference_predictions,
    ungrouped,
)
from reportgen.models.metrics import Predictions
from reportgen.models.sample import Sample
from reportgen.models.tasks import PerTask

TIMES_EXACT, TIMES_CLOSE = 10, 3
"""How many times the suspect's error the other columns must make."""
MIN_WRONG_ROWS = 10
"""Fewer mistakes than this do not show that the other columns know less."""
MIN_MISSED_MARKS = 0.25
"""Of the rows that a marker picks out. One that only rules out the rarer outcome tells a model little."""
ROUNDING_ERROR, CLEAR_ERROR = 0.003, 0.05
"""The least error of the other columns, beside an exact rule and beside a close one."""
SOME_SIGNAL, SIGNIFICANCE = PerTask(classes=0.2, numbers=0.1), 0.01
"""Of the way from guessing to perfection."""
MIN_CLOSE_ROWS = 100
"""On fewer, a close fit may be luck, and nothing shows whether the column also describes others."""


@dataclass(frozen=True, eq=False)
class _Others:
    """Held-out predictions from the columns that are not suspected."""

    sample: Sample

    @cached_property
    def line(self) -> Predictions:
        return linear_predictions(self.sample)

    @cached_property
    def reference(self) -> Predictions:
        return reference_predictions(self.sample)

    def models(self) -> Iterator[Predictions]:
        """The quick one first, since it often settles the matter."""
        yield self.line
        yield self.reference

    def models_that_may_recognise_groups(self) -> Iterator[Predictions]:
        yield from self.models()
        if self.sample.rows.unit_count < len(self.sample):
            yield self.memorised_across_groups

    @cached_property
    def memorised_across_groups(self) -> Predictions:
        return memorised_predictions(ungrouped(self.sample))


def beyond_the_others(suspects: list[Suspect], sample: Sample) -> list[Leak]:
    """The strongest proven case against each column. One that is cleared joins the others, and may then clear more."""
    while True:
        aside = set(leaked(one.leak for one in suspects))
        others = _Others(sample.without(aside))
        suspects = [one for one in suspects if _is_proven(one, others)]
        if not suspects or aside == set(leaked(one.leak for one in suspects)):
            return [_with_others(one, others) for one in _strongest(suspects)]


def _strongest(suspects: list[Suspect]) -> list[Suspect]:
    def rank(one: Suspect) -> tuple[bool, int]:
        return one.marked is not None, get_args(Strength).index(one.strength)

    return [min(own, key=rank) for _, own in groupby(suspects, key=lambda one: one.leak.columns)]


def _is_proven(suspect: Suspect, others: _Others) -> bool:
    if suspect.strength == "proof":
        return True
    if not all(_beats(suspect, model) for model in others.models()):
        return False
    if not (suspect.may_be_cause or suspect.strength == "close"):
        return True
    return any(_goes_with(suspect, model, others.sample) for model in others.models_that_may_recognise_groups())


def _beats(suspect: Suspect, model: Predictions) -> bool:
    leak, error = suspect.leak, _error(suspect, model)
    if leak.wrong is not None and error * leak.rows < MIN_WRONG_ROWS:
        return False
    if suspect.marked is not None:
        return error >= MIN_MISSED_MARKS
    if suspect.strength == "close":
        return error >= max(TIMES_CLOSE * leak.error, CLEAR_ERROR) and leak.rows >= MIN_CLOSE_ROWS
    # A sum or a comparison is exact in form, and may still leave a remainder.
    return error >= max((TIMES_EXACT if leak.strength == "exact" else TIMES_CLOSE) * leak.error, ROUNDING_ERROR)


def _goes_with(suspect: Suspect, model: Predictions, sample: Sample) -> bool:
    """What results from the outcome goes with whatever predicts the outcome. A cause need not, as in an experiment."""
    task, marked = sample.task, suspect.marked
    if marked is None:
        return task.above_chance(check_score(sample, model)) >= SOME_SIGNAL[task]
    chances = model.values[:, np.bincount(model.rows.y[marked]).argmax()]
    test = stats.mannwhitneyu(chances[marked], chances[~marked], alternative="greater")
    area = test.statistic / marked.sum() / (~marked).sum()
    return bool(task.above_chance(area) >= SOME_SIGNAL[task] and test.pvalue < SIGNIFICANCE)


def _error(suspect: Suspect, model: Predictions) -> float:
    """On the scale of `Leak.error`. A long tail can spoil R² where the order is right, so the order counts too."""
    y = model.rows.y
    if suspect.leak.r2 is None:
        wrong = model.values.argmax(axis=1) != y
        return float(wrong.mean() if suspect.marked is None else wrong[suspect.marked].mean())
    ranked = stats.spearmanr(model.values, y).statistic if np.ptp(model.values) else 0
    return float(min(np.square(model.values - y).mean() / y.var(), 1 - max(ranked, 0) ** 2))


def _with_others(suspect: Suspect, others: _Others) -> Leak:
    leak = suspect.leak
    if suspect.strength == "proof":
        return leak
    if leak.r2 is None:
        return replace(leak, others_wrong=round(leak.rows * min(_error(suspect, model) for model in others.models())))
    return replace(leak, others_r2=max(check_score(others.sample, model) for model in others.models()))
