"""The coefficients of the L1 model that was fitted on every training row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.data.encoding import Term
from reportgen.models.l1.fitting import L1Fit, Settings
from reportgen.models.l1.model import L1Model
from reportgen.models.l1.solver import MAX_WEIGHT
from reportgen.models.sample import Sample


@dataclass(frozen=True)
class Coefficient:
    term: Term
    value: float
    """Per standard deviation of the term: log odds, or the target's unit. Of many classes, the largest."""
    label: str | None
    """The class that it counts towards."""


@dataclass(frozen=True)
class ToldCoefficient:
    largest: Coefficient
    columns: list[str]
    """For each unnamed level that it stands for, the level's column. A term with a name stands for itself alone."""
    rare: bool
    """Whether those levels are too rare to name, in columns that do name others."""


@dataclass(frozen=True, eq=False)
class FinalModel:
    settings: Settings
    tuned: bool
    epochs: int
    converged: bool
    diverged: bool
    coefficients: list[Coefficient]
    """Largest first."""

    def told_apart(self, level_names: Mapping[str, Mapping[int, str]]) -> list[ToldCoefficient]:
        """Those that are not zero, largest first. Levels that a reader could not tell apart are told as one."""
        alike: dict[object, list[Coefficient]] = {}
        for one in (one for one in self.coefficients if one.value):
            term, names = one.term, level_names[one.term.column]
            unnamed = term.kind == "level" and term.level >= 0 and term.level not in names
            alike.setdefault(term if not unnamed else None if names else term.column, []).append(one)
        return [
            ToldCoefficient(group[0], [one.term.column for one in group], rare=key is None)
            for key, group in alike.items()
        ]

    @property
    def zeros(self) -> list[Coefficient]:
        return [coefficient for coefficient in self.coefficients if coefficient.value == 0]

    @property
    def unused_columns(self) -> list[str]:
        used = {coefficient.term.column for coefficient in self.coefficients if coefficient.value}
        return list(dict.fromkeys(zero.term.column for zero in self.zeros if zero.term.column not in used))


def describe_final_model(model: L1Model, fit: L1Fit, sample: Sample) -> FinalModel:
    weights = fit.weights[0, :, :-1] * fit.scale.spread
    labels: Sequence[str | None] = [sample.task.labels[label] for label in sample.task.classes_to_find] or [None]
    strongest = np.abs(weights).argmax(axis=0)
    coefficients = [
        Coefficient(term, float(weights[strongest[position], position]), labels[strongest[position]])
        for position, term in enumerate(sample.encoder.terms)
    ]
    coefficients.sort(key=lambda coefficient: -abs(coefficient.value))
    diverged = bool(np.abs(fit.weights).max() >= MAX_WEIGHT)
    return FinalModel(model.settings, model.winner is not None, fit.epochs, fit.converged, diverged, coefficients)
