"""The table's size beside its usual size, and beside how much that varies."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy import special

from reportgen.analyses.trend.baseline import WINDOW
from reportgen.history.snapshot import Headline

ROWS_KEPT = 0.8
"""A table that keeps this share of its rows has not shrunk, however steady it was."""
HALVED = 0.55
"""A table with under this share of its smallest recent size has shrunk, however much or little is known of it."""
CHANCE, MIN_RUNS = 0.0005, 3
"""Between the two, it has shrunk if its spread over at least MIN_RUNS runs leaves only this chance of so few rows."""
STEADY_RUNS, STEADY_KEPT = 7, 0.98
"""A table that kept this share of its rows from each run to the next, for this many runs, is no nightly batch."""
WEEK, WEEKS = 7, 4
"""How far back the sizes, and those of the same weekday, are taken from."""


@dataclass(frozen=True)
class Shrinkage:
    usual: int
    rows: int
    runs: int
    size: Callable[[Headline], int]
    """How the rows of a run were counted."""


def shrinkage(runs: list[Headline], now: Headline, deduplicated: bool) -> Shrinkage | None:
    """Losing only copies is no loss, whether `data.deduplicate` or the data's owner took them out."""
    baseline, stays = _baseline(runs), _is_flagged(runs[-1])
    if _is_usual_for_the_weekday(runs, now) or not _fall(_without_copies, baseline, now, stays):
        return None
    # Under one config, a table that turns into copies of a few rows has lost rows too.
    as_audited = deduplicated and all(run.setup == now.setup for run in baseline[-WINDOW:])
    return _fall(_without_copies if as_audited else _as_read, baseline, now, stays)


def _as_read(run: Headline) -> int:
    return run.rows + run.repeats_removed


def _without_copies(run: Headline) -> int:
    return run.rows - run.copies


def _is_flagged(run: Headline) -> bool:
    return any(flag.code == "row-loss" for flag in run.findings)


def _baseline(runs: list[Headline]) -> list[Headline]:
    """The runs without the warning. Once it has lasted for WINDOW runs, those runs are the new normal."""
    baseline: list[Headline] = []
    for flagged, group in groupby(runs, _is_flagged):
        stretch = list(group)
        if not flagged:
            baseline += stretch
        elif len(stretch) >= WINDOW or not baseline:
            baseline = stretch[-WINDOW:]
    return baseline[-WEEKS * WEEK :]


def _fall(size: Callable[[Headline], int], baseline: list[Headline], now: Headline, stays: bool) -> Shrinkage | None:
    """With `stays`, the last run had the warning, and only a table that is nearly whole again clears it."""
    sizes = np.array([size(run) for run in baseline])
    recent = sizes[-WINDOW:]
    if len(recent) >= STEADY_RUNS and (recent[1:] >= STEADY_KEPT * recent[:-1]).all():
        least = ROWS_KEPT * recent[-1]
    else:
        by_chance = min(_least_by_chance(sizes), ROWS_KEPT * np.median(recent))
        least = max(by_chance, (ROWS_KEPT if stays else HALVED) * recent.min())
    if size(now) >= least:
        return None
    usual = recent[-1:] if (np.diff(recent) >= 0).all() else recent
    return Shrinkage(int(np.median(usual)), size(now), len(usual), size)


def _least_by_chance(sizes: np.ndarray) -> float:
    """The lower end of Student's prediction interval for the logarithm of the next size."""
    if len(sizes) < MIN_RUNS:
        return 0
    logs = np.log(sizes)
    spread = logs.std(ddof=1) * np.sqrt(1 + 1 / len(logs))
    return float(np.exp(logs.mean() + special.stdtrit(len(logs) - 1, CHANCE) * spread))


def _is_usual_for_the_weekday(runs: list[Headline], now: Headline) -> bool:
    """A batch may be small every Sunday: it was as small on that day of each earlier week, and larger around it."""
    sizes = {(now.created.date() - run.created.date()).days: _as_read(run) for run in runs}
    days = [day for day in range(WEEK, WEEKS * WEEK + 1, WEEK) if day in sizes]

    def dipped(day: int) -> bool:
        sides = ([sizes.get(day + sign * step, 0) for step in range(1, WEEK // 2 + 1)] for sign in (-1, 1))
        return all(sizes[day] < ROWS_KEPT * max(side) for side in sides)

    return bool(days) and all(map(dipped, days)) and _as_read(now) >= HALVED * min(sizes[day] for day in days)
