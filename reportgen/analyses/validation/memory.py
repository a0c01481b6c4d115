"""Does the model do better than it could on rows that it has never seen?

A lead over our benchmarks is not enough: the model may have had more rows or other columns. So two more things are
measured. A model that remembers rows is right more often than it claims to be. And a real pattern can be taught to
another model on made-up rows, while the memory of single rows cannot.
"""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from reportgen.analyses.model.rival import Rival, compare
from reportgen.models.fixed import FixedModel
from reportgen.models.metrics import Predictions
from reportgen.models.sample import Sample
from reportgen.models.tasks import PerTask, Task

LEAST_LEAD, SURE_LEAD = PerTask(classes=0.05, numbers=0.1), PerTask(classes=0.025, numbers=0.05)
"""In AUC or R²: how far the model lies above an honest one, and how far beyond chance."""
LEAST_CUT = 1 / 3
"""The share of an honest model's distance from perfection that it has to close."""
REAL_ROWS, MADE_UP_ROWS, MADE_UP_CELLS = 4000, 20_000, 4_000_000
PUPIL_TREES, PUPIL_RATE = 200, 0.15


@dataclass(frozen=True)
class Suspicion:
    honest: Rival
    """The best of our benchmarks."""
    cut: float
    knows_inputs: bool
    """Whether the benchmarks had every column that the model reads."""


def suspect_memory(model: FixedModel, sample: Sample, benchmarks: list[Rival]) -> Suspicion | None:
    """`sample` holds scored rows."""
    best = max(benchmarks, key=lambda one: one.gain.value)
    if not _far_behind(best, sample.task):
        return None
    unencoded = set(model.columns(sample)) - set(sample.encoder.positions)
    knows_inputs = model.reads(unencoded, sample) is False
    if knows_inputs:
        sample = sample.at_most(REAL_ROWS)
        pupil = compare(sample.task.skill, model.predict(sample), "pupil", _pupil(model, sample))
        if pupil is None or not _far_behind(pupil, sample.task):
            return None
    return Suspicion(best, _cut(best, sample.task), knows_inputs)


def _cut(honest: Rival, task: Task) -> float:
    distance = 1 - max(honest.score.value, task.chance)
    return 1 - (1 - honest.audited) / distance if distance > 0 else 0.0


def _far_behind(honest: Rival, task: Task) -> bool:
    clear = -honest.gain.value >= LEAST_LEAD[task] and -honest.gain.high >= SURE_LEAD[task]
    return clear and _cut(honest, task) >= LEAST_CUT


def _pupil(model: FixedModel, sample: Sample) -> Predictions:
    """The predictions for `sample` of a model that has learned only from the audited one's answers on mixed rows."""
    task, scaling = sample.task, sample.scaling(np.ones((1, len(sample)), bool))
    mixed = _mixed_rows(sample, min(MADE_UP_ROWS, MADE_UP_CELLS // sample.matrix.shape[1]))
    answers = model.predict(mixed).values.reshape(len(mixed), -1)
    lessons, real = scaling.apply(mixed.matrix), scaling.apply(sample.matrix)
    pupil = HistGradientBoostingRegressor(
        max_iter=max(PUPIL_TREES // task.outputs, PUPIL_TREES // 5), learning_rate=PUPIL_RATE, early_stopping=False
    )
    values = np.zeros((len(sample), answers.shape[1]))
    for output in range(answers.shape[1])[-task.outputs :]:
        values[:, output] = pupil.fit(lessons, answers[:, output]).predict(real)
    return Predictions(sample.rows, values if task.classes else values[:, 0])


def _mixed_rows(sample: Sample, count: int) -> Sample:
    """Each takes every column from one of three real rows, so that it is plausible and yet is none of them."""
    rng = np.random.default_rng(0)
    parents = rng.integers(len(sample), size=(3, count))
    mixed, donors = sample.take(parents[0]), {}
    for name, terms in sample.encoder.positions.items():
        donor = parents[rng.integers(len(parents), size=count), np.arange(count)]
        mixed.matrix[:, terms], donors[name] = sample.matrix[:, terms][donor], sample.rows.index[donor]
    return replace(mixed, donors=donors)
