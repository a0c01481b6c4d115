"""All that is measured of the audited model, whichever it is, in the order that keeps the workers busy."""

from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Self

from reportgen.analyses.model.calibration import Calibration, calibrate
from reportgen.analyses.model.comparison import Comparison
from reportgen.analyses.model.drivers import Driver
from reportgen.analyses.model.effects import Effects, trace_effects
from reportgen.analyses.model.errors import ClassErrors, Residuals, class_errors, residuals
from reportgen.analyses.model.evaluation import Evaluation
from reportgen.analyses.model.folds import FoldScores, score_folds
from reportgen.analyses.model.learning import RowCurve, row_curve
from reportgen.analyses.model.reliance import Reliance
from reportgen.analyses.model.rival import Rival, best_rival
from reportgen.analyses.model.scores import Assessment
from reportgen.analyses.model.standing import Standing, measure_standing
from reportgen.analyses.model.subgroups import SubgroupScores, score_subgroups
from reportgen.analyses.model.suite import Suite, compare_sides
from reportgen.analyses.model.suspects import Suspects, find_suspects
from reportgen.analyses.model.threshold import Tradeoffs, weigh_thresholds
from reportgen.analyses.validation.measurements import Validation
from reportgen.data.privacy import Privacy
from reportgen.faults import Guard
from reportgen.models.contract import Traits
from reportgen.workers import start


@dataclass(frozen=True, eq=False)
class ModelMeasurements:
    """A part is None where it does not apply, or crashed."""

    traits: Traits
    audited: Assessment | None
    benchmark: Assessment | None = None
    """The L1 model, if another is audited."""
    drivers: list[Driver] | None = None
    effects: Effects | None = None
    row_curve: RowCurve | None = None
    calibration: Calibration | None = None
    class_errors: ClassErrors | None = None
    residuals: Residuals | None = None
    thresholds: Tradeoffs | None = None
    subgroups: list[SubgroupScores] | None = None
    suspects: Suspects | None = None
    folds: FoldScores | None = None
    suite: Suite | None = None
    rival: Rival | None = None
    """The best other algorithm in the leading metric."""
    rival_in_skill: Rival | None = None
    """The same in the score that checks judge by."""
    standing: Standing | None = None
    reliance: Reliance | None = None
    validation: Validation | None = None
    """Only of a model that the audit does not fit."""

    def with_flattered_rivals(self) -> Self:
        rival, in_skill = (one and replace(one, flattered=True) for one in (self.rival, self.rival_in_skill))
        return replace(self, rival=rival, rival_in_skill=in_skill)


def measure_model(
    audited: Evaluation, l1: Evaluation, comparison: Comparison, privacy: Privacy, guard: Guard
) -> ModelMeasurements:
    experiment, attempt = audited.experiment, guard.attempt
    config, task = experiment.config, experiment.task
    by_rows = start(audited.workers, row_curve, audited.tuned, experiment.sample, config.seed)
    model = audited.assessment
    shown = model and model.shown
    thresholds = None
    if model and task.has_threshold:
        thresholds = attempt("threshold", weigh_thresholds, model.judged, model.threshold, costs=config.model.costs)

    traits, own = audited.model.traits, getattr(audited.model, "algorithm", None)
    others = [(str(algorithm.name), held) for algorithm, held in comparison.held_out if algorithm != own]
    if audited is not l1 and l1.cross_validation:
        others.append(("l1", l1.cross_validation.predictions))
    by_model = comparison.by_model(with_test=experiment.shows_test)
    drivers = audited.cross_validation.drivers if audited.cross_validation else None
    effects = None
    if drivers and audited.fitted is not None:
        sample, dataset = experiment.sample, experiment.dataset
        effects = attempt("drivers", trace_effects, audited.fitted, traits, sample, drivers, dataset, privacy)
    rival = attempt("suite", best_rival, task.lead, model and model.judged, others)
    return ModelMeasurements(
        traits=traits,
        audited=model,
        benchmark=None if audited is l1 else l1.assessment,
        drivers=drivers,
        effects=effects,
        calibration=attempt("calibration", calibrate, model, task),
        class_errors=attempt("errors", class_errors, shown, task) if task.classes else None,
        residuals=None if task.classes else attempt("errors", residuals, shown),
        thresholds=thresholds,
        subgroups=attempt("subgroups", score_subgroups, experiment, model, privacy),
        suspects=attempt("errors", find_suspects, model and [model.held_out_parts, *by_model])
        if task.classes
        else None,
        folds=attempt("folds", score_folds, model, task),
        suite=attempt("suite", compare_sides, experiment, comparison.rows, comparison.runs),
        rival=rival,
        standing=attempt("model", measure_standing, experiment, model, others, rival=rival),
        rival_in_skill=attempt("suite", best_rival, task.skill, model and model.judged, others),
        reliance=comparison.reliance if traits.kind in ("l1", "suite") else comparison.reliance_of(audited.model),
        row_curve=attempt("learning", Future.result, by_rows),
    )
