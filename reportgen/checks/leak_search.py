"""Columns that give the target away: by their value, by being filled in, or in an exact combination."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import special
from sklearn.linear_model import LogisticRegression

from reportgen.checks.pricing import by_forest, by_line, skill
from reportgen.data.dataset import Dataset
from reportgen.data.encoding import standardised
from reportgen.data.hashing import codes
from reportgen.data.table import Column
from reportgen.models.linear import Sample
from reportgen.models.metrics import separation

MAX_PARTS = 8
_COMBINATION_ROWS, _COMBINATION_COLUMNS = 3000, 300


@dataclass(frozen=True)
class Leak:
    way: Literal["value", "recoding", "missingness", "combination"]
    columns: tuple[str, ...]
    facts: dict[str, Any]


def find_leaks(dataset: Dataset, sample: Sample, alone: dict[str, float]) -> list[Leak]:
    """`alone` is each feature's skill by itself."""
    columns = [column.take(sample.rows.index) for column in dataset.features]
    once = sample.rows.once()
    leaks = [
        Leak("missingness", (column.name,), facts)
        for column in columns
        if (
            facts := _filled_for_one_outcome(
                column.gaps[once], sample.rows.y[once], dataset.target.labels, len(columns)
            )
        )
    ]
    leaks += _by_value(_unsuspected(columns, leaks), sample, alone, leaks)
    # Leaks come in families that hide one another, so look again once one is set aside.
    while len(leaks) < 50 and (leak := _by_combination(_unsuspected(columns, leaks), sample, leaks)):
        leaks.append(leak)
    return leaks


def leaked(leaks: list[Leak]) -> list[str]:
    return [name for leak in leaks for name in leak.columns]


def _unsuspected(columns: list[Column], leaks: list[Leak]) -> list[Column]:
    names = set(leaked(leaks))
    return [column for column in columns if column.name not in names]


def _others_reach(sample: Sample, without: list[str], enough: float = 1.0) -> float:
    """The better of a linear model and a forest. The slow forest is spared if the line already reaches `enough`."""
    rest = sample.without(without)
    linear = skill(rest, by_line(rest))
    return linear if linear >= enough else max(linear, skill(rest, by_forest(rest)))


def _filled_for_one_outcome(
    gaps: np.ndarray, y: np.ndarray, labels: tuple[str, ...], tests: int
) -> dict[str, Any] | None:
    if min(gaps.sum(), (~gaps).sum()) < 8:
        return None
    if not labels:
        area = separation(y, gaps)
        if area is None or abs(area.value - 0.5) < 0.45 or min(gaps.mean(), 1 - gaps.mean()) < 0.03:
            return None
        return {"filled": int((~gaps).sum()), "blank": int(gaps.sum())} | {
            "median_filled": float(np.median(y[~gaps])),
            "median_blank": float(np.median(y[gaps])),
        }
    for state, marked in (("filled", ~gaps), ("blank", gaps)):
        label = np.bincount(y[marked]).argmax()
        own = y == label
        hits, strays = int((marked & own).sum()), int((marked & ~own).sum())
        one_sided = (
            strays / (~own).sum() <= 0.05 * hits / own.sum() and strays <= 0.1 * hits and hits >= 0.1 * own.sum()
        )
        if one_sided and special.bdtr(strays, hits + strays, 1 - own.mean()) < 1e-5 / tests:
            counts = {"hits": hits, "rows": int(own.sum()), "strays": strays, "other_rows": int((~own).sum())}
            return {"state": state, "label": labels[label], **counts}
    return None


def _by_value(columns: list[Column], sample: Sample, alone: dict[str, float], known: list[Leak]) -> list[Leak]:
    task, y = sample.task, sample.rows.y

    def all_but_gives_it_away(column: Column) -> bool:
        few_values = task.classes and alone[column.name] >= 0.94 and codes(column.values).max() < 2 * task.classes
        return bool(few_values) or alone[column.name] >= 0.97

    suspects = list(filter(all_but_gives_it_away, columns))
    if not suspects:
        return []
    # All suspects are set aside together: each would otherwise vouch for the others.
    names = [column.name for column in suspects]
    others = _others_reach(sample, leaked(known) + names, enough=max(alone[name] for name in names))
    only_columns = len(suspects) == len(columns)
    leaks = []
    for column in suspects:
        own_error, others_error = 1 - alone[column.name], 1 - others
        far_beyond = others_error >= max(3 * own_error, 0.1 if task.classes > 2 else 0.05) and not only_columns
        exact = own_error <= 0.005 and others_error >= max(10 * own_error, 0.003)
        value, label = codes(column.values), codes(y)
        recoding = value.max() == label.max() == codes(value * (label.max() + 1) + label).max() < len(y) / 2
        if recoding or far_beyond or exact:
            facts = {"alone": alone[column.name], "others": others}
            leaks.append(Leak("recoding" if recoding else "value", (column.name,), facts))
    return leaks


def _by_combination(columns: list[Column], sample: Sample, known: list[Leak]) -> Leak | None:
    task = sample.task
    numbers = [column for column in columns if column.kind == "number" and column.gaps.mean() < 0.2]
    if len(numbers) < 2:
        return None
    rows = sample.rows.sample(_COMBINATION_ROWS)
    y, raw = sample.rows.y[rows], np.array([column.values[rows] for column in numbers])
    attempts = [("sum", raw, y.astype(float))]
    if not task.classes and y.min() > 0:
        attempts.append(("product", np.log(np.where(raw > 0, raw, np.nan)), np.log(y)))
    for form, values, target in attempts:
        values = np.array([standardised(row) for row in values])
        ranked = _rank_by_partial_effect(values, target)
        for size in range(2, min(MAX_PARTS, len(ranked)) + 1):
            parts = values[ranked[:size]]
            complete = ~np.isnan(parts).any(axis=0)
            if complete.sum() < max(10 * size, 0.6 * len(y)):
                break
            parts, outcome = parts[:, complete].T, target[complete]
            exact = _linear_fit(parts, outcome) >= (0.99 if task.classes else 0.9995)
            if not exact and not (task.classes == 2 and size <= 3 and _separates(parts, outcome)):
                continue
            names = tuple(numbers[i].name for i in sorted(ranked[:size]))
            others = _others_reach(sample, leaked(known) + list(names))
            if _linear_fit(parts[:, :1], outcome) >= 0.99 or 1 - others < (0.003 if exact else 0.1):
                break
            return Leak("combination", names, {"form": form if exact else "boundary", "others": others})
    return None


def _rank_by_partial_effect(values: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Columns by what each adds to all the others, since the parts of a sum may each look like noise."""
    usable = np.flatnonzero(np.isnan(values).mean(axis=1) < 0.2)
    filled = np.nan_to_num(values[usable])
    filled -= filled.mean(axis=1, keepdims=True)
    filled /= np.maximum(np.linalg.norm(filled, axis=1, keepdims=True), 1e-30)
    link = filled @ (target - target.mean())
    kept = np.argsort(-np.abs(link), kind="stable")[: min(_COMBINATION_COLUMNS, len(target) // 3)]
    inverse = np.linalg.inv(filled[kept] @ filled[kept].T + 1e-8 * np.eye(len(kept)))
    return usable[kept[np.argsort(-np.square(inverse @ link[kept]) / np.diag(inverse), kind="stable")]]


def _linear_fit(parts: np.ndarray, target: np.ndarray) -> float:
    """R², or less if most rows fit worse than that: a few huge values can make any line look exact."""
    design = np.column_stack([parts, np.ones(len(parts))])
    errors = target - design @ np.linalg.lstsq(design, target)[0]
    distances = np.abs(target - np.median(target))
    if not distances.any():
        return 0.0
    return float(
        1 - max(errors.var() / target.var(), (np.median(np.abs(errors)) / np.median(distances[distances > 0])) ** 2)
    )


def _separates(parts: np.ndarray, y: np.ndarray) -> bool:
    """Whether a straight boundary parts the two classes without one error."""
    if len(y) < 100 or min(y.sum(), (1 - y).sum()) < 20:
        return False
    rough = separation(parts @ np.linalg.lstsq(parts - parts.mean(axis=0), y)[0], y == 1)
    if rough is None or rough.value < 0.98:
        return False
    margins = LogisticRegression(C=1e6, solver="newton-cholesky", max_iter=30).fit(parts, y).decision_function(parts)
    return bool(((margins > 0) != y).mean() <= 0.001)
