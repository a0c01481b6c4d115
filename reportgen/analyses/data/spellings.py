"""Levels that may be one value, spelt in several ways. Reading has already merged those that surely are."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.data.short_forms import full_forms
from reportgen.sources.names import plain_spelling

Difference = Literal["capitals", "short forms"]


@dataclass(frozen=True)
class Variants:
    difference: Difference
    groups: list[list[int]]
    """The levels of each value, the commonest first."""


def find_variants(values: np.ndarray, levels: Sequence[str] | np.ndarray) -> Variants | None:
    counts = np.bincount(values + 1, minlength=len(levels) + 1)[1:]
    present = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    spellings = {int(level): plain_spelling(levels[level]) for level in present}
    full = full_forms(set(spellings.values()))
    by_value = defaultdict(list)
    for level, spelling in spellings.items():
        by_value[full.get(spelling, spelling)].append(level)
    groups = [group for group in by_value.values() if len(group) > 1]
    return Variants("short forms" if full else "capitals", groups) if groups else None
