"""Dates and date-times as people write them."""

import re
from datetime import date

import numpy as np

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:length]: i for i, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 4, 9)}
_TIME = r"(\d{1,2})[:.](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)?\s?([ap]m)?\s?(?:z|utc|gmt|([-+])(\d\d):?(\d\d)?)?"
DATE_AND_TIME = re.compile(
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
CLOCK = re.compile(
    r"(?:(?P<days>-?\d{1,6}) days?,? )?(?P<sign>[-+]?)(?P<first>\d{1,6}):(?P<second>[0-5]\d)(?::(?P<third>[0-5]\d))?"
    r"(?P<fraction>\.\d+)? ?(?P<half>[ap]m)?"
)
"""A duration or a time of day, in lower case, as spreadsheets, Python and pandas write them."""
_EPOCH = date(1970, 1, 1).toordinal()


def looks_like_date(text: str) -> bool:
    parts = DATE_AND_TIME.fullmatch(text.strip().lower())
    return parts is not None and not np.isnan(read_day(parts["date"])).all()


def read_day(text: str) -> tuple[float, float]:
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


def read_time(text: str | None) -> float:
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
