"""The texts of a column: cleaning them, and making sorted levels of them."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen.data.types.spellings import has_variants
from reportgen.sources import gaps
from reportgen.sources.cells import Cells, spell_number

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d{1,15})?")
_TEXTS_TRIED = 50
_MANY_LEVELS = 1000
_LETTERS_TRIED = 20
_ASCII_IN_64_BITS = 9


def mask(texts: np.ndarray | list[str], test: Callable[[str], object]) -> np.ndarray:
    return np.fromiter(map(test, texts), dtype=bool, count=len(texts))


def among(cells: Cells, words: frozenset[str]) -> np.ndarray:
    """Which texts are one of these lower-case words, whatever their case and padding."""
    if words.isdisjoint(cells.plain):
        return np.zeros(len(cells.plain), dtype=bool)
    return mask(cells.plain, words.__contains__)


def unwrap(cells: Cells) -> tuple[Cells, list[str]]:
    """The cells without padding, or the quotes that all of them have, and the codes of the notes that say so."""
    typed = cells.distinct.tolist()
    texts, changes = list(map(str.strip, typed)), []
    if texts != typed:
        changes.append("padded-cells")
    if not "".join(texts).isascii():
        texts = [unicodedata.normalize("NFC", text) for text in texts]
    if any(map(_is_quoted, texts[:_TEXTS_TRIED])) and all(_is_quoted(text) or gaps.is_gap(text) for text in texts):
        texts = [text[1:-1].strip() if _is_quoted(text) else text for text in texts]
        changes.append("quoted-cells")
    return (cells if texts == typed else cells.respell(texts)), changes


def sorted_levels(cells: Cells) -> Cells:
    """In an order that does not depend on capitals, so that a model sees the same columns for any spelling."""
    cells = cells.as_text()
    if all(map(_PLAIN_NUMBER.fullmatch, cells.distinct)):
        # 3.0 in one format is 3 in another. Spellings that tell levels apart, like 1.1 and 1.10, are kept.
        numbers = [spell_number(float(text)) for text in cells.distinct]
        cells = cells.respell(numbers) if len(set(numbers)) == len(numbers) else cells
    order = _order_by_start(cells.plain) if len(cells.plain) > _MANY_LEVELS else None
    if order is None:
        keys: list[Any] = list(zip(cells.plain, cells.distinct, strict=True)) if has_variants(cells) else cells.plain
        order = np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.intp)
    ranks = np.full(len(order) + 1, -1, dtype=np.int32)
    ranks[order] = np.arange(len(order))
    return Cells(ranks[cells.values], cells.distinct[order])


def _order_by_start(texts: list[str]) -> np.ndarray | None:
    """Keys sort three times faster as 64-bit numbers, made of their first letters that vary. None if those tie."""
    try:
        letters = np.array(texts, dtype=f"S{_LETTERS_TRIED}").view(np.uint8).reshape(len(texts), -1)
    except UnicodeEncodeError:
        return None
    numbers, used = np.zeros(len(texts), dtype=np.uint64), 0
    for place in letters.T:
        if used < _ASCII_IN_64_BITS and (place != place[0]).any():
            numbers, used = numbers << np.uint64(7) | place, used + 1
    order = numbers.argsort()
    return order if np.diff(numbers[order]).all() else None


def _is_quoted(text: str) -> bool:
    return len(text) > 1 and text[0] == text[-1] == "'"
