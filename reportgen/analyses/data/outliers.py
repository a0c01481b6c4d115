"""Values far beyond the rest of their column. A long tail is not one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.data.sentinels import BULK, is_a_usual_code
from reportgen.data.encoding import centre_and_spread
from reportgen.data.rounding import rounded
from reportgen.data.table import Column
from reportgen.errors import NotAssessed

NOTE_RARITY, WARNING_RARITY = 1e-3, 1e-6
SWAMPED_SHARE = 0.1
"""Outliers swamp a column when all the other rows make up less than this share of its variance."""
MIN_ROWS, MIN_VALUES, MAX_ROWS = 50, 15, 100_000
PILE_SHARE = 0.3
TAILS = (0.2, 0.06)
"""The wide tail is not swayed by many outliers, and the narrow one shows how a light tail ends."""
TAIL_BEND = 1.6
"""Real tails thin out faster, further out, than they do where they can be measured."""
MIN_TAIL_ROWS = 10
OUTER_PART, STANDARD_ERRORS = 0.25, 3
"""A tail's rate is read from its start to its outermost quarter, and is raised by so many standard errors."""
NEAREST_FENCE = 2.1
"""On the scale of `beyond_the_tail`; for a normal column, about 5.5 standard deviations."""


@dataclass(frozen=True, eq=False)
class Outliers:
    rows: np.ndarray
    swamps: bool
    share_of_variance: float
    extreme: bool
    """Whether they are beyond what one such column in a million would reach."""
    code: float | None
    """Their one value, if they have just one and it is written like a missing-value code, such as 9999."""
    farthest: float
    """Rounded towards the other values."""
    low: float
    high: float
    """The range of 98% of the other values."""


def find_outliers(data: DataMeasurements) -> Iterator[tuple[Column, Outliers]]:
    dataset = data.dataset
    every_row = np.arange(len(dataset))
    numbers = [(column, every_row, data.feature_sentinels.get(column.name, [])) for column in dataset.features]
    if not dataset.target.labels:
        numbers.append((dataset.columns[dataset.target.name], dataset.train.index, data.target_sentinels[0]))
    numbers = [entry for entry in numbers if entry[0].kind == "number"]
    if not numbers:
        raise NotAssessed("no_numbers")
    for column, rows, sentinels in numbers:
        values = column.values[rows]
        real = ~np.isnan(values) & ~np.isin(values, [one.value for one in sentinels])
        values = values[real]
        if not (beyond := beyond_the_tail(values, NOTE_RARITY)).any():
            continue
        far, rest = values[beyond], values[~beyond]
        low, high = np.quantile(rest, BULK, method="nearest")
        farthest = far[np.abs(far / 2 - np.median(rest) / 2).argmax()]
        (farthest,), (low, high) = rounded(column, [farthest], inward=True), rounded(column, [low, high])
        extreme = bool(beyond_the_tail(values, WARNING_RARITY).any())
        code = far[0] if len(set(far)) == 1 and is_a_usual_code(far[0]) else None
        share = share_of_variance(values, beyond)
        yield column, Outliers(rows[real][beyond], swamp(values, beyond), share, extreme, code, farthest, low, high)


def swamp(values: np.ndarray, beyond: np.ndarray) -> bool:
    return 1 - share_of_variance(values, beyond) < SWAMPED_SHARE


def share_of_variance(values: np.ndarray, beyond: np.ndarray) -> float:
    """That is due to the values in the mask `beyond`."""
    scaled = values / np.abs(values).max()  # keeps the squares of absurd values finite
    return float(1 - (~beyond).mean() * scaled[~beyond].var() / scaled.var())


def beyond_the_tail(values: np.ndarray, rarity: float) -> np.ndarray:
    """Values that even a power-law tail, fitted to the column's own, would reach in only `rarity` of such columns."""
    beyond = np.zeros(len(values), bool)
    if len(values) < MIN_ROWS:
        return beyond
    ordered = np.sort(values[:: len(values) // MAX_ROWS + 1])
    median = ordered[len(ordered) // 2]
    if (ordered == median).mean() > PILE_SHARE:
        ordered = ordered[ordered != median]  # a pile of zeros says nothing of how far the amounts reach
    if len(ordered) < MIN_ROWS or np.count_nonzero(ordered[1:] != ordered[:-1]) < MIN_VALUES:
        return beyond
    centre, spread = centre_and_spread(ordered)

    def height(numbers: np.ndarray) -> np.ndarray:
        """Logarithmic far from the centre, where a power law then falls off by a constant factor a step."""
        return np.arcsinh(np.clip((numbers / 4 - centre / 4) / (spread / 2), -1e300, 1e300))

    for sign in (1, -1):
        heights = sign * height(ordered[::sign])
        fence = min(
            _fence(heights, tail, len(values) / rarity) for tail in TAILS if tail * len(heights) >= MIN_TAIL_ROWS
        )
        if heights[-1] > fence or len(values) > MAX_ROWS:
            beyond |= (sign * height(values) > fence) & (values != median)
    return beyond


def _fence(heights: np.ndarray, tail: float, draws: float) -> float:
    """The height that one of `draws` values would reach, judged by how fast the top `tail` of the rows thins out."""
    inner, outer = heights[(len(heights) * np.array([1 - tail, 1 - tail * OUTER_PART])).astype(int)]
    margin = 1 + STANDARD_ERRORS / np.sqrt((1 - OUTER_PART) * tail * len(heights))
    rate = (outer - inner) / -np.log(OUTER_PART) * margin / TAIL_BEND
    return float(max(outer + rate * np.log(draws * tail * OUTER_PART), outer + 1, NEAREST_FENCE))
