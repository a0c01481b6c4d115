"""The scale on which a model is fitted to a numeric target, and the way back to the target's own unit."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reportgen.data.rows import Rows

ABSURD = 1e6
"""In standard deviations. A held-out value beyond this must not overflow."""


@dataclass(frozen=True)
class TargetScale:
    """Standardised, so that one range of alpha fits any unit. As it stands by default, it changes nothing."""

    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def of(cls, rows: Rows) -> Self:
        return cls(*_mean_and_deviation(rows.y, rows))

    def forward(self, y: np.ndarray) -> np.ndarray:
        return y if self == TargetScale() else np.clip((y - self.centre) / self.spread, -ABSURD, ABSURD)

    def back(self, values: np.ndarray) -> np.ndarray:
        return values * self.spread + self.centre

    @property
    def needs_residuals(self) -> bool:
        return False

    def with_residuals(self, residuals: np.ndarray, rows: Rows) -> Self:
        return self


@dataclass(frozen=True)
class LogScale(TargetScale):
    offset: float = 0.0
    """Added before the logarithm is taken: 1 if the target has zeros."""
    ceiling: float = np.inf
    """The largest logarithm in the fitting rows. Beyond it, a small error would be multiplied into a huge one."""
    smearing: float = 1.0
    """Undoing a logarithm gives the median. This factor, which is Duan's, makes it the mean."""

    @classmethod
    def of(cls, rows: Rows, offset: float = 0.0) -> Self:
        logs = np.log(rows.y + offset)
        return cls(*_mean_and_deviation(logs, rows), offset, logs.max())

    def forward(self, y: np.ndarray) -> np.ndarray:
        return super().forward(np.log(y + self.offset))

    def back(self, values: np.ndarray) -> np.ndarray:
        logs = np.minimum(super().back(values) + np.log(self.smearing), self.ceiling)
        return np.maximum(np.exp(logs) - self.offset, 0)

    @property
    def needs_residuals(self) -> bool:
        return True

    def with_residuals(self, residuals: np.ndarray, rows: Rows) -> Self:
        """`residuals` are those of the fitting rows, on this scale."""
        return replace(self, smearing=float(rows.mean(np.exp(np.clip(residuals * self.spread, -20, 20)))))


def _mean_and_deviation(values: np.ndarray, rows: Rows) -> tuple[float, float]:
    mean = rows.mean(values)
    return mean, np.sqrt(rows.mean(np.square(values - mean))) or 1.0
