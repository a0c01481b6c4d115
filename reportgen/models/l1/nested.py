"""Each fold of the L1 model chooses its settings without the rows that it holds out."""

from itertools import product

import numpy as np

from reportgen.config.schema import Config
from reportgen.data.rows import Folds, Rows
from reportgen.models.l1.fitting import Batch, Settings
from reportgen.models.l1.trials import comparable, run_trial, trial_settings
from reportgen.models.sample import Sample

ONE_INNER_FOLD_FROM = 4000
"""From this many rows, one inner fold is steady enough to choose by. Many classes make each row say more."""
LEAST_GAIN = 2e-4
"""A step along the path that lowers the loss by less, relatively, has gained nothing."""
_PATIENCE = 2


def choose_within_folds(sample: Sample, outer: np.ndarray, config: Config) -> tuple[list[Settings], np.ndarray]:
    """Each outer fold's best settings along a path from strong to weak penalties, and its weights there."""
    inner = _inner_folds(sample.rows, outer, sample.task.outputs, config.seed)
    batch = Batch(sample, inner.fit)
    count, path = len(outer), _path(config)
    chosen = [path[0]] * count
    best_cost, best_loss = np.full((2, count), np.inf)
    best_weights, near, idle = batch.problems.zeros()[:count], None, 0
    for settings in path:
        trial = run_trial(batch, inner.held, settings, near, best_loss.mean())
        near = trial.weights
        cost = comparable(np.nan_to_num(trial.costs).reshape(count, -1).mean(axis=1))
        loss = trial.losses.reshape(count, -1).mean(axis=1)
        better = (cost < best_cost) | ((cost == best_cost) & (loss < best_loss))
        gained = np.mean(best_loss - np.minimum(loss, best_loss)) > LEAST_GAIN * loss.mean()
        for fold in np.flatnonzero(better):
            chosen[fold], best_cost[fold] = settings, cost[fold]
            best_weights[fold] = near.reshape(count, -1, *near.shape[1:])[fold].mean(axis=0)
        best_loss = np.minimum(loss, best_loss)
        idle = 0 if gained or not near[..., :-1].any() else idle + 1
        if settings.runs_to_convergence and idle >= _PATIENCE:
            break
    return chosen, best_weights


def _inner_folds(rows: Rows, outer: np.ndarray, outputs: int, seed: int) -> Folds:
    """The same number of folds within each outer fold's fitting rows."""
    wanted = 1 if len(rows) * max(outputs // 2, 1) >= ONE_INNER_FOLD_FROM else 3
    fit, held = np.zeros((2, len(outer), wanted, len(rows)), bool)
    for fold, mask in enumerate(outer):
        if mask.sum() < 2:
            fit[fold], held[fold] = mask, mask
            continue
        within = rows.take(mask).folds(4 if wanted == 1 else 3, seed=seed)
        last = np.arange(-wanted, 0) % len(within)
        fit[fold][:, mask], held[fold][:, mask] = within.fit[last], within.held[last]
    return Folds(fit.reshape(-1, len(rows)), held.reshape(-1, len(rows)))


def _path(config: Config) -> list[Settings]:
    ranges = config.tuning.space.ranges
    grids = []
    for name, (low, high) in ranges.items():
        steps = int(np.ceil(3 * np.log10(high / low))) + 1
        if len(ranges) == 1:
            grids.append(np.geomspace(high, low, min(steps, 40)))
        elif name == "alpha":
            grids.append(np.geomspace(high, low, min(steps, 7)))
        else:  # on a fixed budget, rates far below the largest barely move the weights
            grids.append(np.geomspace(high, max(low, high / 16), 3))
    return [trial_settings(config, **dict(zip(ranges, map(float, point), strict=True))) for point in product(*grids)]
