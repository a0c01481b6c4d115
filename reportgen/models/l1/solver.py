"""Proximal gradient descent with an L1 penalty: the one solver behind every L1 model and every fold.

It solves a batch of problems that share one matrix and differ in their rows, scaling and settings, so an epoch is two
matrix products for all of them. Weights have the shape (problem, output, terms then bias), and margins
(problem, output, row).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

Loss = Literal["logistic", "softmax", "squared"]

MAX_WEIGHT = 1e6
"""Plain steps that are too long diverge. The bound keeps them finite, so that the failure can be reported."""
TOO_LONG, SHRINK_TO, GROW_UNDER, GROWTH = 1.2, 0.7, 0.8, 1.1
"""In step times curvature, where 1 is the longest step that is sure to descend."""
MAX_STEP = 1e4
LEAST_LOG_PROBABILITY = -50
"""It keeps clear of subnormal numbers, which are many times slower."""
BLOCK_CELLS, MIN_BLOCK_ROWS = 150_000, 256


class LinearMap(Protocol):
    @property
    def encoded(self) -> np.ndarray: ...
    def to_raw(self, weights: np.ndarray) -> np.ndarray: ...
    def gradient(self, raw: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class Problems:
    matrix: np.ndarray
    targets: np.ndarray
    """Broadcasts against the margins: 0 or 1, one-hot, or numbers."""
    shares: np.ndarray
    """(problem, 1, row): each row's share of its problem's mean loss, and 0 for a row held out."""
    loss: Loss
    scaling: LinearMap | None = None
    own_values: np.ndarray | None = None
    """(problem, term, row): the terms `scaling.encoded`, whose values differ between the problems."""
    moments: np.ndarray | None = None
    """For a squared loss: each problem's mean products of the terms, bias and target. They replace the rows."""

    def zeros(self) -> np.ndarray:
        return np.zeros((len(self.shares), self.targets.shape[-2], self.matrix.shape[1] + 1), self.matrix.dtype)

    def margins(self, weights: np.ndarray) -> np.ndarray:
        return self._margins(weights, self._to_raw(weights), slice(None))

    def gradient(self, weights: np.ndarray) -> np.ndarray:
        """Of the mean loss. It goes through the rows in blocks that stay in the processor's cache."""
        if self.moments is not None:
            return weights @ self.moments[:, :-1, :-1] - self.moments[:, -1:, :-1]
        raw, total = self._to_raw(weights), np.zeros_like(weights)
        flat, own = total.reshape(-1, total.shape[-1]), 0
        size = max(BLOCK_CELLS // max(flat.shape), MIN_BLOCK_ROWS)
        for rows in (slice(first, first + size) for first in range(0, len(self.matrix), size)):
            residuals = link(self._margins(weights, raw, rows), self.loss)
            residuals -= self.targets[..., rows]
            residuals *= self.shares[..., rows]
            flat[:, :-1] += residuals.reshape(len(flat), -1) @ self.matrix[rows]
            total[..., -1] += residuals @ np.ones(residuals.shape[-1], total.dtype)
            if self.own_values is not None:
                own += residuals @ self.own_values[..., rows].transpose(0, 2, 1)
        if self.scaling:
            self.scaling.gradient(total)[..., self.scaling.encoded] = own
        return total

    def _to_raw(self, weights: np.ndarray) -> np.ndarray:
        return self.scaling.to_raw(weights) if self.scaling else weights

    def _margins(self, weights: np.ndarray, raw: np.ndarray, rows: slice) -> np.ndarray:
        margins = margins_of(self.matrix[rows], raw)
        if self.scaling and self.own_values is not None:
            margins += weights[..., self.scaling.encoded] @ self.own_values[..., rows]
        return margins

    def row_losses(self, margins: np.ndarray) -> np.ndarray:
        """(problem, row), without the penalty."""
        if self.loss == "squared":
            return 0.5 * np.square(margins - self.targets, dtype=float).sum(axis=1)
        if self.loss == "logistic":
            against = margins[:, 0] * (1 - 2 * self.targets[..., 0, :])
            return np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against)))
        centred = margins - margins.max(axis=1, keepdims=True)
        return np.log(np.exp(centred).sum(axis=1)) - (centred * self.targets).sum(axis=1)


@dataclass(frozen=True, eq=False)
class Solution:
    weights: np.ndarray
    epochs: int
    converged: np.ndarray


def margins_of(matrix: np.ndarray, weights: np.ndarray) -> np.ndarray:
    flat = weights.reshape(-1, weights.shape[-1])
    margins = flat[:, :-1] @ matrix.T
    margins += flat[:, -1:]
    return margins.reshape(*weights.shape[:2], -1)


def link(margins: np.ndarray, loss: Loss) -> np.ndarray:
    """Margins as predictions. It overwrites its argument."""
    if loss == "logistic":
        margins *= 0.5
        np.tanh(margins, out=margins)  # the logistic function, in a form that cannot overflow
        margins *= 0.5
        margins += 0.5
    elif loss == "softmax":
        margins -= margins.max(axis=1, keepdims=True)
        np.exp(np.maximum(margins, LEAST_LOG_PROBABILITY, out=margins), out=margins)
        margins *= 1 / margins.sum(axis=1, keepdims=True)
    return margins


def solve(
    problems: Problems,
    alpha: float | np.ndarray,
    learning_rate: float | np.ndarray | None,
    epochs: int,
    tolerance: float,
    start: np.ndarray | None = None,
    watch: Callable[[np.ndarray], bool | None] | None = None,
) -> Solution:
    """Minimise mean loss + alpha * sum(|w|), until no weight's slope exceeds `tolerance` or the epochs run out.

    With a learning rate, steps are plain and of that size. Without, they are accelerated (FISTA): momentum restarts
    when it points uphill, and each problem's step follows the curvature that its last two gradients show.
    `watch` gets the weights after each epoch, and may return True to stop.
    """
    weights = problems.zeros() if start is None else start.astype(problems.matrix.dtype)
    count, dtype = len(weights), weights.dtype
    penalty = np.zeros((count, 1, weights.shape[-1]), dtype)
    penalty[:, 0, :-1] = np.reshape(alpha, (-1, 1))
    step = np.empty((count, 1, 1), dtype)
    step[:, 0, 0] = 1.0 if learning_rate is None else learning_rate
    run = np.zeros_like(step)  # epochs since the momentum last restarted
    ahead, gradient = weights, problems.gradient(weights)

    for epoch in range(1, epochs + 1):  # noqa: B007
        moved, reach = ahead - step * gradient, step * penalty
        stepped = moved - np.minimum(np.maximum(moved, -reach), reach)  # the soft threshold, which gives exact zeros
        converged = np.abs(stepped - ahead).max(axis=(1, 2)) <= tolerance * step[:, 0, 0]
        if learning_rate is not None:
            ahead = weights = np.clip(stepped, -MAX_WEIGHT, MAX_WEIGHT)
            gradient = problems.gradient(weights)
        elif converged.all():
            weights = stepped
        else:
            run = np.where(_dot(stepped - ahead, stepped - weights) < 0, 0, run + 1)
            further = stepped + run / (run + 3) * (stepped - weights)
            its_gradient = problems.gradient(further)
            move, turn = further - ahead, (its_gradient - gradient) * (further != ahead)
            length = np.maximum(_dot(move, move), np.finfo(dtype).tiny)
            # Once a problem has converged, its moves are mostly rounding, and say nothing of the curvature.
            overshoot = np.where(converged[:, None, None], 1, step * np.sqrt(_dot(turn, turn) / length))
            # A problem whose step was too long for the very way that it went takes it again, shorter.
            kept = (step * _dot(turn, move) <= TOO_LONG * length) | converged[:, None, None]
            step *= np.where(overshoot > TOO_LONG, SHRINK_TO / np.maximum(overshoot, 1), 1)
            step *= np.where(overshoot < GROW_UNDER, GROWTH, 1)
            np.minimum(step, MAX_STEP, out=step)
            weights, ahead = np.where(kept, stepped, weights), np.where(kept, further, ahead)
            gradient = np.where(kept, its_gradient, gradient)
        if (watch and watch(weights)) or converged.all():
            break
    return Solution(weights, epoch, converged & (np.abs(weights).max(axis=(1, 2)) < MAX_WEIGHT))


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    count = len(first)
    return first.reshape(count, 1, -1) @ second.reshape(count, -1, 1)
