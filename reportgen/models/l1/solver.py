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

    def zeros(self) -> np.ndarray:
        return np.zeros((len(self.shares), self.targets.shape[-2], self.matrix.shape[1] + 1), self.matrix.dtype)

    def margins(self, weights: np.ndarray) -> np.ndarray:
        margins = margins_of(self.matrix, self.scaling.to_raw(weights) if self.scaling else weights)
        if self.scaling and self.own_values is not None:
            margins += weights[..., self.scaling.encoded] @ self.own_values
        return margins

    def residuals(self, margins: np.ndarray) -> np.ndarray:
        residuals = link(margins, self.loss)
        residuals -= self.targets
        residuals *= self.shares
        return residuals

    def gradient(self, residuals: np.ndarray) -> np.ndarray:
        raw = np.empty((*residuals.shape[:2], self.matrix.shape[1] + 1), residuals.dtype)
        raw[..., :-1] = (residuals.reshape(-1, residuals.shape[-1]) @ self.matrix).reshape(*raw.shape[:2], -1)
        raw[..., -1] = residuals.sum(axis=-1)
        gradient = self.scaling.gradient(raw) if self.scaling else raw
        if self.scaling and self.own_values is not None:
            gradient[..., self.scaling.encoded] = residuals @ self.own_values.transpose(0, 2, 1)
        return gradient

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
    """Margins as predictions, in a new array."""
    if loss == "squared":
        return margins.copy()
    if loss == "logistic":
        probability = np.tanh(margins * 0.5)  # the logistic function, in a form that cannot overflow
        probability *= 0.5
        probability += 0.5
        return probability
    # The floor keeps clear of subnormal numbers, which are many times slower.
    probability = np.exp(np.maximum(margins - margins.max(axis=1, keepdims=True), -50))
    probability /= probability.sum(axis=1, keepdims=True)
    return probability


def solve(
    problems: Problems,
    alpha: float | np.ndarray,
    learning_rate: float | np.ndarray | None,
    epochs: int,
    tolerance: float,
    start: np.ndarray | None = None,
    watch: Callable[[np.ndarray, np.ndarray], bool | None] | None = None,
) -> Solution:
    """Minimise mean loss + alpha * sum(|w|), until no weight's slope exceeds `tolerance` or the epochs run out.

    With a learning rate, steps are plain and of that size. Without, they are accelerated (FISTA): momentum restarts
    when it points uphill, and each problem's step grows until it overshoots the curvature along it.
    `watch` gets the weights and margins after each epoch, and may return True to stop.
    """
    weights = problems.zeros() if start is None else start.astype(problems.matrix.dtype)
    count, dtype = len(weights), weights.dtype
    penalty = np.zeros((count, 1, weights.shape[-1]), dtype)
    penalty[:, 0, :-1] = np.reshape(alpha, (-1, 1))
    step = np.empty((count, 1, 1), dtype)
    step[:, 0, 0] = 1.0 if learning_rate is None else learning_rate
    run = np.zeros_like(step)  # epochs since the momentum last restarted
    margins = problems.margins(weights)
    ahead, ahead_margins = weights, margins
    converged = np.zeros(count, bool)

    epoch = 0
    while epoch < epochs and not converged.all():
        residuals = problems.residuals(ahead_margins)
        gradient = problems.gradient(residuals)
        while True:
            moved = ahead - step * gradient
            reach = step * penalty
            # The soft threshold, which gives exact zeros.
            stepped = moved - np.minimum(np.maximum(moved, -reach), reach)
            if learning_rate is not None:
                stepped = np.clip(stepped, -MAX_WEIGHT, MAX_WEIGHT)
            stepped_margins = problems.margins(stepped)
            change = stepped - ahead
            converged = np.abs(change).max(axis=(1, 2)) <= tolerance * step[:, 0, 0]
            if learning_rate is not None:
                break
            bend = _dot(problems.residuals(stepped_margins) - residuals, stepped_margins - ahead_margins)
            overshoot = step * bend / np.maximum(_dot(change, change), np.finfo(dtype).tiny)
            too_long = (overshoot > 1.2) & ~converged[:, None, None]
            # A problem whose step was too long sits this epoch out, unless all would.
            step *= np.where(too_long, 0.7 / np.maximum(overshoot, 1), np.where(overshoot < 0.8, 1.1, 1))
            np.minimum(step, 1e4, out=step)
            if not too_long.all():
                break
        epoch += 1
        if learning_rate is None:
            run = np.where(_dot(change, stepped - weights) < 0, 0, run + 1)
            momentum = run / (run + 3)
            next_ahead = stepped + momentum * (stepped - weights)
            next_margins = stepped_margins - margins
            next_margins *= momentum
            next_margins += stepped_margins
            if (waiting := too_long[:, 0, 0]).any():
                stepped[waiting], stepped_margins[waiting] = weights[waiting], margins[waiting]
                next_ahead[waiting], next_margins[waiting] = ahead[waiting], ahead_margins[waiting]
            ahead, ahead_margins = next_ahead, next_margins
        else:
            ahead, ahead_margins = stepped, stepped_margins
        weights, margins = stepped, stepped_margins
        if watch and watch(weights, margins):
            break
    return Solution(weights, epoch, converged & (np.abs(weights).max(axis=(1, 2)) < MAX_WEIGHT))


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    count = len(first)
    return first.reshape(count, 1, -1) @ second.reshape(count, -1, 1)
