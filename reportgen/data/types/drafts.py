"""The first pass over a column: its cells are cleaned, and read as numbers or dates where they allow it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.config.data import DataConfig
from reportgen.data.types import vocabulary
from reportgen.data.types.answers import NO_AND_YES
from reportgen.data.types.dates import Dates, fits_format, has_unknown_month, read_dates
from reportgen.data.types.durations import read_durations
from reportgen.data.types.levels import among, mask, unwrap
from reportgen.data.types.numbers import Numbers, read_numbers
from reportgen.data.types.periods import may_be_calendar, spell_as_dates
from reportgen.data.types.spellings import spelled_as
from reportgen.data.types.units import with_dashes_as_zeros, without_unit
from reportgen.errors import InputError
from reportgen.sources import gaps
from reportgen.sources.cells import Cells

_BOOLEANS = [set(pair) for pair in NO_AND_YES]
_CODE = re.compile(r"\s*(?:[A-Za-z]{1,4}[-_/]?\d{3,}\w*|\d{4,}[-_/]?[A-Z]{1,2})\s*")
_ZERO_LED = re.compile(r"\s*0\d+\s*")
_LONG = re.compile(r"\s*\d{16,}\s*")
_FEW_LEVELS = 10
_MOST = 0.5
_STRAY_DATES, _STRAYS_AMONG_LEVELS, _STRAY_NUMBERS = 0.05, 0.02, 0.1
"""The shares of other text that a column of dates, of a few whole numbers, or of measurements may hold."""
_FEW_WORDS = 3
"""So few different words, such as "pending", are markers even where they fill half of a column."""


@dataclass(eq=False)
class Draft:
    """A column whose cells have been read in every way that they allow."""

    name: str
    cells: Cells
    wanted: str | None
    markers: list[str]
    numbers: Numbers | None = None
    dates: Dates | None = None
    numeric_cells: int = 0
    stray_cells: int = 0
    gap_words: frozenset[str] = frozenset()
    """The words such as NA that stand among its numbers, dates or booleans."""

    @property
    def is_text(self) -> bool:
        return self.cells.texts is not None and not (self.numbers or self.dates)

    def keep(self, cells: Cells) -> None:
        """Go on with these cells, which have gaps where words such as NA stood."""
        self.gap_words |= gaps.TOOL_WORDS.intersection(self.cells.plain)
        self.cells = cells

    def count_strays(self, cells: Cells, found: np.ndarray) -> None:
        if not found.all():
            self.numeric_cells, self.stray_cells = int(cells.counts[found].sum()), int(cells.counts[~found].sum())


class Drafter:
    def __init__(self, config: DataConfig, note: Callable[..., None]) -> None:
        self.config, self._note = config, note

    def draft(self, name: str, cells: Cells) -> Draft:
        draft = Draft(name, cells, self.config.types.get(name), self._markers(name))
        if draft.wanted:
            self._note("declared-type", name, kind=draft.wanted)
        if cells.stored_as == "date":
            if draft.wanted == "date" or (draft.wanted is None and name != self.config.target):
                return draft
            draft.cells = cells.as_text()
        elif (
            self._is_declared_date(draft)
            and cells.texts is None
            and (self.config.date_format or may_be_calendar(cells.values))
        ):
            draft.cells = cells.as_text()  # 6.2024 and 20240131 are dates by their digits, not by their size
        if draft.cells.texts is not None:
            draft.cells = self._cleaned(name, draft.cells, draft.markers)
            if draft.wanted in (None, "number", "date"):
                self._read_values(draft)
        return draft

    def _cleaned(self, name: str, cells: Cells, markers: list[str]) -> Cells:
        cells, changes = unwrap(with_dashes_as_zeros(cells.without(among(cells, gaps.ALWAYS))))
        for code in changes:
            self._note(code, name)
        if (marked := spelled_as(cells, markers, name in self.config.keep_case)).any():
            self._note("missing-markers", name)
        return cells.without(marked | among(cells, gaps.ALWAYS))

    def _read_values(self, draft: Draft) -> None:
        """Fill in the draft's dates or its numbers, if the column holds either."""
        cells = draft.cells.without(among(draft.cells, gaps.AMONG_VALUES))
        if not len(cells.distinct):
            draft.keep(cells)
        elif is_boolean(cells) and len(set(cells.plain)) == 2:
            # Beside yes and no, none is a third answer. Beside true and false, it is Python's gap.
            answers = gaps.ANSWERS if "true" not in cells.plain else frozenset()
            draft.keep(draft.cells.without(among(draft.cells, gaps.AMONG_VALUES - answers)))
        elif not self._read_dates(draft, cells) and not self._is_stored_category(draft):
            if (seconds := read_durations(cells, declared=draft.wanted == "number")) is None:
                self._read_numbers(draft, cells)
            else:
                self._note("durations", draft.name)
                draft.count_strays(cells, ~np.isnan(seconds))
                draft.keep(Cells(cells.spread(seconds)))

    def _read_dates(self, draft: Draft, cells: Cells) -> bool:
        if draft.wanted == "number" or (draft.wanted is None and draft.name == self.config.target):
            return False
        date_format, declared = self.config.date_format, self._is_declared_date(draft)
        if declared and not fits_format(cells, date_format) and (spelled := spell_as_dates(draft.name, cells)):
            self._note("period-dates", draft.name)
            cells, date_format = spelled, None
        dates = read_dates(cells, date_format, with_serials=declared or vocabulary.names_a_date(draft.name))
        if declared and has_unknown_month(cells, dates):
            raise InputError(
                f"Column '{draft.name}' has dates with a spelling of the month that is not known. Months are read in "
                "English, German, French, Spanish, Italian, Portuguese and Dutch. Save the dates like 2024-01-31.",
                key="data.time" if draft.name == self.config.time else "data.types",
            )
        if dates and _are_dates(dates, cells, declared or bool(date_format)):
            draft.keep(cells)
            draft.dates = dates
        return draft.dates is not None

    def _read_numbers(self, draft: Draft, cells: Cells) -> None:
        bare = without_unit(cells) if self._may_have_unit(draft, cells) else None
        numbers = read_numbers(cells := bare or cells, self.config.decimal)
        found = numbers.found
        if bare and not draft.wanted and _are_codes(cells, numbers):
            return
        if not found.any():
            return
        draft.count_strays(cells, found)
        if draft.wanted or (draft.name == self.config.time and draft.stray_cells <= draft.numeric_cells):
            is_number = True
        elif _are_codes(cells, numbers):
            self._note("digit-codes", draft.name)
            draft.keep(cells)
            is_number = False
        else:
            is_target = draft.name == self.config.target
            is_number = not draft.stray_cells or _has_few_strays(draft, cells, numbers, is_target)
        if is_number:
            if bare:
                self._note("units", draft.name)
            draft.keep(cells)
            draft.numbers = numbers

    def _may_have_unit(self, draft: Draft, cells: Cells) -> bool:
        """Classes such as "36 months" keep their names, and so do keys."""
        config = self.config
        if draft.name == config.target and not draft.wanted:
            return config.task == "regression" or (config.task == "auto" and len(cells.distinct) > _FEW_LEVELS)
        return bool(draft.wanted) or draft.name not in (config.id, config.group)

    def _markers(self, name: str) -> list[str]:
        return self.config.markers_of(name)

    def _is_stored_category(self, draft: Draft) -> bool:
        """Whether the source calls it a category, as of store numbers, and the config asks for no numbers."""
        is_quantity = draft.name == self.config.target and self.config.task == "regression"
        wants_values = draft.wanted or is_quantity or draft.name == self.config.time
        return draft.cells.stored_as == "category" and not wants_values

    def _is_declared_date(self, draft: Draft) -> bool:
        return draft.wanted == "date" or (draft.wanted is None and draft.name == self.config.time)


def is_boolean(cells: Cells) -> bool:
    if len(cells.distinct) > _FEW_LEVELS:
        return False
    words = set(cells.plain)
    # A lone F or N is more likely a code than an answer.
    return words in _BOOLEANS or (len(words) == 1 and any(words < pair for pair in _BOOLEANS[:2]))


def _are_dates(dates: Dates, cells: Cells, declared: bool) -> bool:
    counts, found = cells.counts, dates.found
    dated, strays = counts[found].sum(), counts[~found].sum()
    return bool(dated > strays and (declared or strays <= max(1, _STRAY_DATES * dated)))


def _are_codes(cells: Cells, numbers: Numbers) -> bool:
    """Whether the digits matter as digits: 007 is not 7, and a float cannot hold a 20-digit key."""
    texts = cells.distinct[numbers.found]
    if not all(text.strip().isdecimal() for text in texts):
        return False
    return any(map(_ZERO_LED.fullmatch, texts)) or bool(mask(texts, _LONG.fullmatch).mean() > _MOST)


def _has_few_strays(draft: Draft, cells: Cells, numbers: Numbers, is_target: bool) -> bool:
    """Whether a mixed column is measurements with stray words, and not codes or levels of which some are digits."""
    found = numbers.found
    strays, distinct_numbers = cells.distinct[~found], int(found.sum())
    if (
        all(text.strip().isdecimal() for text in cells.distinct[found])
        and mask(strays, _CODE.fullmatch).mean() >= _MOST
    ):
        return False
    share = draft.stray_cells / (draft.stray_cells + draft.numeric_cells)
    if distinct_numbers <= _FEW_LEVELS and draft.numeric_cells > 2 * distinct_numbers:
        # As in 0, 1, 2, 3+. Levels lose nothing here, and a target's odd label stays a class.
        return not is_target and (share <= _STRAYS_AMONG_LEVELS or draft.stray_cells == 1)
    few_words = len(strays) <= _FEW_WORDS and distinct_numbers > 2 * len(strays)
    return share <= _STRAY_NUMBERS or (few_words and (share <= _MOST or distinct_numbers > 2 * _FEW_LEVELS))
