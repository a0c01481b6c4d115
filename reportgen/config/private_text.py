"""Whether a short text, such as a level or a file's name, holds a way to reach a person or to open something."""

import re
from functools import lru_cache
from itertools import pairwise

MIN_TOKEN_LENGTH = 12
"""In letters and digits. Shorter codes name products and models, such as GTX1050Ti."""
MAX_CHANGES = 3
"""Between digits, capitals and small letters. "MacBookPro15Air" has two that are not between words."""
MIN_WORD_LENGTH = 3
"""Random letters often make shorter words by chance."""
MAX_TAGS = 2
"""The parts of a name that are not words, as in "loans-q3-2024"."""
MIN_PHONE_DIGITS = 7
"""A local number, without its area code."""

_EMAIL = r"[^\s@]@(?:[^\W\d]|[\w-]+\.[^\W\d])"
_LINK = r"://|\bwww\.|\w\.[a-z]{2,}[/?][\w?]|[?&]\w+=|\w=[a-z_-]*\d\w{3}"
_ADDRESS = re.compile(f"{_EMAIL}|{_LINK}", re.IGNORECASE)
LETTERS_AND_DIGITS = re.compile(r"(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{15}", re.IGNORECASE)
"""So long a mix of the two is a key more often than a name."""
_YEAR, _DAY = r"(?:1[89]|20)\d\d", r"[0-3]?\d"
_DAYS = rf"{_YEAR}[01]\d[0-3]\d|{_YEAR}[-./]{_DAY}[-./]{_DAY}|{_DAY}[-./]{_DAY}[-./]{_YEAR}"
_DATE = re.compile(rf"(?<!\d)(?<!\d[-.])(?:{_DAYS})(?:[T _-][0-2]\d(?:[:-]?[0-5]\d){{1,2}}Z?)?(?![-.]?\d)")
_DIGITS = re.compile(r"\d(?:[\s()./‐‑–-]{0,3}\d)+")
_BOUND = rf"(?:{_YEAR}|[1-9]\d{{0,2}}[ .09]*(?:00|01|99)|\d{{1,3}}(?:\.\d+)?)"
_QUANTITY = re.compile(rf"{_BOUND}\s*[/–-]\s*{_BOUND}|\d{{1,2}}\.\d+|[1-9]\d{{0,2}}(?:[ .]?\d{{3}})?[ .]?000|[9.]+")
"""A range between round numbers, a fraction, a round amount, or the nines that stand for "missing"."""
_UNBROKEN = re.compile(r"[A-Za-z0-9_+/=.~-]+")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_TAG = re.compile(r"(?:[A-Z]?[a-z]{1,3}|[A-Z]{1,3})\d{0,2}|[A-Z]?[a-z]{3,12}(?:\d{1,4}|[A-Z][a-z]{2})|\d{1,6}")
_UNSPEAKABLE = re.compile(r"[^aeiouy]{5}|q[^u]|[jvx][^aeiouy]{2}|.{30}")


@lru_cache(maxsize=2**14)  # each check and figure asks about the same levels
def is_private(text: str) -> bool:
    """Whether any part of it is an email address, a link, a token, or digits enough for a phone or an account."""
    undated = _DATE.sub("_", text)
    if holds_token(text) or _ADDRESS.search(text) or LETTERS_AND_DIGITS.search(undated):
        return True
    numbers = (number for number in _DIGITS.findall(undated) if not _QUANTITY.fullmatch(number))
    return any(sum(map(str.isdecimal, number)) >= MIN_PHONE_DIGITS for number in numbers)


def holds_token(text: str) -> bool:
    """A token is a long run without spaces that does not read as words, whatever its alphabet."""
    return any(map(_is_token, _UNBROKEN.findall(_DATE.sub(" ", text))))


def reads_as_words(text: str) -> bool:
    """Stricter than holding no token, for a place where a short one is likely: only words, dates and short tags."""
    parts = re.split(r"[\W_]+", _DATE.sub(" ", text))
    tags = [part for part in parts if not all(map(_is_word, _PIECE.findall(part)))]
    return not holds_token(text) and len(tags) <= MAX_TAGS and all(map(_TAG.fullmatch, tags))


def _is_token(run: str) -> bool:
    parts = [_PIECE.findall(part) for part in re.split(rf"[\W_]+|(?<!\d){_YEAR}(?!\d)", run)]
    pieces = [piece for part in parts for piece in part]
    if sum(map(len, pieces)) < MIN_TOKEN_LENGTH or len(set(run)) == 1:  # one repeated sign hides nothing
        return False
    # A word may be followed by a number, as in "Q3" or "level2". Each further change of case or kind counts.
    neighbours = [pair for part in parts if part[2:] for pair in pairwise(part)]
    changes = sum(not all(map(_is_word, pair)) for pair in neighbours)
    return changes > MAX_CHANGES or any(len(piece) >= MIN_TOKEN_LENGTH and _is_jumble(piece) for piece in pieces)


def _is_word(piece: str) -> bool:
    return len(piece) >= MIN_WORD_LENGTH and bool(set(piece.lower()) & set("aeiouy")) and not _is_jumble(piece)


def _is_jumble(piece: str) -> bool:
    """Whether it cannot be pronounced. Pairs such as "th" are one sound."""
    return bool(_UNSPEAKABLE.search(re.sub("sch|[cpstg]h|ng|ck", "s", piece.lower())))
