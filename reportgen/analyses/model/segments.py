"""Parts of the data where the model does worse than it expects to."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import special

from reportgen.analyses import inflation
from reportgen.data.binning import binned, group_means
from reportgen.data.dataset import Dataset
from reportgen.data.privacy import Privacy
from reportgen.data.rounding import rounded
from reportgen.data.table import Column
from reportgen.errors import NotAssessed
from reportgen.models.experiment import MIN_SAMPLE_ROWS, Experiment
from reportgen.models.metrics import Predictions
from reportgen.models.tasks import PerTask, Task

Where = Literal["gaps", "level", "unnamed", "equal", "up_to", "from", "between"]

MAX_ROWS, MAX_CELLS = 20_000, 2_000_000
MIN_ROWS, MIN_SHARE, MAX_SHARE = 20, 0.03, 0.5
LOSS_RATIO = PerTask(classes=1.5, numbers=2.0)
"""How many times the expected loss a weak segment has. Noise in a number is seldom even, so that needs more."""
LEAST_EXCESS = PerTask(classes=0.03, numbers=-np.inf)
"""In the Brier score, since a multiple of a tiny loss is still tiny. An error in the target's unit has no floor."""
LEAST_ELSEWHERE = PerTask(classes=1.0, numbers=0.0)
"""Predicted probabilities imply an expected loss. Doing better than that elsewhere is not held against a segment."""
WORSE_ERRORS = 1.25
"""A segment is called unreliable only if the model also errs this many times as much there as elsewhere."""
OPEN_END = 0.02
"""A segment that reaches this close to an end of its column is told as "at most" or "at least"."""
KEPT_SHARE = 0.4
"""A model copes with a segment if it keeps this much of the gain over guessing that it has on the other rows."""
_BINS = 10


@dataclass(frozen=True, eq=False)
class Segment:
    """The weakest segment of one column."""

    column: Column
    predictions: Predictions
    inside: np.ndarray
    """A mask of the predictions' rows."""
    z: float
    ratio: float
    searched: int
    error_inside: float
    error_outside: float

    @property
    def p_value(self) -> float:
        return special.ndtr(-self.z)


def weakest_segments(dataset: Dataset, task: Task, held_out: Predictions) -> list[Segment]:
    cv = held_out.take(held_out.rows.once())
    cv = cv.take(cv.rows.sample(int(np.clip(MAX_CELLS // len(dataset.features), MIN_SAMPLE_ROWS, MAX_ROWS))))
    if len(cv.rows) < 4 * MIN_ROWS:
        raise NotAssessed("too_few_rows")
    by_row = np.column_stack([np.ones(len(cv.rows)), *task.loss_against_expectation(cv), task.row_error(cv)])
    by_row *= cv.rows.relative_weight[:, None] ** [1, 1, 1, 2, 1]  # a variance goes with the square of the weight
    return [_weakest(column, task, cv, by_row) for column in dataset.features]


def copes(task: Task, predictions: Predictions, inside: np.ndarray) -> bool:
    rows = predictions.rows
    own, guessing = (rows.weight * task.row_loss(rows.y, one.values) for one in (predictions, task.guess(rows, rows)))
    here, elsewhere = (1 - own[part].sum() / max(guessing[part].sum(), 1e-300) for part in (inside, ~inside))
    return bool(here >= KEPT_SHARE * elsewhere > 0)


def is_where_a_line_fits_worst(experiment: Experiment, segment: Segment) -> bool:
    """Whether the reference model copes inside the segment, and beats a linear model elsewhere too."""
    rows = segment.predictions.rows
    members, sample = rows.index[segment.inside], experiment.encode(rows.take(rows.sample(inflation.MAX_ROWS)))
    flexible = inflation.reference_predictions(sample)
    if not copes(experiment.task, flexible, np.isin(flexible.rows.index, members)):
        return False
    rest = sample.take(~np.isin(sample.rows.index, members))
    flexible, linear = inflation.reference_predictions(rest), inflation.linear_predictions(rest)
    gain = inflation.check_score(rest, flexible) - inflation.check_score(rest, linear)
    return gain >= experiment.config.checks.thresholds.score_gap


def _weakest(whole: Column, task: Task, cv: Predictions, by_row: np.ndarray) -> Segment:
    """`by_row` holds a one, the loss, its expectation, its variance and the error for each row, all weighted."""
    column = whole.take(cv.rows.index)
    bins = binned(column.values, _BINS) if column.is_numeric else column.values + 1
    by_bin = group_means(bins, by_row) * np.bincount(bins)[:, None]
    runs = _runs(len(by_bin), bool(column.gaps.any())) if column.is_numeric else None
    inside = by_bin if runs is None else runs @ by_bin
    rows, observed, expected, variance, errors = inside.T
    other_rows, other_observed, other_expected, _, other_errors = np.maximum(by_row.sum(axis=0) - inside, 1e-12).T

    # Measured against the other rows, so that a model that is too sure everywhere has no weak segment.
    elsewhere = np.maximum(other_observed / other_expected, LEAST_ELSEWHERE[task])
    ratio = observed / np.maximum(expected * elsewhere, 1e-12)
    # On a square-root scale, since a sum of a few large losses is skewed.
    z = 2 * (np.sqrt(ratio) - 1) * expected / np.sqrt(np.maximum(variance * (1 + rows / other_rows), 1e-12))

    usable = (rows >= MIN_SHARE * len(by_row)) & (rows <= MAX_SHARE * len(by_row))
    usable &= (np.bincount(bins) if runs is None else runs @ np.bincount(bins)) >= MIN_ROWS
    matters = (ratio >= LOSS_RATIO[task]) & ((observed - expected) / np.maximum(rows, 1) >= LEAST_EXCESS[task])
    error_inside, error_outside = errors / np.maximum(rows, 1), other_errors / other_rows
    matters &= error_inside >= WORSE_ERRORS * error_outside
    z = np.where(usable & matters, z, 0)
    top = int(z.argmax())
    members = bins == top if runs is None else runs[top][bins]
    return Segment(
        whole,
        cv,
        members,
        z[top],
        observed[top] / max(expected[top], 1e-12),
        int(usable.sum()),
        error_inside[top],
        error_outside[top],
    )


def _runs(bins: int, last_is_gaps: bool) -> np.ndarray:
    """(segment, bin): every run of neighbouring bins."""
    first, last = np.triu_indices(bins)
    runs = (np.arange(bins) >= first[:, None]) & (np.arange(bins) <= last[:, None])
    return runs[(last < bins - 1) | (first == last)] if last_is_gaps else runs


def bounds_of(segment: Segment, privacy: Privacy) -> dict[str, Any]:
    """Where the segment lies, as far as that may be told."""
    column = segment.column
    part = column.take(segment.predictions.rows.index[segment.inside])
    if part.gaps[0]:
        return {"where": "gaps"}
    if not (column.is_numeric and privacy.shows_values(column)):
        level = None if column.is_numeric else privacy.named_levels(column).get(int(part.values[0]))
        return {"where": "unnamed"} if level is None else {"where": "level", "level": level}
    low, high = part.values.min(), part.values.max()
    bottom, top = np.nanquantile(column.values, [OPEN_END, 1 - OPEN_END])
    exact = {"low": low, "high": high}
    where = "equal" if low == high else "up_to" if low <= bottom else "from" if high >= top else "between"
    ends = {end: exact[end] for end in {"up_to": ["high"], "from": ["low"]}.get(where, exact)}
    shown = dict(zip(ends, rounded(column, ends.values()), strict=True))
    return {"where": where, "is_rounded": shown != ends, **shown}
