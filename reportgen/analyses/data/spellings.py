"""Levels that are one value, spelt in several ways."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from reportgen.data.dataset import plain_spelling


def spelling_groups(values: np.ndarray, levels: Sequence[str] | np.ndarray) -> list[list[int]]:
    """The levels that differ only in case or spacing, each group with its commonest first."""
    counts = np.bincount(values + 1, minlength=len(levels) + 1)[1:]
    spellings = defaultdict(list)
    for level in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
        spellings[plain_spelling(levels[level])].append(int(level))
    return [group for group in spellings.values() if len(group) > 1]
