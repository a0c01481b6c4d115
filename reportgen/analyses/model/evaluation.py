"""Any model through the audit's folds, and then fitted on every training row."""

from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from reportgen.analyses.model.drivers import Driver, Importance, rank_drivers
from reportgen.analyses.model.scores import Assessment, Scores, assess, at_fold_thresholds, scores_of
from reportgen.config.schema import Config
from reportgen.data.rows import Folds
from reportgen.faults import Guard
from reportgen.models.contract import Fitted, Model, pooled
from reportgen.models.experiment import Experiment, folds_of
from reportgen.models.metrics import Predictions
from reportgen.models.sample import Sample
from reportgen.workers import Inline, start

AnyModel = TypeVar("AnyModel", bound=Model)


@dataclass(frozen=True, eq=False)
class CrossValidation:
    folds: Folds
    predictions: Predictions
    drivers: list[Driver]


def cross_validate(model: Model, sample: Sample, config: Config, with_drivers: bool = False) -> CrossValidation:
    """The drivers are measured on the way, so that no fold's model has to be kept."""
    folds, importance = (
        folds_of(sample.rows, config),
        Importance([(name,) for name in model.columns(sample) if with_drivers]),
    )
    by_fold = []
    for fitted, mask in zip(model.fit_folds(sample, folds.fit), folds.held, strict=True):
        held = sample.take(mask)
        by_fold.append(fitted.predict(held))
        importance.add_fold(fitted, held)
    return CrossValidation(folds, pooled(sample.rows, folds, by_fold), rank_drivers(importance))


class Evaluation(Generic[AnyModel]):
    """Making one starts the folds. Each part waits for its fits when it is first asked for, and is None on a crash."""

    def __init__(self, model: AnyModel, experiment: Experiment, workers: Executor, guard: Guard, audited: bool) -> None:
        self.model, self.experiment, self._guard = model, experiment, guard
        self.workers = workers if model.traits.runs_in_workers else Inline()
        self._folds = start(self.workers, cross_validate, model, experiment.sample, experiment.config, audited)

    @cached_property
    def tuning(self) -> Future[AnyModel]:
        """Asking for this starts the search."""
        return start(self.workers, self.model.tuned, self.experiment.sample)

    @cached_property
    def tuned(self) -> AnyModel:
        return self._guard.attempt("tuning", Future.result, self.tuning) or self.model

    @cached_property
    def fitted(self) -> Fitted | None:
        return self._guard.attempt("model", self.tuned.fit, self.experiment.all_training_rows)

    @cached_property
    def cross_validation(self) -> CrossValidation | None:
        return self._guard.attempt("folds", Future.result, self._folds)

    @cached_property
    def assessment(self) -> Assessment | None:
        fitted, cv = self.fitted, self.cross_validation
        if cv is None:
            return None
        return self._guard.attempt(
            "model", assess, self.experiment, self.model.traits, fitted, cv.folds, cv.predictions
        )

    def cv_scores(self) -> Scores | None:
        """The cross-validated scores alone, without tuning or a final fit."""
        if (cv := self.cross_validation) is None:
            return None
        predictions = at_fold_thresholds(cv.predictions, cv.folds, self.experiment.config.model)
        return scores_of(self.experiment.task, self.model.traits, predictions)
