"""Dates and date-times as people write them."""

import re
from datetime import date

import numpy as np

from reportgen.sources.months import ENGLISH_MONTHS, MONTHS

_MONTH_WORD = r"(?P<month>[^\W\d_]{3,12})"
_ZONE = r"\s?(?:z|utc|gmt|([-+])(\d\d):?(\d\d)?)?"
_TIME = rf"(\d{{1,2}})[:.](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)?\s?([ap]m)?{_ZONE}"
_COMPACT_TIME = rf"(\d\d):?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?(){_ZONE}"
_DATE_AND_TIME = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s)?(?P<date>.{{6,26}}?)(?:(?:t|,?\s+|(?<=\d{{4}}):)(?P<time>{_TIME}))?"
)
_COMPACT = re.compile(rf"((?:19|20)\d\d)-?([01]\d)-?([0-3]\d)(?:t|[ _](?=\d{{6}}|\d\d:))(?P<time>{_COMPACT_TIME})")
"""ISO 8601's basic format: 20240131T120000Z."""
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_PLAIN_FORMS = [
    re.compile(form)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d{1,2})(?P=mark)(?P<day>\d{1,2})",
        r"(?P<year>\d{4})年(?P<month>\d{1,2})月(?P<day>\d{1,2})日",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
        r"(?P<month>\d{1,2})[-/](?P<year>(?:19|20)\d\d)",
        rf"{_DAY}\.?(?: de |[-/ ])?{_MONTH_WORD}[.,]?(?: de |[-/ ])?{_YEAR}",
        rf"{_MONTH_WORD}\.?[-/ ]{_DAY},?[-/ ]{_YEAR}",
        rf"{_MONTH_WORD}\.?(?: de |[-/ ])(?P<year>\d{{4}})",
        rf"(?P<month>{'|'.join(name[:3] for name in ENGLISH_MONTHS)})(?P<year>(?:19|20)\d\d)",  # as SAS writes it
        rf"(?P<year>\d{{4}})[-/ ]{_MONTH_WORD}\.?[-/ ]{_DAY}",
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
    parts = date_and_time(text)
    return parts is not None and not np.isnan(read_day(parts[0])).all()


def date_and_time(text: str) -> tuple[str, str | None] | None:
    """The two parts, in lower case, if the text has the length of a date."""
    text = text.strip().lower()
    if compact := _COMPACT.fullmatch(text):
        return compact.expand(r"\1-\2-\3"), compact["time"]
    parts = _DATE_AND_TIME.fullmatch(text)
    return (parts["date"], parts["time"]) if parts else None


def names_unknown_month(text: str) -> bool:
    """Whether the text is a date but for its month's name."""
    day = (date_and_time(text) or ("",))[0]
    words = (match["month"] for form in _PLAIN_FORMS if (match := form.fullmatch(day)))
    return any(word.isalpha() and word not in MONTHS for word in words)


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
        return date(century + int(year), MONTHS.get(month) or int(month), int(day)).toordinal() - _EPOCH
    except ValueError:
        return np.nan


def read_time(text: str | None) -> float:
    """Microseconds since midnight UTC."""
    match = re.fullmatch(_TIME, text or "") or re.fullmatch(_COMPACT_TIME, text or "")
    if not match:
        return 0
    hour, minute, second, fraction, half, sign, zone_hours, zone_minutes = match.groups("")
    hours = int(hour) % 12 + (12 if half == "pm" else 0) if half else int(hour)
    if hours > 24 or int(minute) > 59 or int(second or 0) > 60:
        return np.nan
    zone = (int(zone_hours or 0) * 60 + int(zone_minutes or 0)) * (-1 if sign == "-" else 1)
    return ((hours * 60 + int(minute) - zone) * 60 + int(second or 0)) * 10**6 + int(fraction[:6].ljust(6, "0"))
