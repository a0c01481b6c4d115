"""Hashes of cells and rows that are the same for any row order, column order, letter case, file format or machine."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
import pandas as pd

from reportgen.data.table import Column
from reportgen.sources.names import plain_spelling, plain_spellings


def mix(values: np.ndarray, salt: int | np.ndarray = 0) -> np.ndarray:
    """Scramble 64-bit values; another salt gives an unrelated order."""
    salts = pd.util.hash_array(np.atleast_1d(salt).astype(np.uint64) + np.uint64(1))
    return pd.util.hash_array(values.astype(np.uint64, copy=False) ^ salts)


def cell_hashes(column: Column) -> np.ndarray:
    spelling = column.name if column.has_namesake else plain_spelling(column.name)
    name = int.from_bytes(blake2b(spelling.encode(errors="replace"), digest_size=7).digest())
    if column.levels is not None:
        levels = np.append(_level_hashes(column.levels), np.uint64(0))
        return mix(levels, name)[column.values]
    # File formats round the last digits of a number differently, so the last 12 of its 52 bits are rounded off.
    bits = np.where(np.isnan(column.values), np.inf, column.values + 0.0).view(np.uint64)
    return mix((bits + np.uint64(1 << 11)) >> np.uint64(12), name)


def _level_hashes(levels: np.ndarray) -> np.ndarray:
    hashes = pd.util.hash_array(np.array(plain_spellings(levels), dtype=object), categorize=False)
    kept_apart = pd.Index(hashes).duplicated(keep=False)  # such as Aa and aa
    hashes[kept_apart] = pd.util.hash_array(levels[kept_apart], categorize=False)
    return hashes


def row_hashes(columns: Iterable[Column], rows: int) -> np.ndarray:
    """A sum, so that subtracting one column's hashes gives the hash of the other columns."""
    total = np.zeros(rows, np.uint64)
    for column in columns:
        total += cell_hashes(column)
    return total


def factorize(values: np.ndarray) -> np.ndarray:
    """Equal values get equal numbers, from 0 up, in order of first appearance."""
    return pd.factorize(values, use_na_sentinel=False)[0]


def occurrence(keys: np.ndarray) -> np.ndarray:
    """For each position, how many earlier positions hold the same key."""
    return pd.Series(keys).groupby(keys, sort=False).cumcount().to_numpy()
