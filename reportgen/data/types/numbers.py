"""A column of texts as numbers, with either decimal mark."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import compress

import numpy as np

from reportgen.sources.cells import Cells
from reportgen.sources.numbers import POSSIBLE_NUMBER, Reading, decimal_shown, read_number

_POINT_CURRENCIES = {"$", "US$", "£", "¥", "₹", "Rs", "Rs."}
_SLIPS = 0.05
"""If so few numbers contradict the decimal mark that the others show, they are slips, such as 0,000."""
_PADDED_OR_GROUPED = re.compile(r",\d\d0(?!\d)")


@dataclass(frozen=True, eq=False)
class Numbers:
    """Both readings of each distinct text of a column."""

    point: np.ndarray
    comma: np.ndarray
    marks: frozenset[str]
    """The decimal marks that the column's own cells show."""
    unit: str
    grouped: bool
    commas_group: bool
    """Whether it has both 40 and 45,000. With a decimal comma, a writer would pad both with zeros, or neither."""

    @property
    def found(self) -> np.ndarray:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def in_doubt(self) -> np.ndarray:
        """The texts that are one number with a decimal point and another with a decimal comma."""
        return (self.point < self.comma) | (self.point > self.comma)

    def values(self, mark: str) -> np.ndarray:
        """The numbers, with `mark` settling those in doubt."""
        chosen, other = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        return np.where(np.isnan(chosen), other, chosen)


def read_numbers(cells: Cells, decimal: str) -> Numbers:
    """Read every distinct text. With a configured `decimal`, a number that needs the other mark is not a number."""
    point, comma = np.full((2, len(cells.distinct)), np.nan)
    readings: dict[int, Reading] = {}
    for index, text in compress(enumerate(cells.distinct), map(POSSIBLE_NUMBER.fullmatch, cells.distinct)):
        if text in cells.stored_numbers:
            readings[index] = Reading(float(text), float(text))
        elif reading := read_number(text):
            readings[index] = reading
    unit = _keep_main_unit(readings, cells)
    point[list(readings)] = [reading.point for reading in readings.values()]
    comma[list(readings)] = [reading.comma for reading in readings.values()]
    shown = Counter(filter(None, map(decimal_shown, readings.values())))
    marks = {mark for mark, count in shown.items() if count > _SLIPS * shown.total()}
    if decimal != "auto":
        marks = {decimal}
    elif not marks and unit in _POINT_CURRENCIES:
        marks = {"."}
    grouped = any(reading.grouped for reading in readings.values())
    if decimal != "auto":
        unreadable = np.isnan(point if decimal == "." else comma)
        point[unreadable] = comma[unreadable] = np.nan
    typed = [cells.distinct[index] for index, reading in readings.items() if reading.point]
    commas_group = any("," not in text for text in typed) and any(map(_PADDED_OR_GROUPED.search, typed))
    return Numbers(point, comma, frozenset(marks), unit, grouped, commas_group)


def equal_as_stored(values: np.ndarray, markers: list[float]) -> np.ndarray:
    """Which values are one of the markers. A column that was once float32 holds -999.9 as -999.900024."""
    with np.errstate(over="ignore"):
        was_float32 = np.array_equal(values.astype(np.float32), values, equal_nan=True)
        rounded = np.array(markers, dtype=np.float32).tolist() if was_float32 else []
    return np.isin(values, markers + rounded)


def _keep_main_unit(readings: dict[int, Reading], cells: Cells) -> str:
    """Remove the readings that cannot be compared with the rest: a € among $, or a bare 12 among percentages."""
    if not any(reading.unit for reading in readings.values()):
        return ""
    counts, units = cells.counts, Counter[str]()
    for index, reading in readings.items():
        units[reading.unit] += counts[index]
    if "%" not in units:
        del units[""]  # an amount often goes without its sign
    main = max(sorted(units), key=units.__getitem__)
    for index, reading in list(readings.items()):
        if reading.unit != main and (reading.unit or main == "%") and reading.point != 0:
            del readings[index]
    return main
