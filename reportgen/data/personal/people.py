"""Telling people's names from other words."""

import re
from dataclasses import dataclass
from typing import Self

from reportgen.data.personal.words import vocabulary
from reportgen.sources.names import words_of

MOST_WORDS = 7
"""Of one name, with its titles and particles."""
FULL_NAME = 2
"""The signs that a given name and a family name give together."""
FAMILY_STEM = 3
"""The fewest letters before an ending such as -ski or -sson."""
NEARLY_ALL = 0.8

_INITIAL = re.compile(r"^([A-Z]\. ?)+[A-Z][a-z]|^[A-Z][a-z]+,? [A-Z]\.")
_HAN_OR_HANGUL = re.compile("[\u3040-\u9fff\uac00-\ud7af]{2,6}")
_NOT_IN_A_NAME = re.compile(r"[&/:+=<>%]|\d.*[^\d)\s]")


@dataclass(frozen=True)
class NameEvidence:
    """How much the distinct values of a column look like names."""

    values: int
    signs: int
    known: float
    """The share of values with a sign of a name: a known given or family name, a title or an initial."""
    full: float
    """The share with two signs."""
    capitalised: float
    """The share that are written as names are, whether or not we know the words."""
    several_words: float
    varied: float
    """Different first words for each value. The makes of cars repeat more than given names do."""

    @classmethod
    def of(cls, texts: list[str]) -> Self:
        signs = [_signs(text) for text in texts]
        written = [text for text in texts if _is_written_as_a_name(text)]
        return cls(
            values=len(texts),
            signs=sum(signs),
            known=sum(map(bool, signs)) / len(texts),
            full=signs.count(FULL_NAME) / len(texts),
            capitalised=len(written) / len(texts),
            several_words=sum(len(text.split()) > 1 for text in written) / len(texts),
            varied=len({text.partition(" ")[0] for text in texts}) / len(texts),
        )

    @property
    def shaped_like_full_names(self) -> bool:
        return self.several_words >= NEARLY_ALL


def _signs(text: str) -> int:
    words = words_of(text)
    if not 0 < len(words) <= MOST_WORDS or _NOT_IN_A_NAME.search(text):
        return 0
    if not vocabulary("not a person").isdisjoint(words):
        return int(len(words) == FULL_NAME and words[0] in vocabulary("given name"))  # Mary Hill, but not Port Mary
    if _HAN_OR_HANGUL.fullmatch(joined := "".join(words)):
        return int(_is_east_asian_name(joined))
    # "Wilson disease" is no name, but "john wilson" may be.
    if text != text.lower() and not _is_written_as_a_name(text.rstrip("0123456789")):
        return 0
    signs = sum(map(_is_name, words)) + bool(_INITIAL.search(text))
    if len(words) > 1:
        signs += not vocabulary("title").isdisjoint(words[:2])
    elif not signs and text.islower():
        signs = _is_login(words[0])
    return min(signs, FULL_NAME)


def _is_name(word: str) -> bool:
    if word in vocabulary("given name") or word in vocabulary("family name"):
        return True
    endings = vocabulary("family name ending")
    return any(word[start:] in endings for start in range(FAMILY_STEM, len(word)))


def _is_login(word: str) -> bool:
    """Such as jsmith or johnsmith."""
    given, family = vocabulary("given name"), vocabulary("family name")
    cuts = range(1, len(word) - FAMILY_STEM)
    return any(word[cut:] in family and (cut == 1 or word[:cut] in given) for cut in cuts)


def _is_east_asian_name(name: str) -> bool:
    """The family name comes first: one character in China and Korea, and mostly two in Japan."""
    family = vocabulary("family name")
    return (name[0] in family and len(name) <= len("王小明")) or name[:2] in family or name[:3] in family


def _is_written_as_a_name(text: str) -> bool:
    """Each word has a capital, or is a particle or a title, or is in a script without capitals."""
    parts = text.replace(",", " ").split()
    if not 0 < len(parts) <= MOST_WORDS or re.search(r"\d", text) or _NOT_IN_A_NAME.search(text):
        return False
    small = [word for part in parts if part.islower() for word in words_of(part)]
    return all(word in vocabulary("particle") or word in vocabulary("title") for word in small)
