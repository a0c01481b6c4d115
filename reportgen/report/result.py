"""Everything that a report says, as typed data. HTML, PDF, JSON and email are all made from it."""

from dataclasses import dataclass
from datetime import datetime

from reportgen.analyses.data.overview import Overview
from reportgen.analyses.l1.measurements import L1Measurements
from reportgen.analyses.model.measurements import ModelMeasurements
from reportgen.analyses.model.reliance import Support
from reportgen.analyses.model.scores import Scores
from reportgen.analyses.trend.earlier import Earlier
from reportgen.checks.finding import CheckResult, Finding, Verdict
from reportgen.checks.review import verdict_of
from reportgen.config.schema import Config
from reportgen.faults import Fault
from reportgen.history.snapshot import Snapshot
from reportgen.models.tasks import Task
from reportgen.report.changes import Changes, ColumnLimits, News


@dataclass(frozen=True, eq=False)
class Result:
    config: Config
    command: str
    task: Task
    data: Overview
    model: ModelMeasurements
    l1: L1Measurements
    inflated: Scores | None
    """The cross-validated scores with the faults left in, if any were set aside."""
    findings: list[Finding]
    """Most urgent first."""
    checks: list[CheckResult]
    column_limits: ColumnLimits
    snapshot: Snapshot
    earlier: Earlier
    changes: Changes | None
    faults: list[Fault]

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.findings, incomplete=bool(self.faults))

    @property
    def set_aside(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.set_aside]

    @property
    def has_signal(self) -> bool:
        return all(finding.code != "no-signal" for finding in self.findings)

    @property
    def rests_on(self) -> list[Support]:
        """A score that is no better than guessing rests on nothing."""
        return self.model.reliance.supports if self.model.reliance and self.has_signal else []

    @property
    def news(self) -> list[News]:
        return self.changes.news(self.verdict) if self.changes else []

    @property
    def unchanged_since(self) -> datetime | None:
        """When the rows last changed, if the source has no time of its own or has since been written anew."""
        changed, modified = self.snapshot.changes[-1], self.data.source.modified
        seen_before = self.changes and changed <= self.changes.previous.created
        rewritten = self.changes and (modified is None or modified > self.changes.previous.created)
        return changed if seen_before and rewritten and changed != self.snapshot.created else None

    @property
    def title(self) -> str:
        name = self.data.source.name
        return self.config.title or (
            f"Audit: predicting {self.data.target}" if name == "DataFrame" else f"Audit of {name}"
        )
