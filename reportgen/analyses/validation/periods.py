"""The model's performance period by period, where a time column is declared."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.data.binning import binned
from reportgen.data.privacy import Privacy
from reportgen.data.rounding import rounded
from reportgen.data.table import Column
from reportgen.models.contract import Traits
from reportgen.models.intervals import Estimate, estimate_mean
from reportgen.models.metrics import Predictions, estimate
from reportgen.models.tasks import Task
from reportgen.sources.cells import spell_number

MAX_PERIODS = 18
USUAL_ROWS, MIN_ROWS = 100, 20
"""Periods are made long enough to hold the first on average. One with fewer than the second gets no figures."""
CALENDAR = {"D": "%Y-%m-%d", "W": "%G-W%V", "M": "%Y-%m", "Q": None, "Y": "%Y"}
"""Lengths of a period, and how each is written. A quarter is written as pandas does."""
LATEST_SHARE = 1 / 3


@dataclass(frozen=True)
class Period:
    name: str
    rows: int
    skill: Estimate | None = None
    outcome: Estimate | None = None
    """The share of real cases or the mean outcome; of many classes, the accuracy."""
    predicted: float | None = None
    """What the model expected `outcome` to be, if it says."""


@dataclass(frozen=True)
class Decay:
    """The latest periods, which hold about a third of the rows, against the earlier ones."""

    since: str
    earlier: Estimate
    latest: Estimate

    @property
    def z(self) -> float:
        """Positive for a fall."""
        error = np.hypot(self.earlier.error, self.latest.error)
        return float((self.earlier.value - self.latest.value) / error) if error else 0.0


@dataclass(frozen=True)
class Periods:
    column: str
    periods: list[Period]
    undated_rows: int
    decay: Decay | None


def by_period(time: Column, scored: Predictions, task: Task, traits: Traits, privacy: Privacy) -> Periods | None:
    dated = scored.take(~time.gaps[scored.rows.index])
    if len(dated.rows) < 2 * MIN_ROWS:
        return None
    number, names = _periods(time.take(dated.rows.index))
    if len(names) < 2:
        return None
    if not privacy.shows_values(time):
        names = [f"period {place + 1}" for place in range(len(names))]
    periods = [_period(name, dated.take(number == place), task, traits) for place, name in enumerate(names)]
    share_from = np.cumsum(np.bincount(number)[::-1])[::-1] / len(number)
    first = 1 + int(np.abs(share_from[1:] - LATEST_SHARE).argmin())
    sides = [dated.take(number < first), dated.take(number >= first)]
    earlier, latest = (estimate(task.check_metric, side) if len(side.rows) >= MIN_ROWS else None for side in sides)
    decay = Decay(names[first], earlier, latest) if earlier and latest else None
    return Periods(time.name, periods, len(scored.rows) - len(dated.rows), decay)


def _periods(time: Column) -> tuple[np.ndarray, list[str]]:
    """Each row's period, numbered in order of time, and the periods' names."""
    most = int(np.clip(len(time.values) // USUAL_ROWS, 2, MAX_PERIODS))
    if time.kind == "date":
        days, day = np.unique(np.floor(time.values), return_inverse=True)
        dates = pd.DatetimeIndex(days.astype("datetime64[D]"))
        counts = {length: dates.to_period(length).nunique() for length in CALENDAR}
        # Of lengths that part the rows alike, the longest: monthly figures are dated to a day.
        usable = [length for length in reversed(CALENDAR) if counts[length] <= most]
        if usable and counts[length := max(usable, key=counts.__getitem__)] > 1:
            number, periods = pd.factorize(dates.to_period(length), sort=True)
            spelling = CALENDAR[length]
            return number[day], list(periods.start_time.strftime(spelling) if spelling else periods.astype(str))
    number = np.unique(binned(time.values, most), return_inverse=True)[1]
    starts = [time.values[number == place].min() for place in range(number.max() + 1)]
    prefix = "from " if len(np.unique(time.values)) > len(starts) else ""
    if time.kind == "date":
        moments = np.floor(np.array(starts) * 24 * 60 + 1e-4).astype("datetime64[m]").tolist()
        return number, [f"{prefix}{one:%Y-%m-%d %H:%M}".removesuffix(" 00:00") for one in moments]
    return number, [prefix + spell_number(start) for start in rounded(time, starts)]


def _period(name: str, scored: Predictions, task: Task, traits: Traits) -> Period:
    if (rows := len(scored.rows)) < MIN_ROWS:
        return Period(name, rows)
    outcome = estimate_mean(scored.observed, scored.rows)
    predicted = float(scored.rows.mean(scored.forecast)) if traits.has_probabilities or not task.classes else None
    return Period(name, rows, estimate(task.check_metric, scored), outcome, predicted)
