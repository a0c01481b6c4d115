"""How one column is distributed: around a pile, over its spellings, or on two sides that ought to be alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.data.privacy import Privacy
from reportgen.data.rounding import MIN_ROWS_TO_NAME, rounded
from reportgen.data.table import Column

BULK = (0.01, 0.99)
"""A histogram spans these quantiles, so that one far value does not squeeze the rest into a bar."""
MAX_BINS, MAX_PAIRED_BINS, ROWS_A_BIN = 30, 14, 20
MAX_LEVELS, MAX_SPELLINGS = 3, 6
FULL_BIN = 2 * MIN_ROWS_TO_NAME
"""A bin of this many rows takes in no thin neighbours, which would flatten it."""


@dataclass(frozen=True)
class PileOfRows:
    value: float | None
    rows: int
    bin: int
    """The bin that it stands before. It lies well below all bins at -1, and well above them past their number."""


@dataclass(frozen=True)
class PiledHistogram:
    rows: list[float]
    ends: list[float]
    """Of the bins; empty for a hidden column."""
    piles: list[PileOfRows]


@dataclass(frozen=True)
class PairedHistogram:
    before: list[float]
    after: list[float]
    """Each side's share of its rows, bin by bin."""
    edges: dict[int, float]
    """The lower edges of some bins, by number; empty for a hidden column."""
    kind: str


@dataclass(frozen=True)
class PairedLevels:
    """The levels that moved most, each with its share of the rows on either side. A name may be withheld."""

    names: list[str | None]
    before: list[float]
    after: list[float]


@dataclass(frozen=True)
class SpellingRows:
    names: list[str]
    rows: list[int]
    others: bool
    """Whether `rows` ends with those of all variants that are not named."""
    variants: list[int]
    """The positions of those that are not the commonest spelling of their value."""


def around_codes(column: Column, codes: Sequence[float], privacy: Privacy) -> PiledHistogram:
    """The bins span the real values, and each code gets a bar of its own."""
    values = column.values[~column.gaps]
    return _piled(column, values, _edges(column, [values[~np.isin(values, codes)]], MAX_BINS), codes, privacy)


def up_to_limits(column: Column, values: np.ndarray, limits: Sequence[float], privacy: Privacy) -> PiledHistogram:
    """Of some of the column's values. The bins reach right up to the limits, each of which gets a bar of its own."""
    return _piled(column, values, _edges(column, [values], MAX_BINS), limits, privacy)


def paired_histogram(column: Column, before: np.ndarray, after: np.ndarray, privacy: Privacy) -> PairedHistogram:
    """`before` and `after` are positions of rows."""
    sides = [side.values[~side.gaps] for side in (column.take(before), column.take(after))]
    edges = _edges(column, sides, MAX_PAIRED_BINS)
    old, new = ((without_thin_bins(np.histogram(side, edges)[0]) / len(side)).tolist() for side in sides)
    ends = dict(zip((0, len(old)), _ends(column, edges), strict=True)) if privacy.shows_values(column) else {}
    return PairedHistogram(old, new, ends, column.kind)


def from_shares(shares: Sequence[Sequence[float]], rows: Sequence[int]) -> PairedHistogram:
    """From each side's shares of bins that were cut elsewhere, and its number of rows."""
    before, after = (
        (without_thin_bins(np.round(np.multiply(side, count))) / count).tolist()
        for side, count in zip(shares, rows, strict=True)
    )
    return PairedHistogram(before, after, {}, "number")


def paired_levels(column: Column, before: np.ndarray, after: np.ndarray, privacy: Privacy) -> PairedLevels:
    assert column.levels is not None
    old, new = (np.bincount(column.values[side] + 1, minlength=len(column.levels) + 1)[1:] for side in (before, after))
    named = privacy.named_levels(column)
    return most_moved([named.get(code) for code in range(len(old))], old / old.sum(), new / new.sum(), old + new)


def most_moved(names: Sequence[str | None], before: np.ndarray, after: np.ndarray, rows: np.ndarray) -> PairedLevels:
    order = np.argsort(-np.abs(after - before), kind="stable")
    kept = order[rows[order] >= MIN_ROWS_TO_NAME][:MAX_LEVELS]
    return PairedLevels([names[level] for level in kept], before[kept].tolist(), after[kept].tolist())


def spelling_rows(column: Column, groups: list[list[int]], privacy: Privacy) -> SpellingRows | None:
    """None unless two spellings of some value may be named."""
    named, rows = privacy.named_levels(column), np.bincount(column.values + 1)[1:]
    shown = [level for group in groups if named.keys() >= {*group[:2]} for level in group if level in named]
    shown, variants = shown[:MAX_SPELLINGS], {level for group in groups for level in group[1:]}
    names = [named[level] for level in shown]
    counts = [int(rows[level]) for level in shown]
    stressed = [place for place, level in enumerate(shown) if level in variants]
    if (others := int(rows[list(variants - {*shown})].sum())) >= MIN_ROWS_TO_NAME:
        counts, stressed = [*counts, others], [*stressed, len(shown)]
    return SpellingRows(names, counts, len(counts) > len(names), stressed) if shown else None


def without_thin_bins(rows: np.ndarray) -> np.ndarray:
    """Bins of under ten rows share their rows evenly with the next until they have ten. What is left is dropped."""
    result, start = np.zeros(len(rows)), 0
    for place, count in enumerate(rows):
        if count >= FULL_BIN or not rows[start:place].any():
            start = place
        if (total := rows[start : place + 1].sum()) >= MIN_ROWS_TO_NAME:
            result[start : place + 1], start = total / (place + 1 - start), place + 1
    return result


def _piled(
    column: Column, values: np.ndarray, edges: np.ndarray, piles: Sequence[float], privacy: Privacy
) -> PiledHistogram:
    shown, width = privacy.shows_values(column), edges[1] - edges[0]
    rows = without_thin_bins(np.histogram(values[~np.isin(values, piles)], edges)[0])
    marked = []
    for value in sorted(piles):
        beyond = int(value > edges[-1] + width) - int(value < edges[0] - width)
        place = int(np.searchsorted(edges[:-1], value)) + beyond
        marked.append(PileOfRows(value if shown else None, int((values == value).sum()), place))
    return PiledHistogram(rows.tolist(), _ends(column, edges) if shown else [], marked)


def _edges(column: Column, sides: list[np.ndarray], most: int) -> np.ndarray:
    bins = int(np.clip(min(map(len, sides)) // ROWS_A_BIN, 2, most))
    lows, highs = np.transpose([np.quantile(side, BULK, method="nearest") for side in sides])
    low, high = sorted(rounded(column, [lows.min(), highs.max()]))
    if low == high or (high < low + most**2 and not any((side % 1).any() for side in sides)):
        numbers = np.ceil(high) - np.floor(low) + 1
        step = np.ceil(numbers / bins)  # so that each bin holds as many whole numbers as the next
        return np.floor(low) - 1 / 2 + np.arange(0, numbers + step, step)
    shares = np.linspace(0, 1, bins + 1)
    return low * (1 - shares) + high * shares


def _ends(column: Column, edges: np.ndarray) -> list[float]:
    """Bins of whole numbers are named by the first and the last that they hold."""
    of_whole_numbers = (edges % 1 == 1 / 2).all() and not (column.values[~column.gaps] % 1).any()
    inset = 1 / 2 if of_whole_numbers else 0
    return rounded(column, [edges[0] + inset, edges[-1] - inset])
