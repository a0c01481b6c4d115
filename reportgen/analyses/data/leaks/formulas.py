"""A few numbers whose sum, product or ratio is the target, or is cut into its classes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from sklearn.linear_model import LogisticRegression

from reportgen.analyses.data.leaks.leak import EXACT_WRONG_SHARE, Leak, Outcomes, Suspect
from reportgen.analyses.data.leaks.numbers import looks_made
from reportgen.data.encoding import standardised
from reportgen.data.rows import Rows
from reportgen.data.table import Column
from reportgen.models.metrics import separation

MAX_PARTS, MAX_BOUNDARY_PARTS = 8, 4
FITTED_R2, PLAIN_R2 = 0.999, 0.98
"""Fitted weights leave room for rounding only. Weights of one are no accident, and leave room for a small remainder."""
WEIGHT_TOLERANCE = 0.25
"""A remainder that goes with a part, as a surcharge does with a toll, moves its fitted weight away from one."""
TIMES_LESS_UNEXPLAINED = 4
"""A sum must leave this many times less than its best part does, and than it would without any one part."""
MAX_GAP_SHARE, MIN_COMPLETE_SHARE, ROWS_A_PART = 0.2, 0.6, 10
ROWS_A_SLOPE = 100
"""With fewer rows for each fitted slope, a boundary can thread its way between classes that overlap a little."""
MIN_CLASS_ROWS, MAX_CLASSES = 20, 12
NEARLY_PARTED_AUC = 0.98
"""Least squares comes this close to any clean boundary, which spares most tables the exact and slower fit."""
PARTED_AUC = 0.999
MAX_RANKED_COLUMNS = 300
TINY = 1e-8
"""A share of variance that is the computer's rounding."""


@dataclass(frozen=True, eq=False)
class _Parts:
    """Some columns, as they are or as logarithms, in the rows where all are filled in."""

    way: Literal["sum", "product"]
    names: tuple[str, ...]
    values: np.ndarray
    """(row, part)"""
    target: np.ndarray

    def without(self, name: str) -> Self:
        kept = [position for position, other in enumerate(self.names) if other != name]
        return replace(self, names=tuple(self.names[position] for position in kept), values=self.values[:, kept])


def by_formula(columns: list[Column], outcome: Outcomes) -> Suspect | None:
    numbers = [column for column in columns if column.kind == "number" and column.gaps.mean() < MAX_GAP_SHARE]
    if len(numbers) < 2:
        return None
    names, values = [column.name for column in numbers], np.array([column.values for column in numbers])
    found = _best("sum", names, values, outcome)
    if found or (not outcome.labels and (outcome.y > 0).mean() < MIN_COMPLETE_SHARE):
        return found
    logged = outcome if outcome.labels else Outcomes(_logarithm(outcome.y), ())
    return _best("product", names, _logarithm(values), logged)


def _logarithm(values: np.ndarray) -> np.ndarray:
    return np.log(np.where(values > 0, values, np.nan))


def _best(way: Literal["sum", "product"], names: list[str], values: np.ndarray, outcome: Outcomes) -> Suspect | None:
    known = ~np.isnan(outcome.y)
    candidates = list(_growing(way, names, values[:, known], Outcomes(outcome.y[known], outcome.labels)))
    if outcome.labels:
        leak = _boundary_of_fewest(candidates[: MAX_BOUNDARY_PARTS - 1])
    else:
        leak = next(filter(None, map(_with_fitted_weights, candidates)), None)
        leak = leak or next(filter(None, map(_with_plain_weights, reversed(candidates))), None)
    return Suspect(leak, "exact") if leak else None


def _boundary_of_fewest(candidates: list[_Parts]) -> Leak | None:
    """The first candidate with a boundary, less any part that it can do without."""
    for parts in candidates:
        if leak := _as_boundary(parts):
            fewer = [parts.without(name) for name in parts.names] if len(parts.names) > 2 else []
            return _boundary_of_fewest(fewer) or leak
    return None


def _growing(
    way: Literal["sum", "product"], names: list[str], values: np.ndarray, outcome: Outcomes
) -> Iterator[_Parts]:
    """The two likeliest parts, then the three likeliest, and so on."""
    ranked = rank_by_partial_effect(values, outcome)
    for size in range(2, min(MAX_PARTS, len(ranked)) + 1):
        chosen = np.sort(ranked[:size])
        complete = ~np.isnan(values[chosen]).any(axis=0)
        if complete.sum() < max(ROWS_A_PART * size, MIN_COMPLETE_SHARE * len(complete)):
            return
        yield _Parts(way, tuple(names[i] for i in chosen), values[chosen][:, complete].T, outcome.y[complete])


def rank_by_partial_effect(values: np.ndarray, outcome: Outcomes) -> np.ndarray:
    """Columns (the first axis) by what each adds to the others, since the parts of a sum may each look like noise."""
    usable = np.flatnonzero(np.isnan(values).mean(axis=1) < MAX_GAP_SHARE)
    if not len(usable):
        return usable
    filled = np.nan_to_num([standardised(row) for row in values[usable]])
    filled -= filled.mean(axis=1, keepdims=True)
    filled /= np.maximum(np.linalg.norm(filled, axis=1, keepdims=True), TINY)
    links = filled @ (np.eye(len(outcome.labels))[outcome.y] if outcome.labels else outcome.y[:, None])
    kept = np.argsort(-np.square(links).sum(axis=1), kind="stable")[: min(MAX_RANKED_COLUMNS, len(outcome.y) // 3)]
    inverse = np.linalg.inv(filled[kept] @ filled[kept].T + TINY * np.eye(len(kept)))
    effects = np.square(inverse @ links[kept]).sum(axis=1) / np.diag(inverse)
    return usable[kept[np.argsort(-effects, kind="stable")]]


def _scaled(values: np.ndarray) -> np.ndarray:
    return np.column_stack([standardised(part) for part in values.T])


def _line(values: np.ndarray, target: np.ndarray) -> np.ndarray:
    design = np.column_stack([_scaled(values), np.ones(len(values))])
    return design @ np.linalg.lstsq(design, target, rcond=None)[0]


def _r2(fitted: np.ndarray, target: np.ndarray) -> float:
    return float(1 - (target - fitted).var() / target.var())


def _unexplained(fitted: np.ndarray, target: np.ndarray) -> float:
    """1 - R², or more if most rows fit worse than that: a few huge values can make any line look exact."""
    errors, distances = target - fitted, np.abs(target - np.median(target))
    if not distances.any():
        return 1.0
    typical = np.median(np.abs(errors - np.median(errors))) / np.median(distances[distances > 0])
    return float(max(1 - _r2(fitted, target), typical**2))


def _beats_each_part(parts: _Parts, unexplained: float) -> bool:
    alone = (_unexplained(_line(part[:, None], parts.target), parts.target) for part in parts.values.T)
    return TIMES_LESS_UNEXPLAINED * unexplained < min(alone)


def _with_fitted_weights(parts: _Parts) -> Leak | None:
    line = _line(parts.values, parts.target)
    unexplained = _unexplained(line, parts.target)
    if unexplained > 1 - FITTED_R2 or len(parts.names) < 2:
        return None
    for fewer in map(parts.without, parts.names):
        if _unexplained(_line(fewer.values, fewer.target), fewer.target) <= TIMES_LESS_UNEXPLAINED * unexplained + TINY:
            return _with_fitted_weights(fewer)
    return Leak(parts.way, parts.names, len(parts.target), r2=_r2(line, parts.target))


def _with_plain_weights(parts: _Parts) -> Leak | None:
    """Each part added or taken away once, or their mean. Columns with any other weight belong to the remainder."""
    centred, target = parts.values - parts.values.mean(axis=0), parts.target
    weights = np.linalg.lstsq(centred, target - target.mean(), rcond=None)[0]
    if (np.abs(weights * len(weights) - 1) <= WEIGHT_TOLERANCE).all():
        centred, weights = centred / len(weights), weights * len(weights)
    signs = np.sign(weights) * (np.abs(np.abs(weights) - 1) <= WEIGHT_TOLERANCE)
    remainder = target - centred @ signs
    # A column may have a weight near one by chance. A real part is larger than the remainder.
    signs *= centred.std(axis=0) >= remainder.std() / 2
    if np.count_nonzero(signs) < 2:
        return None
    unexplained = _unexplained(centred @ signs, target)
    if unexplained > 1 - PLAIN_R2 or not _beats_each_part(parts, unexplained):
        return None
    names = tuple(name for name, sign in zip(parts.names, signs, strict=True) if sign)
    return Leak(parts.way, names, len(target), r2=_r2(centred @ signs, target))


def _as_boundary(parts: _Parts) -> Leak | None:
    """Straight boundaries that part each class from the next, and that do not run through empty space."""
    sizes = np.unique(parts.target, return_counts=True)[1]
    least_rows = ROWS_A_SLOPE * (len(parts.names) - 1)
    if sizes.sum() < least_rows or sizes.min() < MIN_CLASS_ROWS or not 2 <= len(sizes) <= MAX_CLASSES:
        return None
    values = _scaled(parts.values)
    order = _in_order_along(values, parts.target)
    line, wrong = _line(values, order), np.zeros(len(order), bool)
    sides = [order > cut for cut in range(order.max())]
    if any(
        (area := separation(line, above, Rows.independent(above))) is None or area.value < NEARLY_PARTED_AUC
        for above in sides
    ):
        return None
    # Where single columns each set a class apart, any sum of them does too.
    if any(_parts_alone(part, above) for part in values.T for above in sides):
        return None
    for above in sides:
        score = line
        if line[above].min() <= line[~above].max():
            model = LogisticRegression(C=1e6, solver="newton-cholesky", max_iter=30).fit(values, above)
            score = model.decision_function(values)
            wrong |= (score > 0) != above
        beside = np.isin(order, [order[~above].max(), order[above].min()])
        if wrong.mean() > EXACT_WRONG_SHARE or not looks_made(score[beside], above[beside]):
            return None
    return Leak("sum_cut" if parts.way == "sum" else "product_cut", parts.names, len(order), wrong=int(wrong.sum()))


def _parts_alone(values: np.ndarray, above: np.ndarray) -> bool:
    area = separation(values, above, Rows.independent(above))
    return area is not None and max(area.value, 1 - area.value) >= PARTED_AUC


def _in_order_along(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The classes, numbered along the direction that parts them best. Their names need not sort that way."""
    code = np.unique(y, return_inverse=True)[1]
    indicators, centred = np.eye(code.max() + 1)[code], values - values.mean(axis=0)
    fitted = centred @ np.linalg.lstsq(centred, indicators / np.sqrt(indicators.sum(axis=0)), rcond=None)[0]
    along = fitted @ np.linalg.eigh(fitted.T @ fitted)[1][:, -1]
    return np.argsort(np.argsort(np.bincount(code, along) / np.bincount(code)))[code]
