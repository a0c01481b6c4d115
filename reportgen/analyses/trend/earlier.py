"""The stored runs that an audit is compared with."""

from dataclasses import dataclass
from itertools import takewhile

from reportgen.analyses.trend.baseline import WINDOW
from reportgen.history.runs import History, Record
from reportgen.history.series import share_columns
from reportgen.history.snapshot import Headline, Snapshot, read_record


@dataclass(frozen=True)
class Earlier:
    runs: list[Headline]
    recent: list[Snapshot]
    damaged: list[str]

    def baseline_start(self, now: Headline) -> Headline | None:
        """The first of the latest runs that were all scored as `now` is."""
        alike = list(takewhile(now.scored_like, reversed(self.runs)))
        return alike[-1] if alike else None


def earlier_runs(history: History, now: Snapshot) -> Earlier:
    runs: list[Headline] = []
    recent: list[Snapshot] = []
    damaged = list(history.damaged)
    for record in reversed(_of_series(history.records, now)):
        if (run := read_record(Snapshot if len(recent) < WINDOW else Headline, record)) is None:
            damaged.append(f"runs/{record['run']}/record.json")
            continue
        runs.append(run)
        if isinstance(run, Snapshot):
            recent.append(run)
    return Earlier(runs[::-1], recent[::-1], damaged)


def _of_series(records: list[Record], now: Snapshot) -> list[Record]:
    """Release 0.1.0 stored no source, and kept unlike tables of one name in one series. Only one of them goes on."""
    records = [record for record in records if record.get("series", now.series) == now.series]
    unplaced = [record for record in records if "source" not in record and isinstance(record.get("kinds"), dict)]
    alike = [record for record in unplaced if share_columns(record, now.kinds)]
    others = {
        record["run"]
        for latest in (alike or unplaced)[-1:]
        for record in unplaced
        if not share_columns(record, latest["kinds"])
    }
    return [record for record in records if record["run"] not in others]
