"""A column of texts or numbers as days since 1970, in UTC where a zone is given."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.sources.cells import MICROSECONDS_A_DAY, Cells
from reportgen.sources.dates import DATE_AND_TIME, looks_like_date, read_day, read_time

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?")
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_896
"""1 January of the year 1, and 31 December 9999."""
_TEXTS_TRIED = 200
_SPREADSHEET_EPOCH = 25_569
_NUMBERED = {"year": (1000, 2999), "serial": (10_000, 80_000), "seconds": (1e8, 5e9), "milliseconds": (1e11, 5e12)}
"""The ranges in which each way of numbering days gives dates of our age. They do not overlap."""
_A_DAY_IN = {"seconds": 86_400, "milliseconds": 86_400_000}


@dataclass(frozen=True, eq=False)
class Dates:
    """Both readings of each distinct text of a column, NaN where there is none."""

    day_first: np.ndarray
    month_first: np.ndarray
    dotted: bool = False

    @property
    def found(self) -> np.ndarray:
        return ~(np.isnan(self.day_first) & np.isnan(self.month_first))

    @property
    def in_doubt(self) -> bool:
        return bool(((self.day_first < self.month_first) | (self.day_first > self.month_first)).any())

    @property
    def orders(self) -> set[str]:
        """The orders that the column's own cells show: 31/01/2024 does, and 01/02/2024 does not."""
        day, month = ~np.isnan(self.day_first), ~np.isnan(self.month_first)
        return {order for order, shown in (("day", day & ~month), ("month", month & ~day)) if shown.any()}


def read_dates(cells: Cells, date_format: str | None) -> Dates | None:
    """Read every distinct text, by `date_format` if that fits. None if the column is plainly something else."""
    texts = cells.distinct
    probe = texts[:: len(texts) // _TEXTS_TRIED + 1]
    if date_format and np.isfinite(_by_format(probe, date_format)).any():
        days = _by_format(texts, date_format)
        return Dates(days, days)
    if not any(map(looks_like_date, probe)):
        return None
    readings = np.full((2, len(texts)), np.nan)
    iso = np.fromiter(map(_ISO.fullmatch, texts), dtype=bool, count=len(texts))
    readings[:, iso] = _by_format(texts[iso], "ISO8601")
    # Many date-times share a day, and many share a time.
    day_of, time_of, dotted = cache(read_day), cache(read_time), False
    for index in np.flatnonzero(np.isnan(readings[0])):
        if parts := DATE_AND_TIME.fullmatch(texts[index].strip().lower()):
            time = time_of(parts["time"])
            readings[:, index] = [
                (day * MICROSECONDS_A_DAY + time) / MICROSECONDS_A_DAY for day in day_of(parts["date"])
            ]
            dotted = dotted or parts["date"].count(".") == 2
    return Dates(readings[0], readings[1], dotted)


def fits_format(cells: Cells, date_format: str | None) -> bool:
    return date_format is not None and bool(np.isfinite(_by_format(cells.distinct, date_format)).all())


def days_of(markers: list[str]) -> np.ndarray:
    """The markers that can only be read as one date, such as 9999-12-31."""
    dates = read_dates(Cells.from_codes(np.arange(len(markers)), markers), None)
    if dates is None:
        return np.empty(0)
    earlier, later = np.fmin(dates.day_first, dates.month_first), np.fmax(dates.day_first, dates.month_first)
    return earlier[earlier == later]


def outside_calendar(days: np.ndarray) -> np.ndarray:
    return (days < _FIRST_DAY) | (days >= _LAST_DAY + 1)


def order_of(date_format: str) -> str | None:
    """Which of day and month a format puts first, if it starts with one of them."""
    return {"%d": "day", "%m": "month"}.get(date_format[:2])


def dates_from_numbers(values: np.ndarray) -> tuple[np.ndarray, str] | None:
    """Days for numbers that were declared to be dates, with the name of the spelling that their size shows."""
    low, high = np.nanmin(values), np.nanmax(values)
    spelling = next((name for name, (first, last) in _NUMBERED.items() if first <= low and high <= last), None)
    if spelling == "year":
        cells = Cells(values).as_text()
        days = _by_format(cells.distinct, "%Y")
        return None if np.isnan(days).any() else (cells.spread(days), spelling)
    if spelling == "serial":
        return values - _SPREADSHEET_EPOCH, spelling
    return (values / _A_DAY_IN[spelling], spelling) if spelling else None


def _by_format(texts: np.ndarray, date_format: str) -> np.ndarray:
    try:
        times = pd.to_datetime(list(map(str.strip, texts)), format=date_format, errors="coerce", utc=True, cache=False)
    except (ValueError, re.error) as error:
        raise InputError(
            f"'{date_format}' is not a date format. Write it like %d/%m/%Y.", key="data.date_format"
        ) from error
    return np.where(times.isna(), np.nan, times.as_unit("us").asi8 / MICROSECONDS_A_DAY)
