"""Bayesian search of the L1 model's settings. scikit-optimize is used here and nowhere else."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.config.schema import Config
from reportgen.models.experiment import folds_of
from reportgen.models.l1.fitting import Batch, Settings
from reportgen.models.l1.trials import Trial, comparable, run_trial, trial_settings
from reportgen.models.metrics import METRICS
from reportgen.models.sample import Sample

OPENING_TRIALS = 8
SETTLED = 1e-3
"""A trial this close to the best score, relatively, is as good as the best."""
LATE_SHARE = 0.9
"""A search that first reaches its best score later than this might have gone further."""
_CANDIDATES = 400
_GRID = 50


@dataclass(frozen=True)
class TrialResult:
    settings: dict[str, float]
    score: float
    abandoned: bool


@dataclass(frozen=True, eq=False)
class Surface:
    """What the Gaussian process expects of the score on a grid: one axis a parameter, in the order of the ranges."""

    axes: list[np.ndarray]
    expected: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True, eq=False)
class Tuning:
    metric: str
    ranges: dict[str, list[float]]
    trials: list[TrialResult]
    best_index: int
    settings: Settings
    weights: np.ndarray
    surface: Surface | None
    rows: int

    @property
    def best(self) -> TrialResult:
        return self.trials[self.best_index]

    @property
    def best_so_far(self) -> np.ndarray:
        better = np.maximum if METRICS[self.metric].higher_is_better else np.minimum
        return better.accumulate([trial.score for trial in self.trials])

    @property
    def settled_after(self) -> int:
        """The first trial within a thousandth of the best score."""
        return int(np.argmax(np.isclose(self.best_so_far, self.best.score, rtol=SETTLED))) + 1

    @property
    def still_improving(self) -> bool:
        return self.settled_after > LATE_SHARE * len(self.trials)


def tune(sample: Sample, config: Config) -> Tuning:
    ranges, metric = config.tuning.space.ranges, sample.task.tuned_on
    folds = folds_of(sample.rows, config)
    batch = Batch(sample, folds.fit)
    sign = -1 if METRICS[metric].higher_is_better else 1
    perfect = -1.0 if sign < 0 else 0.0
    optimizer = _optimizer(len(ranges), config.seed)
    opening = _opening(len(ranges), min(OPENING_TRIALS, config.tuning.calls))
    points: list[list[float]] = []
    trials: list[Trial] = []
    costs: list[float] = []

    def values_at(point: list[float]) -> dict[str, float]:
        pairs = zip(ranges.items(), point, strict=True)
        return {name: float(f"{low * (high / low) ** share:.4g}") for (name, (low, high)), share in pairs}

    for call in range(config.tuning.calls):
        point = opening[call] if call < len(opening) else optimizer.ask()
        near = trials[np.abs(np.subtract(points, point)).sum(axis=1).argmin()].weights if trials else None
        best_loss = min((trial.losses.mean() for trial in trials), default=np.inf)
        trials.append(run_trial(batch, folds.held, trial_settings(config, **values_at(point)), near, best_loss))
        points.append(point)
        costs.append(float(np.nan_to_num(np.nanmean(trials[-1].costs))))
        # The surrogate models the log of the distance from a perfect score, so that bad trials do not drown good ones.
        floor = 0.01 * abs(costs[0] - perfect) or 1e-12
        optimizer.tell(point, float(np.log(costs[-1] - perfect + floor)))

    rounded = comparable(np.array(costs))
    best = min(range(len(trials)), key=lambda i: (rounded[i], round(trials[i].losses.mean(), 6), points[i]))
    surface = _surface(optimizer.models[-1], ranges, sign, perfect, floor) if optimizer.models else None
    results = [
        TrialResult(values_at(point), sign * cost, trial.abandoned)
        for point, cost, trial in zip(points, costs, trials, strict=True)
    ]
    settings = trial_settings(config, **results[best].settings)
    return Tuning(metric, ranges, results, best, settings, trials[best].weights.mean(axis=0), surface, len(sample))


def _surface(surrogate: Any, ranges: dict[str, list[float]], sign: int, perfect: float, floor: float) -> Surface:
    """The surrogate's mean and two deviations either side, turned back from log distances into scores."""
    grid = np.meshgrid(*[np.linspace(0, 1, _GRID)] * len(ranges), indexing="ij")
    mean, spread = surrogate.predict(np.column_stack([axis.ravel() for axis in grid]), return_std=True)
    expected, low, high = (
        sign * (np.maximum(np.exp(mean + sign * z * spread) - floor, 0) + perfect).reshape(grid[0].shape)
        for z in (0, -2, 2)
    )
    return Surface([np.geomspace(first, last, _GRID) for first, last in ranges.values()], expected, low, high)


def _optimizer(dimensions: int, seed: int) -> Any:
    """It searches the unit cube, which stands for the logarithms of the ranges."""
    from skopt import Optimizer
    from skopt.learning import GaussianProcessRegressor
    from skopt.learning.gaussian_process.kernels import ConstantKernel, Matern

    kernel = ConstantKernel(1.0, (0.01, 100)) * Matern(np.full(dimensions, 0.3), (0.05, 10), nu=2.5)
    surrogate = GaussianProcessRegressor(kernel, alpha=1e-4, normalize_y=True)
    return Optimizer(
        [(0.0, 1.0)] * dimensions,
        surrogate,
        n_initial_points=OPENING_TRIALS,
        acq_func="EI",
        acq_func_kwargs={"xi": 0.001},
        acq_optimizer="sampling",
        acq_optimizer_kwargs={"n_points": _CANDIDATES * dimensions},
        model_queue_size=1,
        random_state=seed,
    )


def _opening(dimensions: int, count: int) -> list[list[float]]:
    """Evenly spread trials, from the top of the first range down, so that each can start from the one before."""
    first = np.linspace(1, 0, count) if count > 2 else np.linspace(1, 0, count + 2)[1:-1]
    second = 1 - (np.arange(count)[::-1] * 3 % count) / max(count - 1, 1)
    return np.column_stack([first, second])[:, :dimensions].tolist()
