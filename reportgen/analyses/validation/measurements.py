"""What a validator expects beside the scores."""

from dataclasses import dataclass
from itertools import pairwise

from reportgen.analyses.model.rival import Rival
from reportgen.analyses.shift.stability import Stability
from reportgen.analyses.validation.deciles import Decile
from reportgen.analyses.validation.memory import Suspicion
from reportgen.analyses.validation.periods import Periods
from reportgen.models.intervals import Estimate


@dataclass(frozen=True)
class ModelIdentity:
    columns: list[str]
    """Those that it is given, or those that hold its scores."""
    file_name: str | None = None
    sha256: str | None = None
    saved_with: str | None = None


@dataclass(frozen=True, eq=False)
class Validation:
    """A part is None where it does not apply, or crashed."""

    identity: ModelIdentity
    benchmarks: list[Rival]
    """The best first."""
    suspicion: Suspicion | None
    deciles: list[Decile] | None
    development_score: Estimate | None
    score_stability: Stability | None
    column_stability: list[Stability] | None
    periods: Periods | None
    threshold_is_ours: bool
    """Scores on a scale of their own came without a threshold, so as many rows are called as there are real cases."""

    @property
    def has_stability(self) -> bool:
        return bool(self.score_stability or self.column_stability)

    @property
    def decile_reversals(self) -> list[int]:
        """The deciles, from 1, whose whole interval lies below that of the next one."""
        pairs = enumerate(pairwise(self.deciles or []), 1)
        return [number for number, (first, second) in pairs if first.outcome.high < second.outcome.low]
