"""Rows whose label is probably wrong, judged from the held-out predictions that the audit already has.

Any model gets some rows wrong, and fewer of them the surer it is. Wrong labels are different: they go on occurring
however sure the model is. So the predictions are blended, with and without a share of labels that are drawn at random,
and only if that share is clearly needed are rows named.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from reportgen.models.metrics import Predictions

MIN_ROWS, FIT_CELLS = 50, 40_000
"""The fewest rows that a blend is fitted to, and the most rows times classes."""
PAD = 0.002
"""Added to a probability before its logarithm is taken, since trees and neighbours give exact zeros."""
WEIGHT_PENALTY = 0.1
"""Keeps the weights finite where the classes lie wholly apart."""
FIRST_NOISE, MOST_NOISE = 0.02, 0.5
LIKELY_WRONG = 0.6
"""A row is named when its label is at least this likely to be wrong."""


@dataclass(frozen=True, eq=False)
class Suspects:
    rows: np.ndarray
    """Positions in the dataset, the most doubtful first."""
    likelier: np.ndarray
    """The class that the models give to each."""
    examined: int
    errors: int
    """The examined rows that the blend gets wrong, suspect or not."""
    p_value: float
    """For the hypothesis that the models' own uncertainty explains all their errors."""


@dataclass(frozen=True, eq=False)
class Panel:
    """The rows that one set of models has all predicted."""

    index: np.ndarray
    y: np.ndarray
    evidence: np.ndarray
    """(model, row, class): logarithms of probabilities. The classes' shares count as one more model."""


@dataclass(frozen=True, eq=False)
class Blend:
    weights: np.ndarray
    noise: float
    """The share of labels that are drawn at random from all classes."""
    loss: float


def find_suspects(by_model: Sequence[Sequence[Predictions]]) -> Suspects:
    """Each model comes with its predictions for one or more sets of rows."""
    panels = sorted(_panels(by_model), key=lambda panel: (-len(panel.evidence), -len(panel.y)))
    if not panels:
        return Suspects(np.empty(0, int), np.empty(0, int), 0, 0, 1.0)
    blends = [_fit(panel, noisy=True) for panel in panels]
    # The best informed panel says how many labels are wrong. A weaker one would add its own blind spots to that.
    gain = max(2 * (_fit(panels[0], noisy=False).loss - blends[0].loss), 0)
    doubts = [_doubt(panel, blend, blends[0].noise) for panel, blend in zip(panels, blends, strict=True)]
    doubt, likelier = (np.concatenate(part) for part in zip(*doubts, strict=True))
    named = np.flatnonzero(doubt >= LIKELY_WRONG)
    named = named[np.argsort(-doubt[named], kind="stable")]
    index = np.concatenate([panel.index for panel in panels])
    errors = np.count_nonzero(likelier != np.concatenate([panel.y for panel in panels]))
    return Suspects(index[named], likelier[named], len(index), int(errors), float(special.ndtr(-np.sqrt(gain))))


def _panels(by_model: Sequence[Sequence[Predictions]]) -> Iterator[Panel]:
    """On a large table, the slower models have predicted only samples of the rows."""
    indexes = [np.concatenate([part.rows.index for part in parts]) for parts in by_model]
    values = [np.concatenate(list(map(_at_sampled_shares, parts))) for parts in by_model]
    size = max(index.max() for index in indexes) + 1
    y, place = np.zeros(size, int), np.full((len(indexes), size), -1, np.int32)
    for number, (parts, index) in enumerate(zip(by_model, indexes, strict=True)):
        y[index], place[number, index] = np.concatenate([part.y for part in parts]), np.arange(len(index))
    pattern = sum((row >= 0) * 2**number for number, row in enumerate(place))
    for code in np.setdiff1d(pattern, [0]):
        if len(rows := np.flatnonzero(pattern == code)) >= MIN_ROWS:
            given = [one[where[rows]] for one, where in zip(values, place, strict=True) if where[rows[0]] >= 0]
            shares = np.bincount(y[rows], minlength=given[0].shape[1]) / len(rows)
            yield Panel(rows, y[rows], np.log(np.array([*given, np.broadcast_to(shares, given[0].shape)]) + PAD))


def _at_sampled_shares(predictions: Predictions) -> np.ndarray:
    """A label is judged among the rows that were drawn. By its weights, any case of a rare class would be unlikely."""
    if not predictions.rows.is_weighted:
        return predictions.values
    odds = predictions.values / predictions.rows.class_weights(predictions.values.shape[1])
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _fit(panel: Panel, noisy: bool) -> Blend:
    """By maximum likelihood."""
    models, rows, classes = panel.evidence.shape
    step = rows * classes // FIT_CELLS + 1
    evidence, y = np.ascontiguousarray(panel.evidence[:, ::step]), panel.y[::step]
    every = np.arange(len(y))
    of_label, flat = evidence[:, every, y], evidence.reshape(models, -1)

    def loss_and_slopes(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights, noise = parameters[:-1], parameters[-1]
        blended = special.softmax((weights @ flat).reshape(-1, classes), axis=1)
        right = blended[every, y]
        likelihood = np.maximum((1 - noise) * right + noise / classes, np.finfo(float).eps)
        trust = (1 - noise) * right / likelihood
        by_weight = flat @ (blended * trust[:, None]).ravel() - of_label @ trust + 2 * WEIGHT_PENALTY * weights
        by_noise = ((right - 1 / classes) / likelihood).sum()
        loss = WEIGHT_PENALTY * weights @ weights - np.log(likelihood).sum()
        return loss / len(y), np.append(by_weight, by_noise) / len(y)

    start = [*[1 / (models - 1)] * (models - 1), 0, FIRST_NOISE * noisy]
    bounds = [*[(0, None)] * (models - 1), (None, None), (0, MOST_NOISE * noisy)]
    best = optimize.minimize(loss_and_slopes, start, jac=True, method="L-BFGS-B", bounds=bounds)
    return Blend(best.x[:-1], float(best.x[-1]), float(best.fun * len(y)))


def _doubt(panel: Panel, blend: Blend, true_noise: float) -> tuple[np.ndarray, np.ndarray]:
    """The probability that each label is wrong, and the class that the blend favours."""
    blended = special.softmax(np.tensordot(blend.weights, panel.evidence, 1), axis=1)
    right, classes = blended[np.arange(len(panel.y)), panel.y], blended.shape[1]
    likelihood = np.maximum((1 - blend.noise) * right + blend.noise / classes, np.finfo(float).eps)
    return min(blend.noise, true_noise) / classes * (1 - right) / likelihood, blended.argmax(axis=1)
