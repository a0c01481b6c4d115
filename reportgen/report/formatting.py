"""The filters that templates write numbers and names with."""

import math
import re
from collections.abc import Collection, Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Any

from markupsafe import Markup, escape

from reportgen.models.metrics import METRICS

MAX_NAME_LENGTH = 120
CELL_DIGITS = 7
HEADER_LETTERS, CELL_LETTERS = 66, 24
"""What a printed table holds in the headers that it has for classes, and in two lines of a narrow first column."""


def count(value: float) -> str:
    return f"{round(value):,}"


def plural(value: float, one: str, many: str | None = None) -> str:
    return f"{count(value)} {agree(value, one, many or one + 's')}"


def agree(value: float, one: str, many: str) -> str:
    return one if round(value) == 1 else many


def percent(share: float, digits: int | None = None) -> str:
    """Never rounds something to nothing, or almost all to all."""
    if digits is None:
        digits = 1 if 0 < share < 0.1 or 0.9 < share < 1 else 0
    step = 10.0**-digits
    if 0 < 100 * share < step / 2:
        return f"under {step:g}%"
    if 0 < 100 - 100 * share < step / 2:
        return f"over {100 - step:g}%"
    return f"{100 * share:,.{digits}f}%"


def probability(chance: float) -> str:
    """A threshold, which for a very rare outcome needs its digits."""
    return f"{100 * chance:.2g}%" if 1e-6 <= chance < 0.001 else percent(chance)


def rate(share: float) -> str:
    """A percentage with enough digits to compare rare outcomes."""
    return percent(share, 2 if 0 < share < 0.01 else 1)


def number(value: float, digits: int = 3) -> str:
    """To a few significant digits, with all those of a whole number."""
    size = abs(value)
    if not math.isfinite(size):
        return "–"
    if size and not 1e-5 <= size < 1e12:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        text = f"{float(mantissa):g} × 10" + str(int(exponent)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    elif size >= 10 ** (digits - 1):
        text = f"{value:,.0f}"
    else:
        text = f"{float(f'{value:.{digits}g}') + 0.0:.10f}".rstrip("0").rstrip(".")
    return text.replace("-", "−")


def decimals(value: float, digits: int = 3) -> str:
    return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "−") if abs(value) < 1000 else number(value)


def score(value: float | None, metric: str) -> str:
    if value is None:
        return "–"
    written_as = METRICS[metric].format if metric in METRICS else "decimals"
    if written_as == "percent":
        return percent(value, 1).replace("-", "−")
    return number(value) if written_as == "target_unit" else decimals(value)


def gap(difference: float, metric: str) -> str:
    """The size of a difference between two scores."""
    size = score(abs(difference), metric)
    return size.replace("%", " percentage points")


def interval(estimate: Any, metric: str) -> str:
    return f"{score(estimate.low, metric)} to {score(estimate.high, metric)}"


def cell(value: float, kind: str = "number") -> str:
    """A value of a column. Dates are held as days since 1970."""
    if kind == "date":
        # Rounding 31 December 9999 up, or padding an axis, leads out of the calendar.
        ordinal = date(1970, 1, 1).toordinal() + math.floor(value)
        return day(datetime.fromordinal(min(max(ordinal, 1), date.max.toordinal())))
    # A value that was rounded for privacy is printed whole, or rounding it again could land on a row's own.
    text = number(value, CELL_DIGITS if value % 1 and float(f"{value:.{CELL_DIGITS}g}") == value else 4)
    return text.replace(",", "") if abs(value) < 10_000 else text  # it may be a year


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def short_day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b}"


def moment(when: datetime) -> str:
    when = when.astimezone(UTC)
    return f"{day(when)}, {when:%H:%M} UTC"


def age(span: timedelta) -> str:
    hours = span.total_seconds() / 3600
    return "under an hour" if hours < 1 else plural(hours, "hour") if hours < 48 else plural(hours / 24, "day")


def days(length: float) -> str:
    """Whole days as days, and else in the unit that `age` takes."""
    return plural(length, "day") if length % 1 == 0 else age(timedelta(days=length))


def column(name: str) -> Markup:
    return Markup("<code{}>{}</code>").format(_breakable(name), _shortened(name))


def label(name: str) -> Markup:
    return Markup("<bdi{}>“{}”</bdi>").format(_breakable(name), _shortened(name))


def outcome(name: str) -> Markup:
    """A class as a value of the target, where a number needs no quotes."""
    return escape(name) if re.fullmatch(r"-?\d{1,9}(\.\d{1,9})?", name) else label(name)


def listing(items: Iterable[Any], most: int = 4, last: str = "and") -> Markup:
    """As in "a, b, c and 4 more"."""
    words = [escape(item) for item in items]
    if len(words) > most + 1:
        words = [*words[:most], escape(f"{len(words) - most:,} more")]
    return Markup(f" {last} ").join(filter(None, [Markup(", ").join(words[:-1]), *words[-1:]]))


def columns(names: Iterable[str], most: int = 3) -> Markup:
    return listing(map(column, names), most)


def sentence(text: str) -> str:
    """With its first letter raised and all others, as in AUC, left alone."""
    return text[:1].upper() + text[1:]


def plain(html: str) -> str:
    """Worded HTML as text, for JSON, email and the terminal."""
    return Markup(re.sub("</?code[^>]*>", "`", str(html))).striptags()


def with_code(text: str) -> Markup:
    """The reverse of `plain`, for the names of columns in a stored sentence."""
    pieces = re.split("`([^`]+)`", text)
    return Markup().join(column(piece) if place % 2 else piece for place, piece in enumerate(pieces))


def fit_for_headers(names: Collection[str]) -> bool:
    """Whether each name can head a column of its own. Longer ones would wrap a word to a line, and are numbered."""
    return all(len(name) <= min(HEADER_LETTERS / len(names), CELL_LETTERS) for name in names)


def fit_for_cells(names: Iterable[str]) -> bool:
    """Whether the names fit a narrow first column, in two lines and without a broken word."""
    return all(len(name) <= CELL_LETTERS and len(word) <= CELL_LETTERS / 2 for name in names for word in name.split())


def _breakable(name: str) -> Markup:
    return Markup(' class="long"' if re.search(r"\S{31}", name) else "")


def _shortened(name: str) -> str:
    return name if len(name) <= MAX_NAME_LENGTH else name[: MAX_NAME_LENGTH - 1] + "…"


_OF_NUMBERS = (count, plural, agree, percent, probability, rate, number, decimals, score, gap, interval, cell)
_OF_TIMES = (day, short_day, moment, age, days)
_OF_WORDS = (column, label, outcome, listing, columns, sentence, plain, with_code)
FILTERS: dict[str, Any] = {f.__name__: f for f in (*_OF_NUMBERS, *_OF_TIMES, *_OF_WORDS)}
TESTS: dict[str, Any] = {f.__name__: f for f in (fit_for_headers, fit_for_cells)}
