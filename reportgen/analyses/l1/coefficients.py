"""The L1 model fitted on every training row, and its coefficients."""

from dataclasses import dataclass

import numpy as np

from reportgen.data.encoding import Term
from reportgen.models.experiment import Experiment
from reportgen.models.l1.fitting import Batch, Fits, Settings
from reportgen.models.l1.tuning import Tuning
from reportgen.models.metrics import Predictions


@dataclass(frozen=True)
class Coefficient:
    term: Term
    value: float
    """Per standard deviation of the term: log odds, or the target's unit. Of many classes, the largest."""
    label: str | None
    """The class that it counts towards."""


@dataclass(frozen=True, eq=False)
class FinalModel:
    settings: Settings
    tuned: bool
    fits: Fits
    train: Predictions
    test: Predictions | None
    coefficients: list[Coefficient]
    """Largest first."""

    @property
    def zeros(self) -> list[Coefficient]:
        return [coefficient for coefficient in self.coefficients if coefficient.value == 0]

    @property
    def unused_columns(self) -> list[str]:
        used = {coefficient.term.column for coefficient in self.coefficients if coefficient.value}
        return list(dict.fromkeys(zero.term.column for zero in self.zeros if zero.term.column not in used))


def fit_final_model(experiment: Experiment, tuning: Tuning | None = None) -> FinalModel:
    dataset = experiment.dataset
    winner = tuning if experiment.config.tuning.refit else None
    settings = winner.settings if winner else Settings.of(experiment.config.model)
    train = experiment.sample if len(experiment.sample) == len(dataset.train) else experiment.encode(dataset.train)
    fits = Batch(train, np.ones((1, len(train)), bool)).fit(settings, winner.weights if winner else None)
    test = (
        Predictions(dataset.test, fits.predict(experiment.encode(dataset.test).matrix))
        if experiment.shows_test
        else None
    )

    weights = fits.weights[0, :, :-1] * fits.spread[0]
    labels = dataset.target.labels[-len(weights) :]
    coefficients = [
        Coefficient(term, float(weights[output, position]), labels[output] if labels else None)
        for position, (term, output) in enumerate(zip(train.encoder.terms, np.abs(weights).argmax(axis=0), strict=True))
    ]
    coefficients.sort(key=lambda coefficient: -abs(coefficient.value))
    return FinalModel(
        settings, winner is not None, fits, Predictions(train.rows, fits.predict(train.matrix)), test, coefficients
    )
