"""Durations and times of day, such as 26:15:00 or 12:34, as seconds."""

import re

import numpy as np

from reportgen.sources.cells import Cells
from reportgen.sources.dates import CLOCK

_TIMETABLE_SLOTS = 24
"""So few times, all on the minute, name shifts or departures, and stay a category."""
_STRAY_SHARE = 0.05
_TEXTS_TRIED = 200


def read_durations(cells: Cells, declared: bool) -> np.ndarray | None:
    """Seconds for each distinct text, NaN for a stray one. None if the column is something else."""
    if not any(map(CLOCK.fullmatch, cells.plain[:: len(cells.plain) // _TEXTS_TRIED + 1])):
        return None
    matches = list(map(CLOCK.fullmatch, cells.plain))
    clocks = [match for match in matches if match]
    found = np.array([match is not None for match in matches])
    is_timetable = len(clocks) <= _TIMETABLE_SLOTS and not any(int(clock["third"] or 0) for clock in clocks)
    if not declared and (is_timetable or cells.counts[~found].sum() > max(1, _STRAY_SHARE * cells.counts.sum())):
        return None
    # 12:34 is hours and minutes only if every cell of the column could be a time of day.
    in_hours = all(int(clock["first"]) <= 24 and not (clock["third"] or clock["fraction"]) for clock in clocks)
    return np.array([_seconds(match, in_hours) if match else np.nan for match in matches])


def _seconds(clock: re.Match[str], in_hours: bool) -> float:
    first, second = int(clock["first"]), int(clock["second"])
    if clock["half"]:
        first = first % 12 + (12 if clock["half"] == "pm" else 0)
    seconds = first * 60 + second
    if clock["third"] or clock["half"] or in_hours:
        seconds = seconds * 60 + int(clock["third"] or 0)
    length = seconds + float(clock["fraction"] or 0)
    return int(clock["days"] or 0) * 86_400 + (-length if clock["sign"] == "-" else length)
