"""Parts of the data where the model does worse than it expects to."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import special

from reportgen.analyses.evidence import Evidence
from reportgen.checks.finding import Finding, NotAssessed
from reportgen.checks.model import needed
from reportgen.checks.probe import Probe
from reportgen.checks.statistics import binned, group_means
from reportgen.data.table import Column
from reportgen.models.metrics import Predictions

MAX_ROWS, MAX_CELLS = 20_000, 2_000_000
MIN_ROWS, MIN_SHARE, MAX_SHARE = 20, 0.03, 0.5
_BINS = 10


def weak_segment(probe: Probe, evidence: Evidence) -> Iterator[Finding]:
    model, features = needed(evidence.audited), probe.dataset.features
    if probe.task.classes and not model.has_probabilities:
        raise NotAssessed("no_probabilities")
    cv = model.cv.take(model.cv.rows.once())
    cv = cv.take(cv.rows.sample(int(np.clip(MAX_CELLS // len(features), 2000, MAX_ROWS))))
    if len(cv.rows) < 4 * MIN_ROWS:
        raise NotAssessed("too_few_rows")
    loss = probe.task.row_loss(cv.y, cv.values)
    # One wild miss is an outlier, not a segment.
    loss = loss if probe.task.classes else np.minimum(loss, np.quantile(loss, 0.98))
    expected, variance = _expectation(cv, loss)
    sums = np.column_stack([np.ones(len(loss)), loss, expected, variance])
    min_ratio = 1.5 if probe.task.classes else 2.0

    searched, best = 0, None
    for column in features:
        values = column.values[cv.rows.index]
        bins = binned(values, _BINS) if column.is_numeric else values + 1
        by_bin = group_means(bins, sums) * np.bincount(bins)[:, None]
        members = _segments(len(by_bin), column.is_numeric, bool(column.is_numeric and np.isnan(values).any()))
        inside = by_bin if members is None else members @ by_bin
        rows, observed, promised, spread = inside.T
        outside = np.maximum(sums.sum(axis=0) - inside, 1e-12).T
        usable = (rows >= max(MIN_ROWS, MIN_SHARE * len(loss))) & (rows <= MAX_SHARE * len(loss))
        searched += usable.sum()
        # Measured against the other rows, so that a model that is too sure everywhere has no weak segment.
        elsewhere = np.maximum(outside[1] / outside[2], 1.0 if probe.task.classes else 0.0)
        ratio = observed / np.maximum(promised * elsewhere, 1e-12)
        # On a square-root scale, since a sum of a few large losses is skewed.
        z = 2 * (np.sqrt(ratio) - 1) * promised / np.sqrt(np.maximum(spread * (1 + rows / outside[0]), 1e-12))
        z = np.where(
            usable & (ratio >= min_ratio) & (observed - promised >= 0.03 * rows * bool(probe.task.classes)), z, 0
        )
        if z.max() > (best[0] if best else 0):
            top = int(z.argmax())
            best = (
                z[top],
                column,
                bins == top if members is None else members[top][bins],
                observed[top] / promised[top],
            )
    if best and special.ndtr(-best[0]) * searched < probe.limits.significance:
        _, column, mask, ratio = best
        facts = _describe(probe, column, column.values[cv.rows.index][mask]) | _errors(cv, mask)
        yield Finding("weak-segment", "warning", (column.name,), facts | {"ratio": ratio, "searched": int(searched)})


def _expectation(cv: Predictions, loss: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's expected loss and its variance: by the model's own probabilities, or among like predictions."""
    if cv.values.ndim == 1:
        alike = binned(cv.values, int(np.clip(len(loss) // 100, 2, 10)))
        expected = group_means(alike, loss[:, None])[alike, 0]
        return expected, group_means(alike, np.square(loss - expected)[:, None])[alike, 0]
    p = cv.values
    squares = np.square(p).sum(axis=1)
    return 1 - squares, 4 * ((p**3).sum(axis=1) - squares**2) + 0.1 * (1 - squares) + 1e-3


def _segments(bins: int, ordered: bool, last_is_gaps: bool) -> np.ndarray | None:
    """(segment, bin): every run of neighbouring bins. None where each level is a segment of its own."""
    if not ordered:
        return None
    first, last = np.triu_indices(bins)
    runs = (np.arange(bins) >= first[:, None]) & (np.arange(bins) <= last[:, None])
    return runs[(last < bins - 1) | (first == last)] if last_is_gaps else runs


def _describe(probe: Probe, column: Column, values: np.ndarray) -> dict[str, Any]:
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
