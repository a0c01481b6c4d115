"""A column that is filled in, blank, not zero or at one value for one outcome only."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np
from scipy import special

from reportgen.analyses.data.leaks.leak import Leak, Marker, Outcomes, Suspect
from reportgen.data.hashing import factorize
from reportgen.data.table import Column

MIN_ROWS = 8
SIGNIFICANCE = 1e-5
MIN_SHARE, MIN_SHARE_OF_AN_END = 0.1, 0.25
"""Of the outcome's rows. The ends of a number have no sharp edge, so more of their rows must be marked."""
MOST_OF_A_CLASS, MIN_LEVEL_ROWS = 0.5, 30
"""Some place or product is often of one class by nature, so one level among several has to cover most of its class."""
TIMES_AS_OFTEN = 20
"""How much more often the state occurs with the outcome than without."""
STRAY_GAPS, STRAY_VALUES = 0.1, 0.01
"""For each marked row of the outcome. Gaps get more room, since they have no honest reason to follow it."""
TELLING_DIFFERENCE = 0.75
"""Between the shares of gaps with the outcome and without. It is proof even where the strays are many."""
MAX_CODES = 10
"""Numbers with more values are a scale, where one class at the far end is no surprise."""

State = Literal["filled", "blank", "not_zero", "one_value"]


def by_gaps(column: Column, outcome: Outcomes, tests: int) -> Suspect | None:
    """`tests` is the number of columns that are tried."""
    gaps = column.gaps
    if min(gaps.sum(), (~gaps).sum()) < MIN_ROWS:
        return None
    least_share = MIN_SHARE if outcome.labels else MIN_SHARE_OF_AN_END
    found = [
        marker
        for marker in (*_markers("filled", ~gaps, outcome), *_markers("blank", gaps, outcome))
        if (_is_one_sided(marker, least_share, STRAY_GAPS) or _is_telling(marker)) and _beyond_chance(marker, tests)
    ]
    if not found:
        return None
    marker = max(found, key=_difference)
    leak = Leak("missingness", (column.name,), len(gaps), marker=marker)
    if marker.state == "filled" or marker.hits >= MOST_OF_A_CLASS * marker.rows:
        return Suspect(leak, "proof")
    # A question that does not apply to some rows is blank there, and those may well be of one outcome.
    return _on_marked_rows(leak, marker, gaps) if outcome.labels else None


def by_one_value(column: Column, outcome: Outcomes, tests: int) -> Iterator[Suspect]:
    if not outcome.labels:
        return
    found = [
        (marker, marked)
        for state, marked, least_share in _states(column, outcome)
        for marker in _markers(state, marked, outcome)
        if _is_one_sided(marker, least_share, STRAY_VALUES) and _beyond_chance(marker, tests)
    ]
    if not found:
        return
    marker, marked = max(found, key=lambda one: _difference(one[0]))
    unmarked = marker.rows - marker.hits
    leak = Leak("marker", (column.name,), len(marked), marker=marker, wrong=marker.strays + unmarked)
    # With two classes it may settle the unmarked rows as well. An amount that arises only with the outcome is no less
    # of a leak because its size also measures something, so it is judged here by whether it is zero.
    is_amount = marker.state == "not_zero" and len(np.unique(column.values[marked])) > MAX_CODES
    if len(outcome.labels) == 2 and leak.strength and (leak.strength == "exact" or is_amount):
        yield Suspect(leak, leak.strength)
    if len(outcome.labels) > 2 or leak.strength != "exact":
        yield _on_marked_rows(leak, marker, marked)


def _on_marked_rows(leak: Leak, marker: Marker, marked: np.ndarray) -> Suspect:
    leak = replace(leak, rows=marker.hits + marker.strays, wrong=marker.strays)
    return Suspect(leak, "exact", may_be_cause=True, marked=marked)


def _states(column: Column, outcome: Outcomes) -> Iterator[tuple[State, np.ndarray, float]]:
    """The states worth trying, each with its rows and the share of a class that it has to cover."""
    filled = ~column.gaps
    if column.is_numeric:
        zeros = column.values == 0
        if zeros.sum() >= MIN_ROWS:
            yield "not_zero", filled & ~zeros, MIN_SHARE
        elif len(np.unique(column.values[: 10 * MAX_CODES])) > MAX_CODES:
            return
    codes = factorize(column.values[filled])
    sizes = np.bincount(codes)
    least_share, least_rows = (MIN_SHARE, MIN_ROWS) if len(sizes) == 2 else (MOST_OF_A_CLASS, MIN_LEVEL_ROWS)
    smallest_class = min(part.rows for part in outcome.parts)
    for code in np.flatnonzero(sizes >= max(least_share * smallest_class, least_rows)):
        value = column.values[filled][np.argmax(codes == code)]
        if not column.is_numeric or len(sizes) <= MAX_CODES or value == 0:
            yield "one_value", column.values == value, least_share


def _markers(state: State, marked: np.ndarray, outcome: Outcomes) -> Iterator[Marker]:
    """The counts for each class, or each end of a number, that holds at least half of the marked rows."""
    total, rows = int(marked.sum()), len(marked)
    for part in outcome.parts:
        if 2 * (hits := int(np.count_nonzero(marked & part.holds))) >= total:
            yield Marker(state, hits, part.rows, total - hits, rows - part.rows, part.label, part.side, part.cut)


def _shares(marker: Marker) -> tuple[float, float]:
    return marker.hits / max(marker.rows, 1), marker.strays / marker.other_rows if marker.other_rows else 1.0


def _difference(marker: Marker) -> float:
    share, stray_share = _shares(marker)
    return round(share - stray_share, 6)


def _is_one_sided(marker: Marker, least_share: float, strays_a_hit: float) -> bool:
    share, stray_share = _shares(marker)
    return share >= max(least_share, TIMES_AS_OFTEN * stray_share) and marker.strays <= strays_a_hit * marker.hits


def _is_telling(marker: Marker) -> bool:
    return _difference(marker) >= TELLING_DIFFERENCE


def _beyond_chance(marker: Marker, tests: int) -> bool:
    other_share = marker.other_rows / (marker.rows + marker.other_rows)
    return bool(special.bdtr(marker.strays, marker.hits + marker.strays, other_share) < SIGNIFICANCE / tests)
