"""The word lists in words.txt, and texts cut into words that can be looked up in them."""

import re
import unicodedata
from functools import cache
from importlib.resources import files

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_BETWEEN_WORDS = re.compile(r"[\s\d!-/:-@\[-`{-~’、，・°º№]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_STROKED_LETTERS = str.maketrans("łøđı", "lodi")


def folded(text: str) -> str:
    """In lower case and without accents, so that José and JOSE are one word."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", plain).translate(_STROKED_LETTERS)


def words_of(text: str) -> list[str]:
    return [word for word in _BETWEEN_WORDS.split(folded(text)) if word]


def header_words(name: str) -> list[str]:
    return words_of(_CAMEL_HUMP.sub(" ", name))


def vocabulary(title: str) -> frozenset[str]:
    return _lists()[title]


@cache
def _lists() -> dict[str, frozenset[str]]:
    text = re.sub(r"(?m)^#.*", "", files(__package__).joinpath("words.txt").read_text(encoding="utf-8"))
    return {title: frozenset(folded(body).split()) for title, body in re.findall(r"\[(.+)\]([^\[]*)", text)}
