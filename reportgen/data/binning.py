"""Cutting numbers into bins, and averaging within bins or groups."""

import numpy as np
from scipy.sparse import csr_array


def binned(values: np.ndarray, most: int) -> np.ndarray:
    """Numbers from 0 up for about `most` equally full, ordered bins. Equal values share a bin; gaps get their own."""
    filled = np.sort(values[~np.isnan(values)])
    edges = np.unique(filled)
    if len(edges) > most:
        edges = np.unique(filled[(np.arange(1, most) * len(filled)) // most - 1])
    return np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))


def group_means(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(group, column) from values (row, column); 0 for a group without rows."""
    members = csr_array((np.ones(len(groups), values.dtype), (groups, np.arange(len(groups)))))
    return members @ values / np.maximum(np.bincount(groups), 1)[:, None]
