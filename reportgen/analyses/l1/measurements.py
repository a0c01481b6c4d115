"""All that is measured of the L1 model alone. None of it decides the verdict on another model."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import dataclass

from reportgen.analyses.l1.coefficients import FinalModel, describe_final_model
from reportgen.analyses.l1.loss import LossCurve, loss_curve
from reportgen.analyses.l1.regions import Regions, map_regions
from reportgen.analyses.model.evaluation import Evaluation
from reportgen.faults import Guard
from reportgen.models.l1.model import L1Model
from reportgen.models.l1.tuning import Tuning
from reportgen.workers import start


@dataclass(frozen=True, eq=False)
class L1Measurements:
    """A part is None where it does not apply, or crashed."""

    tuning: Tuning | None = None
    final: FinalModel | None = None
    regions: Regions | None = None
    loss_curve: LossCurve | None = None


def measure_l1(l1: Evaluation[L1Model], workers: Executor, guard: Guard) -> Callable[[], L1Measurements]:
    """Starts the work, and returns the wait for it."""
    sample, model = l1.experiment.sample, l1.tuned
    by_epoch = start(workers, loss_curve, sample, model.settings, model.config.seed)
    return lambda: L1Measurements(
        tuning=model.tuning,
        final=guard.attempt("model", describe_final_model, model, l1.fitted, sample),
        regions=guard.attempt("regions", map_regions, sample, l1.fitted, l1.assessment and l1.assessment.threshold),
        loss_curve=guard.attempt("learning", Future.result, by_epoch),
    )
