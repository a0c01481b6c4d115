"""A declared time that is written as a period or as digits: 06.2024, Q2 2024, 2024-W23, 202406 or 31012024.

Such cells are often numbers too, but as numbers they would put 12.2023 after 01.2024.
"""

import re
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.sources.cells import Cells
from reportgen.sources.dates import looks_like_date

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_UNIT = r"(?P<unit>[qtmwhs]|kw|cw|wk|week|quarter|month)"
_PART = r"(?P<part>\d\d?)"
_YEAR_SECOND = re.compile(rf"{_PART}[-/., _]{_YEAR}")
_FORMS = [
    re.compile(form)
    for form in (
        rf"(?:fy ?)?{_YEAR}[-/., _]*{_UNIT} ?{_PART}",
        rf"{_UNIT} ?{_PART}[-/., _]*(?:fy ?)?{_YEAR}",
        rf"{_UNIT} ?{_PART}[-/., _']+(?:fy ?)?(?P<year>\d\d)",
        r"(?P<part>[1-4])(?P<unit>[qh])[-/ ]?(?P<year>\d{4}|\d\d)",
        rf"{_YEAR}(?P<mark>[-/., _年]){_PART}月?",
        _YEAR_SECOND.pattern,
        rf"{_YEAR}(?P<part>\d\d)",
        rf"{_PART}{_YEAR}",
    )
]
_YEAR_OR_SEASON = re.compile(rf"(?:fy ?)?{_YEAR}(?:[-/–](?P<next>\d\d|\d{{4}}))?")
_CUT_YEAR = re.compile(r"(\d\d?[.,])((?:19|20)\d|2)")
_SHORT_MONTH = re.compile(r"(0?[1-9]|1[0-2])[.,](\d\d?)")
_YEAR_FIRST = re.compile(r"([12]\d{3})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(rf"(\d\d?)(\d\d){_YEAR}")
_SHORT_DAY = re.compile(r"(\d\d?)(\d\d)(\d\d)")
_MONTHS_IN = {"m": 1, "month": 1, "q": 3, "t": 3, "quarter": 3, "h": 6, "s": 6}
_MONTHS_A_YEAR, _MOST_WEEKS = 12, 53
_MOST_DAYS = 75_000
_MOST_SHORT_YEARS = 30


def may_be_calendar(values: np.ndarray) -> bool:
    """Whether numbers are few enough to be days or periods. Spelling a million timestamps would be wasted."""
    return len(pd.unique(values)) <= _MOST_DAYS


def spell_as_dates(name: str, cells: Cells) -> Cells | None:
    """The cells written as dates, each period by its first day. None if they are not all periods or digit dates."""
    texts = cells.plain
    padded = [_with_whole_year(text) for text in texts] if any(map(_YEAR_SECOND.fullmatch, texts)) else texts
    dates = _years(texts) or _periods(name, padded) or _digit_dates(texts)
    if not dates and _has_short_years(texts):
        raise InputError(
            f"Column '{name}' is written like 06.24 or 310124, which may be a date or a number. For a date, set "
            '`data.date_format`, such as "%m.%y" or "%d%m%y". For a number, give it that type under `data.types`.',
            key="data.date_format",
        )
    if not dates and 2 * (fitting := sum(map(bool, map(_YEAR_SECOND.fullmatch, padded)))) > len(texts) > fitting:
        raise InputError(
            f"Column '{name}' is mostly written like 06.2024, but some of its cells are not. Mend those cells, or list "
            "them under `data.missing`.",
            key="data.time",
        )
    return Cells.from_codes(cells.values, dates) if dates else None


def _with_whole_year(text: str) -> str:
    """As a number, 10.2020 has lost its last zero."""
    cut = _CUT_YEAR.fullmatch(text)
    return cut[1] + cut[2].ljust(4, "0") if cut else text


def _matches(form: re.Pattern[str], texts: list[str]) -> list[re.Match[str]]:
    """A match for every text, or none."""
    matches = []
    for text in texts:
        if not (match := form.fullmatch(text)):
            return []
        matches.append(match)
    return matches


def _years(texts: list[str]) -> list[str]:
    """FY2024 and 2023/24. Bare years are left as numbers, which are in the right order."""
    matches = _matches(_YEAR_OR_SEASON, texts)
    runs_on = all(
        int(match["next"] or int(match["year"]) + 1) % 100 == (int(match["year"]) + 1) % 100 for match in matches
    )
    return [f"{match['year']}-01-01" for match in matches] if runs_on and not all(map(str.isdecimal, texts)) else []


def _periods(name: str, texts: list[str]) -> list[str]:
    for form in _FORMS:
        fields = [match.groupdict() for match in _matches(form, texts)]
        if not fields:
            continue
        parts = (
            _parts_after_point(name, fields)
            if fields[0].get("mark") in (".", ",")
            else [int(one["part"]) for one in fields]
        )
        if (fields[0].get("mark") == "." and 0 in parts) or (texts[0].isdecimal() and len(set(parts)) == 1):
            continue  # 2024.0 is a year with a fraction, and 42001 a day number
        usual_unit = "m" if max(parts) <= _MONTHS_A_YEAR else "w"
        try:
            return [
                _first_day(one["year"], one.get("unit", usual_unit), part)
                for one, part in zip(fields, parts, strict=True)
            ]
        except ValueError:
            continue
    return []


def _parts_after_point(name: str, fields: list[dict[str, str]]) -> list[int]:
    """The 1 of 2024.1 is January, unless the column was once a number, and then it may be what is left of 10."""
    parts = {one["part"] for one in fields}
    if any(part.startswith("0") for part in parts):
        return [int(one["part"].ljust(2, "0")) for one in fields]
    if {"1", "9", "11"} <= parts and "10" not in parts and max(map(int, parts)) <= _MOST_WEEKS:
        raise InputError(
            f"Column '{name}' is written like 2024.1, which stands for both period 1 and period 10 once it has been "
            "saved as a number. Export it as text, such as 2024-01.",
            key="data.time",
        )
    return [int(one["part"]) for one in fields]


def _first_day(year: str, unit: str, part: int) -> str:
    """Raises ValueError if the year has no such part."""
    number = int(year) if len(year) == 4 else datetime.strptime(year, "%y").year
    if unit in _MONTHS_IN:
        return date(number, (part - 1) * _MONTHS_IN[unit] + 1, 1).isoformat()
    if not 0 <= part <= _MOST_WEEKS:
        raise ValueError(part)
    # Not everyone counts weeks as ISO does, so any year may have a week 0 or 53.
    return (date.fromisocalendar(number, 1, 1) + timedelta(weeks=part - 1)).isoformat()


def _digit_dates(texts: list[str]) -> list[str]:
    """20240131, and 31012024 or 01312024, whose order is then settled as that of any other date."""
    for form, spelling in ((_YEAR_FIRST, r"\1-\2-\3"), (_YEAR_LAST, r"\1/\2/\3")):
        dates = [match.expand(spelling) for match in _matches(form, texts)]
        if dates and all(map(looks_like_date, dates)):
            return dates
    return []


def _has_short_years(texts: list[str]) -> bool:
    """Whether numbers may be dates that end in two digits of the year, and so would be out of order."""
    if months := _matches(_SHORT_MONTH, texts):
        years = {int(match[2].ljust(2, "0")) for match in months}
        return max(years) - min(years) <= _MOST_SHORT_YEARS and min(years) > 0
    days = _matches(_SHORT_DAY, texts)
    are_dates = bool(days) and all(looks_like_date(match.expand(r"\1/\2/\3")) for match in days)
    # In 240131, which is in order as a number, the first two digits vary less than the last two.
    return are_dates and len({match[1] for match in days}) > len({match[3] for match in days})
