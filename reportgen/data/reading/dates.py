"""Dates and date-times as people write them. They become days since 1970, in UTC where a zone is given."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cache

import numpy as np
import pandas as pd

from reportgen.data.reading.cells import Cells
from reportgen.errors import InputError

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:length]: i for i, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 4, 9)}
_TIME = r"(\d{1,2})[:.](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)?\s?([ap]m)?\s?(?:z|utc|gmt|([-+])(\d\d):?(\d\d)?)?"
_DATE_AND_TIME = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s)?(?P<date>.{{6,20}}?)(?:(?:t|,?\s+)(?P<time>{_TIME}))?"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_PLAIN_FORMS = [
    re.compile(form)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d{1,2})(?P=mark)(?P<day>\d{1,2})",
        r"(?P<year>\d{4})年(?P<month>\d{1,2})月(?P<day>\d{1,2})日",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
        r"(?P<month>\d{1,2})[-/](?P<year>(?:19|20)\d\d)",
        rf"{_DAY}\.?[-/ ]?(?P<month>[a-z]{{3,9}})[.,]?[-/ ]?{_YEAR}",
        rf"(?P<month>[a-z]{{3,9}})\.?[-/ ]{_DAY},?[-/ ]{_YEAR}",
        r"(?P<month>[a-z]{3,9})\.?[-/ ](?P<year>\d{4})",
    )
]
# With dots and a short year, only two digits throughout make a date: 1.2.10 is a version.
_EITHER_ORDER = re.compile(rf"(?!\d\.\d+\.\d\d$|\d+\.\d\.\d\d$)(\d{{1,2}})([-/.])(\d{{1,2}})\2{_YEAR}")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?")
_EPOCH = date(1970, 1, 1).toordinal()
_MICROSECONDS_A_DAY = 86_400_000_000
_SPREADSHEET_EPOCH = 25_569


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


def looks_like_date(text: str) -> bool:
    parts = _DATE_AND_TIME.fullmatch(text.strip().lower())
    return parts is not None and not np.isnan(_read_day(parts["date"])).all()


def read_dates(cells: Cells, date_format: str | None) -> Dates | None:
    """Read every distinct text, by `date_format` if that fits. None if the column is plainly something else."""
    texts = cells.distinct
    probe = texts[:: len(texts) // 200 + 1]
    if date_format and np.isfinite(_by_format(probe, date_format)).any():
        days = _by_format(texts, date_format)
        return Dates(days, days)
    if not any(map(looks_like_date, probe)):
        return None
    readings = np.full((2, len(texts)), np.nan)
    iso = np.fromiter(map(_ISO.fullmatch, texts), dtype=bool, count=len(texts))
    readings[:, iso] = _by_format(texts[iso], "ISO8601")
    # Many date-times share a day, and many share a time.
    read_day, read_time, dotted = cache(_read_day), cache(_read_time), False
    for index in np.flatnonzero(np.isnan(readings[0])):
        if parts := _DATE_AND_TIME.fullmatch(texts[index].strip().lower()):
            time = read_time(parts["time"])
            readings[:, index] = [
                (day * _MICROSECONDS_A_DAY + time) / _MICROSECONDS_A_DAY for day in read_day(parts["date"])
            ]
            dotted = dotted or parts["date"].count(".") == 2
    return Dates(readings[0], readings[1], dotted)


def order_of(date_format: str) -> str | None:
    """Which of day and month a format puts first, if it starts with one of them."""
    return {"%d": "day", "%m": "month"}.get(date_format[:2])


def dates_from_numbers(values: np.ndarray) -> tuple[np.ndarray, str] | None:
    """Days for numbers that were declared to be dates, with the name of the spelling that their size shows."""
    low, high = np.nanmin(values), np.nanmax(values)
    for spelling, form, first, last in (("year", "%Y", 1000, 2999), ("compact", "%Y%m%d", 1e7, 3e7)):
        if first <= low and high <= last:
            cells = Cells(values).as_text()
            days = _by_format(cells.distinct, form)
            return None if np.isnan(days).any() else (cells.spread(days), spelling)
    if low >= 10_000 and high <= 80_000:
        return values - _SPREADSHEET_EPOCH, "serial"
    for spelling, a_second in (("seconds", 1), ("milliseconds", 1000)):
        if low >= 1e8 * a_second and high <= 5e9 * a_second:
            return values / (86_400 * a_second), spelling
    return None


def _by_format(texts: np.ndarray, date_format: str) -> np.ndarray:
    try:
        times = pd.to_datetime(list(map(str.strip, texts)), format=date_format, errors="coerce", utc=True, cache=False)
    except (ValueError, re.error) as error:
        raise InputError(
            f"'{date_format}' is not a date format. Write it like %d/%m/%Y.", key="data.date_format"
        ) from error
    return np.where(times.isna(), np.nan, times.as_unit("us").asi8 / _MICROSECONDS_A_DAY)


def _read_day(text: str) -> tuple[float, float]:
    if match := _EITHER_ORDER.fullmatch(text):
        first, _, second, year = match.groups()
        return _day_number(year, second, first), _day_number(year, first, second)
    for form in _PLAIN_FORMS:
        if match := form.fullmatch(text):
            day = _day_number(match["year"], match["month"], match.groupdict().get("day", "1"))
            return day, day
    return np.nan, np.nan


def _day_number(year: str, month: str, day: str) -> float:
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000  # as strptime reads %y
    try:
        return date(century + int(year), _MONTHS.get(month) or int(month), int(day)).toordinal() - _EPOCH
    except ValueError:
        return np.nan


def _read_time(text: str | None) -> float:
    """Microseconds since midnight UTC."""
    match = re.fullmatch(_TIME, text or "")
    if not match:
        return 0
    hour, minute, second, fraction, half, sign, zone_hours, zone_minutes = match.groups("")
    hours = int(hour) % 12 + (12 if half == "pm" else 0) if half else int(hour)
    if hours > 24 or int(minute) > 59 or int(second or 0) > 60:
        return np.nan
    zone = (int(zone_hours or 0) * 60 + int(zone_minutes or 0)) * (-1 if sign == "-" else 1)
    return ((hours * 60 + int(minute) - zone) * 60 + int(second or 0)) * 10**6 + int(fraction[:6].ljust(6, "0"))
