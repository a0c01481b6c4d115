"""Numbers that stand for "not known", told from real values by the shape of their column."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from reportgen.analyses.data.real_zeros import continue_a_trend, is_an_amount, mean_none, shared_with_real_zeros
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
BULK = (0.01, 0.99)
"""The real values' range is read between these quantiles."""
MIN_OTHER_VALUES, MOST_CODES_AT_AN_END = 3, 3
SMALLEST_NINES, SMALLEST_NINES_AMID_VALUES = 99, 999
"""A class 9, or a price of 99, is ordinary."""
LONE_SPIKE_SHARE = 0.01
TOGETHER, NO_COINCIDENCE = 0.9, 1e-6
"""A certain code vouches for doubtful zeros when this share of its rows are theirs too, at this p-value."""


class Gap(NamedTuple):
    """How far a pile must lie from the nearest other value: in usual steps between values, and in ranges."""

    steps: float
    ranges: float


# The less a number looks like a code, the further off it has to be.
NEGATIVE_GAP, NINES_GAP, SPIKE_GAP, ANY_NUMBER_GAP = Gap(1.5, 0), Gap(2, 0.25), Gap(5, 0.1), Gap(10, 1.5)
LIKE_ITS_NEIGHBOUR = (1 / 3, 2)
"""The rows of a real -1, as a multiple of the rows of the zero beside it."""

ZERO_MIN_VALUES, ZERO_MAX_SHARE = 15, 0.6
ZERO_GAP_STEPS, ZERO_GAP_MEDIANS = 3, 0.04
"""Values that run right down to zero make it one of them."""
LONG_TAIL = 1.5
"""An upper tail is long when it reaches this many times as far from the median as the lower one."""


class ZeroLimits(NamedTuple):
    """For zeros to be a code for certain: their largest share, and the least that the real values keep from zero."""

    share: float
    low_in_medians: float


# The more a column is shaped like an amount, wide and with a long tail, the likelier its zeros are real.
VERY_NARROW_ZEROS, NARROW_ZEROS = ZeroLimits(0.5, 0), ZeroLimits(0.35, 0)
WIDE_ZEROS, LONG_TAILED_ZEROS = ZeroLimits(0.1, 1 / 5), ZeroLimits(0.1, 1 / 3)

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
        low, first, median, third, high = np.sort(_quantiles(rest, counts, [*BULK, 0.25, 0.5, 0.75]))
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

    @property
    def span(self) -> float:
        return self.code.high - self.code.low

    def lies_beyond(self, gap: Gap) -> bool:
        return self.gap > max(gap.steps * self.step, gap.ranges * self.span)


def feature_sentinels(dataset: Dataset) -> dict[str, list[Sentinel]]:
    numbers = [column for column in dataset.with_role("feature", "score") if column.kind == "number"]
    found = {column.name: codes for column in numbers if (codes := find_sentinels(column.values))}
    uncoded = [column for column in numbers if column.name not in found]
    for name, codes in found.items():
        column = dataset.columns[name]
        has_zero = any(code.value == 0 for code in codes)
        if has_zero and _zeros_are_real(column, dataset.features, uncoded):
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
    nines = [i for i, label in enumerate(target.labels) if _NINES.fullmatch(label)]
    coded = [i for i in nines if abs(float(target.labels[i])) >= SMALLEST_NINES]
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
        for size in range(1, MOST_CODES_AT_AN_END + 1):
            piles, rest = np.split(np.arange(len(distinct))[::end], [size])
            if len(rest) < MIN_OTHER_VALUES or counts[piles].min() < fewest:
                break
            judged = [_judge(Pile.of(distinct[pile], counts[pile], distinct[rest], counts[rest])) for pile in piles]
            if all(judged) and (size == 1 or all(code and code.value for code in judged)):
                found += filter(None, judged)
                distinct, counts = np.delete(distinct, piles), np.delete(counts, piles)
                break
    return found + _lone_spike(distinct, counts)


def is_nines(value: float) -> bool:
    return bool(_NINES.fullmatch(spell_number(value)))


def is_a_usual_code(value: float) -> bool:
    """Such as 999 or -9999, which hardly any measurement hits by chance."""
    return abs(value) >= SMALLEST_NINES_AMID_VALUES and is_nines(value)


def as_written(value: float) -> int | float:
    """As a file and a config spell it: 999, not 999.0."""
    return int(value) if value % 1 == 0 and abs(value) < 1e15 else float(value)


def _judge(pile: Pile) -> Sentinel | None:
    value, many = pile.code.value, pile.others >= MANY_VALUES
    if value == 0:
        return _judge_zero(pile)
    if value < 0 <= pile.nearest and value % 1 == 0:  # the one negative value of a column that has no others
        fewest, most = LIKE_ITS_NEIGHBOUR
        breaks_the_run = pile.nearest == 0 and not fewest <= pile.code.rows / pile.nearest_rows <= most
        apart = pile.lies_beyond(NEGATIVE_GAP)
        is_code = (apart or pile.is_spike or breaks_the_run) if many else (apart and pile.gap > pile.span)
    elif is_nines(value):
        is_code = pile.lies_beyond(NINES_GAP) if many else pile.gap >= pile.span
    else:
        far = pile.lies_beyond(ANY_NUMBER_GAP)
        # A column that was clipped piles up at its end too, but then the other values reach right up to the pile.
        spike_apart = value < 0 and pile.is_spike and pile.lies_beyond(SPIKE_GAP)
        is_code = many and value % 1 == 0 and (far or spike_apart)
    return pile.code if is_code else None


def _judge_zero(pile: Pile) -> Sentinel | None:
    """Real zeros (no purchase, no garage) are common among amounts, which are wide and have a long upper tail."""
    code, median = pile.code, pile.median
    apart = pile.gap >= max(ZERO_GAP_STEPS * pile.step, ZERO_GAP_MEDIANS * median)
    if pile.nearest < 0 or pile.others < ZERO_MIN_VALUES or not apart or pile.share > ZERO_MAX_SHARE:
        return None
    if pile.quartile_range < NARROW * median:
        limits = VERY_NARROW_ZEROS if pile.quartile_range < VERY_NARROW * median else NARROW_ZEROS
    else:
        limits = LONG_TAILED_ZEROS if code.high - median > LONG_TAIL * (median - code.low) else WIDE_ZEROS
    return replace(code, certain=bool(pile.share <= limits.share and code.low >= limits.low_in_medians * median))


def _zeros_are_real(column: Column, features: list[Column], uncoded: list[Column]) -> bool:
    return (
        is_an_amount(column)
        or mean_none(column, features)
        or shared_with_real_zeros(column, uncoded)
        or continue_a_trend(column, uncoded)
    )


def _lone_spike(distinct: np.ndarray, counts: np.ndarray) -> list[Sentinel]:
    """A usual code in the midst of real values shows as the column's only spike. Prices have many, at 99 and 999."""
    if len(distinct) < 5 * MANY_VALUES:
        return []
    runner_up, top = np.argsort(np.where(distinct == 0, 0, counts))[-2:]
    value, rows = distinct[top], counts[top]
    if value % 1 or rows < max(2 * SPIKE, SPIKE * counts[runner_up], LONE_SPIKE_SHARE * counts.sum()):
        return []
    nines = is_nines(value) and not -SMALLEST_NINES < value < SMALLEST_NINES_AMID_VALUES
    if not (nines or distinct[0] < value < 0):
        return []
    low, high = _quantiles(np.delete(distinct, top), np.delete(counts, top), [*BULK])
    return [Sentinel(float(value), int(rows), float(low), float(high))]


def _zero_is_no_outcome(dataset: Dataset) -> bool:
    """Zero is a common real outcome (no claim, no sale), so the target has to keep further from it than a feature."""
    rows, y = dataset.train.index, dataset.train.y
    first, median, third = np.quantile(y[y != 0], [0.25, 0.5, 0.75])
    features = [column.take(rows) for column in dataset.features]
    target = Column(dataset.target.name, "number", y)
    return third - first < VERY_NARROW * median and not (is_an_amount(target) or mean_none(target, features))


def _quantiles(distinct: np.ndarray, counts: np.ndarray, shares: list[float]) -> np.ndarray:
    return distinct[np.searchsorted(np.cumsum(counts) / counts.sum(), shares)]


def _falls_within(coded: np.ndarray, zeros: np.ndarray) -> bool:
    shared = int((coded & zeros).sum())
    p_value = special.bdtrc(shared - 1, int(coded.sum()), zeros.mean())
    return bool(shared >= TOGETHER * coded.sum() and p_value < NO_COINCIDENCE)
