"""Parts of the data where the model does worse than it expects to."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from reportgen.analyses import inflation
from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.model.measurements import ModelMeasurements
from reportgen.analyses.statistics import binned, group_means
from reportgen.checks.finding import Finding, warn_if
from reportgen.checks.model import needed
from reportgen.data.rows import Rows
from reportgen.data.table import Column
from reportgen.errors import NotAssessed
from reportgen.models.metrics import Predictions

MAX_ROWS, MAX_CELLS = 20_000, 2_000_000
MIN_ROWS, MIN_SHARE, MAX_SHARE = 20, 0.03, 0.5
CLASS_RATIO, NUMBER_RATIO = 1.5, 2.0
"""How many times the expected loss a weak segment has. Noise in a number is seldom even, so that needs more."""
MIN_EXCESS_BRIER = 0.03
FOREST_RATIO = 1.6
"""A forest with this much more loss inside a segment than outside shows that its rows are hard for any model."""
_BINS = 10


@dataclass(frozen=True, eq=False)
class Segment:
    """The weakest segment of one column."""

    column: Column
    rows: np.ndarray
    z: float
    ratio: float
    searched: int


def weak_segment(probe: DataMeasurements, evidence: ModelMeasurements) -> Iterator[Finding]:
    model, features, task = needed(evidence.audited), probe.dataset.features, probe.task
    if task.classes and not model.has_probabilities:
        raise NotAssessed("no_probabilities")
    cv = model.cv.take(model.cv.rows.once())
    cv = cv.take(cv.rows.sample(int(np.clip(MAX_CELLS // len(features), 2000, MAX_ROWS))))
    if len(cv.rows) < 4 * MIN_ROWS:
        raise NotAssessed("too_few_rows")
    loss = task.row_loss(cv.y, cv.values)
    if not task.classes:
        loss = np.minimum(loss, np.quantile(loss, 0.98))  # one wild miss is an outlier, not a segment
    by_row = np.column_stack([np.ones(len(loss)), loss, *_expectation(cv, loss)])

    segments = [_weakest(column.take(cv.rows.index), by_row, bool(task.classes)) for column in features]
    searched = sum(one.searched for one in segments)
    weak = [one for one in segments if one.z > 0 and special.ndtr(-one.z) * searched < probe.limits.significance]
    muted = probe.muted("weak-segment")
    if worst := max(weak, key=lambda one: (one.column.name not in muted, one.z), default=None):
        column = probe.dataset.columns[worst.column.name]
        facts = _describe(probe, column, worst.column.values[worst.rows]) | _errors(cv, worst.rows)
        facts |= {"ratio": worst.ratio, "searched": searched}
        facts["one_of_many"] = not model.name and _is_one_of_many(probe, cv.rows, worst.rows)
        yield Finding("weak-segment", warn_if(not facts["one_of_many"]), (column.name,), facts)


def _is_one_of_many(probe: DataMeasurements, rows: Rows, inside: np.ndarray) -> bool:
    """Whether the segment is only where a line fits worst: a forest copes there, and wins elsewhere too."""
    segment = rows.index[inside]
    sample = probe.experiment.encode(rows.take(rows.sample(inflation.MAX_ROWS)))
    forest = inflation.forest_predictions(sample)
    loss, in_segment = probe.task.row_loss(forest.y, forest.values), np.isin(forest.rows.index, segment)
    if loss[in_segment].mean() >= FOREST_RATIO * loss[~in_segment].mean():
        return False
    rest = sample.take(~np.isin(sample.rows.index, segment))
    lead = inflation.skill(rest, inflation.forest_predictions(rest)) - inflation.skill(
        rest, inflation.linear_predictions(rest)
    )
    return lead >= probe.limits.score_gap


def _weakest(column: Column, by_row: np.ndarray, has_classes: bool) -> Segment:
    """`by_row` holds a one, the loss, its expectation and its variance for each row."""
    bins = binned(column.values, _BINS) if column.is_numeric else column.values + 1
    by_bin = group_means(bins, by_row) * np.bincount(bins)[:, None]
    runs = _runs(len(by_bin), bool(column.gaps.any())) if column.is_numeric else None
    inside = by_bin if runs is None else runs @ by_bin
    rows, observed, promised, variance = inside.T
    other_rows, other_observed, other_promised, _ = np.maximum(by_row.sum(axis=0) - inside, 1e-12).T

    # Measured against the other rows, so that a model that is too sure everywhere has no weak segment.
    elsewhere = np.maximum(other_observed / other_promised, 1.0 if has_classes else 0.0)
    ratio = observed / np.maximum(promised * elsewhere, 1e-12)
    # On a square-root scale, since a sum of a few large losses is skewed.
    z = 2 * (np.sqrt(ratio) - 1) * promised / np.sqrt(np.maximum(variance * (1 + rows / other_rows), 1e-12))

    usable = (rows >= max(MIN_ROWS, MIN_SHARE * len(by_row))) & (rows <= MAX_SHARE * len(by_row))
    if has_classes:
        matters = (ratio >= CLASS_RATIO) & (observed - promised >= MIN_EXCESS_BRIER * rows)
    else:
        matters = ratio >= NUMBER_RATIO
    z = np.where(usable & matters, z, 0)
    top = int(z.argmax())
    members = bins == top if runs is None else runs[top][bins]
    return Segment(column, members, z[top], observed[top] / max(promised[top], 1e-12), int(usable.sum()))


def _expectation(cv: Predictions, loss: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's expected loss and its variance: by the model's own probabilities, or among like predictions."""
    if cv.values.ndim == 1:
        alike = binned(cv.values, int(np.clip(len(loss) // 100, 2, 10)))
        expected = group_means(alike, loss[:, None])[alike, 0]
        return expected, group_means(alike, np.square(loss - expected)[:, None])[alike, 0]
    p = cv.values
    squares = np.square(p).sum(axis=1)
    return 1 - squares, 4 * ((p**3).sum(axis=1) - squares**2) + 0.1 * (1 - squares) + 1e-3


def _runs(bins: int, last_is_gaps: bool) -> np.ndarray:
    """(segment, bin): every run of neighbouring bins."""
    first, last = np.triu_indices(bins)
    runs = (np.arange(bins) >= first[:, None]) & (np.arange(bins) <= last[:, None])
    return runs[(last < bins - 1) | (first == last)] if last_is_gaps else runs


def _describe(probe: DataMeasurements, column: Column, values: np.ndarray) -> dict[str, Any]:
    if (column.is_numeric and np.isnan(values[0])) or (not column.is_numeric and values[0] < 0):
        return {"where": "gaps"}
    if column.is_numeric and probe.privacy.shows_values(column):
        low, high = float(values.min()), float(values.max())
        side = "equal" if low == high else "up_to" if low <= np.nanquantile(column.values, 0.02) else "between"
        side = "from" if side == "between" and high >= np.nanquantile(column.values, 0.98) else side
        return {
            "where": side,
            "kind": column.kind,
            "low": None if side == "up_to" else low,
            "high": None if side == "from" else high,
        }
    level = None if column.is_numeric else probe.privacy.named_levels(column).get(int(values[0]))
    return {"where": "unnamed"} if level is None else {"where": "level", "level": level}


def _errors(cv: Predictions, mask: np.ndarray) -> dict[str, Any]:
    errors = np.abs(cv.values - cv.y) if cv.values.ndim == 1 else cv.called != cv.y
    return {
        "rows": int(mask.sum()),
        "share": mask.mean(),
        "error_inside": errors[mask].mean(),
        "error_outside": errors[~mask].mean(),
    }
