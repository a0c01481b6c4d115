"""The month, weekday and hour of a date, which a model cannot read from a count of days."""

from typing import Literal

import numpy as np

from reportgen.sources.months import ENGLISH_MONTHS

CalendarPart = Literal["month", "weekday", "hour"]

LEAST_SPAN: dict[CalendarPart, int] = {"month": 330, "weekday": 14, "hour": 2}
"""In days. Over less, a part never comes round again, and says no more than the date itself."""
NAMES: dict[str, list[str]] = {
    "month": [name.capitalize() for name in ENGLISH_MONTHS],
    "weekday": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
    "hour": [f"{hour:02}:00" for hour in range(24)],
}
_EPOCH_WEEKDAY = 3  # 1 January 1970 was a Thursday


def calendar_part(days: np.ndarray, part: str) -> np.ndarray:
    """Positions in `NAMES[part]`, with -1 for a gap. `days` count from 1970."""
    hours = np.round(np.nan_to_num(days) * 24, 5) // 1  # 13:00 as a fraction of a day may fall just short of it
    whole_days = (hours // 24).astype(int)
    if part == "month":
        found = whole_days.astype("datetime64[D]").astype("datetime64[M]").astype(int) % 12
    else:
        found = (whole_days + _EPOCH_WEEKDAY) % 7 if part == "weekday" else hours.astype(int) % 24
    return np.where(np.isnan(days), -1, found)
