"""Numbers that stand for "not known", told from real values by the shape of their column."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from reportgen.data.dataset import Dataset
from reportgen.data.table import Column
from reportgen.data.target import spell_number

_NINES = re.compile(r"-?(9+(\.9+)?|9{2,}[78]|8{3,}|7{3,})")
_MIN_ROWS, _MIN_SHARE = 4, 0.002
_SAMPLE, _TREND_SAMPLE, _TREND_COLUMNS = 50_000, 5_000, 100


@dataclass(frozen=True)
class Code:
    value: float
    rows: int
    low: float
    high: float
    """The range that holds 98% of the real values."""
    certain: bool = True
    """If not, a zero might be real, and counts only if it falls in the same rows as a certain code."""


def feature_codes(dataset: Dataset) -> dict[str, list[Code]]:
    numbers = [column for column in dataset.features if column.kind == "number"]
    found = {column.name: codes for column in numbers if (codes := find_codes(column.values))}
    for name, codes in found.items():
        if any(code.value == 0 for code in codes):
            column = dataset.columns[name]
            if _means_none(column, dataset) or _continues_a_trend(column, [c for c in numbers if c.name not in found]):
                codes[:] = [code for code in codes if code.value]
    certain = [dataset.columns[name].values == code.value for name in found for code in found[name] if code.certain]
    for name, codes in found.items():
        zeros = dataset.columns[name].values == 0
        codes[:] = [code for code in codes if code.certain or any(_falls_within(rows, zeros) for rows in certain[:20])]
    return {name: codes for name, codes in found.items() if codes}


def target_codes(dataset: Dataset) -> tuple[list[Code], np.ndarray]:
    """The target's codes, judged on training rows, and a mask of all rows that hold one."""
    target, y = dataset.target, dataset.train.y
    if not target.labels:
        codes = [code for code in find_codes(y) if code.certain and code.value]
        return codes, np.isin(target.y, [code.value for code in codes])
    coded = [i for i, label in enumerate(target.labels) if _NINES.fullmatch(label) and abs(float(label)) >= 99]
    others = [label for i, label in enumerate(target.labels) if i not in coded]
    if len(others) < 2 or not all(re.fullmatch(r"-?\d\d?|\D+", label) for label in others):
        coded = []
    return [Code(float(target.labels[i]), int((y == i).sum()), 0, 0) for i in coded], np.isin(target.y, coded)


def find_codes(values: np.ndarray) -> list[Code]:
    """Piles of one value that stand apart at either end; there may be several, such as -9 and -8."""
    filled = values[~np.isnan(values)]
    distinct, counts = np.unique(filled, return_counts=True)
    found: list[Code] = []
    for end in (1, -1):
        for size in (1, 2, 3):
            piles, rest = np.split(np.arange(len(distinct))[::end], [size])
            if len(rest) < 3 or counts[piles].min() < max(_MIN_ROWS, _MIN_SHARE * len(filled)):
                break
            judged = [_judge(distinct[pile], counts[pile], distinct[rest], counts[rest]) for pile in piles]
            if all(judged) and (size == 1 or all(code and code.value for code in judged)):
                found += filter(None, judged)
                distinct, counts = np.delete(distinct, piles), np.delete(counts, piles)
                break
    return found


def _judge(value: float, rows: int, rest: np.ndarray, counts: np.ndarray) -> Code | None:
    """`rest` holds the other distinct values, the nearest first."""
    share_within = np.cumsum(counts) / counts.sum()
    near, quarter, median, three_quarters, far = rest[np.searchsorted(share_within, [0.01, 0.25, 0.5, 0.75, 0.99])]
    gap, span = abs(rest[0] - value), abs(far - near)
    step = abs(rest[min(9, len(rest) - 1)] - rest[0]) / min(9, len(rest) - 1)
    many, share = len(rest) >= 10, rows / (rows + counts.sum())
    code = Code(float(value), int(rows), float(min(near, far)), float(max(near, far)))

    if value == 0:
        if rest[0] < 0 or len(rest) < 15 or gap < 3 * step or gap < 0.04 * median:
            return None
        # Real zeros (no purchase, no garage) are common, and the rest then reaches down towards them.
        far_below = median > 3 * (three_quarters - quarter)
        if (share <= 0.22 and near >= 0.2 * median) or (share <= 0.5 and far_below):
            return code
        return Code(0.0, code.rows, code.low, code.high, certain=False) if share <= 0.6 else None
    if value < 0 <= rest[0] and value % 1 == 0:  # the one negative value of a column that has no others
        stands_apart = gap > 1.5 * step or (many and (rows > 2 * counts[0] or counts[0] > 3 * rows) and rest[0] == 0)
        return code if stands_apart and (many or gap > span) else None
    if _NINES.fullmatch(spell_number(value)):
        return code if gap > (2 * step if many else 0) and gap >= (0.25 if many else 1) * span else None
    return code if many and gap > 1.5 * span and gap > 10 * step and value % 1 == 0 else None


def _means_none(column: Column, dataset: Dataset) -> bool:
    """Zeros are real if a level of another column marks the same rows, as "no garage" does for a garage's area."""
    zeros = column.values[:_SAMPLE] == 0
    for other in dataset.features:
        values = other.values[:_SAMPLE]
        if other is column or not zeros.any():
            continue
        marked = values == np.sort(values[zeros])[zeros.sum() // 2]
        same_rows = (marked & zeros).sum() >= 0.9 * (marked | zeros).sum()
        if same_rows and values[marked][0] >= 0 and (not other.is_numeric or len(np.unique(values)) <= 10):
            return True
    return False


def _continues_a_trend(column: Column, others: list[Column]) -> bool:
    """Zeros are real if their rows are at the low end of a related column too; a gap would leave them ordinary."""
    values = column.values[:_TREND_SAMPLE]
    zeros, real = values == 0, values > 0
    for other in others[:_TREND_COLUMNS] if zeros.any() else ():
        rank = pd.Series(other.values[:_TREND_SAMPLE]).rank(pct=True).fillna(0.5).to_numpy() - 0.5
        link = np.corrcoef(pd.Series(values[real]).rank(), rank[real])[0, 1]
        if abs(link) >= 0.5 and np.sign(link) * np.quantile(rank[zeros], 0.5 + 0.25 * np.sign(link)) < -0.3:
            return True
    return False


def _falls_within(coded: np.ndarray, zeros: np.ndarray) -> bool:
    shared = int((coded & zeros).sum())
    return shared >= 0.9 * coded.sum() and special.bdtrc(shared - 1, int(coded.sum()), zeros.mean()) < 1e-6
