"""Weighing a column's values and its name. Neither decides alone where the other speaks against it."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.config.private_text import is_private
from reportgen.data.personal import formats
from reportgen.data.personal.formats import Holds
from reportgen.data.personal.headers import Header
from reportgen.data.personal.people import NameEvidence
from reportgen.data.table import Column

Evidence = Literal["values", "name", "mapping"]

VALUES_READ = 100
MOST, NEARLY_ALL = 0.5, 0.85
STREET_SHARE = 0.25
"""Many addresses have no word for a street, or one that we do not know."""
MANY_VALUES = 8
"""A column called `customer` or `user` with fewer values holds kinds of customer, such as new and returning."""
SHORTEST_NUMBER = 4
"""In digits, where the name says that it is a number, as `account_no` does."""
ROUND_SHARE = 0.3
"""Amounts often end in 00. One number in a hundred does so by chance."""

# The share of values with a sign of a name that it takes. Our lists know only the commoner names of each language.
KNOWN_WITH_A_HINT, KNOWN_FULL_NAMES, KNOWN_ALONE = 0.1, 0.15, 0.25
MIN_SIGNS = 4
"""Victoria and Georgia, in a short list of places, are not enough."""

# Seconds since 1970 in any unit, from 1995 to 2033, or a date and time written as digits.
_TIMESTAMP = re.compile(r"(1\d|[89])\d{8}(\d{3}){0,3}|(19|20)\d\d[01]\d[0-3]\d([0-2]\d([0-5]\d){0,2})?")
_NUMBERED: tuple[Holds, ...] = ("phone", "card", "account", "national number")


@dataclass(frozen=True)
class Recognition:
    holds: Holds
    by: Evidence
    """By "name", the column's name says so and its values fit."""
    stands_for: str | None = None
    """The hidden column that a stand-in maps onto."""


def recognise(column: Column, level_by_level: bool = False) -> Recognition | None:
    """One level with a phone number, a link or a token is enough, unless the caller hides those `level_by_level`."""
    if found := _as_a_whole(column):
        return found
    has_private_level = not level_by_level and column.levels is not None and any(map(is_private, column.levels))
    return Recognition("contact or key", "values") if has_private_level else None


def _as_a_whole(column: Column) -> Recognition | None:
    header = Header.of(column.name)
    if column.kind == "date":
        return Recognition("birth date", "name") if header.mentions("birth") else None
    if column.kind == "boolean" or not (texts := _sample(column)):
        return None
    if holds := _by_name(header, texts, column):
        return Recognition(holds, "name")
    if column.is_numeric and len(texts[-1]) < formats.LONG_NUMBER_DIGITS:
        return None
    if holds := _by_format(header, texts) or _by_words(header, texts, column) or _by_length(header, texts, column):
        return Recognition(holds, "values")
    return None


def _sample(column: Column) -> list[str]:
    """Some distinct values as text. Of numbers, only whole ones of several digits can stand for a person."""
    filled = column.values[~column.gaps]
    if column.levels is not None:
        present = np.flatnonzero(np.bincount(filled))
        return [text.strip() for text in column.levels[present[:: len(present) // VALUES_READ + 1]]]
    if not len(filled) or filled.max() < 10 ** (SHORTEST_NUMBER - 1) or (filled[:VALUES_READ] % 1).any():
        return []
    distinct = np.unique(filled[:: len(filled) // VALUES_READ**2 + 1])
    return [f"{number:.0f}" for number in distinct[:: len(distinct) // VALUES_READ + 1]]


def _by_name(header: Header, texts: list[str], column: Column) -> Holds | None:
    """The values have to fit: `telephone` may hold yes and no, and `address` the years spent there."""
    digits = np.median([formats.count_digits(text) for text in texts])
    if digits >= (SHORTEST_NUMBER if header.is_numbered else formats.PHONE_DIGITS.start) and not _are_round(texts):
        if holds := next((holds for holds in _NUMBERED if header.is_about(holds)), None):
            return holds
        if header.is_about("network address"):
            return "network address"
    if header.is_about("birth") and digits >= len("YYMMDD"):
        return "birth date"
    many = len(texts) >= MANY_VALUES
    if many and header.is_numbered and header.is_about("person") and column.kind != "identifier":
        return "person's number"
    if column.is_numeric:
        return None
    if header.is_about("user name") and not header.is_about("thing") and (many or header.mentions("name")):
        return "user name"
    if header.names_people:
        return "name"
    if many and header.is_about("street address") and _format_of(texts) in (None, "street address"):
        return "street address" if np.median([len(text) for text in texts]) > len("AB1 2CD") else None
    return None


def _by_format(header: Header, texts: list[str]) -> Holds | None:
    holds = _format_of(texts)
    # Part numbers, versions and stations are written in such forms too.
    return holds if holds in ("email", "account") or not header.is_about("thing") else None


def _format_of(texts: list[str]) -> Holds | None:
    found = Counter(next((holds for holds, test in formats.FORMATS.items() if test(text)), None) for text in texts)
    del found[None]
    if found["email"]:  # nothing else looks like one, so one is enough
        return "email"
    if found["card"] < NEARLY_ALL * sum(formats.count_digits(text) in formats.CARD_DIGITS for text in texts):
        del found["card"]  # one number in ten passes Luhn's test by chance
    enough = found.total() >= MOST * len(texts) or found["street address"] >= max(STREET_SHARE * len(texts), MIN_SIGNS)
    return found.most_common(1)[0][0] if enough else None


def _by_words(header: Header, texts: list[str], column: Column) -> Holds | None:
    if column.is_numeric:
        return None
    names = NameEvidence.of(texts)
    if header.is_about("thing") or (header.is_about("name") and header.mentions("thing")):
        # Towns, firms and diseases are named after people, but seldom by their full names.
        return "name" if names.full >= MOST else None
    if _is_announced(header, names):
        return "name"
    if header.is_about("person") or header.is_about("name"):
        is_chance = names.known < MOST and names.known * names.values <= 1  # a car may be called Leon
        return "name" if names.known >= KNOWN_WITH_A_HINT and not is_chance else None
    needed = KNOWN_FULL_NAMES if names.shaped_like_full_names else KNOWN_ALONE
    enough_signs = names.signs >= MIN_SIGNS or names.full == 1 or (names.known == 1 and names.values > 1)
    return "name" if enough_signs and names.known >= needed else None


def _is_announced(header: Header, names: NameEvidence) -> bool:
    """Whether the column's name and the way its values are written suffice, though we know none of the words."""
    many = names.values >= MANY_VALUES
    if header.words == ["name"] or header.is_about("person or kind"):
        return many and names.shaped_like_full_names and (names.varied >= NEARLY_ALL or header.is_about("person"))
    return header.is_about("person") and (names.shaped_like_full_names or (many and names.capitalised >= NEARLY_ALL))


def _by_length(header: Header, texts: list[str], column: Column) -> Holds | None:
    """Long numbers of one length are seldom measurements. An identifier is withheld anyway, so it needs no guess."""
    if column.kind in ("identifier", "text") or header.mentions("measure") or header.is_about("thing"):
        return None
    long = [text for text in texts if formats.is_long_number(text) or formats.is_phone(text)]
    if len(long) < MOST * len(texts) or _are_round(long):
        return None
    if sum(bool(_TIMESTAMP.fullmatch(text)) for text in long) >= NEARLY_ALL * len(long):
        return None
    # Text keeps the zeros and signs that say "this is no amount".
    one_length = Counter(map(len, texts)).most_common(1)[0][1] >= NEARLY_ALL * len(texts)
    return "long number" if one_length or not column.is_numeric else None


def _are_round(texts: list[str]) -> bool:
    return len(texts) >= MANY_VALUES and sum(text.endswith("00") for text in texts) > ROUND_SHARE * len(texts)
