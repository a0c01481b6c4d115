"""How the test rows differ from the training rows, column by column."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from reportgen.analyses.data.likeness import ranks
from reportgen.analyses.data.outliers import NOTE_RARITY, beyond_the_tail, swamp
from reportgen.analyses.shift.comparison import bins_of_numbers, compare, tallies
from reportgen.data.dataset import Dataset
from reportgen.data.rounding import rounded
from reportgen.data.rows import Rows
from reportgen.data.table import Column
from reportgen.errors import NotAssessed

MAX_ROWS, MIN_ROWS = 20_000, 15
STRETCHES, MIN_STRETCH_ROWS, CHANCE_MEMORY = 20, 3, 2
"""Among 20 stretches of independent rows, the estimate of the memory seldom exceeds 2."""
QUANTILES = (0.1, 0.5, 0.9)


@dataclass(frozen=True)
class ColumnShift:
    aspect: Literal["gaps", "numbers", "levels"]
    distance: float
    p_value: float
    shares: tuple[float, float] | None = None
    """Of the gaps, or of the level that moved most: in training, and in test."""
    level: int | None = None


@dataclass(frozen=True, eq=False)
class UnseenLevels:
    rows: np.ndarray
    """A mask of the test rows whose level no training row has."""
    independent_rows: int
    expected: bool
    """Whether some training level is seen just once, so that new ones are to be expected too."""
    p_value: float


def compared_sides(dataset: Dataset, min_units: int = MIN_ROWS) -> tuple[Rows, Rows]:
    train, test = (rows.take(rows.sample(MAX_ROWS)) for rows in (dataset.train, dataset.test))
    if min(len(train.once()), len(test.once())) < min_units:
        raise NotAssessed(
            {"group": "too_few_groups", "blocks": "too_few_stretches"}.get(dataset.split.rule, "too_few_rows")
        )
    return train, test


def memory(values: np.ndarray, train: Rows) -> int:
    """How many rows in time are worth one independent row, by the variance of the means of stretches.

    A steady trend is taken out first, since it does carry the test period away from the training period.
    """
    if not train.in_time_order or len(train) < STRETCHES * MIN_STRETCH_ROWS:
        return 1
    values = values[train.index]
    is_number = values.dtype.kind == "f"
    signal = ranks(values) if is_number else (values == np.bincount(values + 1).argmax() - 1).astype(float)
    if not signal.var():
        return 1
    place = np.linspace(-1, 1, len(signal))
    stretches = np.array_split(signal - np.polyval(np.polyfit(place, signal, 1), place), STRETCHES)
    rows = np.var([stretch.mean() for stretch in stretches]) / signal.var() * len(signal) / STRETCHES
    return int(np.ceil(rows)) if rows > CHANCE_MEMORY else 1


def shifts_of(column: Column, train: Rows, test: Rows) -> Iterator[ColumnShift]:
    step = memory(column.values, train)
    gaps = column.take(train.index).gaps, column.take(test.index).gaps
    if gaps[0].any() or gaps[1].any():
        if min(len(train), len(test)) >= step * MIN_ROWS:
            before, after = tallies((gaps[0].astype(int), gaps[1].astype(int)), (train, test), False, step)
            shift = compare(before, after, ordered=False)
            yield ColumnShift("gaps", shift.distance, shift.p_value, (before.shares[1], after.shares[1]))
        train, test = train.take(~gaps[0]), test.take(~gaps[1])
    if min(len(train), len(test)) >= step * MIN_ROWS:
        yield shift_in_values(column.values, train, test, step)


def shift_in_values(values: np.ndarray, train: Rows, test: Rows, step: int) -> ColumnShift:
    """`values` cover the dataset. Floats are numbers, and integers are levels."""
    sides, ordered = (values[train.index], values[test.index]), values.dtype.kind == "f"
    before, after = tallies(bins_of_numbers(*sides, train) if ordered else sides, (train, test), ordered, step)
    shift = compare(before, after, ordered)
    if ordered:
        return ColumnShift("numbers", shift.distance, shift.p_value)
    return ColumnShift(
        "levels", shift.distance, shift.p_value, (before.shares[shift.place], after.shares[shift.place]), shift.place
    )


def shift_in_outcome(dataset: Dataset, min_units: int = MIN_ROWS) -> tuple[float, float]:
    """The distance and its p-value."""
    train, test = compared_sides(dataset, min_units)
    step = memory(dataset.target.y, train)
    if min(len(train), len(test)) < step * MIN_ROWS:
        raise NotAssessed("too_few_stretches")
    shift = shift_in_values(dataset.target.y, train, test, step)
    return shift.distance, shift.p_value


def quantiles_of(column: Column, rows: Rows) -> list[float]:
    filled = rows.take(~column.take(rows.index).gaps)
    return sorted(rounded(column, filled.quantiles(column.values[filled.index], QUANTILES)))


def extreme_test_rows(dataset: Dataset) -> np.ndarray:
    """A mask of the test rows. A few absurd outcomes move no distribution, and still ruin the scores."""
    y = np.concatenate([dataset.test.y, dataset.train.y])
    on_test, on_train = np.split(beyond_the_tail(y, NOTE_RARITY), [len(dataset.test)])
    ruinous = on_test.any() and not on_train.any() and not on_test.all() and swamp(dataset.test.y, on_test)
    return on_test & ruinous


def unseen_levels(dataset: Dataset, categories: list[Column]) -> Iterator[tuple[Column, UnseenLevels]]:
    train_once, test_once = dataset.train.once(), dataset.test.once()
    for column in categories:
        known, values = column.values[dataset.train.index], column.values[dataset.test.index]
        unseen = (np.bincount(known + 1, minlength=values.max() + 2)[values + 1] == 0) & (values >= 0)
        if count := int(unseen[test_once].sum()):
            # As many new levels are to be expected as the training rows hold levels seen just once (Good and Turing).
            singles = int((np.bincount(known[train_once] + 1) == 1).sum())
            p_value = special.bdtrc(count - 1, count + singles, len(test_once) / (len(test_once) + len(train_once)))
            yield column, UnseenLevels(unseen, count, bool(singles), p_value)
