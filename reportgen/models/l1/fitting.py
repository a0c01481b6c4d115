"""The L1 model on a dataset's encoded rows, for many folds at once."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reportgen.config.schema import ModelConfig
from reportgen.data.encoding import Encoder, Scaling
from reportgen.data.rows import Folds, Rows
from reportgen.data.table import Column
from reportgen.models.l1.estimators import random_start
from reportgen.models.l1.solver import Problems, margins_of, solve
from reportgen.models.metrics import Predictions
from reportgen.models.tasks import Task

TOLERANCE = 1e-4
SEARCH_TOLERANCE = 3e-4
MAX_EPOCHS = 5000


@dataclass(frozen=True)
class Settings:
    """None stands for `auto`."""

    alpha: float
    learning_rate: float | None = None
    epochs: int | None = None
    init_seed: int | None = None

    @classmethod
    def of(cls, model: ModelConfig) -> Self:
        learning_rate = None if model.learning_rate == "auto" else model.learning_rate
        return cls(model.alpha, learning_rate, None if model.epochs == "auto" else model.epochs, model.init_seed)

    @property
    def runs_to_convergence(self) -> bool:
        """Then where the descent starts does not matter, and it may start from a neighbour's solution."""
        return self.learning_rate is None and self.epochs is None


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows with their encoded features: all that a fit needs, and small enough to send to a worker."""

    task: Task
    encoder: Encoder
    rows: Rows
    matrix: np.ndarray

    @classmethod
    def encode(cls, task: Task, encoder: Encoder, columns: dict[str, Column], rows: Rows) -> Self:
        return cls(task, encoder, rows, encoder.transform(columns, rows.index))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: np.ndarray) -> Self:
        return replace(self, rows=self.rows.take(which), matrix=self.matrix[which])

    def without(self, columns: Collection[str]) -> Self:
        kept = [position for position, term in enumerate(self.encoder.terms) if term.column not in columns]
        if not kept:
            return replace(self, matrix=np.zeros_like(self.matrix))
        encoder = replace(self.encoder, terms=tuple(self.encoder.terms[position] for position in kept))
        return replace(self, encoder=encoder, matrix=self.matrix[:, kept])

    def at_most(self, size: int) -> Self:
        return self if len(self) <= size else self.take(self.rows.sample(size))


@dataclass(frozen=True, eq=False)
class Fits:
    """One fitted model a fold."""

    task: Task
    weights: np.ndarray
    scaling: Scaling
    centre: np.ndarray
    spread: np.ndarray
    epochs: int
    converged: bool

    def predict(self, matrix: np.ndarray, fold: int = 0) -> np.ndarray:
        raw = self.scaling.take([fold]).to_raw(self.weights[[fold]])
        return self.task.values(margins_of(matrix, raw)[0], self.centre[fold], self.spread[fold])


class Batch:
    """A sample under several row masks, prepared once and fitted with any settings."""

    def __init__(self, sample: Sample, fit: np.ndarray) -> None:
        self.sample = sample
        task, y = sample.task, sample.rows.y
        self.scaling = sample.encoder.scaling(sample.matrix, fit)
        self.centre, self.spread = task.target_scale(y, fit)
        targets = task.indicators(y)
        if not task.classes:
            targets = np.clip((targets - self.centre[:, None, None]) / self.spread[:, None, None], -1e6, 1e6)
        shares = (fit / fit.sum(axis=1, keepdims=True)).astype(np.float32)[:, None]
        self.problems = Problems(sample.matrix, targets.astype(np.float32), shares, task.loss, self.scaling)

    def fit(
        self,
        settings: Settings | Sequence[Settings],
        near: np.ndarray | None = None,
        tolerance: float = TOLERANCE,
        watch: Callable[[np.ndarray, np.ndarray], bool | None] | None = None,
    ) -> Fits:
        """`settings` may differ by fold in alpha and learning rate. `near` is a solution to start from, if allowed."""
        each = [settings] if isinstance(settings, Settings) else settings
        first, shape = each[0], self.problems.zeros().shape
        if near is not None and first.runs_to_convergence:
            start = (
                np.broadcast_to(near, shape)
                * np.pad(self.scaling.factor > 0, ((0, 0), (0, 1)), constant_values=1)[:, None]
            )
        else:
            start = None if first.init_seed is None else random_start(shape, first.init_seed)
        alpha = np.array([one.alpha for one in each])
        rate = None if first.learning_rate is None else np.array([one.learning_rate for one in each])
        solution = solve(self.problems, alpha, rate, first.epochs or MAX_EPOCHS, tolerance, start, watch)
        converged = bool(solution.converged.all())
        return Fits(
            self.sample.task, solution.weights, self.scaling, self.centre, self.spread, solution.epochs, converged
        )

    def held_out(self, margins: np.ndarray, held: np.ndarray) -> list[Predictions]:
        """Each fold's predictions for the rows of its mask."""
        task, rows = self.sample.task, self.sample.rows
        return [
            Predictions(rows.take(mask), task.values(margins[fold][:, mask], self.centre[fold], self.spread[fold]))
            for fold, mask in enumerate(held)
        ]

    def out_of_fold(self, fits: Fits, folds: Folds) -> Predictions:
        return pooled(
            self.sample.rows, folds, [p.values for p in self.held_out(self.problems.margins(fits.weights), folds.held)]
        )


def pooled(rows: Rows, folds: Folds, held_values: Sequence[np.ndarray]) -> Predictions:
    """The folds' predictions for their held rows, as one set in the rows' own order."""
    values = np.zeros((len(rows), *held_values[0].shape[1:]))
    for mask, part in zip(folds.held, held_values, strict=True):
        values[mask] = part
    return Predictions(rows, values).take(folds.scored)
