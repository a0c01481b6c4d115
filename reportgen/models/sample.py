"""Rows with their encoded features: all that a fit needs, and small enough to send to a worker."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from reportgen.data.encoding import Encoder, Scaling
from reportgen.data.rows import Rows
from reportgen.models.tasks import Task


@dataclass(frozen=True, eq=False)
class Sample:
    task: Task
    encoder: Encoder
    rows: Rows
    matrix: np.ndarray
    seed: int = 0
    donors: dict[str, np.ndarray] = field(default_factory=dict)
    """For a shuffled column, the row of the dataset whose value each row holds, for models that read raw columns."""

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: np.ndarray) -> Self:
        donors = {name: index[which] for name, index in self.donors.items()}
        return replace(self, rows=self.rows.take(which), matrix=self.matrix[which], donors=donors)

    def scaling(self, fit: np.ndarray) -> Scaling:
        """The preprocessing that each mask of rows leads to."""
        task, y = self.task, self.rows.y
        targets = task.indicators(task.transformed(y) if self.encoder.level_numbers else y[:0])
        return self.encoder.scaling(
            self.matrix, fit, self.rows.relative_weight, targets, as_log_odds=bool(task.classes)
        )

    def at_most(self, size: int) -> Self:
        return self if len(self) <= size else self.take(self.rows.sample(size))

    def followed_by(self, other: Self) -> Self:
        return replace(self, rows=self.rows.followed_by(other.rows), matrix=np.vstack([self.matrix, other.matrix]))

    def without(self, columns: Collection[str]) -> Self:
        """A pipeline names its columns and cannot lose one, so for it they are shuffled instead."""
        donors = self.donors | dict.fromkeys(columns, np.random.default_rng(0).permutation(self.rows.index))
        kept = [position for position, term in enumerate(self.encoder.terms) if term.column not in columns]
        if not kept:
            return replace(self, matrix=np.zeros_like(self.matrix), donors=donors)
        encoder = replace(self.encoder, terms=tuple(self.encoder.terms[position] for position in kept))
        return replace(self, encoder=encoder, matrix=self.matrix[:, kept], donors=donors)

    def with_column_of(self, lenders: Self, name: str) -> Self:
        """These rows, each with the value that the row at its place in `lenders` has in one column."""
        matrix, terms = self.matrix.copy(), self.encoder.positions.get(name, [])
        matrix[:, terms] = lenders.matrix[:, terms]
        return replace(self, matrix=matrix, donors=self.donors | {name: lenders.rows.index})

    def shuffled(self, column_sets: Sequence[Collection[str]], order: np.ndarray) -> Self:
        """One copy of the rows for each set of columns, in which those columns hold the values of rows `order`."""
        copies, positions = self.take(np.tile(np.arange(len(self)), len(column_sets))), self.encoder.positions
        for number, names in enumerate(column_sets):
            copy = slice(number * len(self), (number + 1) * len(self))
            terms = [position for name in names for position in positions.get(name, [])]
            copies.matrix[copy, terms] = self.matrix[:, terms][order]
            for name in names:
                copies.donors.setdefault(name, copies.rows.index.copy())[copy] = self.rows.index[order]
        return copies
