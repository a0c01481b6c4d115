"""Which of several exports is the newest, by the dates in their names.

Modification times are not used, since copying a file or checking it out resets them.
"""

import re
from collections.abc import Collection

from reportgen.errors import InputError
from reportgen.sources.months import MONTHS

_MARK = r"[-_. ]?"
_YEAR, _SHORT_YEAR = r"(?P<year>(?:19|20)\d\d)", r"(?<!\d{4})(?P<year>\d\d)(?!\d)"
_MONTH, _DAY = r"m?(?P<month>0[1-9]|1[0-2])", r"(?P<day>0[1-9]|[12]\d|3[01])"
_TIME = r"(?:[-_.t ]*(?P<time>(?:[01]\d|2[0-3])(?:[-_.:h]?[0-5]\d){1,2}(?:[._]?\d{1,9})?))?"
_FORMS = [
    [re.compile(rf"(?<!\d){form}(?!\d)") for form in rivals]
    for rivals in (
        [rf"{_YEAR}{_MARK}{_MONTH}(?:{_MARK}{_DAY}{_TIME})?"],
        [rf"{first}{_MARK}{second}{_MARK}{_YEAR}{_TIME}" for first, second in ((_DAY, _MONTH), (_MONTH, _DAY))],
        [rf"{_MONTH}{_MARK}{_YEAR}", rf"{_YEAR}{_MARK}[qw](?P<month>\d\d)"],
        [
            rf"{_SHORT_YEAR}{_MARK}{_MONTH}{_MARK}{_DAY}{_TIME}",
            rf"{_DAY}{_MARK}{_MONTH}{_MARK}{_SHORT_YEAR}{_TIME}",
            rf"{_MONTH}{_MARK}{_DAY}{_MARK}{_SHORT_YEAR}{_TIME}",
        ],
    )
]
"""Ways to write a date, in the order in which they are tried. Those in one list can be mistaken for each other."""

Moment = tuple[str, str, str, str]


def has_date(name: str) -> bool:
    return any(form.search(_in_digits(name)) for rivals in _FORMS for form in rivals)


def newest(names: Collection[str]) -> str | None:
    """The name with the latest date, or None unless the names differ by a date and nothing else."""
    for rivals in _FORMS:
        latest = sorted({name for form in rivals if (name := _newest_by(form, names))})
        if len(latest) > 1:
            raise InputError(
                f"Either {latest[0]} or {latest[1]} is the newest, as the names do not show the order of day, month "
                "and year. Name one file, or write the dates like 2024-01-31."
            )
        if latest:
            return latest[0]
    return None


def _newest_by(form: re.Pattern[str], names: Collection[str]) -> str | None:
    spelled = {name: _in_digits(name) for name in names}
    if len({form.sub("*", text) for text in spelled.values()}) > 1:
        return None
    dated = sorted(([_moment(match) for match in form.finditer(text)], name) for name, text in spelled.items())
    (before, _), (last, name) = dated[-2:]
    if before == last or _may_be_numbered(before[-1], last[-1]):
        return None
    return name


def _moment(match: re.Match[str]) -> Moment:
    found = match.groupdict("")
    return found["year"], found["month"], found.get("day", ""), re.sub(r"\D", "", found.get("time", ""))


def _may_be_numbered(one: Moment, other: Moment) -> bool:
    """After one date, 0001 and 0002 are more likely the numbers of parts than minutes after midnight."""
    return one[:3] == other[:3] and one[3].startswith("00") and other[3].startswith("00")


def _in_digits(name: str) -> str:
    """In lower case, with two digits for every single one, and m03 for March."""
    padded = re.sub(r"(?<!\d)\d(?!\d)", r"0\g<0>", name.lower())
    return re.sub(r"[^\W\d_]+", lambda word: f"m{MONTHS[word[0]]:02}" if word[0] in MONTHS else word[0], padded)
