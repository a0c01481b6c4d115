"""How far a column lies from a stored summary, in each respect that the summary describes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from reportgen.analyses.shift.comparison import Shift, Tally, compare
from reportgen.data.privacy import MAX_LEVELS_TO_NAME
from reportgen.data.rows import effective_size
from reportgen.data.table import Column
from reportgen.history import summaries
from reportgen.history.summaries import MIN_ROWS, ColumnSummary

Aspect = Literal["gaps", "numbers", "levels", "mix", "repeats", "size"]

HALF = 0.5
LEAST_CROWDING = 0.03
"""Among many levels, the root of the chance to match must move this far, as when 3% of the rows take one new value."""
LEAST_RATIO = 1.5
"""And the chance must change by this factor, since many levels come and go by nature."""
FEW_COMPANIONS = 20
"""Where a row shares its value with fewer others, the levels are things such as customers, and not kinds."""


@dataclass(frozen=True)
class Distance:
    aspect: Aspect
    distance: float
    p_value: float
    before: float
    now: float
    """The share of the gaps, of `level`, or of the values up to `cut`; for repeats, the chance that two rows match."""
    level: str | None = None
    cut: float | None = None
    medians: tuple[float, float] | None = None

    @property
    def rose(self) -> bool:
        return bool(self.now < self.before if self.aspect in ("numbers", "size") else self.now > self.before)


def distances(before: ColumnSummary, rows: int, column: Column) -> Iterator[Distance]:
    """`rows` is the number of rows that `before` was made from."""
    filled, total = int((~column.gaps).sum()), len(column.values)
    missing = before.missing_share or 1 - before.filled / rows, summaries.missing_share(column) or 1 - filled / total
    worth = 1.0 if column.weight is None else _worth_of_a_row(column.weight)
    old, new = (Tally(np.array([1 - share, share]), n * worth) for share, n in zip(missing, (rows, total), strict=True))
    shift = compare(old, new, ordered=False)
    yield Distance("gaps", shift.distance, shift.p_value, old.shares[1], new.shares[1])
    if min(filled, before.filled) < MIN_ROWS:
        return
    if before.cuts and column.is_numeric:
        yield _in_numbers(before, column)
    if before.levels and not column.is_numeric:
        yield _in_shares(before, before.shares, summaries.shares_of_levels(before.levels, column), column)
    if before.magnitude is not None and column.is_numeric:
        yield _in_size(before.magnitude, before.filled, column)
    if before.matches:
        yield _in_repeats(before.matches, before.filled, summaries.value_counts(column))
        if before.buckets and not column.is_numeric and not is_sparse(before):
            yield _in_shares(before, before.buckets, summaries.shares_of_buckets(len(before.buckets), column), column)


def is_sparse(summary: ColumnSummary) -> bool:
    if summary.matches is None:
        return False
    return summary.matches[0] * summary.filled < FEW_COMPANIONS and summary.matches[0] < 1 / MAX_LEVELS_TO_NAME


def _worth_of_a_row(weight: np.ndarray) -> float:
    """Both nights have the same column of weights, so tonight's show what the stored rows are worth too."""
    return effective_size(weight) / len(weight)


def _compared(before: ColumnSummary, old: np.ndarray, new: np.ndarray, column: Column) -> Shift:
    weight = summaries.weights_of_filled(column)
    sides, worth = ((old, before.filled), (new, len(weight))), _worth_of_a_row(weight)
    first, second = [Tally(np.append(shares, max(1 - shares.sum(), 0)), rows * worth) for shares, rows in sides]
    return compare(first, second, ordered=column.is_numeric)


def _in_numbers(before: ColumnSummary, column: Column) -> Distance:
    old, new = np.array(before.shares), summaries.shares_up_to(before.cuts, column)
    shift = _compared(before, np.diff(old, prepend=0), np.diff(new, prepend=0), column)
    median = np.nanmedian(column.values) if column.weight is None else summaries.quantiles_of(column, [HALF])[0]
    most, medians = int(np.abs(new - old).argmax()), (before.median or 0, float(median))
    return Distance(
        "numbers", shift.distance, shift.p_value, old[most], new[most], cut=before.cuts[most], medians=medians
    )


def _in_shares(before: ColumnSummary, old: list[float], new: np.ndarray, column: Column) -> Distance:
    shift, most = _compared(before, np.array(old), new, column), int(np.abs(new - old).argmax())
    if not before.levels:  # a bucket's share is not told
        return Distance("mix", shift.distance, shift.p_value, 0, 0)
    return Distance("levels", shift.distance, shift.p_value, old[most], new[most], level=before.levels[most])


def _in_size(magnitude: int, rows: int, column: Column) -> Distance:
    """At least half of the values lay below the next power of ten, and at most half below the stored one."""
    sizes = np.abs(column.values[~column.gaps])
    below, below_next = ((sizes < 10.0**power).mean() for power in (magnitude, magnitude + 1))
    share = float(np.clip(HALF, below, below_next))
    shift = compare(Tally(np.array([HALF, HALF]), rows), Tally(np.array([share, 1 - share]), len(sizes)), ordered=True)
    return Distance("size", shift.distance, shift.p_value, HALF, share)


def _in_repeats(matches: tuple[float, float], rows: int, counts: np.ndarray) -> Distance:
    """For even levels, one less the ratio of the two chances to match is the share of rows that changed level."""
    filled, now = int(counts.sum()), summaries.chances_to_match(counts)
    old, new = matches[0], now[0]
    variance = _variance(matches, rows) + max(_variance(matches, filled), _variance(now, filled))
    p_value = 2 * special.ndtr(-abs(new - old) / np.sqrt(variance)) if variance else float(old == new)
    ratio = _ratio(old, new)
    if min(old, new) < 1 / MAX_LEVELS_TO_NAME:
        # A table that grows by new customers thins out, while each row keeps as many companions as before.
        ratio = max(ratio, _ratio(old * (rows - 1), new * (filled - 1)))
        if ratio > 1 / LEAST_RATIO or abs(np.sqrt(new) - np.sqrt(old)) < LEAST_CROWDING:
            ratio = 1
    return Distance("repeats", 1 - ratio, p_value, old, new)


def _variance(matches: tuple[float, float], rows: int) -> float:
    """Of the chance that two rows match, as Simpson gives it."""
    two, three = matches
    return (4 * (rows - 2) * max(three - two**2, 0) + 2 * (two - two**2)) / (rows * (rows - 1))


def _ratio(first: float, second: float) -> float:
    return min(first, second) / max(first, second) if first or second else 1.0
