"""What spreadsheets and people write around a column's numbers: a unit, as in 1248 CC, or a dash for zero."""

import re
from collections import Counter

from reportgen.sources import gaps
from reportgen.sources.cells import Cells
from reportgen.sources.numbers import read_number

_UNIT = r"(?:[^\W\d_]|°)[^\d\s+]{0,11}[23]?|[a-z]{1,3}\.? [a-z]{1,4}\.?"
"""One word, or two short forms such as sq ft. More words after a number make a phrase, such as an address."""
_WITH_UNIT = re.compile(rf"(?P<number>[-+−]?[.,]?\d(?:[\d.,'’ ]*\d)?)\s?(?P<unit>{_UNIT})")
_TEXTS_TRIED = 200
_OTHER_UNITS = 0.02
"""The share of cells that may have another unit, and so be lost. With more, as with GB and TB, they stay levels."""
_FEW_VALUES = 10
"""So few values lose nothing as levels, so they become numbers only if every cell does."""
_MULTIPLIER = re.compile(r"[kMb]|mn|bn|mio|cr|crore|lakh|lac|thousand|[mb]illion")
"""Beside 2.4K, a bare 348 is not in the same unit."""
_ACCOUNTING_ZERO = re.compile(r" *- {3}")
"""Excel pads the dash to the width of two decimals, and each positive amount to that of a closing bracket."""


def without_unit(cells: Cells) -> Cells | None:
    """The cells without the unit that most of them have. None if they are not numbers with one unit."""
    if not any(map(_WITH_UNIT.fullmatch, cells.distinct[:: len(cells.distinct) // _TEXTS_TRIED + 1])):
        return None
    matches = [None if read_number(text) else _WITH_UNIT.fullmatch(text) for text in cells.distinct]
    units = [_singular(match["unit"]) if match else "" for match in matches]
    counts = Counter[str]()
    for unit, count in zip(units, cells.counts, strict=True):
        counts[unit] += count
    total, bare = counts.total(), counts.pop("", 0)
    if not counts:
        return None
    main = max(sorted(counts), key=counts.__getitem__)
    if 2 * counts[main] <= total or total - bare - counts[main] > _OTHER_UNITS * total:
        return None
    if _MULTIPLIER.fullmatch(main) and any(one and one.value for one in map(read_number, cells.distinct)):
        return None
    texts = [
        match["number"] if match and unit == main else text
        for text, match, unit in zip(cells.distinct, matches, units, strict=True)
    ]
    if len(texts) <= _FEW_VALUES and not all(map(read_number, texts)):
        return None
    return cells.respell(texts)


def _singular(unit: str) -> str:
    """KM, kms and km. are one unit. A first m keeps its case, since mW is not MW."""
    plain = re.sub("(?<=..)s$", "", unit.rstrip(". ").casefold())
    return unit[0] + plain[1:] if len(plain) <= 2 and plain.startswith("m") else plain


def with_dashes_as_zeros(cells: Cells) -> Cells:
    """Excel's accounting format, without a currency sign. Any other dash is a missing value."""
    if "-" not in cells.plain:
        return cells
    amounts = [text for text in cells.distinct if not gaps.is_gap(text)]
    if not all(re.search(r"\d[ )]$", text) and (reading := read_number(text)) and reading.value for text in amounts):
        return cells
    return cells.respell(["0" if _ACCOUNTING_ZERO.fullmatch(text) else text for text in cells.distinct])
