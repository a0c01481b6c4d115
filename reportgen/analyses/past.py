"""This run beside the earlier runs of its series."""

from dataclasses import dataclass
from functools import cached_property

from reportgen.analyses.trend.baseline import Limit, baseline_runs
from reportgen.analyses.trend.drift import DriftTests, compare_distributions
from reportgen.analyses.trend.schema import SchemaComparison, compare_schemas
from reportgen.config.schema import Config, Thresholds
from reportgen.data.dataset import Dataset
from reportgen.data.privacy import Privacy
from reportgen.errors import NotAssessed
from reportgen.history.snapshot import Headline, Snapshot


@dataclass(frozen=True, eq=False)
class Past:
    dataset: Dataset
    """The table under the user's own config, so that setting a fault aside changes nothing here."""
    config: Config
    privacy: Privacy
    now: Snapshot
    runs: list[Headline]
    """All earlier runs of the series, oldest first."""
    recent: list[Snapshot]
    """The last WINDOW of them, in full."""

    @property
    def limits(self) -> Thresholds:
        return self.config.checks.thresholds

    def require_runs(self) -> None:
        if not self.recent:
            raise NotAssessed("first_run")

    @cached_property
    def schema(self) -> SchemaComparison:
        return compare_schemas(self.dataset, self.now, self.recent)

    @cached_property
    def drift(self) -> DriftTests:
        return compare_distributions(self.dataset, self.privacy, self.limits, self.now, self.recent)

    def column_limits(self, checks: list[str]) -> dict[str, dict[str, Limit]]:
        """For those of the checks that go column by column, the columns that they could not compare in full."""
        measured = {"schema-change": lambda: self.schema.limits, "data-drift": lambda: self.drift.limits}
        return {code: limits() for code, limits in measured.items() if code in checks}

    def baseline_scores(self) -> list[tuple[float, float, float]]:
        """Another config or release scores in another way, and so starts a new baseline."""
        alike = [run for run in self.recent if run.scored_like(self.now)]
        if not alike:
            raise NotAssessed("upgraded" if self.recent[-1].release != self.now.release else "reconfigured")
        return [run.score for run in baseline_runs(alike, "score-drop") if run.score]

    def setups(self) -> list[tuple[Headline, str]]:
        """Each run with a name for its config. Releases may name one config differently, so an upgrade keeps it."""
        runs = [*self.runs, self.now]
        names: dict[tuple[str | None, str], str] = {}
        named: list[tuple[Headline, str]] = []
        for run in runs:
            upgraded = bool(named) and run.release != named[-1][0].release
            named.append((run, names.setdefault((run.release, run.setup), named[-1][1] if upgraded else run.setup)))
        return named
