"""A model's scores on its training rows, out of fold and on the test rows, beside the naive baseline."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analyses.model.threshold import cheapest_threshold, own_threshold
from reportgen.config.schema import ModelConfig
from reportgen.data.rows import Folds, Rows
from reportgen.models.contract import Fitted, Traits
from reportgen.models.experiment import Experiment
from reportgen.models.intervals import Estimate
from reportgen.models.metrics import Predictions, estimate, value_of
from reportgen.models.tasks import Task

Scores = dict[str, Estimate]


@dataclass(frozen=True, eq=False)
class Assessment:
    traits: Traits
    sides: dict[str, Predictions]
    """train, cv and, unless hidden, test. A model that is only scored has just the last."""
    scores: dict[str, Scores]
    baseline: dict[str, float]
    threshold: float
    fold: np.ndarray | None = None
    """The fold that held out each row of `cv`."""

    @property
    def test(self) -> Predictions | None:
        return self.sides.get("test")

    @property
    def judged_side(self) -> str:
        """The held-out rows that the checks judge by. Test rows are spared wherever there are folds."""
        return "cv" if "cv" in self.sides else "test"

    @property
    def judged(self) -> Predictions:
        return self.sides[self.judged_side]

    @property
    def shown_side(self) -> str:
        """The held-out rows that page one and the curves use."""
        needed = self.scores[self.judged_side].keys() - {"precision"}  # a test set that lacks a class gives fewer
        return "test" if "test" in self.sides and self.scores["test"].keys() >= needed else "cv"

    @property
    def shown(self) -> Predictions:
        return self.sides[self.shown_side]

    @property
    def held_out_parts(self) -> list[Predictions]:
        """Every prediction for a row that the model was not fitted to, as far as it may be shown."""
        return [part for side, part in self.sides.items() if side != "train"]


def assess(experiment: Experiment, traits: Traits, fitted: Fitted, folds: Folds, cv: Predictions) -> Assessment:
    """`fitted` has seen every training row, and `cv` holds the predictions for the held rows of `folds`."""
    task, dataset, config = experiment.task, experiment.dataset, experiment.config.model
    sides = {"train": fitted.predict(experiment.all_training_rows), "cv": cv}
    if experiment.shows_test:
        sides["test"] = fitted.predict(experiment.all_test_rows())
    threshold = own_threshold(sides["train"])
    if task.has_threshold and config.sets_threshold:
        threshold = cheapest_threshold(cv, config.costs) if config.costs else config.threshold
        sides = {side: predictions.at(threshold) for side, predictions in sides.items()}
        sides["cv"] = at_fold_thresholds(cv, folds, config)
    scores = {side: scores_of(task, traits, predictions) for side, predictions in sides.items()}
    result = Assessment(traits, sides, scores, {}, threshold, folds.numbers)
    return replace(result, baseline=guessing_scores(task, dataset.train, result.shown.rows))


def scores_of(task: Task, traits: Traits, predictions: Predictions) -> Scores:
    metrics = filter(traits.supports, task.metrics)
    return {metric: score for metric in metrics if (score := estimate(metric, predictions))}


def at_fold_thresholds(cv: Predictions, folds: Folds, model: ModelConfig) -> Predictions:
    """With costs, each fold is judged at the threshold that is cheapest on the other folds."""
    if model.costs is None:
        return cv.at(model.threshold) if model.sets_threshold and cv.values.shape[1:] == (2,) else cv
    fold = folds.numbers
    chosen = [cheapest_threshold(cv.take(fold != number), model.costs) for number in range(len(folds))]
    return cv.at(np.array(chosen)[fold])


def guesses(task: Task, train: Rows, rows: Rows) -> Predictions:
    return replace(task.guess(train, rows), threshold=0.5 + 1e-12)  # an even split still has to guess one class


def guessing_scores(task: Task, train: Rows, rows: Rows) -> dict[str, float]:
    guess = guesses(task, train, rows)
    return {metric: value for metric in task.metrics if (value := value_of(metric, guess)) is not None}
