"""Whether NA among text is a gap or a level. One table has one convention, so all its columns are heard."""

import re
from collections.abc import Iterable

import numpy as np

from reportgen.data.types.levels import among
from reportgen.sources import gaps
from reportgen.sources.cells import Cells

_CAPITALS = re.compile(r"[A-Z]{2,3}")
_PLACES = frozenset({"eu", "emea", "apac", "latam", "za"})
"""Beside these, NA is North America or Namibia, whatever it is in other columns."""


def words_for_gaps(text_columns: list[Cells], among_values: frozenset[str], table: Iterable[Cells]) -> frozenset[str]:
    """The words that mean a gap in the table's text, given those that stand among its numbers, dates and booleans."""
    words_in = {cells: gaps.TOOL_WORDS.intersection(cells.plain) for cells in text_columns}
    words = set(among_values)
    for word in gaps.TOOL_WORDS - among_values:
        holders = [cells for cells in text_columns if word in words_in[cells] and not _names_places(cells, word)]
        # Only NA is also a common code, as for "no garage". It is one if the table writes its gaps in another way.
        is_code = word == "na" and bool(holders) and (bool(among_values) or any(map(_has_gaps, table)))
        if not (is_code or any(_is_level(cells, word) for cells in holders)):
            words.add(word)
    return frozenset(words)


def gaps_among_text(cells: Cells, words: frozenset[str]) -> np.ndarray:
    found = among(cells, words)
    return among(cells, words - {"na"}) if found.any() and _names_places(cells, "na") else found


def _is_level(cells: Cells, word: str) -> bool:
    """Whether the word stands beside other gaps, beside codes in capitals, or is most of the column."""
    found = among(cells, frozenset({word}))
    beside_codes = any(map(_CAPITALS.fullmatch, cells.distinct[~found]))
    return beside_codes or _has_gaps(cells) or cells.counts[found].sum() > len(cells.values) / 2


def _has_gaps(cells: Cells) -> bool:
    if cells.texts is None:
        return bool(np.isnan(cells.values).any())
    return bool((cells.values < 0).any() or among(cells, gaps.ALWAYS).any())


def _names_places(cells: Cells, word: str) -> bool:
    return word == "na" and not _PLACES.isdisjoint(cells.plain)
