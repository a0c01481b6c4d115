"""What the audit may ask of any model. Scores, curves, drivers and model checks know nothing else of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, Self

import numpy as np

from reportgen.data.rows import Folds, Rows
from reportgen.models.metrics import METRICS, Predictions
from reportgen.models.sample import Sample


@dataclass(frozen=True)
class Traits:
    """What a model is, and what it can do. An analysis that needs more is not assessed."""

    name: str
    kind: Literal["l1", "suite", "estimator", "fitted", "scores"]
    has_probabilities: bool = True
    is_linear: bool = False
    """Whether it is known to miss curves by design, which is then no fault of the user's."""
    runs_in_workers: bool = True
    """A user's object may not survive being sent to another process."""

    @property
    def can_refit(self) -> bool:
        """A finished model can only be scored. It cannot be cross-validated, nor do without a column."""
        return self.kind not in ("fitted", "scores")

    def supports(self, metric: str) -> bool:
        return self.has_probabilities or not METRICS[metric].needs_probabilities


class Fitted(Protocol):
    def predict(self, sample: Sample) -> Predictions: ...


class Model(ABC):
    @property
    @abstractmethod
    def traits(self) -> Traits: ...

    @abstractmethod
    def fit_folds(self, sample: Sample, masks: np.ndarray) -> Iterable[Fitted]:
        """One fit for each mask of rows. A fit learns nothing from the other rows, not even its settings."""

    @property
    def fingerprint(self) -> str | None:
        """What tells it from another model where the config does not, so that the history notices a change."""
        return None

    def fit(self, sample: Sample) -> Fitted:
        return next(iter(self.fit_folds(sample, np.ones((1, len(sample)), bool))))

    def tuned(self, sample: Sample) -> Self:
        """The model with its settings chosen, once and for all, on these rows."""
        return self

    def columns(self, sample: Sample) -> list[str]:
        """The columns that it may read."""
        return list(sample.encoder.positions)

    def default_settings(self) -> dict[str, Any]:
        """The config keys that would bring back its default fitting, where the config departs from that."""
        return {}


def cross_predict(model: Model, sample: Sample, folds: Folds) -> Predictions:
    return held_out(model.fit_folds(sample, folds.fit), sample, folds)


def held_out(fits: Iterable[Fitted], sample: Sample, folds: Folds) -> Predictions:
    pairs = zip(fits, folds.held, strict=True)
    return pooled(sample.rows, folds, [fitted.predict(sample.take(held)) for fitted, held in pairs])


def pooled(rows: Rows, folds: Folds, by_fold: Sequence[Predictions]) -> Predictions:
    """The folds' predictions for their held rows, as one set in the rows' own order."""
    order = np.argsort(np.nonzero(folds.held)[1])
    values = np.concatenate([part.values for part in by_fold])[order]
    calls = None if by_fold[0].calls is None else np.concatenate([part.called for part in by_fold])[order]
    return Predictions(rows.take(folds.scored), values, calls=calls)
