"""The rows in tenths, from the highest scores down: how many of the real cases each holds."""

from dataclasses import dataclass

import numpy as np

from reportgen.data.binning import binned
from reportgen.models.metrics import Z_95, Estimate, Predictions, mean_of, share_of, standard_error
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
    tenth, y, clusters = binned(-scores, TENTHS), scored.y.astype(float), scored.rows.clusters
    overall, result = y.mean(), []
    for number in np.unique(tenth):
        inside, so_far = tenth == number, tenth <= number
        outcome = (share_of if task.classes else mean_of)(y[inside], clusters[inside])
        lift = gains = None
        if y.min() >= 0 and overall > 0:
            lift = Estimate(outcome.value / overall, outcome.low / overall, outcome.high / overall)
            gains = (
                share_of(so_far[y > 0], clusters[y > 0])
                if task.classes
                else _share_of_total(y, tenth, number, clusters)
            )
        cases = int(y[inside].sum()) if task.classes else None
        result.append(
            Decile(int(inside.sum()), float(scores[inside].mean()), outcome, cases, lift, float(so_far.mean()), gains)
        )
    return result if len(result) > 1 else None


def _share_of_total(y: np.ndarray, tenth: np.ndarray, number: int, clusters: np.ndarray) -> Estimate:
    """A row that enters the top deciles pushes another out, so it adds only what it has over those at the border."""
    so_far, at_border = tenth <= number, y[(tenth == number) | (tenth == number + 1)].mean()
    share = float(y[so_far].sum() / y.sum())
    influence = ((y - at_border) * so_far + at_border * so_far.mean() - share * y) / y.sum()
    margin = Z_95 * standard_error(influence, clusters)
    return Estimate(share, max(share - margin, 0.0), min(share + margin, 1.0))
