"""Models that the audit only scores, and never fits."""

from abc import abstractmethod
from collections.abc import Collection
from typing import Self

import numpy as np

from reportgen.data.rows import Rows
from reportgen.models.contract import Model
from reportgen.models.metrics import Predictions
from reportgen.models.sample import Sample


class FixedModel(Model):
    """It is its own fit, whatever the rows."""

    @abstractmethod
    def predict(self, sample: Sample) -> Predictions: ...

    @abstractmethod
    def reads(self, columns: Collection[str], sample: Sample) -> bool | None:
        """Whether these columns have any say in its predictions. None if that cannot be known."""

    @property
    def makes_calls(self) -> bool:
        """Scores on a scale of their own name no class until they are given a threshold."""
        return True

    def fit_folds(self, sample: Sample, masks: np.ndarray) -> list[Self]:
        return [self] * len(masks)

    def scorable(self, rows: Rows) -> Rows:
        """Those of the rows for which it has a prediction."""
        return rows
