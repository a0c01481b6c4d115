"""How old the data is, and how long its source usually goes without changing."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np

from reportgen.data.table import Column
from reportgen.history.snapshot import Headline

MIN_GAPS, MAX_GAPS = 3, 30
"""A file that was corrected once or twice has no rhythm."""
WEEKEND = {5, 6}
_EPOCH, _DAY = datetime(1970, 1, 1, tzinfo=UTC), timedelta(days=1)


@dataclass(frozen=True)
class Rhythm:
    """In whole days, or in working days for a source that rests at weekends."""

    usual_gap: float
    long_gap: int
    """The second longest: a pause that came twice is a habit, and one that came once may have been an outage."""
    silence: int
    working_days: bool


def change_times(runs: list[Headline]) -> list[datetime]:
    """When the source got each of its contents, up to that of the last run."""
    first = _first_seen(runs[0])
    times = [*(moment for moment in runs[0].changes if moment < first), first]
    for before, run in pairwise(runs):
        if not _same_content(before, run):
            # A file that was put back may be older than the one that it replaced.
            times.append(_first_seen(run) if _first_seen(run) >= times[-1] else run.created)
    # Of a day's changes the last is enough, since gaps are counted in days.
    return list({moment.astimezone(UTC).date(): moment for moment in times}.values())[-MAX_GAPS - 1 :]


def rhythm(changes: list[datetime], now: datetime) -> Rhythm | None:
    days = sorted(moment.astimezone(UTC).date() for moment in changes)
    if len(days) <= MIN_GAPS:
        return None
    working_days = not {day.weekday() for day in days} >= WEEKEND
    ends = np.array([*days, now.date()], "datetime64[D]") + 1  # so that a gap holds the day that ends it
    *gaps, silence = np.busday_count(ends[:-1], ends[1:], weekmask="1111100" if working_days else "1111111")
    return Rhythm(max(float(np.median(gaps)), 1), int(sorted(gaps)[-2]), int(silence), working_days)


def newest_row(times: Column | None, now: datetime) -> datetime | None:
    """A date without a time stands for the whole day. A time far ahead is a placeholder, such as 9999-12-31."""
    if times is None or times.kind != "date":
        return None
    past = times.values[times.values <= (now - _EPOCH) / _DAY + 1]
    if not len(past):
        return None
    whole_days = bool((past % 1 == 0).all())
    return min(_EPOCH + float(past.max() + whole_days) * _DAY, now)


def _first_seen(run: Headline) -> datetime:
    return min([*run.changes[-1:], run.created])


def _same_content(before: Headline, run: Headline) -> bool:
    """An export that is made anew may have other bytes, or another order, and still the same rows."""
    if before.release != run.release and _first_seen(run) <= before.created:
        return True  # releases may name the same rows differently, but the file has not been written since
    same_rows = before.digest == run.digest and before.source_rows in (run.source_rows, None)
    return same_rows or (run.checksum is not None and before.checksum == run.checksum)
