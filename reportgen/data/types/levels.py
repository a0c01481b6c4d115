"""The texts of a column: cleaning them, and making sorted levels of them."""

import re
import unicodedata
from collections.abc import Callable

import numpy as np

from reportgen.sources import gaps
from reportgen.sources.cells import Cells, spell_number

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d{1,15})?")


def mask(texts: np.ndarray, test: Callable[[str], object]) -> np.ndarray:
    return np.fromiter(map(test, texts), dtype=bool, count=len(texts))


def among(texts: np.ndarray, words: frozenset[str]) -> np.ndarray:
    """Which texts are one of these lower-case words, whatever their case and padding."""
    lengths = np.fromiter(map(len, map(str.strip, texts)), dtype=np.intp, count=len(texts))
    found = lengths <= max(map(len, words))
    found[found] = [text.strip().lower() in words for text in texts[found]]
    return found


def unwrap(cells: Cells) -> tuple[Cells, list[str]]:
    """The cells without the padding or the quotes that all of them have, and the codes of the notes that say so.

    A space on some cells only is kept, since the audit reports it as a spelling variant.
    """
    texts, changes = cells.distinct.tolist(), []
    if not all(map(str.isascii, texts)):
        texts = [unicodedata.normalize("NFC", text) for text in texts]
    stripped = list(map(str.strip, texts))
    if stripped != texts:
        all_padded = all(text != bare for text, bare in zip(texts, stripped, strict=True))
        if all_padded or (len(set(map(len, texts))) == 1 and len(set(stripped)) == len(texts)):
            texts = stripped
            changes.append("padded-cells")
    if any(map(_is_quoted, texts[:50])) and all(_is_quoted(text) or gaps.is_gap(text) for text in texts):
        texts = [text[1:-1] if _is_quoted(text) else text for text in texts]
        changes.append("quoted-cells")
    return (cells if texts == cells.distinct.tolist() else cells.respell(texts)), changes


def sorted_levels(cells: Cells) -> Cells:
    cells = cells.as_text()
    texts = cells.distinct.tolist()
    if all(map(_PLAIN_NUMBER.fullmatch, texts)):
        # 3.0 in one format is 3 in another. Spellings that tell levels apart, like 1.1 and 1.10, are kept.
        plain = [spell_number(float(text)) for text in texts]
        texts = plain if len(set(plain)) == len(texts) else texts
    order = np.array(sorted(range(len(texts)), key=texts.__getitem__), dtype=np.intp)
    ranks = np.full(len(texts) + 1, -1, dtype=np.int32)
    ranks[order] = np.arange(len(texts))
    return Cells(ranks[cells.values], np.array(texts, dtype=object)[order])


def _is_quoted(text: str) -> bool:
    return len(text) > 1 and text[0] == text[-1] == "'"
