"""Scoring one choice of settings on held-out rows, for the search and for the choice inside each fold."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.config.schema import Config
from reportgen.models.l1.fitting import SEARCH_TOLERANCE, Batch, Settings
from reportgen.models.metrics import METRICS, value_of

SEARCHED_RATE_EPOCHS = 100
HOPELESS_RATIO = 1.1
"""A trial whose held-out loss is this many times the best, and rising, will not win."""
_EPOCHS_BETWEEN_LOOKS = 10


@dataclass(frozen=True, eq=False)
class Trial:
    weights: np.ndarray
    costs: np.ndarray
    """Each fold's score, signed so that lower is better; NaN where the metric is undefined."""
    losses: np.ndarray
    """Each fold's held-out loss, which settles ties."""
    abandoned: bool


def trial_settings(config: Config, **searched: float) -> Settings:
    """The model's own settings, with the searched ones and the trial's budget in their place."""
    own = Settings.of(config.model)
    budget = SEARCHED_RATE_EPOCHS if config.tuning.space.learning_rate else own.epochs
    return replace(own, epochs=budget if config.tuning.epochs == "auto" else config.tuning.epochs, **searched)  # type: ignore[arg-type]


def comparable(costs: np.ndarray) -> np.ndarray:
    """Rounded to nine digits in any unit, so that equal scores tie whatever the order of their sums."""
    fraction, exponent = np.frexp(costs)
    return np.ldexp(fraction.round(9), exponent)


def run_trial(batch: Batch, held: np.ndarray, settings: Settings, near: np.ndarray | None, best_loss: float) -> Trial:
    """A run to convergence is abandoned once its held-out loss is clearly above `best_loss` and still rising."""
    shares = batch.shares_in(held)
    looks: list[float] = []
    epoch = 0

    def losses(margins: np.ndarray) -> np.ndarray:
        return (batch.problems.row_losses(margins) * shares).sum(axis=1)

    def hopeless() -> bool:
        return len(looks) > 1 and looks[-1] > max(looks[-2], HOPELESS_RATIO * best_loss)

    def watch(weights: np.ndarray) -> bool:
        nonlocal epoch
        epoch += 1
        if epoch % _EPOCHS_BETWEEN_LOOKS == 0:
            looks.append(losses(batch.problems.margins(weights)).mean())
        return hopeless()

    fits = batch.fit(settings, near, SEARCH_TOLERANCE, watch if settings.runs_to_convergence else None)
    weights = np.concatenate([fit.weights for fit in fits])
    margins = batch.problems.margins(weights)
    metric = batch.sample.task.tuned_on
    scores = np.array([value_of(metric, fold) for fold in batch.held_out(margins, held)], float)
    return Trial(weights, -scores if METRICS[metric].higher_is_better else scores, losses(margins), hopeless())
