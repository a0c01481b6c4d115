"""What a kind of fault is, and small helpers for planting one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator

from benchmarks.scorecard.clean import Needs
from benchmarks.scorecard.table import Table

CLASSES, REGRESSION = ("binary", "binary", "multiclass"), ("regression",)


@dataclass(frozen=True)
class Kind:
    name: str
    code: str
    """The finding that has to report it."""
    plant: Callable[[Table, Any, Generator], list[str]]
    """Spoils the table at one strength, and returns the columns that the finding has to name."""
    strengths: tuple[Any, ...]
    needs: Needs = field(default_factory=Needs)
    note_only: bool = False
    """The code is `info` by default, so any severity counts, and the kind is listed apart."""
    any_column: bool = False
    """The fault is spread over the columns, so naming one of them is enough."""


def pick(names: list[str], rng: Generator) -> str:
    return names[rng.integers(len(names))]


def some(among: np.ndarray, share: float, rng: Generator) -> np.ndarray:
    """The positions of this share of the marked rows."""
    return rng.choice(np.flatnonzero(among), round(share * among.sum()), replace=False)


def anywhere(table: Table, share: float, rng: Generator) -> np.ndarray:
    return some(np.ones(len(table), bool), share, rng)


def wrong_outcomes(table: Table, target: str, rows: np.ndarray, rng: Generator) -> np.ndarray:
    """For each of these rows another class, or the number of a random row."""
    values = table.frame[target].to_numpy()
    if table.task == "regression":
        return rng.choice(values, len(rows))
    labels, code = np.unique(values, return_inverse=True)
    return labels[(code[rows] + rng.integers(1, len(labels), len(rows))) % len(labels)]
