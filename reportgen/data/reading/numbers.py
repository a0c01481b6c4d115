"""Numbers as people write them: decimal commas, thousands separators, currency and percent signs."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from reportgen.data.reading.cells import Cells

_CURRENCY = r"(?:US|[RAC])?\$|[€£¥₹₩₽₺₪฿₫₴₦₱]"
_CURRENCY_WORD = r"USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|kr|zł"
_NUMBER = re.compile(
    rf"""(?P<sign>[-+−]?)(?P<before>{_CURRENCY}|(?:{_CURRENCY_WORD})(?=\s))?\s?(?P<late_sign>[-−]?)
    (?P<digits>[.,]?\d(?:[\d.,'’]|\s(?=\d))*)(?P<exponent>[eE][-+]?\d{{1,3}})?
    \s?(?P<after>%|{_CURRENCY}|{_CURRENCY_WORD})?""",
    re.VERBOSE,
)
# The whole part is plain, or grouped in threes, or in twos before a last three as in India.
_DIGITS = {
    mark: re.compile(
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<group>[{other}'’\s])\d{{3}}(?:(?P=group)\d{{3}})*|[1-9]\d?(?:,\d\d)+,\d{{3}})"
        rf"(?:[{mark}](?P<fraction>\d*))?"
    )
    for mark, other in (".,", ",.")
}
_INFINITY = re.compile(r"([-+−]?)(?:inf|infinity|∞)", re.IGNORECASE)
_WIDE_FORMS = str.maketrans("．，－＋％", ".,-+%")
# Every number matches this. It turns most other text away at the first letter.
_POSSIBLE = re.compile(
    rf"(?![A-Za-z][\d-])[\s(+−－＋-]*+(?:(?:{_CURRENCY}|{_CURRENCY_WORD})?[\s−-]*[.,]?\d[\d\s.,．，'’]*(?:[eE][-+]?\d+)?"
    rf"\s?(?:[%％]|{_CURRENCY}|{_CURRENCY_WORD})?|(?i:inf|infinity)|∞)[\s)-]*"
)
_POINT_CURRENCIES = {"$", "US$", "£", "¥", "₹"}


class Reading(NamedTuple):
    """What a text means with a decimal point and with a decimal comma. NaN where it means nothing."""

    point: float
    comma: float
    unit: str = ""
    grouped: bool = False


def read_number(text: str) -> Reading | None:
    if not _POSSIBLE.fullmatch(text):
        return None
    text = text.strip()
    if text.isdecimal():
        return Reading(float(text), float(text))
    text = text if text.isascii() else text.translate(_WIDE_FORMS)
    if infinite := _INFINITY.fullmatch(text):
        value = -np.inf if infinite[1] in ("-", "−") else np.inf
        return Reading(value, value)
    in_brackets = text[0] == "(" and text[-1] == ")"  # how accountants write a negative amount
    text = f"-{text[:-1]}" if text[-1] == "-" else text  # and how their ledgers do
    match = _NUMBER.fullmatch(text[1:-1] if in_brackets else text)
    if not match or (match["sign"] and match["late_sign"]):
        return None
    sign = "-" if in_brackets or match["late_sign"] or match["sign"] in ("-", "−") else ""
    unit = match["before"] or match["after"] or ""
    # Shifting the exponent gives exactly the float that a spreadsheet stores for a percentage. Dividing does not.
    exponent = int((match["exponent"] or "e0")[1:]) - (2 if unit == "%" else 0)
    values, grouped = [], []
    for pattern in _DIGITS.values():
        if digits := pattern.fullmatch(match["digits"]):
            whole = digits["whole"] if digits["whole"].isdecimal() else re.sub(r"\D", "", digits["whole"])
            values.append(float(f"{sign}{whole}.{digits['fraction'] or 0}e{exponent}"))
            grouped.append(whole != digits["whole"])
        else:
            values.append(np.nan)
    return Reading(values[0], values[1], unit, all(grouped)) if grouped else None


def decimal_shown(reading: Reading) -> str | None:
    """The decimal mark that this one number gives away: 2,6 does, and 1,234 does not."""
    if reading.comma != reading.comma:
        return "."
    return "," if reading.point != reading.point else None


@dataclass(frozen=True, eq=False)
class Numbers:
    """Both readings of each distinct text of a column."""

    point: np.ndarray
    comma: np.ndarray
    marks: frozenset[str]
    """The decimal marks that the column's own cells show."""
    unit: str
    grouped: bool

    @property
    def found(self) -> np.ndarray:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def in_doubt(self) -> np.ndarray:
        """The texts that are one number with a decimal point and another with a decimal comma."""
        return (self.point < self.comma) | (self.point > self.comma)

    def values(self, mark: str) -> np.ndarray:
        """The numbers, with `mark` settling those in doubt."""
        chosen, other = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        return np.where(np.isnan(chosen), other, chosen)


def read_numbers(cells: Cells, decimal: str) -> Numbers:
    """Read every distinct text. With a configured `decimal`, a number that needs the other mark is not a number."""
    point, comma = np.full((2, len(cells.distinct)), np.nan)
    readings: dict[int, Reading] = {}
    for index, text in compress(enumerate(cells.distinct), map(_POSSIBLE.fullmatch, cells.distinct)):
        if text in cells.stored_numbers:
            readings[index] = Reading(float(text), float(text))
        elif reading := read_number(text):
            readings[index] = reading
    unit = _keep_main_unit(readings, cells)
    point[list(readings)] = [reading.point for reading in readings.values()]
    comma[list(readings)] = [reading.comma for reading in readings.values()]
    marks = {mark for mark in map(decimal_shown, readings.values()) if mark}
    if decimal != "auto":
        marks = {decimal}
    elif not marks and unit in _POINT_CURRENCIES:
        marks = {"."}
    grouped = any(reading.grouped for reading in readings.values())
    if decimal != "auto":
        unreadable = np.isnan(point if decimal == "." else comma)
        point[unreadable] = comma[unreadable] = np.nan
    return Numbers(point, comma, frozenset(marks), unit, grouped)


def _keep_main_unit(readings: dict[int, Reading], cells: Cells) -> str:
    """Remove the readings that cannot be compared with the rest: a € among $, or a bare 12 among percentages."""
    if not any(reading.unit for reading in readings.values()):
        return ""
    counts, units = cells.counts, Counter[str]()
    for index, reading in readings.items():
        units[reading.unit] += counts[index]
    if "%" not in units:
        del units[""]  # an amount often goes without its sign
    main = max(sorted(units), key=units.__getitem__)
    for index, reading in list(readings.items()):
        if reading.unit != main and (reading.unit or main == "%") and reading.point != 0:
            del readings[index]
    return main
