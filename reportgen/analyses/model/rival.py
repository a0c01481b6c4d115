"""Would another kind of model do clearly better? Judged on training rows only."""

from dataclasses import dataclass

import numpy as np

from reportgen.analyses.model.scores import Assessment
from reportgen.models.metrics import Estimate, Predictions, difference, estimate
from reportgen.models.tasks import Task

MAX_ROWS, FOLDS = 20_000, 3
"""The suite's small sample would handicap it on a large table, so there boosting runs again on this many rows."""


@dataclass(frozen=True)
class Rival:
    algorithm: str
    score: Estimate
    audited: float
    """The audited model's score on the same rows."""
    gain: Estimate
    rows: int

    @property
    def clearly_better(self) -> bool:
        # The best of several is picked, so its lead has to be wider than one comparison would need.
        return self.gain.value >= 0.01 and self.gain.value > 2.7 * self.gain.error


def best_rival(task: Task, model: Assessment, rivals: list[tuple[str, Predictions]]) -> Rival | None:
    challengers = []
    for name, rival in rivals:
        theirs = rival.take(np.isin(rival.rows.index, model.cv.rows.index))
        ours = model.cv.take(np.isin(model.cv.rows.index, rival.rows.index))
        if (
            len(ours.rows)
            and (score := estimate(task.skill, theirs))
            and (gain := difference(task.skill, theirs, ours))
        ):
            challengers.append(Rival(name, score, score.value - gain.value, gain, len(ours.rows)))
    return max(challengers, key=lambda one: (one.clearly_better, one.gain.value), default=None)
