"""What is stored of one column. A column whose values may not be shown gets a summary that holds none of them."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import BaseModel

from reportgen.data.dataset import Dataset
from reportgen.data.privacy import MAX_LEVELS_TO_NAME, MIN_ROWS_FOR_QUANTILES, Privacy
from reportgen.data.rounding import rounded, rounded_quantiles
from reportgen.data.rows import Rows
from reportgen.data.table import Column
from reportgen.sources.names import plain_spellings

MAX_SUMMARIES = 300
MIN_ROWS = 20
"""Fewer values than this say nothing of a distribution."""
LEVELS_A_BUCKET, FEWEST_IN_A_BUCKET = 6, 3
"""Every bucket holds several levels, so any guess falls in a full one, and the bucket's share confirms nothing."""
MIN_BUCKETS, MAX_BUCKETS = 4, 64
LARGEST_BUCKETED_LEVEL = 0.5
"""As a share of an average bucket. A larger level would stand out, and a guess could be tested against it."""
_QUANTILES = np.linspace(0.05, 0.95, 10)
_UNCOMPARED_KINDS = ("date", "identifier", "text")
"""Their values are new every night by nature."""


class ColumnSummary(BaseModel):
    filled: int
    missing_share: float | None = None
    """Of the weight. Without weights, `filled` gives it."""
    median: float | None = None
    cuts: list[float] = []
    """For numbers, rounded quantiles; `shares` then holds the share of filled cells up to each."""
    levels: list[str] = []
    """For categories, the levels that may be named; `shares` then holds the share of each."""
    shares: list[float] = []
    matches: tuple[float, float] | None = None
    """Where nothing may be named, the chance that two rows have the same value, and that three have."""
    magnitude: int | None = None
    """For hidden numbers, the power of ten at or below their median size."""
    buckets: list[float] = []
    """For many levels that are not hidden, the share of cells in each of a few buckets of levels."""

    @property
    def describes_values(self) -> bool:
        return bool(self.shares or self.matches)


def watched(dataset: Dataset) -> list[Column]:
    """The columns that can drift, in the order in which they get the MAX_SUMMARIES places."""
    inputs = dataset.with_role("score") + dataset.with_role("feature", "constant", "empty")
    columns = dataset.with_role("target") + inputs + dataset.with_role("group", "time", "identifier", "text")
    return [replace(column, weight=dataset.weight) for column in columns] if "weight" in dataset.declared else columns


def summaries_of(dataset: Dataset, privacy: Privacy) -> dict[str, ColumnSummary]:
    def summary(column: Column) -> ColumnSummary:
        if column.kind in _UNCOMPARED_KINDS or dataset.roles[column.name] in ("group", "time"):
            return ColumnSummary(filled=np.count_nonzero(~column.gaps))
        return summarise(column, privacy)

    return {
        column.name: summary(column).model_copy(update={"missing_share": missing_share(column)})
        for column in watched(dataset)[:MAX_SUMMARIES]
    }


def missing_share(column: Column) -> float | None:
    return None if column.weight is None else round(float(np.average(column.gaps, weights=column.weight)), 4)


def quantiles_of(column: Column, shares: list[float]) -> np.ndarray:
    filled = column.values[~column.gaps]
    return replace(Rows.independent(filled), weight=weights_of_filled(column)).quantiles(filled, shares)


def summarise(column: Column, privacy: Privacy) -> ColumnSummary:
    summary, shown = ColumnSummary(filled=np.count_nonzero(~column.gaps)), privacy.shows_values(column)
    if column.is_numeric and shown and summary.filled >= MIN_ROWS_FOR_QUANTILES:
        shares = [0.5, *_QUANTILES]
        summary.median, *cuts = (
            rounded_quantiles(column, shares)
            if column.weight is None
            else rounded(column, quantiles_of(column, shares))
        )
        summary.cuts = sorted({*cuts, *_below_codes(cuts, column)})
        summary.shares = shares_up_to(summary.cuts, column).round(4).tolist()
    elif levels := list(privacy.named_levels(column).values()):
        summary.levels = levels
        summary.shares = shares_of_levels(levels, column).round(4).tolist()
    elif summary.filled >= MIN_ROWS:
        counts = value_counts(column)
        two, three = (float(f"{chance:.3g}") for chance in chances_to_match(counts))
        summary.matches = two, three
        # The size of a few codes, such as 0 and 1, would be the code itself.
        if len(counts) > MAX_LEVELS_TO_NAME and column.is_numeric:
            size = np.nanmedian(np.abs(column.values))
            summary.magnitude = int(np.floor(np.log10(size))) if size else None
        elif len(counts) > MAX_LEVELS_TO_NAME and shown and (buckets := _bucket_count(column)):
            summary.buckets = shares_of_buckets(buckets, column).round(3).tolist()
    return summary


def _below_codes(cuts: list[float], column: Column) -> list[float]:
    """A code that is rare tonight would share a bin with the next one, and rows could move between them unseen."""
    codes = np.unique(cuts)
    is_coded = len(codes) < len(cuts) and len(value_counts(column)) <= MAX_LEVELS_TO_NAME
    return (codes - np.diff(codes).min(initial=1)).round(9).tolist() if is_coded else []


def weights_of_filled(column: Column) -> np.ndarray:
    return np.ones(np.count_nonzero(~column.gaps)) if column.weight is None else column.weight[~column.gaps]


def shares_up_to(cuts: list[float], column: Column) -> np.ndarray:
    filled, weight = column.values[~column.gaps], weights_of_filled(column)
    return np.array([weight @ (filled <= cut) for cut in cuts]) / (weight.sum() or 1)


def shares_of_levels(levels: list[str], column: Column) -> np.ndarray:
    names, shares = _level_shares(column)
    by_name = dict(zip(names, shares, strict=True))
    return np.array([by_name.get(level, 0.0) for level in levels])


def shares_of_buckets(buckets: int, column: Column) -> np.ndarray:
    names, shares = _level_shares(column)
    return np.bincount(_hashes(names) % buckets, shares, buckets)


def value_counts(column: Column) -> np.ndarray:
    return np.unique(column.values[~column.gaps], return_counts=True)[1]


def chances_to_match(counts: np.ndarray) -> tuple[float, float]:
    """Simpson's index, and its like for three rows. Unlike the count of levels, they do not grow with the rows."""
    rows = counts.sum()
    pairs = counts / rows * (counts - 1) / (rows - 1)
    return float(pairs.sum()), float(pairs @ (counts - 2) / (rows - 2))


def _bucket_count(column: Column) -> int | None:
    """As many as still hide every level, if any number does."""
    names, shares = _level_shares(column)
    hashes = _hashes(names[shares > 0])
    most = min(len(hashes) // LEVELS_A_BUCKET, MAX_BUCKETS, int(LARGEST_BUCKETED_LEVEL / shares.max()))
    counts = range(most, MIN_BUCKETS - 1, -1)
    return next((n for n in counts if np.bincount(hashes % n, minlength=n).min() >= FEWEST_IN_A_BUCKET), None)


def _hashes(names: np.ndarray) -> np.ndarray:
    return pd.util.hash_array(np.array(plain_spellings(names), object), categorize=False).view(np.int64)


def _level_shares(column: Column) -> tuple[np.ndarray, np.ndarray]:
    assert column.levels is not None
    filled, weight = column.values[~column.gaps], weights_of_filled(column)
    return column.levels, np.bincount(filled, weight, len(column.levels)) / (weight.sum() or 1)
