"""How the test rows differ from the training rows, column by column."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from reportgen.analyses.data.likeness import ranks
from reportgen.analyses.data.outliers import NOTE_RARITY, beyond_the_tail, swamp
from reportgen.analyses.statistics import shift_in_counts, shift_in_numbers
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
class Shift:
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


def independent_sides(dataset: Dataset, values: np.ndarray | None = None) -> tuple[Rows, Rows]:
    """One row of each unit. In time, rows so far apart that `values`, of the whole dataset, have forgotten the last."""
    train, test = (rows.take(rows.once()) for rows in (dataset.train, dataset.test))
    step = 1 if values is None else memory(values, train)
    train, test = _every(step, train), _every(step, test)
    if min(len(train), len(test)) < MIN_ROWS:
        by_rule = {"group": "too_few_groups", "blocks": "too_few_stretches"}.get(dataset.split.rule, "too_few_rows")
        raise NotAssessed("too_few_stretches" if step > 1 else by_rule)
    return train.take(train.sample(MAX_ROWS)), test.take(test.sample(MAX_ROWS))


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


def _every(step: int, rows: Rows) -> Rows:
    return rows if step == 1 else rows.take(np.arange(0, len(rows), step))


def shifts_of(column: Column, train: Rows, test: Rows, least: float) -> Iterator[Shift]:
    step = memory(column.values, train)
    train, test = _every(step, train), _every(step, test)
    if min(len(train), len(test)) < MIN_ROWS:
        return
    sides = [column.take(rows.index) for rows in (train, test)]
    gaps = [side.gaps for side in sides]
    if any(side.any() for side in gaps):
        counts = [np.bincount(side, minlength=2) for side in gaps]
        yield Shift("gaps", *shift_in_counts(*counts), (gaps[0].mean(), gaps[1].mean()))
    before, after = (side.values[~side_gaps] for side, side_gaps in zip(sides, gaps, strict=True))
    if min(len(before), len(after)) < MIN_ROWS:
        return
    if column.levels is None:
        yield Shift("numbers", *shift_in_numbers(before, after, least))
        return
    counts = [np.bincount(side, minlength=len(column.levels)) for side in (before, after)]
    old, new = counts[0] / len(before), counts[1] / len(after)
    level = int(np.abs(new - old).argmax())
    yield Shift("levels", *shift_in_counts(*counts), (old[level], new[level]), level)


def quantiles_of(column: Column, rows: Rows) -> list[float]:
    return sorted(rounded(column, np.nanquantile(column.values[rows.index], QUANTILES, method="nearest")))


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
