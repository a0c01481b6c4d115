"""A column of texts or numbers as days since 1970, in UTC where a zone is given."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.sources.cells import MICROSECONDS_A_DAY, Cells
from reportgen.sources.dates import date_and_time, looks_like_date, names_unknown_month, read_day, read_time

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?")
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_896
"""1 January of the year 1, and 31 December 9999."""
_TEXTS_TRIED = 200
_ENDLESS = ("infinity", "-infinity")
"""PostgreSQL's dates for "no end" and "no start"."""
_SERIAL = re.compile(r"[1-7]\d{4}(?:\.\d+)?")
_SPREADSHEET_EPOCH = 25_569
_NUMBERED = {"year": (1000, 2999), "serial": (10_000, 80_000), "seconds": (1e8, 5e9), "milliseconds": (1e11, 5e12)}
"""The ranges in which each way of numbering days gives dates of our age. They do not overlap."""
_FIRST_DIGITS, _LAST_DIGITS = 1900_01_01_00_00_00, 2099_12_31_23_59_59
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


def read_dates(cells: Cells, date_format: str | None, with_serials: bool = False) -> Dates | None:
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
        if texts[index] in _ENDLESS:
            readings[:, index] = float(texts[index])
        elif with_serials and _SERIAL.fullmatch(texts[index]):
            readings[:, index] = float(texts[index]) - _SPREADSHEET_EPOCH
        elif parts := date_and_time(texts[index]):
            time = time_of(parts[1])
            readings[:, index] = [(day * MICROSECONDS_A_DAY + time) / MICROSECONDS_A_DAY for day in day_of(parts[0])]
            dotted = dotted or parts[0].count(".") == 2
    return Dates(readings[0], readings[1], dotted)


def has_unknown_month(cells: Cells, dates: Dates | None) -> bool:
    """Whether several texts are no dates only because of their month's name. One such is a slip of the hand."""
    unread = cells.distinct[~dates.found] if dates else cells.distinct
    return sum(map(names_unknown_month, unread[:_TEXTS_TRIED])) > 1


def days_of_serials(values: np.ndarray) -> np.ndarray | None:
    """Days since 1970, if the numbers are a spreadsheet's days. Its 0 for an empty cell is outside the calendar."""
    first, last = _NUMBERED["serial"]
    days = values[(values > 0) & (values != _LAST_DAY + _SPREADSHEET_EPOCH)]
    if not len(days) or days.min() < first or days.max() > last or (values < 0).any():
        return None
    return np.where(values == 0, -np.inf, values - _SPREADSHEET_EPOCH)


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
    return (days < _FIRST_DAY) | (days > _LAST_DAY + 1)  # as a float, its last microsecond is the next day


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
    if low >= _FIRST_DIGITS and high <= _LAST_DIGITS:
        cells = Cells(values).as_text()
        return cells.spread(_by_format(cells.distinct, "%Y%m%d%H%M%S")), "digits"
    if (serials := days_of_serials(values)) is not None:
        return serials, "serial"
    return (values / _A_DAY_IN[spelling], spelling) if spelling else None


def _by_format(texts: np.ndarray, date_format: str) -> np.ndarray:
    try:
        times = pd.to_datetime(list(map(str.strip, texts)), format=date_format, errors="coerce", utc=True, cache=False)
    except (ValueError, re.error) as error:
        raise InputError(
            f"'{date_format}' is not a date format. Write it like %d/%m/%Y.", key="data.date_format"
        ) from error
    return np.where(times.isna(), np.nan, times.as_unit("us").asi8 / MICROSECONDS_A_DAY)
