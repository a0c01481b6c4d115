"""Would another kind of model do clearly better? Judged on training rows only."""

from dataclasses import dataclass

import numpy as np

from reportgen.analyses.model.scores import Assessment
from reportgen.models.metrics import Estimate, Predictions, difference, estimate
from reportgen.models.tasks import Task

MAX_ROWS, FOLDS = 20_000, 3
"""The suite's small sample would handicap it on a large table, so there boosting runs again on this many rows."""
LEAST_GAIN, CLEAR_Z = 0.01, 2.7
"""The best of several is picked, so its lead needs more standard errors than one comparison would."""


@dataclass(frozen=True)
class Rival:
    algorithm: str
    score: Estimate
    audited: float
    """The audited model's score on the same rows."""
    gain: Estimate
    rows: int
    flattered: bool = False
    """Whether the folds shuffle a series, so that its lead may be nothing but memory."""

    @property
    def clearly_better(self) -> bool:
        return not self.flattered and self.gain.value >= LEAST_GAIN and self.gain.value > CLEAR_Z * self.gain.error


def best_rival(task: Task, model: Assessment, others: list[tuple[str, Predictions]]) -> Rival | None:
    rivals = []
    for name, rival in others:
        theirs = rival.take(np.isin(rival.rows.index, model.cv.rows.index))
        ours = model.cv.take(np.isin(model.cv.rows.index, rival.rows.index))
        if (
            len(ours.rows)
            and (score := estimate(task.skill, theirs))
            and (gain := difference(task.skill, theirs, ours))
        ):
            rivals.append(Rival(name, score, score.value - gain.value, gain, len(ours.rows)))
    return max(rivals, key=lambda one: (one.clearly_better, one.gain.value), default=None)
