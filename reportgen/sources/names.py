"""Column names: cleaning them, matching them, and making them unique."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np

from reportgen.sources.source import ReadingNote

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_WORD_OR_NUMBER = re.compile(r"\d+|[^\s\d!-/:-@\[-`{-~’、，・°º№]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_STROKED_LETTERS = str.maketrans("łøđı", "lodi")


def folded(text: str) -> str:
    """In lower case and without accents, so that José and JOSE are one word."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", plain).translate(_STROKED_LETTERS)


def words_of(text: str, with_numbers: bool = False) -> list[str]:
    return [word for word in _WORD_OR_NUMBER.findall(folded(text)) if with_numbers or not word.isdigit()]


def name_words(name: str, with_numbers: bool = False) -> list[str]:
    """The words of a column's name: `customerID_2` has `customer` and `id`."""
    return words_of(_CAMEL_HUMP.sub(" ", name), with_numbers)


def clean_name(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def plain_spelling(text: str) -> str:
    """What is left of a name or a level without its capitals and stray spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split()).casefold()


def plain_spellings(texts: np.ndarray) -> list[str]:
    """`plain_spelling` of each text. Tidy ASCII, which a million keys usually are, is done as one string."""
    listed = texts.tolist()
    joined = "|".join(["", *listed, ""])
    is_tidy = joined.isascii() and joined.isprintable() and not any(stray in joined for stray in ("  ", "| ", " |"))
    if is_tidy and joined.count("|") == len(listed) + 1:
        lower = joined.lower()
        return listed if lower == joined else lower.split("|")[1:-1]
    return list(map(plain_spelling, listed))


def matching_names(wanted: str, names: Collection[str]) -> list[str]:
    """The name as typed, or else those that differ from it only in capitals and spaces."""
    if wanted in names:
        return [wanted]
    plain = plain_spelling(wanted)
    return [name for name in names if plain_spelling(name) == plain]


def name_columns(header: dict[int, str]) -> tuple[list[str], list[ReadingNote]]:
    """A distinct name for each header cell, given by its position from 0."""
    typed = set(header.values())
    names: dict[str, None] = {}
    renamed = []
    copies: dict[str, int] = {}
    for position, cell in header.items():
        name = stem = cell or f"column_{position + 1}"
        while name in names or (name != cell and name in typed):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem} ({copies[stem]})"
        names[name] = None
        if name != stem:
            renamed.append(name)
    return list(names), [ReadingNote("repeated-names", {"columns": renamed})] if renamed else []
