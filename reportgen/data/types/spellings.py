"""Levels that differ only in capitals or spaces: Plus and plus are one, while Aa and aa may be two."""

import re
from collections import defaultdict
from collections.abc import Collection

import numpy as np

from reportgen.sources.cells import Cells
from reportgen.sources.names import plain_spelling

_SHORT_WORDS = {"no", "ok"}
_ANSWERS = ({"y", "n"}, {"t", "f"}, {"m", "f"})
_LONGEST_SYMBOL = 2


def has_variants(cells: Cells) -> bool:
    joined = "".join(cells.distinct.tolist())
    if joined.isascii() and joined in (joined.lower(), joined.upper()) and len(joined.split(maxsplit=1)) == 1:
        return False  # as for most columns of keys, which this spares a set of all their values
    return len(set(cells.plain)) < len(cells.plain)


def merge_spellings(cells: Cells, keep_case: bool) -> Cells:
    """The cells with the spellings of one value merged under the commonest. The same object if there are none."""
    if not has_variants(cells):
        return cells
    spaced = [" ".join(text.split()) for text in cells.distinct]
    spellings: dict[str, set[str]] = defaultdict(set)
    for plain, text in zip(cells.plain, spaced, strict=True):
        spellings[plain].add(text)
    # Nobody types aB3x for Ab3X by mistake, so such a pair shows that the whole column is case-sensitive.
    keep_case = keep_case or any(sum(map(_has_odd_capitals, texts)) > 1 for texts in spellings.values())
    are_answers = spellings.keys() in _ANSWERS
    values = [
        text if keep_case or (not are_answers and _may_be_symbols(spellings[plain])) else plain
        for plain, text in zip(cells.plain, spaced, strict=True)
    ]
    commonest = {value: text for _, text, value in sorted(zip(cells.counts, cells.distinct, values, strict=True))}
    return cells if len(commonest) == len(values) else cells.respell([commonest[value] for value in values])


def spelled_as(cells: Cells, markers: list[str], keep_case: bool) -> np.ndarray:
    """Which texts are one of the markers, in any spelling that would be merged with it."""
    found = np.zeros(len(cells.distinct), dtype=bool)
    for marker in map(str.strip, markers):
        for code in np.flatnonzero(np.array(cells.plain, dtype=object) == plain_spelling(marker)):
            text = cells.distinct[code]
            found[code] |= text == marker or not (keep_case or _may_be_symbols({text, marker}))
    return found


def _may_be_symbols(spellings: Collection[str]) -> bool:
    """Whether capitals may tell these spellings apart, as in genotypes (Aa, aa), ratings (AAA, Aaa) and units (mW)."""
    spellings = {re.sub(r"^[\d.,]+ ", "", text) for text in spellings}  # of 5 mW, the unit counts
    plain = next(iter(spellings)).casefold()
    if len(spellings) == 1 or plain in _SHORT_WORDS:
        return False
    if len(set(plain)) == 1:
        return True
    if len(plain) > _LONGEST_SYMBOL:
        return False
    return not plain.isalpha() or plain not in spellings or any(map(_has_odd_capitals, spellings))


def _has_odd_capitals(text: str) -> bool:
    return not all(word in (word.lower(), word.upper(), word.capitalize()) for word in re.findall(r"[^\W_]+", text))
