"""Numbers that stand for "not known", told from real values by the shape of their column."""

import re
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from reportgen.analyses.data.real_zeros import continue_a_trend, mean_none
from reportgen.data.dataset import Dataset
from reportgen.data.table import Column
from reportgen.sources.cells import spell_number

MIN_ROWS, MIN_SHARE = 4, 0.002
MANY_VALUES = 10
"""With fewer different values, a column is a scale or a short count, and each of its values is a pile."""
SPIKE = 5
"""A spike holds this many times the rows of the values that it is compared with."""
NARROW, VERY_NARROW = 0.45, 1 / 3
"""The interquartile range, as a share of the median, of a measurement that keeps well away from zero."""
_NINES = re.compile(r"-?(9+(\.9+)?|9{2,}[78]|8{3,}|7{3,})")
_CODES_COMPARED = 20


@dataclass(frozen=True)
class Sentinel:
    value: float
    rows: int
    low: float
    high: float
    """The range that holds 98% of the real values."""
    certain: bool = True
    """If not, a zero might be real, and counts only if it falls in the same rows as a certain code."""


@dataclass(frozen=True)
class Pile:
    """One value at an end of a column, and how the other values lie as seen from it."""

    code: Sentinel
    share: float
    others: int
    """How many different values the rest has."""
    nearest: float
    nearest_rows: int
    is_spike: bool
    step: float
    """The usual distance between the values next to it."""
    median: float
    quartile_range: float

    @classmethod
    def of(cls, value: float, rows: int, rest: np.ndarray, counts: np.ndarray) -> "Pile":
        """`rest` holds the other distinct values, the nearest first."""
        low, first, median, third, high = np.sort(_quantiles(rest, counts, [0.01, 0.25, 0.5, 0.75, 0.99]))
        neighbours = rest[:MANY_VALUES]
        return cls(
            code=Sentinel(float(value), int(rows), float(low), float(high)),
            share=rows / (rows + counts.sum()),
            others=len(rest),
            nearest=rest[0],
            nearest_rows=counts[0],
            is_spike=rows >= SPIKE * counts[:MANY_VALUES].max(),
            step=np.ptp(neighbours) / (len(neighbours) - 1),
            median=median,
            quartile_range=third - first,
        )

    @property
    def gap(self) -> float:
        return abs(self.nearest - self.code.value)


def feature_sentinels(dataset: Dataset) -> dict[str, list[Sentinel]]:
    numbers = [column for column in dataset.features if column.kind == "number"]
    found = {column.name: codes for column in numbers if (codes := find_sentinels(column.values))}
    uncoded = [column for column in numbers if column.name not in found]
    for name, codes in found.items():
        column = dataset.columns[name]
        has_zero = any(code.value == 0 for code in codes)
        if has_zero and (mean_none(column, dataset.features) or continue_a_trend(column, uncoded)):
            found[name] = [code for code in codes if code.value]
    certain = [dataset.columns[name].values == code.value for name in found for code in found[name] if code.certain]
    for name, codes in found.items():
        zeros = dataset.columns[name].values == 0
        if not any(_falls_within(rows, zeros) for rows in certain[:_CODES_COMPARED]):
            found[name] = [code for code in codes if code.certain]
    return {name: codes for name, codes in found.items() if codes}


def target_sentinels(dataset: Dataset) -> tuple[list[Sentinel], np.ndarray]:
    """The target's codes, judged on training rows, and a mask of all rows that hold one."""
    target, y = dataset.target, dataset.train.y
    if not target.labels:
        codes = [code for code in find_sentinels(y) if code.certain and (code.value or _zero_is_no_outcome(dataset))]
        return codes, np.isin(target.y, [code.value for code in codes])
    coded = [i for i, label in enumerate(target.labels) if _NINES.fullmatch(label) and abs(float(label)) >= 99]
    others = [label for i, label in enumerate(target.labels) if i not in coded]
    if len(others) < 2 or not all(re.fullmatch(r"-?\d\d?|\D+", label) for label in others):
        coded = []
    return [Sentinel(float(target.labels[i]), int((y == i).sum()), 0, 0) for i in coded], np.isin(target.y, coded)


def find_sentinels(values: np.ndarray) -> list[Sentinel]:
    """Piles of one value that stand apart at either end (there may be several, such as -9 and -8), or one spike."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    fewest = max(MIN_ROWS, MIN_SHARE * counts.sum())
    found: list[Sentinel] = []
    for end in (1, -1):
        for size in (1, 2, 3):
            piles, rest = np.split(np.arange(len(distinct))[::end], [size])
            if len(rest) < 3 or counts[piles].min() < fewest:
                break
            judged = [_judge(Pile.of(distinct[pile], counts[pile], distinct[rest], counts[rest])) for pile in piles]
            if all(judged) and (size == 1 or all(code and code.value for code in judged)):
                found += filter(None, judged)
                distinct, counts = np.delete(distinct, piles), np.delete(counts, piles)
                break
    return found + _lone_spike(distinct, counts)


def as_written(value: float) -> int | float:
    """As a file and a config spell it: 999, not 999.0."""
    return int(value) if value % 1 == 0 and abs(value) < 1e15 else float(value)


def _judge(pile: Pile) -> Sentinel | None:
    value, many, span = pile.code.value, pile.others >= MANY_VALUES, pile.code.high - pile.code.low
    if value == 0:
        return _judge_zero(pile)
    if value < 0 <= pile.nearest and value % 1 == 0:  # the one negative value of a column that has no others
        # Next to a zero, a real -1 would have about as many rows as the zero has.
        breaks_the_run = pile.nearest == 0 and not 1 / 3 <= pile.code.rows / pile.nearest_rows <= 2
        apart = pile.gap > 1.5 * pile.step
        is_code = (apart or pile.is_spike or breaks_the_run) if many else (apart and pile.gap > span)
    elif _NINES.fullmatch(spell_number(value)):
        is_code = pile.gap > max(2 * pile.step, span / 4) if many else pile.gap >= span
    else:
        far = pile.gap > max(1.5 * span, 10 * pile.step)
        # A column that was clipped piles up at its end too, but then the other values reach right up to the pile.
        spike_apart = value < 0 and pile.is_spike and pile.gap > max(span / 10, 5 * pile.step)
        is_code = many and value % 1 == 0 and (far or spike_apart)
    return pile.code if is_code else None


def _judge_zero(pile: Pile) -> Sentinel | None:
    """Real zeros (no purchase, no garage) are common among amounts, which are wide and have a long upper tail."""
    code, median = pile.code, pile.median
    if pile.nearest < 0 or pile.others < 15 or pile.gap < max(3 * pile.step, 0.04 * median) or pile.share > 0.6:
        return None
    if pile.quartile_range < NARROW * median:
        certain = pile.share <= (0.5 if pile.quartile_range < VERY_NARROW * median else 0.35)
    elif code.high - median > 1.5 * (median - code.low):
        certain = pile.share <= 0.1 and code.low >= median / 3
    else:
        certain = pile.share <= 0.25 and code.low >= median / 5
    return replace(code, certain=bool(certain))


def _lone_spike(distinct: np.ndarray, counts: np.ndarray) -> list[Sentinel]:
    """A usual code in the midst of real values shows as the column's only spike. Prices have many, at 99 and 999."""
    if len(distinct) < 5 * MANY_VALUES:
        return []
    runner_up, top = np.argsort(np.where(distinct == 0, 0, counts))[-2:]
    value, rows = distinct[top], counts[top]
    if value % 1 or rows < max(2 * SPIKE, SPIKE * counts[runner_up], 0.01 * counts.sum()):
        return []
    nines = _NINES.fullmatch(spell_number(value)) and not -99 < value < 999
    if not (nines or distinct[0] < value < 0):
        return []
    low, high = _quantiles(np.delete(distinct, top), np.delete(counts, top), [0.01, 0.99])
    return [Sentinel(float(value), int(rows), float(low), float(high))]


def _zero_is_no_outcome(dataset: Dataset) -> bool:
    """Zero is a common real outcome (no claim, no sale), so the target has to keep further from it than a feature."""
    rows, y = dataset.train.index, dataset.train.y
    first, median, third = np.quantile(y[y != 0], [0.25, 0.5, 0.75])
    features = [column.take(rows) for column in dataset.features]
    return third - first < VERY_NARROW * median and not mean_none(Column(dataset.target.name, "number", y), features)


def _quantiles(distinct: np.ndarray, counts: np.ndarray, shares: list[float]) -> np.ndarray:
    return distinct[np.searchsorted(np.cumsum(counts) / counts.sum(), shares)]


def _falls_within(coded: np.ndarray, zeros: np.ndarray) -> bool:
    shared = int((coded & zeros).sum())
    return shared >= 0.9 * coded.sum() and special.bdtrc(shared - 1, int(coded.sum()), zeros.mean()) < 1e-6
