"""A model's scores on its training rows, out of fold and on the test rows, beside the naive baseline."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analyses.study import Study
from reportgen.analyses.threshold import cheapest_threshold
from reportgen.data.rows import Folds
from reportgen.models.metrics import Estimate, Predictions, estimate, value_of

Scores = dict[str, Estimate]


@dataclass(frozen=True, eq=False)
class Assessment:
    name: str | None
    """The class of the user's estimator; None for the L1 model."""
    train: Predictions
    cv: Predictions
    test: Predictions | None
    fold: np.ndarray
    """The fold that held out each row of `cv`."""
    scores: dict[str, Scores]
    """By side: train, cv and, unless hidden, test."""
    baseline: dict[str, float]
    threshold: float
    has_probabilities: bool

    @property
    def shown_side(self) -> str:
        """The held-out rows that page one and the curves use."""
        needed = self.scores["cv"].keys() - {"precision"}  # a test set that lacks a class cannot give them all
        return "test" if self.test is not None and self.scores["test"].keys() >= needed else "cv"

    @property
    def shown(self) -> Predictions:
        return self.test if self.test is not None and self.shown_side == "test" else self.cv


def assess(
    study: Study,
    folds: Folds,
    train: Predictions,
    cv: Predictions,
    test: Predictions | None,
    name: str | None = None,
    has_probabilities: bool = True,
) -> Assessment:
    fold = folds.held.argmax(axis=0)[folds.scored]
    threshold, costs = study.config.model.threshold, study.config.model.costs
    cv_threshold: float | np.ndarray = threshold
    if costs:
        threshold = cheapest_threshold(cv, costs)
        # A fold is judged at a threshold chosen on the other folds.
        cv_threshold = np.array([cheapest_threshold(cv.take(fold != k), costs) for k in range(len(folds))])[fold]
    sides = {"train": replace(train, threshold=threshold), "cv": replace(cv, threshold=cv_threshold)}
    if test is not None:
        sides["test"] = replace(test, threshold=threshold)
    metrics = [metric for metric in study.task.metrics if has_probabilities or metric != "log_loss"]
    scores = {
        side: {metric: score for metric in metrics if (score := estimate(metric, predictions))}
        for side, predictions in sides.items()
    }
    result = Assessment(
        name, sides["train"], sides["cv"], sides.get("test"), fold, scores, {}, threshold, has_probabilities
    )
    guess = study.task.guess(study.dataset.train, result.shown.rows)
    if study.task.name == "binary":  # an even split still has to guess one class
        guess = replace(guess, threshold=0.5 + 1e-12)
    baseline = {metric: value for metric in study.task.metrics if (value := value_of(metric, guess)) is not None}
    return replace(result, baseline=baseline)
