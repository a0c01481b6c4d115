"""Levels that are short for other levels of their column, as M and F are beside Male and Female."""

import re
from collections.abc import Collection

MAX_LEVELS = 120
"""Enough for the states of a country in two spellings. Among more levels, some begin alike by chance."""
LONGEST_SHORT_FORM = 3
SHORTEST_WORD = 3
"""In different letters."""
MIN_PAIRS, PAIRED_SHARE = 2, 0.6
"""One pair may be chance, as Car is beside Carpet. A second way of writing shows in most of the levels."""
_ANSWERS = (
    (("yes", "true", "y", "t", "1", "1.0"), ("no", "false", "n", "f", "0", "0.0")),
    (("male", "man", "m"), ("female", "woman", "f", "w")),
)
_OTHER_ANSWERS = {"unknown", "other", "u", "x", "o", "maybe", "n/a", "na", "none", "non-binary", "nonbinary", "?"}


def full_forms(spellings: Collection[str]) -> dict[str, str]:
    """Each short form with the level that it stands for. The spellings are in lower case."""
    if len(spellings) > MAX_LEVELS:
        return {}
    answers = set(spellings) - _OTHER_ANSWERS
    for sides in _ANSWERS:
        if answers <= {*sides[0], *sides[1]}:
            present = [[word for word in side if word in answers] for side in sides]
            return {short: words[0] for words in present for short in words[1:]}
    pairs = {}
    for short in spellings:
        if len(matches := [full for full in spellings if _abbreviates(short, full)]) == 1:
            pairs[short] = matches[0]
    is_a_pattern = len({*pairs, *pairs.values()}) >= PAIRED_SHARE * len(spellings)
    return pairs if is_a_pattern and len(set(pairs.values())) >= MIN_PAIRS else {}


def _abbreviates(short: str, full: str) -> bool:
    """By its first letters, or by its initials. A+ is no longer form of A, nor is "A plus"."""
    letters, words = short.replace(".", ""), re.split(r"[ -]", full)
    if not letters.isalpha() or len(letters) > LONGEST_SHORT_FORM or not all(map(str.isalpha, words)):
        return False
    if len(words) > 1:
        return letters == "".join(word[0] for word in words)
    is_a_word = len(set(full)) >= SHORTEST_WORD  # and no code such as NNE or Baa
    return is_a_word and full.startswith(letters) and len(full) > len(letters) + 1
