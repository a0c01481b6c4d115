"""Rounding a quantile or a bound of a column, so that a report prints no single row's exact value."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import SupportsFloat

import numpy as np

from reportgen.data.table import Column

MIN_ROWS_TO_NAME = 10
"""A value that this many rows share points to none of them."""
STEPS_IN_BULK = 20
"""The middle 90% of a column spans at least this many steps of rounding, so that quantiles stay apart."""
YEARS = (1500, 2100)
HALVINGS = 12
"""Each halving adds a decimal, so few are needed to step between any values that were written down."""
CALENDAR_REACH = 5
"""How many steps a year or a date may move to get away from a row's own."""
MOST_DIGITS = 13
"""A float holds 15 digits, and halving a step needs the last two."""
STORAGE_ERROR = 1e-7
"""A number that was stored in 32 bits is this far, relatively, from the decimal that it stands for."""


def rounded(column: Column, numbers: Iterable[SupportsFloat], *, inward: bool = False) -> list[float]:
    """For each number, a round one nearby that no row of the column holds, or that at least ten rows share.

    Years and dates stay whole. Where each of them has a row, as in a daily series, the result is merely round.
    With `inward`, no result lies further from the median than its number, so "beyond it" stays true.
    """
    scale = _Scale.of(column)
    return [scale.rounded(float(number), inward) for number in numbers]


def rounded_quantiles(column: Column, shares: Iterable[float], *, inward: bool = False) -> list[float]:
    scale = _Scale.of(column)
    return [scale.rounded(_quantile(scale.ordered, share), inward) for share in shares]


@dataclass(frozen=True, eq=False)
class _Scale:
    ordered: np.ndarray
    median: float
    bulk: float
    is_whole: bool
    is_calendar: bool

    @classmethod
    def of(cls, column: Column) -> "_Scale":
        ordered = np.sort(column.values[~column.gaps])
        low, median, high = (_quantile(ordered, share) for share in (0.05, 0.5, 0.95))
        is_whole = bool((ordered == np.floor(ordered)).all())
        are_years = is_whole and YEARS[0] <= low and high <= YEARS[1]
        are_days = column.kind == "date" and (is_whole or high - low >= STEPS_IN_BULK)
        return cls(ordered, median, high - low, is_whole or are_days, are_years or are_days)

    def rounded(self, number: float, inward: bool) -> float:
        step = self._step(number)
        if self._rows_at(number, step) >= MIN_ROWS_TO_NAME:
            return number
        side = np.sign(number - self.median) if inward else 0
        nearby = [one for one in self._candidates(number, step) if side * (one - number) <= 0]
        if not self.is_calendar:
            nearby.sort(key=lambda one: abs(one - number) > step / 2)
        rows = [self._rows_at(one, step) for one in nearby]
        safe = [one for one, count in zip(nearby, rows, strict=True) if not 0 < count < MIN_ROWS_TO_NAME]
        shared = [one for one, count in zip(nearby, rows, strict=True) if count > 1]
        round_ones = [one for one in nearby if one % (CALENDAR_REACH * step) == 0]
        return (safe or shared or round_ones or nearby)[0]

    def _step(self, number: float) -> float:
        """Two significant digits, or more where the column is narrow. Far from the column, the distance counts."""
        reach = max(self.bulk, abs(number - self.median))
        sizes = [size for size in (abs(number) / 10, reach / STEPS_IN_BULK) if 0 < size < np.inf]
        step = float(10 ** np.floor(np.log10(min(sizes, default=1.0))))
        finest = float(10 ** np.ceil(np.log10(abs(number)) - MOST_DIGITS)) if 0 < abs(number) < np.inf else 0.0
        return max(step, finest, 1.0 if self.is_whole else 0.0)

    def _candidates(self, number: float, step: float) -> Iterator[float]:
        """The roundest first, then the nearest, then the one towards the median."""
        grids = [(step, CALENDAR_REACH)] if self.is_calendar else [(step / 2**k, 1) for k in range(HALVINGS)]
        for size, reach in grids:
            place = round(number / size, 6)
            multiples = range(int(np.floor(place)) - reach, int(np.ceil(place)) + reach + 1)
            # A number on the grid stays or takes a half step: a whole one would tell of another level of a scale.
            near = [k for k in multiples if abs(k - place) < reach or (size < step and abs(k - place) == reach)]
            for k in sorted(near, key=lambda k: (abs(k - place), abs(k * size - self.median))):
                yield float(f"{k * size:.15g}")

    def _rows_at(self, number: float, step: float) -> int:
        margin = STORAGE_ERROR * min(abs(number), 100 * step)
        return int(self.ordered.searchsorted(number + margin, "right") - self.ordered.searchsorted(number - margin))


def _quantile(ordered: np.ndarray, share: float) -> float:
    return float(ordered[min(int(share * len(ordered)), len(ordered) - 1)])
