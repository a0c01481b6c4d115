"""Where the audited model stands between guessing and its best rival, for the picture on page one."""

from dataclasses import dataclass

import numpy as np

from reportgen.analyses.model.rival import Rival
from reportgen.analyses.model.scores import Assessment, guesses
from reportgen.models.experiment import Experiment
from reportgen.models.intervals import Estimate
from reportgen.models.metrics import Predictions, estimate, value_of


@dataclass(frozen=True)
class Standing:
    """Three scores on the same rows."""

    metric: str
    side: str
    rows: int
    audited: Estimate
    guessing: float
    rival: Estimate | None


def measure_standing(
    experiment: Experiment, model: Assessment, others: list[tuple[str, Predictions]], rival: Rival | None
) -> Standing | None:
    """On the rows that the rival was compared on, or without one on those of page one's scores."""
    task = experiment.task
    if rival:
        metric, side = rival.metric, model.judged_side
        theirs = next(held for name, held in others if name == rival.algorithm)
        ours = model.judged.take(np.isin(model.judged.rows.index, theirs.rows.index))
    else:
        side, ours = model.shown_side, model.shown
        metric = task.main_metric if task.main_metric in model.scores[side] else task.check_metric
    audited, guessing = estimate(metric, ours), value_of(metric, guesses(task, experiment.dataset.train, ours.rows))
    if audited is None or guessing is None:
        return None
    return Standing(metric, side, len(ours.rows), audited, guessing, rival.score if rival else None)
