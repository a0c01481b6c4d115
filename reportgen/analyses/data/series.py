"""Rows that form a series, so that each is nearly a copy of the one before. No model is fitted here.

Sorting also puts like rows side by side. But once the sort keys are allowed for, a sorted table's next row is no more
alike than one a little further on, while in a series the difference keeps growing with the distance.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from reportgen.analyses.data.likeness import MAX_COLUMNS, Portraits, ranks, spread_out
from reportgen.data.dataset import Dataset
from reportgen.data.hashing import factorize, occurrence
from reportgen.data.rows import Rows
from reportgen.data.split import MIN_BLOCKS
from reportgen.data.table import Column
from reportgen.data.types import vocabulary

MIN_ROWS = 100
MIN_VALUES = 15
"""A column with fewer values is a setting or a category, which an experiment steps through in order."""
NEAR_COPY, ALL_BUT_COPY = 0.2, 0.05
"""The squared difference between a row and the next, as a share of that between any two rows."""
DRIFT = 0.4
"""The same, as a share of that between rows a little further apart."""
FURTHER_ROWS, FURTHER_SHARE = 8, 0.01
MIN_DRIFTING, DRIFTING_SHARE = 2, 1 / 3
"""Of the measurements."""
SORT_KEY_TURNS = 0.15
"""A sort key steps one way, and turns back only where an outer key changes."""
NEIGHBOUR_SHARE, NEARBY_ROWS, NEARBY_SHARE = 0.6, 3, 0.005
"""In a series, most rows have their nearest neighbour this close by."""
RUNS_A_GROUP = 1.2
STRETCHES, STRETCH_ROWS = 300, 10
"""A long table is judged by short stretches from all over it, since thinning it would remove the near copies."""
_QUERIES, _DATES_TRIED, _TEST_SHARE = 200, 3, 0.2


@dataclass(frozen=True, eq=False)
class Series:
    rows: Rows
    """Stretches of the training rows, in the order of the series."""
    time: str | None
    """A column that gives this order, and by which the rows can be split."""
    in_file_order: bool

    def is_cut_up_by(self, groups: np.ndarray) -> bool:
        """Whether the series comes back to these groups, as it does to a category's levels and not to an entity."""
        groups = factorize(groups[self.rows.index])
        return bool(np.count_nonzero(np.diff(groups)) > RUNS_A_GROUP * groups.max())


def find_series(dataset: Dataset) -> Series | None:
    """In the order of the file, or else in that of a date. Only blocked folds show whether it inflates the score."""
    rows = dataset.train.take(np.argsort(dataset.train.index))
    if dataset.duplicates.copied.any():  # exact copies are a fault of their own
        rows = rows.take(occurrence(dataset.duplicates.identity[rows.index]) == 0)
    if len(rows) < MIN_ROWS:
        return None
    clocks = [column for column in dataset.with_role("feature", "identifier") if _tells_time(column)]
    in_order = [column for column in clocks if is_monotone(column.values[rows.index])]
    orders = [(rows, max(in_order, key=lambda column: column.kind == "date", default=None))]
    dates = [column for column in clocks if column.kind == "date" and column not in in_order][:_DATES_TRIED]
    for date in (column for column in dates if _dates_each_row(column, rows)):
        orders.append((rows.take(np.argsort(date.values[rows.index], kind="stable")), date))
    for ordered, clock in orders:
        time = clock.name if clock and _can_split_by(clock, ordered) else None
        if (time or ordered is rows) and _is_series(dataset, ordered, clock):
            return Series(ordered.take(_stretches(len(ordered))), time, in_file_order=ordered is rows)
    return None


def is_monotone(values: np.ndarray) -> bool:
    steps = np.diff(values[~np.isnan(values)])
    return bool(steps.any() and ((steps >= 0).all() or (steps <= 0).all()))


def _tells_time(column: Column) -> bool:
    """An age is no clock: a table sorted by age is merely sorted."""
    is_named = vocabulary.meaning(column.name) == "time" and "age" not in vocabulary.words(column.name)
    return column.kind == "date" or (column.is_numeric and is_named and not column.gaps.any())


def _dates_each_row(column: Column, rows: Rows) -> bool:
    """Whether most rows have a date of their own. Many rows on one day are in no order among themselves."""
    return column.kind == "date" and factorize(column.values[rows.index]).max() >= len(rows) / 2


def _can_split_by(clock: Column, rows: Rows) -> bool:
    """Whether every row has a time, and the latest rows leave something to score."""
    if clock.gaps.any() or len(np.unique(times := clock.values[rows.index])) < MIN_BLOCKS:
        return False
    is_late = times >= np.quantile(times, 1 - _TEST_SHARE)
    has_every_class = np.isin(rows.stratum[is_late], rows.stratum[~is_late]).all()
    return bool(has_every_class and np.ptp(rows.y[is_late]) > 0 and np.ptp(rows.y[~is_late]) > 0)


def _stretches(rows: int) -> np.ndarray:
    if rows <= STRETCHES * STRETCH_ROWS:
        return np.arange(rows)
    return (spread_out(rows - STRETCH_ROWS + 1, STRETCHES)[:, None] + np.arange(STRETCH_ROWS)).ravel()


def _is_series(dataset: Dataset, rows: Rows, clock: Column | None) -> bool:
    further = max(FURTHER_ROWS, int(FURTHER_SHARE * len(rows)))
    first = _stretches(len(rows) - further)
    # The three thirds of these places are some rows, the next after each, and one further on.
    places = np.concatenate([first, first + 1, first + further])
    index = rows.index[places]
    if clock and _dates_each_row(clock, rows):  # a model can look up the outcome of the neighbouring dates
        step, drift = _steps(ranks(rows.y[places].astype(float))[:, None])
        if step[0] <= NEAR_COPY and drift[0] <= DRIFT:
            return True

    numbers = [column for column in dataset.features if column.kind == "number" and not _tells_time(column)]
    numbers = [numbers[position] for position in spread_out(len(numbers), MAX_COLUMNS)]
    measurements = [column for column in numbers if len(np.unique(column.values[index])) >= MIN_VALUES]
    if len(measurements) < MIN_DRIFTING:
        return False
    values = Portraits.of(measurements, index).values
    step, drift = _steps(values)
    if np.count_nonzero((step <= NEAR_COPY) & (drift <= DRIFT)) < MIN_DRIFTING:
        return False  # most tables end here

    is_key = _are_sort_keys(values)
    drift = _steps(_beyond_keys(values, values[:, is_key], rows.stratum[places]))[1]
    drifts = (step <= NEAR_COPY) & (drift <= DRIFT) & ~is_key
    if drifts.sum() < max(MIN_DRIFTING, DRIFTING_SHARE * np.count_nonzero(~is_key)):
        return False
    if np.median(step[drifts]) <= ALL_BUT_COPY:
        return True
    drifting = [column for column, chosen in zip(measurements, drifts, strict=True) if chosen]
    return _share_with_neighbour_nearby(drifting, rows) >= NEIGHBOUR_SHARE


def _steps(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column, the step to the next row: against that to any row, and against that to one further on."""
    here, following, further = np.split(values, 3)
    step, longer_step = (np.square(there - here).mean(axis=0) for there in (following, further))
    tiny = np.finfo(np.float32).eps  # so that a column which never moves does not drift
    return (step + tiny) / (2 * values.var(axis=0) + tiny), (step + tiny) / (longer_step + tiny)


def _are_sort_keys(values: np.ndarray) -> np.ndarray:
    here, following, _ = np.split(values, 3)
    ups, downs = (following > here).sum(axis=0), (following < here).sum(axis=0)
    return np.minimum(ups, downs) <= SORT_KEY_TURNS * (ups + downs)


def _beyond_keys(values: np.ndarray, keys: np.ndarray, stratum: np.ndarray) -> np.ndarray:
    """What the sort keys and the class leave unexplained."""
    left = np.empty_like(values)
    for value in np.unique(stratum):
        members = stratum == value
        known = np.column_stack([np.ones(members.sum()), keys[members]])
        left[members] = values[members] - known @ np.linalg.lstsq(known, values[members], rcond=None)[0]
    return left


def _share_with_neighbour_nearby(columns: list[Column], rows: Rows) -> float:
    places = _stretches(len(rows))
    values, asked = Portraits.of(columns, rows.index[places]).values, spread_out(len(places), _QUERIES)
    distances = cdist(values[asked], values, "sqeuclidean")
    apart = np.abs(places[asked, None] - places)
    is_nearby = apart <= max(NEARBY_ROWS, NEARBY_SHARE * len(rows))
    nearby = np.where(is_nearby & (apart > 0), distances, np.inf).min(axis=1)
    return float(np.mean(nearby < np.where(is_nearby, np.inf, distances).min(axis=1)))
