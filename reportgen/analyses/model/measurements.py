"""All that is measured of the audited model, whichever it is, in the order that keeps the workers busy."""

from concurrent.futures import Future
from dataclasses import dataclass

from reportgen.analyses.model.calibration import Calibration, calibrate
from reportgen.analyses.model.drivers import Driver
from reportgen.analyses.model.effects import Effects, trace_effects
from reportgen.analyses.model.errors import ClassErrors, Residuals, class_errors, residuals
from reportgen.analyses.model.folds import FoldScores, score_folds
from reportgen.analyses.model.learning import RowCurve
from reportgen.analyses.model.reliance import Reliance
from reportgen.analyses.model.rival import Rival, best_rival
from reportgen.analyses.model.scheme import Scheme
from reportgen.analyses.model.scores import Assessment
from reportgen.analyses.model.standing import Standing, measure_standing
from reportgen.analyses.model.subgroups import SubgroupScores, score_subgroups
from reportgen.analyses.model.suite import Suite
from reportgen.analyses.model.suspects import Suspects, find_suspects
from reportgen.analyses.model.threshold import Tradeoffs
from reportgen.analyses.validation.measurements import Validation
from reportgen.models.contract import Traits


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
    rival_by_check_metric: Rival | None = None
    """The same in the score that checks judge by."""
    standing: Standing | None = None
    reliance: Reliance | None = None
    validation: Validation | None = None
    """Only of a model that the audit does not fit."""


def measure_model(scheme: Scheme) -> ModelMeasurements:
    audited, data, attempt = scheme.audited, scheme.data, scheme.guard.attempt
    experiment, task, traits, by_rows = data.experiment, data.task, audited.model.traits, audited.start_row_curve()
    model, rivals, drivers = audited.assessment, scheme.rivals(), audited.drivers
    shown, judged = (model.shown, model.judged) if model else (None, None)
    flattered = bool(rivals and attempt("suite", scheme.parts_dependent_rows))
    rival, rival_by_check_metric = (
        attempt("suite", best_rival, metric, judged, rivals, flattered)
        for metric in (scheme.rival_metric(), task.check_metric)
    )
    explained = audited.fitted if drivers else None
    return ModelMeasurements(
        traits=traits,
        audited=model,
        benchmark=scheme.benchmark(),
        drivers=drivers,
        effects=attempt(
            "drivers", trace_effects, explained, traits, audited.sample, drivers, data.dataset, data.privacy
        ),
        calibration=attempt("calibration", calibrate, model, task),
        class_errors=attempt("errors", class_errors, shown, task) if task.classes else None,
        residuals=None if task.classes else attempt("errors", residuals, shown),
        thresholds=attempt("threshold", audited.tradeoffs, model) if task.has_threshold else None,
        subgroups=attempt("subgroups", score_subgroups, experiment, model, data.privacy),
        suspects=attempt("errors", find_suspects, scheme.panel() or None) if task.classes else None,
        folds=attempt("folds", score_folds, model, task),
        suite=scheme.suite(),
        rival=rival,
        rival_by_check_metric=rival_by_check_metric,
        standing=attempt("model", measure_standing, experiment, model, rivals, rival=rival),
        reliance=scheme.reliance(),
        validation=scheme.validation(),
        row_curve=attempt("learning", Future.result, by_rows),
    )
