"""How the test rows differ from the training rows, column by column."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from reportgen.analyses.data.outliers import NOTE_RARITY, beyond_the_tail, swamp
from reportgen.analyses.statistics import shift_in_counts, shift_in_numbers
from reportgen.data.dataset import Dataset
from reportgen.data.rounding import rounded
from reportgen.data.rows import Rows
from reportgen.data.table import Column
from reportgen.errors import NotAssessed

MAX_ROWS, MIN_ROWS = 20_000, 15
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


def independent_sides(dataset: Dataset) -> tuple[Rows, Rows]:
    train, test = (rows.take(rows.once()) for rows in (dataset.train, dataset.test))
    if min(len(train), len(test)) < MIN_ROWS:
        raise NotAssessed("too_few_groups" if dataset.split.rule == "group" else "too_few_rows")
    return train.take(train.sample(MAX_ROWS)), test.take(test.sample(MAX_ROWS))


def shifts_of(column: Column, train: Rows, test: Rows, least: float) -> Iterator[Shift]:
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


def extreme_test_targets(dataset: Dataset) -> int:
    """A few absurd values move no distribution, and still ruin the test scores."""
    y = np.concatenate([dataset.test.y, dataset.train.y])
    on_test, on_train = np.split(beyond_the_tail(y, NOTE_RARITY), [len(dataset.test)])
    ruinous = on_test.any() and not on_train.any() and not on_test.all() and swamp(dataset.test.y, on_test)
    return int(on_test.sum()) if ruinous else 0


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
