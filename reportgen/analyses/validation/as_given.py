"""The scheme for a finished model: it is scored as it is given, and our own models are its benchmarks."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.l1.measurements import L1Measurements
from reportgen.analyses.model.drivers import FOLD_ROWS, Driver
from reportgen.analyses.model.evaluation import Evaluation
from reportgen.analyses.model.reliance import Reliance, measure_reliance
from reportgen.analyses.model.rival import Rival, compare
from reportgen.analyses.model.scheme import Scheme
from reportgen.analyses.model.scores import Assessment, guessing_scores, scores_of
from reportgen.analyses.model.threshold import (
    Tradeoffs,
    cheapest_threshold,
    own_threshold,
    scale_of,
    threshold_at_prevalence,
    weigh_thresholds,
)
from reportgen.analyses.shift import stability
from reportgen.analyses.validation import benchmark
from reportgen.analyses.validation.deciles import deciles
from reportgen.analyses.validation.measurements import ModelIdentity, Validation
from reportgen.analyses.validation.memory import is_far_behind, suspect_memory
from reportgen.analyses.validation.periods import by_period
from reportgen.data.rows import Folds
from reportgen.models.contract import Model
from reportgen.models.experiment import Experiment
from reportgen.models.fitted import FittedModel
from reportgen.models.fixed import FixedModel
from reportgen.models.metrics import Predictions, estimate
from reportgen.models.sample import Sample
from reportgen.models.tasks import Task
from reportgen.workers import Inline

MAX_DEVELOPMENT_ROWS = 200_000
EXPLAINED_ROWS, PARTS = (4000, 20_000), (5, 15)


class AsGiven(Scheme):
    stage = "scoring the model"
    audited: "Scoring"

    def start_rivals(self, data: DataMeasurements) -> None:
        self.data, self._started = data, benchmark.start_benchmarks(data.experiment, self.workers)

    def evaluate(self, own: Model | None) -> Callable[[], L1Measurements]:
        assert isinstance(own, FixedModel)
        self.audited = Scoring(own, self.data.experiment, Inline(), self.guard, audited=True)
        self._scored = self.audited.assessment.judged if self.audited.assessment else None
        self._benchmarks = self.guard.attempt("model", self._wait_for_benchmarks, self._scored) or []
        return L1Measurements

    def rivals(self) -> list[tuple[str, Predictions]]:
        return self._benchmarks

    def parts_dependent_rows(self) -> bool:
        return not self.data.dataset.split.own_test_file and bool(self.data.series or self.data.entities)

    def panel(self) -> list[list[Predictions]]:
        own = [[self._scored]] if self._scored and self.audited.model.traits.has_probabilities else []
        return [[held] for _, held in self._benchmarks] + own

    def reliance(self) -> Reliance | None:
        audited, data = self.audited, self.data
        options = {"correlation": data.correlation, "known": data.config.data.known, "folds": audited.folds}
        model = None if audited.drivers is None else audited.model
        return self.guard.attempt("drivers", measure_reliance, model, audited.sample, **options)

    def rival_metric(self) -> str:
        """Our models share neither the audited one's scale nor its threshold, unless it gives probabilities."""
        task = self.data.task
        return (
            task.main_metric if self.audited.model.traits.has_probabilities or not task.classes else task.check_metric
        )

    def validation(self) -> Validation | None:
        return self.guard.attempt("model", self._validation, self._scored)

    def _wait_for_benchmarks(self, scored: Predictions) -> list[tuple[str, Predictions]]:
        found, task = [(name, fit.result()) for name, fit in self._started.items()], self.data.task
        if (ranked := _ranked(found, scored, task)) and is_far_behind(ranked[0], task):
            slower = benchmark.start_slower_benchmarks(self.data.experiment, self.workers)
            found += [(name, fit.result()) for name, fit in slower.items()]
        return found

    def _validation(self, scored: Predictions) -> Validation:
        data, model, development, attempt = self.data, self.audited.model, self.audited.development, self.guard.attempt
        dataset, task, identity = data.dataset, data.task, _identity(model, data.experiment)
        benchmarks, time = _ranked(self._benchmarks, scored, task), dataset.declared.get("time")
        read = identity.columns if isinstance(model, FittedModel) else [column.name for column in dataset.features]
        watched = [column for column in dataset.features if column.name in read and column.kind != "date"]
        compared = watched if dataset.split.own_test_file else None
        return Validation(
            identity=identity,
            benchmarks=benchmarks,
            suspicion=attempt("model", suspect_memory, model, data.sample, benchmarks[0] if benchmarks else None),
            deciles=None if scored.is_bare_calls else attempt("deciles", deciles, scored, task),
            development_score=estimate(task.check_metric, development) if development else None,
            score_stability=attempt("stability", stability.of_score, development, scored, task),
            column_stability=attempt("stability", stability.of_columns, compared, dataset.train, dataset.test),
            periods=attempt("periods", by_period, time, scored, task, model.traits, data.privacy),
            threshold_is_ours=self.audited.lacks_threshold,
        )


class Scoring(Evaluation[FixedModel]):
    """The model is its own fit in every fold. The folds are parts of the test rows, whose agreement shows how sure an
    importance is."""

    def _folded(self) -> tuple[Sample, Folds]:
        experiment, test = self.experiment, self.experiment.dataset.test
        sample = experiment.as_new_rows(test.take(test.sample(int(np.clip(len(experiment.sample), *EXPLAINED_ROWS)))))
        return sample, sample.rows.folds(int(np.clip(len(sample) // FOLD_ROWS, *PARTS)), seed=experiment.config.seed)

    @cached_property
    def fitted(self) -> FixedModel:
        return self.model

    @property
    def drivers(self) -> list[Driver] | None:
        return super().drivers if isinstance(self.model, FittedModel) else None

    @cached_property
    def assessment(self) -> Assessment | None:
        return self._guard.attempt("model", self._assess)

    @cached_property
    def development(self) -> Predictions | None:
        dataset = self.experiment.dataset
        rows = self.model.scorable(dataset.train.take(dataset.train.sample(MAX_DEVELOPMENT_ROWS)))
        usable = dataset.split.own_test_file and len(rows) >= benchmark.MIN_ROWS
        return self.model.predict(self.experiment.unencoded(rows)) if usable else None

    @property
    def lacks_threshold(self) -> bool:
        experiment = self.experiment
        return experiment.task.has_threshold and not (self.model.makes_calls or experiment.config.model.sets_threshold)

    def start_row_curve(self) -> None:
        return None

    def tradeoffs(self, model: Assessment) -> Tradeoffs | None:
        """A column of classes has no threshold to move, and an estimator's margins are on no scale of the user's."""
        scored, traits = model.judged, model.traits
        if not (traits.has_probabilities or (traits.kind == "scores" and not scored.is_bare_calls)):
            return None
        return weigh_thresholds(scored, model.threshold, self.experiment.config.model.costs, scale_of(scored, traits))

    def _assess(self) -> Assessment:
        experiment, traits = self.experiment, self.model.traits
        task, config = experiment.task, experiment.config.model
        scored = self.model.predict(experiment.unencoded(experiment.dataset.test))
        threshold = own_threshold(scored)
        if config.costs:
            threshold = cheapest_threshold(self.development or scored, config.costs, scale_of(scored, traits))
        elif config.sets_threshold:
            threshold = config.threshold
        elif self.lacks_threshold:
            threshold = threshold_at_prevalence(scored)
        if task.has_threshold and (config.sets_threshold or scored.calls is None):
            scored = scored.at(threshold)
        scores, baseline = scores_of(task, traits, scored), guessing_scores(task, scored.rows, scored.rows)
        return Assessment(traits, {"test": scored}, {"test": scores}, baseline, threshold)


def _ranked(others: list[tuple[str, Predictions]], scored: Predictions, task: Task) -> list[Rival]:
    """The best first, and each algorithm only at its best."""
    rivals = [rival for name, held in others if (rival := compare(task.check_metric, scored, name, held))]
    best = {rival.algorithm: rival for rival in sorted(rivals, key=lambda one: one.gain.value)}
    return sorted(best.values(), key=lambda one: -one.gain.value)


def _identity(model: FixedModel, experiment: Experiment) -> ModelIdentity:
    if not isinstance(model, FittedModel):
        return ModelIdentity(experiment.config.model.score_columns)
    supplied = model.supplied
    return ModelIdentity(model.inputs.names, supplied.file_name, supplied.sha256, supplied.saved_with)
