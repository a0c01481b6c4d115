"""Columns that give the target away by being filled in, or blank, for one outcome only."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import special

MIN_ROWS = 8
SIGNIFICANCE = 1e-5
TELLING_DIFFERENCE = 0.75
"""Between the shares of marked rows among the one outcome and among the others."""
_CUTS = np.linspace(0.05, 0.55, 11)
"""The shares of a numeric target, from either end, that are tried as an outcome."""


def marks_one_outcome(gaps: np.ndarray, y: np.ndarray, labels: tuple[str, ...], tests: int) -> dict[str, Any] | None:
    """The facts of the clearest such pattern, if there is one. `tests` is the number of columns that are tried."""
    if min(gaps.sum(), (~gaps).sum()) < MIN_ROWS:
        return None
    # The ends of a number have no sharp edge, so more of their rows must be marked than of a class.
    least_share = 0.1 if labels else 0.25
    found = []
    for outcome, own in _outcomes(y, labels):
        rows, other_rows = int(own.sum()), int((~own).sum())
        for state, marked in (("filled", ~gaps), ("blank", gaps)) if rows and other_rows else ():
            hits, strays = int((marked & own).sum()), int((marked & ~own).sum())
            share, stray_share = hits / rows, strays / other_rows
            one_sided = stray_share <= share / 20 and strays <= hits / 10 and share >= least_share
            telling = share - stray_share >= TELLING_DIFFERENCE and strays <= hits
            if (one_sided or telling) and special.bdtr(strays, hits + strays, 1 - own.mean()) < SIGNIFICANCE / tests:
                counts = {"state": state, "hits": hits, "rows": rows, "strays": strays, "other_rows": other_rows}
                found.append((round(share - stray_share, 6), state == "filled", outcome | counts))
    return max(found, key=lambda one: one[:2])[2] if found else None


def _outcomes(y: np.ndarray, labels: tuple[str, ...]) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
    """Each class, or each end of a number, with its rows."""
    for code, label in enumerate(labels):
        yield {"label": label}, y == code
    if not labels:
        for cut in np.unique(np.quantile(y, _CUTS, method="nearest")):
            yield {"side": "up_to", "cut": float(cut)}, y <= cut
        for cut in np.unique(np.quantile(y, 1 - _CUTS, method="nearest")):
            yield {"side": "from", "cut": float(cut)}, y >= cut
