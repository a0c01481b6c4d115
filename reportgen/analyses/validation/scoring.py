"""All that is measured of a model which is only scored. The analyses that need no refitting are the usual ones."""

from concurrent.futures import Executor, Future
from dataclasses import replace

import numpy as np

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.model.calibration import calibrate
from reportgen.analyses.model.drivers import FOLD_ROWS, Driver, Importance, rank_drivers
from reportgen.analyses.model.effects import trace_effects
from reportgen.analyses.model.errors import class_errors, residuals
from reportgen.analyses.model.measurements import ModelMeasurements
from reportgen.analyses.model.reliance import measure_reliance
from reportgen.analyses.model.rival import Rival, best_rival, compare
from reportgen.analyses.model.scores import Assessment, guessing_scores, scores_of
from reportgen.analyses.model.standing import measure_standing
from reportgen.analyses.model.subgroups import score_subgroups
from reportgen.analyses.model.suspects import find_suspects
from reportgen.analyses.model.threshold import (
    Tradeoffs,
    cheapest_threshold,
    own_threshold,
    scale_of,
    threshold_for,
    weigh_thresholds,
)
from reportgen.analyses.validation import benchmark, stability
from reportgen.analyses.validation.deciles import deciles
from reportgen.analyses.validation.measurements import ModelIdentity, Validation
from reportgen.analyses.validation.memory import is_far_behind, suspect_memory
from reportgen.analyses.validation.periods import by_period
from reportgen.data.rows import Folds, Rows
from reportgen.faults import Guard
from reportgen.models.experiment import Experiment
from reportgen.models.fitted import FittedModel
from reportgen.models.fixed import FixedModel
from reportgen.models.metrics import Predictions, estimate
from reportgen.models.sample import Sample
from reportgen.models.tasks import Task

MAX_DEVELOPMENT_ROWS = 200_000
PARTS = (5, 15)


def measure_fixed_model(
    model: FixedModel,
    data: DataMeasurements,
    under_way: dict[str, Future[Predictions]],
    workers: Executor,
    guard: Guard,
) -> ModelMeasurements:
    """`under_way` holds the benchmarks."""
    experiment, task, attempt = data.experiment, data.task, guard.attempt
    assessment = attempt("model", _assess, model, experiment)
    scored = assessment and assessment.judged
    others = attempt("model", _benchmarks, experiment, scored, under_way, workers) or []
    # Rows that depend on one another flatter a benchmark that is cross-validated on them.
    flattered = bool(others and not data.dataset.split.own_test_file and (data.series or data.entities))
    rival, in_skill = (
        attempt("model", best_rival, metric, scored, others) for metric in (_lead(model, data), task.skill)
    )
    panel = [[held] for _, held in others] + ([[scored]] if scored and model.traits.has_probabilities else [])
    sample, parts = _in_parts(experiment) if isinstance(model, FittedModel) else (None, None)
    drivers = attempt("drivers", _drivers, model, sample, parts)
    about_columns = {"correlation": data.correlation, "known": data.config.data.known}
    return ModelMeasurements(
        traits=model.traits,
        audited=assessment,
        drivers=drivers,
        effects=attempt("drivers", trace_effects, model, model.traits, sample, drivers, data.dataset, data.privacy),
        reliance=attempt("drivers", measure_reliance, model, sample, parts, **about_columns),
        calibration=attempt("calibration", calibrate, assessment, task),
        class_errors=attempt("errors", class_errors, scored, task) if task.classes else None,
        residuals=None if task.classes else attempt("errors", residuals, scored),
        thresholds=attempt("threshold", _tradeoffs, assessment, experiment),
        subgroups=attempt("subgroups", score_subgroups, experiment, assessment, data.privacy),
        suspects=attempt("errors", find_suspects, panel) if task.classes and panel else None,
        rival=rival and replace(rival, flattered=flattered),
        rival_in_skill=in_skill and replace(in_skill, flattered=flattered),
        standing=attempt("model", measure_standing, experiment, assessment, others, rival=rival),
        validation=attempt("model", _validation, model, data, scored, others, guard),
    )


def _benchmarks(
    experiment: Experiment, scored: Predictions, under_way: dict[str, Future[Predictions]], workers: Executor
) -> list[tuple[str, Predictions]]:
    found, task = [(name, fit.result()) for name, fit in under_way.items()], experiment.task
    if (ranked := _ranked(found, scored, task)) and is_far_behind(ranked[0], task):
        found += [(name, fit.result()) for name, fit in benchmark.start_slower_benchmarks(experiment, workers).items()]
    return found


def _ranked(others: list[tuple[str, Predictions]], scored: Predictions, task: Task) -> list[Rival]:
    """The best first, and each algorithm only at its best."""
    rivals = [rival for name, held in others if (rival := compare(task.skill, scored, name, held))]
    best = {rival.algorithm: rival for rival in sorted(rivals, key=lambda one: one.gain.value)}
    return sorted(best.values(), key=lambda one: -one.gain.value)


def _lead(model: FixedModel, data: DataMeasurements) -> str:
    """Our models share neither the audited one's scale nor its threshold, unless it gives probabilities."""
    return data.task.lead if model.traits.has_probabilities or not data.task.classes else data.task.skill


def _predict(model: FixedModel, experiment: Experiment, rows: Rows) -> Predictions:
    return model.predict(experiment.unencoded(rows))


def _development(model: FixedModel, experiment: Experiment) -> Predictions | None:
    dataset = experiment.dataset
    rows = model.scorable(dataset.train.take(dataset.train.sample(MAX_DEVELOPMENT_ROWS)))
    usable = dataset.split.own_test_file and len(rows) >= benchmark.MIN_ROWS
    return _predict(model, experiment, rows) if usable else None


def _lacks_threshold(model: FixedModel, experiment: Experiment) -> bool:
    return experiment.task.has_threshold and not (model.makes_calls or experiment.config.model.sets_threshold)


def _assess(model: FixedModel, experiment: Experiment) -> Assessment:
    task, config = experiment.task, experiment.config.model
    scored = _predict(model, experiment, experiment.dataset.test)
    threshold = own_threshold(scored)
    if config.costs:
        chosen_on = _development(model, experiment) or scored
        threshold = cheapest_threshold(chosen_on, config.costs, scale_of(scored, model.traits))
    elif config.sets_threshold:
        threshold = config.threshold
    elif _lacks_threshold(model, experiment):
        threshold = threshold_for(scored, int(scored.y.sum()))
    if task.has_threshold and (config.sets_threshold or scored.calls is None):
        scored = scored.at(threshold)
    scores = {"test": scores_of(task, model.traits, scored)}
    return Assessment(
        model.traits, {"test": scored}, scores, guessing_scores(task, scored.rows, scored.rows), threshold
    )


def _tradeoffs(model: Assessment, experiment: Experiment) -> Tradeoffs | None:
    """A column of classes has no threshold to move, and the margins of an estimator are on no scale of the user's."""
    scored, traits = model.judged, model.traits
    has_scale = traits.has_probabilities or (traits.kind == "scores" and not scored.is_bare_calls)
    if not (experiment.task.has_threshold and has_scale):
        return None
    return weigh_thresholds(scored, model.threshold, experiment.config.model.costs, scale_of(scored, traits))


def _in_parts(experiment: Experiment) -> tuple[Sample, Folds]:
    """A sample of the scored rows, cut into parts whose agreement shows how sure an importance is."""
    test, size = experiment.dataset.test, np.clip(len(experiment.sample), benchmark.MAX_FOREST_ROWS, benchmark.MAX_ROWS)
    sample = experiment.as_new_rows(test.take(test.sample(int(size))))
    parts = int(np.clip(len(sample) // FOLD_ROWS, *PARTS))
    return sample, sample.rows.folds(parts, seed=experiment.config.seed)


def _drivers(model: FixedModel, sample: Sample, parts: Folds) -> list[Driver]:
    importance = Importance([(name,) for name in model.columns(sample)])
    for part in parts.held:
        importance.add_fold(model, sample.take(part))
    return rank_drivers(importance)


def _validation(
    model: FixedModel, data: DataMeasurements, scored: Predictions, others: list[tuple[str, Predictions]], guard: Guard
) -> Validation:
    experiment, dataset, task, attempt = data.experiment, data.dataset, data.task, guard.attempt
    benchmarks = _ranked(others, scored, task)
    development, identity = _development(model, experiment), _identity(model, experiment)
    read = identity.columns if isinstance(model, FittedModel) else [column.name for column in dataset.features]
    watched = [column for column in dataset.features if column.name in read and column.kind != "date"]
    compared = watched if dataset.split.own_test_file else None
    time = dataset.declared.get("time")
    return Validation(
        identity=identity,
        benchmarks=benchmarks,
        suspicion=attempt("model", suspect_memory, model, data.sample, benchmarks[0] if benchmarks else None),
        deciles=None if scored.is_bare_calls else attempt("deciles", deciles, scored, task),
        development_skill=estimate(task.skill, development) if development else None,
        score_stability=attempt("stability", stability.of_score, development, scored, task),
        column_stability=attempt("stability", stability.of_columns, compared, dataset.train, dataset.test),
        periods=attempt("periods", by_period, time, scored, task, model.traits, data.privacy),
        threshold_is_ours=_lacks_threshold(model, experiment),
    )


def _identity(model: FixedModel, experiment: Experiment) -> ModelIdentity:
    if not isinstance(model, FittedModel):
        return ModelIdentity(experiment.config.model.score_columns)
    supplied = model.supplied
    return ModelIdentity(model.inputs.names, supplied.file_name, supplied.sha256, supplied.saved_with)
