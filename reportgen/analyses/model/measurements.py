"""All that is measured of the audited model, whichever it is, in the order that keeps the workers busy."""

from concurrent.futures import Executor, Future
from dataclasses import dataclass

from reportgen.analyses.model import rival, suite
from reportgen.analyses.model.calibration import Calibration, calibrate
from reportgen.analyses.model.drivers import Driver
from reportgen.analyses.model.errors import ClassErrors, Residuals, class_errors, residuals
from reportgen.analyses.model.evaluation import Evaluation
from reportgen.analyses.model.folds import FoldScores, score_folds
from reportgen.analyses.model.learning import RowCurve, row_curve
from reportgen.analyses.model.scores import Assessment
from reportgen.analyses.model.subgroups import SubgroupScores, score_subgroups
from reportgen.analyses.model.suspects import Suspects, find_suspects
from reportgen.analyses.model.threshold import Tradeoffs, weigh_thresholds
from reportgen.config.schema import Algorithm
from reportgen.data.privacy import Privacy
from reportgen.faults import Guard
from reportgen.models.contract import Traits, cross_predict
from reportgen.models.experiment import Experiment
from reportgen.models.suite import DUMMIES, SuiteMember, members
from reportgen.workers import start


@dataclass(frozen=True, eq=False)
class ModelMeasurements:
    """A part is None where it does not apply, or crashed."""

    traits: Traits
    audited: Assessment | None
    benchmark: Assessment | None
    """The L1 model, if another is audited."""
    drivers: list[Driver] | None
    row_curve: RowCurve | None
    calibration: Calibration | None
    class_errors: ClassErrors | None
    residuals: Residuals | None
    thresholds: Tradeoffs | None
    subgroups: list[SubgroupScores] | None
    suspects: Suspects | None
    folds: FoldScores | None
    suite: suite.Suite | None
    rival: rival.Rival | None


class Comparison:
    """The other algorithms' fits, under way."""

    def __init__(self, experiment: Experiment, workers: Executor) -> None:
        config, sample = experiment.config, experiment.sample
        self.rows, self.large_boosting = suite.suite_rows(experiment), None
        if len(sample) > 2 * len(self.rows.train):
            large = sample.at_most(rival.MAX_ROWS)
            boosting = SuiteMember(Algorithm(name="gradient_boosting"), config.seed)
            folds = large.rows.folds(rival.FOLDS, seed=config.seed)
            self.large_boosting = start(workers, cross_predict, boosting, large, folds)
        self.runs = [start(workers, suite.run_member, one, self.rows) for one in members(config, experiment.task)]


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
        thresholds = attempt("threshold", weigh_thresholds, model.cv, model.threshold, costs=config.model.costs)

    runs = [run for future in comparison.runs if (run := attempt("suite", Future.result, future))]
    others = [(str(run.algorithm.name), run.held) for run in runs if run.algorithm.name not in DUMMIES]
    if boosting := attempt("suite", Future.result, comparison.large_boosting):
        others = [("gradient_boosting", boosting), *(other for other in others if other[0] != "gradient_boosting")]
    sides = 2 if experiment.shows_test else 1
    by_model = [[run.held, run.test][:sides] for run in runs if run.algorithm.name not in DUMMIES]
    by_model += [[boosting]] if boosting else []
    return ModelMeasurements(
        traits=audited.model.traits,
        audited=model,
        benchmark=None if audited is l1 else l1.assessment,
        drivers=audited.cross_validation.drivers if audited.cross_validation else None,
        calibration=attempt("calibration", calibrate, model, task),
        class_errors=attempt("errors", class_errors, shown, task) if task.classes else None,
        residuals=None if task.classes else attempt("errors", residuals, shown),
        thresholds=thresholds,
        subgroups=attempt("subgroups", score_subgroups, experiment, model, privacy),
        suspects=attempt("errors", find_suspects, model and [model.held_out_parts, *by_model])
        if task.classes
        else None,
        folds=attempt("folds", score_folds, model, task),
        suite=attempt("suite", suite.compare_sides, experiment, comparison.rows, runs),
        rival=attempt("suite", rival.best_rival, task, model, others),
        row_curve=attempt("learning", Future.result, by_rows),
    )
