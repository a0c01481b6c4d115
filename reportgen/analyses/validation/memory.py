"""Does the model do far better than an honest one could on rows that it has never seen?"""

from dataclasses import dataclass

from reportgen.analyses.model.rival import Rival
from reportgen.models.fixed import FixedModel
from reportgen.models.sample import Sample
from reportgen.models.tasks import PerTask, Task

LEAST_ADVANTAGE, SURE_ADVANTAGE = PerTask(classes=0.05, numbers=0.1), PerTask(classes=0.025, numbers=0.05)
"""In AUC or R²: how far the model lies above an honest one, and how far beyond chance."""
LEAST_CUT = 1 / 3


@dataclass(frozen=True)
class Suspicion:
    honest: Rival
    """The best of our benchmarks."""
    cut: float
    """The share of that one's distance from perfection which the model closes."""
    knows_inputs: bool
    """Whether the benchmarks had every column that the model reads."""


def suspect_memory(model: FixedModel, sample: Sample, best: Rival) -> Suspicion | None:
    if not is_far_behind(best, sample.task):
        return None
    unencoded = set(model.columns(sample)) - set(sample.encoder.positions)
    return Suspicion(best, _cut(best, sample.task), knows_inputs=model.reads(unencoded, sample) is False)


def is_far_behind(honest: Rival, task: Task) -> bool:
    clear = -honest.gain.value >= LEAST_ADVANTAGE[task] and -honest.gain.high >= SURE_ADVANTAGE[task]
    return clear and _cut(honest, task) >= LEAST_CUT


def _cut(honest: Rival, task: Task) -> float:
    distance = 1 - max(honest.score.value, task.chance)
    return 1 - (1 - honest.audited) / distance if distance > 0 else 0.0
