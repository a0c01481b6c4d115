"""The index page of a batch: which datasets need attention and why, the worst first."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from urllib.parse import quote

from reportgen.history.brief import Brief, Step
from reportgen.history.runs import Record
from reportgen.history.snapshot import Headline, read_record
from reportgen.report.wording import environment

WORST_FIRST = ("no_report", "fail", "incomplete", "review", "pass")
MAX_REASONS = 3
MAX_TREND_RUNS = 14
"""Two weeks of nights."""


@dataclass(frozen=True)
class TrendPoint:
    """A run's score and its interval, in shares of the picture's height from the top."""

    place: int
    score: float
    low: float
    high: float


@dataclass(frozen=True)
class IndexEntry:
    """One audit of a batch. It has either a brief or a problem."""

    name: str
    brief: Brief | None = None
    problem: str | None = None
    links: dict[str, str] = field(default_factory=dict)
    """By format, the most readable first."""
    runs: list[Headline] = field(default_factory=list)
    """Those of its series, up to this one."""

    @property
    def state(self) -> str:
        return self.brief.verdict if self.brief else "no_report"

    @property
    def severities(self) -> Counter[str]:
        return Counter(flag.severity for run in self.runs[-1:] for flag in run.findings)

    @property
    def reasons(self) -> list[Step]:
        """The most urgent findings."""
        steps = self.brief.steps if self.brief else []
        return [step for step in steps if step.severity != "info"][:MAX_REASONS]

    @property
    def more_reasons(self) -> int:
        return max(self.severities.total() - len(self.reasons), 0)

    @property
    def streak(self) -> list[Headline]:
        """The runs since its verdict last changed, newest first."""
        return list(takewhile(lambda run: run.verdict == self.state, reversed(self.runs)))

    @property
    def recent(self) -> list[Headline]:
        return self.runs[-MAX_TREND_RUNS:]

    @property
    def trend(self) -> list[TrendPoint]:
        """Scaled to the intervals, so that noise looks flat."""
        runs = enumerate(self.recent)
        scores = {place: run.score for place, run in runs if run.score and run.metric == self.runs[-1].metric}
        values = [value for score in scores.values() for value in score]
        top, bottom = max(values, default=0), min(values, default=0)
        return [
            TrendPoint(place, *((top - value) / (top - bottom) if top > bottom else 0.5 for value in score))
            for place, score in scores.items()
        ]


def index_page(entries: Sequence[IndexEntry]) -> bytes:
    ranked = sorted(entries, key=_urgency)
    template = environment().get_template("index.html")
    page = template.render(entries=ranked, states=Counter(one.state for one in ranked), created=datetime.now(UTC))
    return page.encode(errors="replace")


def series_up_to(run: str, records: list[Record]) -> list[Headline]:
    """The runs of the same series as the one in the folder named `run`, and that one last."""
    series = next((record.get("series") for record in records if record["run"] == run), None)
    own = (record for record in records if record.get("series") == series and record["run"] <= run)
    return [headline for record in own if (headline := read_record(Headline, record))]


def link_to(path: Path, folder: Path) -> str:
    """From a page in `folder`."""
    return quote(Path(os.path.relpath(path, folder)).as_posix(), errors="surrogateescape")


def _urgency(entry: IndexEntry) -> tuple[int, ...]:
    counts, has_news = entry.severities, bool(entry.brief and entry.brief.news)
    return WORST_FIRST.index(entry.state), -counts["critical"], -counts["warning"], not has_news
