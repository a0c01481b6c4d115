"""Would another kind of model do clearly better? Judged on training rows only."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.models.intervals import Estimate
from reportgen.models.metrics import METRICS, Predictions, difference, estimate

LEAST_GAIN, CLEAR_Z = 0.01, 2.7
"""The best of several is picked, so its gain needs more standard errors than one comparison would."""


@dataclass(frozen=True)
class Rival:
    algorithm: str
    metric: str
    score: Estimate
    audited: float
    """The audited model's score on the same rows."""
    gain: Estimate
    """Positive where the rival is better; for a loss, as a share of the audited model's."""
    rows: int
    flattered: bool = False
    """Whether the folds shuffle a series, so that its gain may be nothing but memory."""

    @property
    def clearly_better(self) -> bool:
        return not self.flattered and self.gain.value >= LEAST_GAIN and self.gain.value > CLEAR_Z * self.gain.error


def best_rival(
    metric: str, audited: Predictions, others: list[tuple[str, Predictions]], flattered: bool = False
) -> Rival | None:
    rivals = [rival for name, theirs in others if (rival := compare(metric, audited, name, theirs))]
    best = max(rivals, key=lambda one: (one.clearly_better, one.gain.value), default=None)
    return replace(best, flattered=flattered) if best else None


def compare(metric: str, audited: Predictions, name: str, other: Predictions) -> Rival | None:
    """On the rows that both have held out, and at the audited model's threshold."""
    ours = audited.take(np.isin(audited.rows.index, other.rows.index))
    theirs = replace(other.take(np.isin(other.rows.index, audited.rows.index)), threshold=ours.threshold)
    if not (len(ours.rows) and (score := estimate(metric, theirs)) and (gap := difference(metric, theirs, ours))):
        return None
    own = score.value - gap.value
    if not METRICS[metric].higher_is_better:
        gap = gap.mapped(lambda value: -value / (own or 1.0))
    return Rival(name, metric, score, own, gap, len(ours.rows))
