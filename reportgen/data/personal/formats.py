"""Personal values that have a written form of their own."""

import ipaddress
import re
from collections.abc import Callable
from typing import Literal

from reportgen.data.personal.words import vocabulary
from reportgen.sources.names import folded, words_of

Holds = Literal[
    "name", "user name", "email", "street address", "phone", "card", "account", "national number", "network address",
    "birth date", "person's number", "long number", "contact or key", "stand-in",
]  # fmt: skip

PHONE_DIGITS = range(7, 16)
CARD_DIGITS = range(12, 20)
LONG_NUMBER_DIGITS = 9
"""From here on, a number is long enough to give everyone in a country their own."""
IBAN_MODULUS = 97

_EMAIL = re.compile(r"[^\s@]@[\w-]+(\.[\w-]+)*\.[^\W\d]{2,}")
_HANDLE = re.compile(r"@[^\W\d]\w{2,}|[A-Z]{2,}\\[\w.]+")
_IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z\d]{11,30}")
_MAC = re.compile(r"[\da-f]{2}([:-][\da-f]{2}){5}", re.IGNORECASE)
_VERSION_OR_PORT = re.compile(r"^\d\..*|(?<=\d)/\d+$|(?<=\.\d):\d+$|(?<=\.\d\d):\d+$|(?<=\.\d{3}):\d+$")
_DIALLED = re.compile(r"(?:tel\W*)?([+(]*\d[\d\s()./‐-]*?)\s*(?:(?:x|ext\.?|#)\s*\d+)?", re.IGNORECASE)
_DATE = re.compile(r"(19|20)\d\d([-./ ]+)[01]?\d\2[0-3]?\d(\s.*)?|[0-3]?\d([-./ ]+)[0-3]?\d\4(19|20)\d\d(\s.*)?")
_RANGE = re.compile(r"\(?[1-9][\d. ]*(00|01)\s*[-/]\s*[1-9][\d. ]*(00|99)\)?|(19|20)\d\d\s*[-/]\s*(19|20)\d\d")
_DECIMALS = re.compile(r"\+?\d+\.\d+(\s*[-/]\s*\d+\.\d+)?|\d\.[\d.]+|\d{1,3}([ .]\d{3})+[ .]000")
_MASKED_CARD = re.compile(r"\d{0,6}[*xX•]{5,}\d{4}")
_NATIONAL = re.compile(
    "|".join(
        (
            r"\d{3}-\d\d-\d{4}",  # United States
            r"\d{3}\.\d{3}\.\d{3}-\d\d",  # Brazil
            r"\d\d?\.\d{3}\.\d{3}-[\dK]",  # Chile
            r"\d{6}[-+A]\d{3}[\dA-Y]",  # the Nordic countries
            r"[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-DT]",  # United Kingdom
            r"[\dXYZ]\d{7}-?[A-Z]",  # Spain
            r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",  # Italy
            r"[A-Z]{4}\d{6}[HM][A-Z]{5}\w\d",  # Mexico
            r"[A-Z]{5}\d{4}[A-Z]",  # India
            r"[STFG]\d{7}[A-Z]",  # Singapore
            r"[A-Z][12]\d{8}",  # Taiwan
            r"\d{6}(19|20)\d{9}[\dX]",  # China
        )
    )
)
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)\b")
_HOUSE_FIRST = re.compile(r"\d{2,5}[A-Za-z]?,? [A-Z][a-z]+ [A-Z][a-z]+")
_EAST_ASIAN_HOUSE = re.compile(r"\d+\s*(号|號|丁目|番地)|[路街로길]\s*[a-zA-Z]?\d|[路街][a-zA-Z]座")
_STREET_STEM = 3
"""The fewest letters before an ending such as -weg or -gatan."""


def count_digits(text: str) -> int:
    return sum(map(str.isdecimal, text))


def is_iban(text: str) -> bool:
    compact = text.replace(" ", "").upper()
    if not (compact.isascii() and _IBAN.fullmatch(compact)):
        return False
    return int("".join(str(int(sign, 36)) for sign in compact[4:] + compact[:4])) % IBAN_MODULUS == 1


def is_card(text: str) -> bool:
    """By Luhn's check digit, or by the stars before the last four digits."""
    compact = re.sub("[ -]", "", text)
    if not compact.isdecimal() or len(compact) not in CARD_DIGITS:
        return bool(_MASKED_CARD.fullmatch(compact))
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(compact)))
    return sum(sum(divmod(number, 10)) for number in doubled) % 10 == 0


def is_network_address(text: str) -> bool:
    try:
        ipaddress.ip_address(_VERSION_OR_PORT.sub("", text))
    except ValueError:
        return bool(_MAC.fullmatch(text))
    return True


def is_phone(text: str) -> bool:
    """Written as it is dialled: with a prefix, or in groups. Dates and ranges come in groups too."""
    if not (match := _DIALLED.fullmatch(text)) or count_digits(number := match[1]) not in PHONE_DIGITS:
        return False
    if any(other.fullmatch(number) for other in (_DATE, _RANGE, _DECIMALS)):
        return False
    return number[0] in "+(" or len(re.findall(r"\d+", number)) > 2


def is_long_number(text: str) -> bool:
    """Digits alone, or in two groups, which might be a phone, an account or a national number."""
    if not re.fullmatch(r"[\d ()+/-]+", text) or _DATE.fullmatch(text) or _RANGE.fullmatch(text):
        return False
    return count_digits(text) >= (LONG_NUMBER_DIGITS if text.isdecimal() else PHONE_DIGITS.start)


def is_street_address(text: str) -> bool:
    """A house number beside a word for a street."""
    if not count_digits(text):
        return False
    words = words_of(_ORDINAL.sub("", text))
    if re.search(r"\n.*\d", text):  # the lines of an envelope
        return True
    if _EAST_ASIAN_HOUSE.search(text):
        return True
    # A street has a proper name or a long house number, which "4 wheel drive" and "Box of 6" have not.
    proper = [word for part in text.split() if not part.islower() for word in words_of(part)]
    is_named = not vocabulary("street").issuperset(proper) or re.match(r"\d\d+,? |.* \d+(st|nd|rd|th) ", text)
    if is_named and not vocabulary("street").isdisjoint(words):
        return True
    if _HOUSE_FIRST.match(text) and (words[0] in vocabulary("given name") or words[0] in vocabulary("family name")):
        return True
    endings = tuple(vocabulary("street ending"))
    return any(word[_STREET_STEM:].endswith(endings) for word in words) or folded(text).startswith("c/")


FORMATS: dict[Holds, Callable[[str], object]] = {
    "email": _EMAIL.search,
    "user name": _HANDLE.fullmatch,
    "account": is_iban,
    "card": is_card,
    "network address": is_network_address,
    "national number": _NATIONAL.fullmatch,
    "phone": is_phone,
    "street address": is_street_address,
}
"""A value counts for the first form that it has."""
