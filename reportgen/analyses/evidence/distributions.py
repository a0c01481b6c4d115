"""How one column is distributed: around a pile, over its spellings, or on two sides that ought to be alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analyses.data.sentinels import BULK
from reportgen.data.privacy import Privacy
from reportgen.data.rounding import MIN_ROWS_TO_NAME, rounded
from reportgen.data.table import Column

Tick = tuple[float, float]
"""A place on an axis, counted in bins, and the rounded value there."""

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
    ticks: list[Tick]
    """Empty for a hidden column."""
    piles: list[PileOfRows]


@dataclass(frozen=True)
class PairedHistogram:
    before: list[float]
    after: list[float]
    """Each side's share of its rows, bin by bin."""
    ticks: list[Tick]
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


def around_codes(column: Column, codes: Sequence[float], span: Sequence[float], privacy: Privacy) -> PiledHistogram:
    """The bins cover `span`, the bulk of the real values, and each code gets a bar of its own."""
    is_real = ~column.gaps & ~np.isin(column.values, codes)
    bins = _Bins.over(column.take(np.flatnonzero(is_real)), span, [column.values[is_real]], MAX_BINS)
    return _piled(column.values[~column.gaps], bins, codes, privacy.shows_values(column))


def up_to_limits(column: Column, values: np.ndarray, limits: Sequence[float], privacy: Privacy) -> PiledHistogram:
    """Of some of the column's values. The bins reach right up to the limits, each of which gets a bar of its own."""
    return _piled(values, _Bins.over(column, _bulk([values]), [values], MAX_BINS), limits, privacy.shows_values(column))


def paired_histogram(column: Column, before: np.ndarray, after: np.ndarray, privacy: Privacy) -> PairedHistogram:
    """`before` and `after` are positions of rows."""
    sides = [side.values[~side.gaps] for side in (column.take(before), column.take(after))]
    bins = _Bins.over(column, _bulk(sides), sides, MAX_PAIRED_BINS)
    old, new = ((bins.rows(side) / len(side)).tolist() for side in sides)
    return PairedHistogram(old, new, bins.ticks if privacy.shows_values(column) else [], column.kind)


def from_shares(shares: Sequence[Sequence[float]], rows: Sequence[int]) -> PairedHistogram:
    """From each side's shares of bins that were cut elsewhere, and its number of rows."""
    before, after = (
        (without_thin_bins(np.round(np.multiply(side, count))) / count).tolist()
        for side, count in zip(shares, rows, strict=True)
    )
    return PairedHistogram(before, after, [], "number")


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


@dataclass(frozen=True, eq=False)
class _Bins:
    edges: np.ndarray
    ticks: list[Tick]

    @classmethod
    def over(cls, column: Column, span: Sequence[float], sides: list[np.ndarray], most: int) -> "_Bins":
        """Equally wide ones, as many as the smallest side can fill."""
        count = int(np.clip(min(map(len, sides)) // ROWS_A_BIN, 2, most))
        low, high = sorted(rounded(column, span))
        if low == high or (high < low + most**2 and not any((side % 1).any() for side in sides)):
            numbers = np.ceil(high) - np.floor(low) + 1
            step = np.ceil(numbers / count)  # so that each bin holds as many whole numbers as the next
            edges = np.floor(low) - 1 / 2 + np.arange(0, numbers + step, step)
        else:
            shares = np.linspace(0, 1, count + 1)
            edges = np.sort(low * (1 - shares) + high * shares)
        return cls(edges, [(float(np.interp(end, edges, range(len(edges)))), end) for end in (low, high)])

    def rows(self, values: np.ndarray) -> np.ndarray:
        return without_thin_bins(np.histogram(values, self.edges)[0])

    def place_of(self, value: float) -> int:
        width, ((_, low), (_, high)) = self.edges[1] - self.edges[0], self.ticks
        if value <= low:
            return -int(value < low - width)
        if value >= high:
            return len(self.edges) - 1 + int(value > high + width)
        return int(np.searchsorted(self.edges[:-1], value))


def _bulk(sides: list[np.ndarray]) -> tuple[float, float]:
    """Without the outermost rows, so that one far value does not squeeze the rest into a bar."""
    ends = np.array([np.quantile(side, BULK, method="nearest") for side in sides])
    return ends.min(), ends.max()


def _piled(values: np.ndarray, bins: _Bins, piles: Sequence[float], shown: bool) -> PiledHistogram:
    marked = [
        PileOfRows(one if shown else None, int((values == one).sum()), bins.place_of(one)) for one in sorted(piles)
    ]
    return PiledHistogram(bins.rows(values[~np.isin(values, piles)]).tolist(), bins.ticks if shown else [], marked)
