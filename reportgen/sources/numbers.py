"""Numbers as people write them: decimal commas, thousands separators, currency and percent signs."""

import re
from typing import NamedTuple

import numpy as np

_CURRENCY = r"(?:US|[RAC])?\$|[€£¥₹₩₽₺₪฿₫₴₦₱]|Rs\.?"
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
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<group>[{other}'’\s])\d{{3}}(?:(?P=group)\d{{3}})*{lakhs})"
        rf"(?:[{mark}](?P<fraction>\d*))?"
    )
    for mark, other, lakhs in ((".", ",", r"|[1-9]\d{0,2}(?:,\d\d)+,\d{3}"), (",", ".", ""))
}
_INFINITY = re.compile(r"([-+−]?)(?:inf|infinity|∞)", re.IGNORECASE)
_ZERO_AMOUNT = rf"\s*(?:(?:{_CURRENCY}|{_CURRENCY_WORD})\s*[-–]|[-–]\s*(?:{_CURRENCY}|{_CURRENCY_WORD}))\s*"
"""Excel's accounting format shows zero as a dash beside the currency sign."""
_NEGATIVE_AMOUNT = re.compile(r"([^(\d]*)\((.*)\)([^)\d]*)|()(.*\d)\s*-(\D*)")
"""Accountants put it in brackets, and ledgers write the minus behind it. The currency sign may stand outside either."""
_WIDE_FORMS = str.maketrans("．，－＋％", ".,-+%")
# Every number matches this. It turns most other text away at the first letter.
POSSIBLE_NUMBER = re.compile(
    rf"(?![A-Za-z][\d-])[\s(+−－＋-]*+(?:(?:{_CURRENCY}|{_CURRENCY_WORD})?[\s(−-]*[.,]?\d[\d\s.,．，'’]*(?:[eE][-+]?\d+)?"
    rf"[\s)-]*(?:[%％]|{_CURRENCY}|{_CURRENCY_WORD})?|(?i:inf|infinity)|∞)[\s)-]*|{_ZERO_AMOUNT}"
)


class Reading(NamedTuple):
    """What a text means with a decimal point and with a decimal comma. NaN where it means nothing."""

    point: float
    comma: float
    unit: str = ""
    grouped: bool = False

    @property
    def value(self) -> float:
        """The number where no column settles the mark: with a decimal point, unless only a comma makes sense."""
        return self.comma if np.isnan(self.point) else self.point


def read_number(text: str) -> Reading | None:
    if not POSSIBLE_NUMBER.fullmatch(text):
        return None
    text = text.strip()
    if text.isdecimal():
        return Reading(float(text), float(text))
    text = text if text.isascii() else text.translate(_WIDE_FORMS)
    if infinite := _INFINITY.fullmatch(text):
        value = -np.inf if infinite[1] in ("-", "−") else np.inf
        return Reading(value, value)
    if re.fullmatch(_ZERO_AMOUNT, text):
        return Reading(0, 0, text.strip("-– \xa0"))
    negative = _NEGATIVE_AMOUNT.fullmatch(text)
    match = _NUMBER.fullmatch(" ".join("".join(negative.groups("")).split()) if negative else " ".join(text.split()))
    if not match or (match["sign"] and match["late_sign"]):
        return None
    sign = "-" if negative or match["late_sign"] or match["sign"] in ("-", "−") else ""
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
