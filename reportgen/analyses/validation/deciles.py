"""The rows in tenths, from the highest scores down: how many of the real cases each holds."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.data.rows import Rows
from reportgen.models.intervals import Estimate, Measured, interval
from reportgen.models.metrics import Predictions
from reportgen.models.tasks import Task

TENTHS, MIN_ROWS = 10, 100
"""With fewer rows, a tenth would describe a handful of people."""


@dataclass(frozen=True)
class Decile:
    rows: int
    mean_score: float
    outcome: Estimate
    """The share of real cases, or the mean outcome."""
    cases: int | None
    lift: Estimate | None
    """`outcome` over that of all rows. Like `gains`, it needs outcomes that are never negative."""
    share_of_rows: float
    gains: Estimate | None
    """The share of all cases, or of the outcomes' total, in this decile and those above. So is `share_of_rows`."""


def deciles(scored: Predictions, task: Task) -> list[Decile] | None:
    """Equal scores stay together, so there may be fewer than ten, and of uneven size."""
    if (scores := task.height(scored.values)) is None or len(scores) < MIN_ROWS:
        return None
    rows, y = scored.rows, scored.y.astype(float)
    tenth, total, result = rows.bins(-scores, TENTHS), rows.weight @ y, []
    before = np.zeros(len(y))
    for number, mean_score in enumerate(rows.means_by(tenth, scores).tolist()):
        inside, so_far, down_to_here = tenth == number, tenth <= number, _parts_of_total(y, tenth, number, rows)
        own, before, has_total = down_to_here - before, down_to_here, y.min() >= 0 and total > 0
        size, mean = rows.mean(inside), rows.means_by(tenth, y)[number]
        influence = rows.weight * (own / size - mean) / rows.weight.sum()
        outcome = interval(Measured(mean, influence, inside), rows, "share" if task.classes else "any")
        lift = _share_of_total(own, y, rows).mapped(partial(np.multiply, 1 / size)) if has_total else None
        gains = _share_of_total(down_to_here, y, rows) if has_total else None
        cases = round(rows.relative_weight @ (y * inside) * rows.count_scale) if task.classes else None
        count = round(size * rows.total_count)
        result.append(Decile(count, mean_score, outcome, cases, lift, float(rows.mean(so_far)), gains))
    return result if len(result) > 1 else None


def _parts_of_total(y: np.ndarray, tenth: np.ndarray, number: int, rows: Rows) -> np.ndarray:
    """Each row's part in the outcomes of the deciles down to this one.

    A row that enters those deciles pushes another out, so it adds only what it has over the rows at the border.
    """
    so_far, border = tenth <= number, (tenth == number) | (tenth == number + 1)
    at_border = np.average(y[border], weights=rows.weight[border])
    return (y - at_border) * so_far + at_border * rows.mean(so_far)


def _share_of_total(parts: np.ndarray, y: np.ndarray, rows: Rows) -> Estimate:
    share = round(rows.weight @ parts / (total := rows.weight @ y), 14)
    return interval(Measured(share, rows.weight * (parts - share * y) / total, y), rows, "share")
