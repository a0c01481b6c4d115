"""This run beside the earlier runs of its series."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from reportgen.analyses.statistics import shift_in_counts
from reportgen.config.schema import Thresholds
from reportgen.data.dataset import Dataset
from reportgen.data.privacy import Privacy
from reportgen.data.rounding import rounded
from reportgen.data.table import Column
from reportgen.errors import NotAssessed
from reportgen.history.snapshot import ColumnSummary, Headline, Snapshot, digest, shares_like

WINDOW = 7
"""A week of nightly runs. A change that has lasted for all of them is the new normal."""
MIN_ROWS = 20


@dataclass(frozen=True, eq=False)
class Past:
    dataset: Dataset
    limits: Thresholds
    privacy: Privacy
    now: Snapshot
    runs: list[Headline]
    """All earlier runs of the series, oldest first."""
    recent: list[Snapshot]
    """The last WINDOW of them, in full."""

    def require_runs(self) -> None:
        if not self.recent:
            raise NotAssessed("first_run")

    def baseline_runs(self, code: str, column: str | None = None) -> list[Snapshot]:
        """Runs with this warning are left out, so a change stays flagged until it is undone or fills the window."""

        def flagged(run: Snapshot) -> bool:
            return any(flag.code == code and (column is None or column in flag.columns) for flag in run.flags)

        return [run for run in self.recent if not flagged(run)] or self.recent[-1:]

    def added_rows(self) -> np.ndarray | None:
        """The last batch of rows, if the table only grows. A quiet night or a rerun still has that batch."""
        shorter = next((run for run in reversed(self.recent) if run.rows + MIN_ROWS <= len(self.dataset)), None)
        grew = shorter and digest(self.dataset, shorter.rows) == shorter.digest
        return np.arange(shorter.rows, len(self.dataset)) if shorter and grew else None


@dataclass(frozen=True)
class Drift:
    aspect: Literal["gaps", "numbers", "levels"]
    distance: float
    p_value: float
    before: float
    now: float
    """The shares of the gaps, of `level`, or of the values up to `cut`."""
    level: str | None = None
    cut: float | None = None
    medians: tuple[float | None, float] | None = None


def drifts(before: ColumnSummary, rows: int, column: Column, shows_values: bool) -> Iterator[Drift]:
    """A column may have been declared sensitive since its summary was stored; then only its gaps are compared."""
    filled, total = int((~column.gaps).sum()), len(column.values)
    gaps = np.array([[before.filled, rows - before.filled], [filled, total - filled]])
    yield Drift("gaps", *shift_in_counts(*gaps), 1 - before.filled / rows, 1 - filled / total)
    old, new = np.array(before.shares), shares_like(before, column)
    if not shows_values or min(filled, before.filled) < MIN_ROWS or not len(old) or len(old) != len(new):
        return
    most = int(np.abs(new - old).argmax())
    if before.cuts:
        distance = abs(new[most] - old[most])
        # Release 0.1.0 stored single rows' values, so what is read from a summary is rounded too.
        cut, *medians = rounded(column, [before.cuts[most], before.median or 0, np.nanmedian(column.values)])
        p_value = special.kolmogorov(distance / np.sqrt(1 / filled + 1 / before.filled))
        yield Drift("numbers", distance, p_value, old[most], new[most], cut=cut, medians=(medians[0], medians[1]))
    else:
        sides = ((old, before.filled), (new, filled))
        counts = [np.append(shares, max(1 - shares.sum(), 0)) * size for shares, size in sides]
        yield Drift("levels", *shift_in_counts(*counts), old[most], new[most], level=before.levels[most])
