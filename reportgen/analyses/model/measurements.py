"""Every analysis, in the order that keeps the workers busy."""

from concurrent.futures import Executor, Future
from dataclasses import dataclass

from reportgen.analyses.l1.coefficients import FinalModel, fit_final_model
from reportgen.analyses.l1.regions import Regions, map_regions
from reportgen.analyses.model import rival as challenger
from reportgen.analyses.model import suite
from reportgen.analyses.model.calibration import Calibration, calibrate
from reportgen.analyses.model.drivers import Driver, find_drivers
from reportgen.analyses.model.errors import ClassErrors, Residuals, class_errors, residuals
from reportgen.analyses.model.estimator import OwnModel
from reportgen.analyses.model.folds import FoldScores, score_folds
from reportgen.analyses.model.learning import LossCurve, RowCurve, loss_curve, own_row_curve, row_curve
from reportgen.analyses.model.scores import Assessment, assess
from reportgen.analyses.model.threshold import Tradeoffs, weigh_thresholds
from reportgen.config.schema import Algorithm
from reportgen.faults import Guard
from reportgen.models.experiment import Experiment
from reportgen.models.l1.nested import Validation, cross_validate
from reportgen.models.l1.tuning import Tuning, tune
from reportgen.models.metrics import Predictions
from reportgen.models.suite import DUMMIES, members
from reportgen.workers import start


@dataclass(frozen=True, eq=False)
class ModelMeasurements:
    """What the fits show. A part is None where it does not apply, or crashed."""

    tuning: Tuning | None
    validation: Validation | None
    final: FinalModel | None
    l1: Assessment | None
    audited: Assessment | None
    """The user's estimator if there is one, else the L1 model."""
    drivers: list[Driver] | None
    regions: Regions | None
    loss_curve: LossCurve | None
    row_curve: RowCurve | None
    calibration: Calibration | None
    class_errors: ClassErrors | None
    residuals: Residuals | None
    thresholds: Tradeoffs | None
    folds: FoldScores | None
    suite: suite.Suite | None
    challenger: challenger.Rival | None


@dataclass(frozen=True, eq=False)
class Fitting:
    """The long fits, under way."""

    tuning: Future[Tuning] | None
    validation: Future[Validation]
    suite_rows: suite.SuiteRows
    suite: list[Future[suite.MemberRun]]
    large_boosting: Future[Predictions] | None


def start_fitting(experiment: Experiment, workers: Executor) -> Fitting:
    config, sample = experiment.config, experiment.sample
    algorithms = members(config.suite, experiment.task)
    tuning = start(workers, tune, sample, config) if config.tuning.calls else None
    validation = start(workers, cross_validate, sample, config)
    rows, boosting = suite.suite_rows(experiment), None
    if len(sample) > 2 * len(rows.train):
        large, algorithm = sample.at_most(challenger.MAX_ROWS), Algorithm(name="gradient_boosting")
        boosting = start(workers, suite.cross_predict, algorithm, large, challenger.FOLDS, config.seed)
    runs = [start(workers, suite.run_member, algorithm, rows, config.seed) for algorithm in algorithms]
    return Fitting(tuning, validation, rows, runs, boosting)


def gather(
    experiment: Experiment, fitting: Fitting, own: OwnModel | None, workers: Executor, guard: Guard
) -> ModelMeasurements:
    config, task, sample, attempt = experiment.config, experiment.task, experiment.sample, guard.attempt
    theirs = attempt("model", OwnModel.assess, own)
    rows = attempt("learning", own_row_curve, own, config.seed)

    tuning = attempt("tuning", Future.result, fitting.tuning)
    final = attempt("model", fit_final_model, experiment, tuning=tuning)
    by_epoch = final and start(workers, loss_curve, sample, final.settings, config.seed)
    by_rows = final and not own and start(workers, row_curve, sample, final.settings, config.seed)
    validation = attempt("folds", Future.result, fitting.validation)
    l1 = None
    if final and validation:
        l1 = attempt(
            "model", assess, experiment, validation.folds, final.train, validation.predictions, test=final.test
        )
    audited = theirs if own else l1
    shown = audited and audited.shown
    labels = experiment.dataset.target.labels

    regions = attempt("regions", map_regions, sample, final and final.fits, l1 and l1.threshold)
    drivers = attempt("drivers", find_drivers, sample, validation)
    calibration = attempt("calibration", calibrate, audited)
    by_class = attempt("errors", class_errors, shown, labels) if labels else None
    by_size = None if labels else attempt("errors", residuals, shown)
    folds = attempt("folds", score_folds, audited, task)
    thresholds = None
    if audited and task.name == "binary":
        thresholds = attempt("threshold", weigh_thresholds, audited.cv, audited.threshold, costs=config.model.costs)

    runs = [run for future in fitting.suite if (run := attempt("suite", Future.result, future))]
    rivals = [(str(run.algorithm.name), run.held) for run in runs if run.algorithm.name not in DUMMIES]
    if boosting := attempt("suite", Future.result, fitting.large_boosting):
        rivals = [("gradient_boosting", boosting), *(rival for rival in rivals if rival[0] != "gradient_boosting")]
    return ModelMeasurements(
        tuning=tuning,
        validation=validation,
        final=final,
        l1=l1,
        audited=audited,
        drivers=drivers,
        regions=regions,
        loss_curve=attempt("learning", Future.result, by_epoch),
        row_curve=attempt("learning", Future.result, by_rows) if by_rows else rows,
        calibration=calibration,
        class_errors=by_class,
        residuals=by_size,
        thresholds=thresholds,
        folds=folds,
        suite=attempt("suite", suite.compare_sides, experiment, fitting.suite_rows, runs),
        challenger=attempt("suite", challenger.best_rival, task, audited, rivals),
    )
