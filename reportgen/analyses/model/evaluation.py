"""Any model through the audit's folds, and then fitted on every training row."""

from concurrent.futures import Executor, Future
from functools import cached_property
from typing import Generic, TypeVar

from reportgen.analyses.model.drivers import CrossValidation, Driver, cross_validate
from reportgen.analyses.model.learning import RowCurve, row_curve
from reportgen.analyses.model.scores import Assessment, Scores, assess, at_fold_thresholds, scores_of
from reportgen.analyses.model.threshold import Tradeoffs, weigh_thresholds
from reportgen.data.rows import Folds
from reportgen.faults import Guard
from reportgen.models.contract import Fitted, Model
from reportgen.models.experiment import Experiment, folds_of
from reportgen.models.sample import Sample
from reportgen.workers import Inline, start

AnyModel = TypeVar("AnyModel", bound=Model)


class Evaluation(Generic[AnyModel]):
    """Making one starts the folds. Each part waits for its fits when it is first asked for, and is None on a crash."""

    def __init__(self, model: AnyModel, experiment: Experiment, workers: Executor, guard: Guard, audited: bool) -> None:
        self.model, self.experiment, self._guard = model, experiment, guard
        self.workers = workers if model.traits.runs_in_workers else Inline()
        self.sample, self.folds = self._folded()
        columns = [(name,) for name in model.columns(self.sample) if audited]
        self._started = start(self.workers, cross_validate, model, self.sample, self.folds, columns)

    def _folded(self) -> tuple[Sample, Folds]:
        return self.experiment.sample, folds_of(self.experiment.sample.rows, self.experiment.config)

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
        return self._guard.attempt("folds", Future.result, self._started)

    @property
    def drivers(self) -> list[Driver] | None:
        return self.cross_validation.drivers if self.cross_validation else None

    @cached_property
    def assessment(self) -> Assessment | None:
        fitted, cv = self.fitted, self.cross_validation
        if cv is None:
            return None
        return self._guard.attempt(
            "model", assess, self.experiment, self.model.traits, fitted, self.folds, cv.predictions
        )

    def start_row_curve(self) -> Future[RowCurve | None] | None:
        return start(self.workers, row_curve, self.tuned, self.sample, self.experiment.config.seed)

    def tradeoffs(self, model: Assessment) -> Tradeoffs | None:
        return weigh_thresholds(model.judged, model.threshold, self.experiment.config.model.costs)

    def cv_scores(self) -> Scores | None:
        """The cross-validated scores alone, without tuning or a final fit."""
        if (cv := self.cross_validation) is None:
            return None
        predictions = at_fold_thresholds(cv.predictions, self.folds, self.experiment.config.model)
        return scores_of(self.experiment.task, self.model.traits, predictions)
