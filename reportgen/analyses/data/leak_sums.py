"""A few numbers whose weighted sum or product is the target, or is cut into its classes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn.linear_model import LogisticRegression

from reportgen.data.encoding import standardised
from reportgen.data.table import Column
from reportgen.models.metrics import separation
from reportgen.models.sample import Sample

MAX_PARTS, MAX_BOUNDARY_PARTS = 8, 4
EXACT_FOR_NUMBERS, EXACT_FOR_CLASSES = 0.9995, 0.99
"""The R² that leaves room for rounding and nothing else."""
MAX_GAP_SHARE = 0.2
MIN_BOUNDARY_ROWS, MIN_CLASS_ROWS, MAX_CLASSES = 100, 20, 12
_ROWS, _COLUMNS = 3000, 300


@dataclass(frozen=True)
class Formula:
    form: Literal["sum", "product", "boundary"]
    columns: tuple[str, ...]


def find_combination(columns: list[Column], sample: Sample) -> Formula | None:
    """`columns` hold the sample's rows."""
    numbers = [column for column in columns if column.kind == "number" and column.gaps.mean() < MAX_GAP_SHARE]
    if len(numbers) < 2:
        return None
    rows, classes = sample.rows.sample(_ROWS), sample.task.classes
    y, raw = sample.rows.y[rows], np.array([column.values[rows] for column in numbers])
    attempts: list[tuple[Literal["sum", "product"], np.ndarray, np.ndarray]] = [("sum", raw, y)]
    if not classes and y.min() > 0:
        attempts.append(("product", np.log(np.where(raw > 0, raw, np.nan)), np.log(y)))
    for form, values, target in attempts:
        values = np.array([standardised(row) for row in values])
        ranked = _rank_by_partial_effect(values, sample.task.indicators(target).astype(float))
        for size in range(1, min(MAX_PARTS, len(ranked)) + 1):
            complete = ~np.isnan(values[ranked[:size]]).any(axis=0)
            if complete.sum() < max(10 * size, 0.6 * len(y)):
                break
            parts, outcome = values[ranked[:size]][:, complete].T, target[complete]
            if classes:
                outcome = _in_order_along(parts, outcome)
            fit = _linear_fit(parts, outcome)
            if size == 1:
                if fit >= EXACT_FOR_CLASSES:
                    break  # one column does it alone, and has been judged by its value
                continue
            names = tuple(numbers[i].name for i in sorted(ranked[:size]))
            if fit >= (EXACT_FOR_CLASSES if classes else EXACT_FOR_NUMBERS):
                return Formula(form, names)
            if 0 < classes <= MAX_CLASSES and size <= MAX_BOUNDARY_PARTS and _cuts_cleanly(parts, outcome):
                return Formula("boundary", names)
    return None


def _rank_by_partial_effect(values: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Columns by what each adds to all the others, since the parts of a sum may each look like noise."""
    usable = np.flatnonzero(np.isnan(values).mean(axis=1) < MAX_GAP_SHARE)
    filled = np.nan_to_num(values[usable])
    filled -= filled.mean(axis=1, keepdims=True)
    filled /= np.maximum(np.linalg.norm(filled, axis=1, keepdims=True), 1e-30)
    links = filled @ targets.T
    kept = np.argsort(-np.square(links).sum(axis=1), kind="stable")[: min(_COLUMNS, targets.shape[1] // 3)]
    inverse = np.linalg.inv(filled[kept] @ filled[kept].T + 1e-8 * np.eye(len(kept)))
    effects = np.square(inverse @ links[kept]).sum(axis=1) / np.diag(inverse)
    return usable[kept[np.argsort(-effects, kind="stable")]]


def _in_order_along(parts: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The classes, numbered along the direction that parts them best. Their names need not sort that way."""
    code = np.unique(y, return_inverse=True)[1]
    indicators, centred = np.eye(code.max() + 1)[code], parts - parts.mean(axis=0)
    fitted = centred @ np.linalg.lstsq(centred, indicators / np.sqrt(indicators.sum(axis=0)))[0]
    along = fitted @ np.linalg.eigh(fitted.T @ fitted)[1][:, -1]
    return np.argsort(np.argsort(np.bincount(code, along) / np.bincount(code)))[code]


def _fitted_line(parts: np.ndarray, target: np.ndarray) -> np.ndarray:
    design = np.column_stack([parts, np.ones(len(parts))])
    return design @ np.linalg.lstsq(design, target)[0]


def _linear_fit(parts: np.ndarray, target: np.ndarray) -> float:
    """R², or less if most rows fit worse than that: a few huge values can make any line look exact."""
    errors, distances = target - _fitted_line(parts, target), np.abs(target - np.median(target))
    if not distances.any():
        return 0.0
    typical = np.median(np.abs(errors)) / np.median(distances[distances > 0])
    return float(1 - max(errors.var() / target.var(), typical**2))


def _cuts_cleanly(parts: np.ndarray, order: np.ndarray) -> bool:
    """Whether straight boundaries part each class from the next with at most one error in a thousand."""
    if len(order) < MIN_BOUNDARY_ROWS or np.bincount(order, minlength=2).min() < MIN_CLASS_ROWS:
        return False
    line, sides = _fitted_line(parts, order), [order > cut for cut in range(order.max())]
    # Least squares comes close to such boundaries, so it spares most tables the exact and slower fit.
    if any((area := separation(line, above)) is None or area.value < 0.98 for above in sides):
        return False
    model = LogisticRegression(C=1e6, solver="newton-cholesky", max_iter=30)
    return all(model.fit(parts, above).score(parts, above) >= 0.999 for above in sides)
