"""How a check is declared. Everything else that is known of the checks is derived from this."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from functools import partial
from typing import Any, get_args

from reportgen.checks.finding import ColumnFacts, Facts, Finding
from reportgen.data.dataset import Dataset
from reportgen.errors import NotAssessed

Judge = Callable[[Any], Iterable[Finding[Any]]]
_SECTIONS_ABOUT_FITTING = {"split", "tuning", "cross_validation"}


class Harm(IntEnum):
    """The order of findings within one severity: what makes the scores wrong before what makes them low."""

    LEAK = 1
    BROKEN_DATA = 2
    DOUBTFUL_SCORE = 3
    SHIFT = 4
    WEAK_FIT = 5
    OTHER = 6


class Mends(IntEnum):
    """What a critical finding's lines take out of the table.

    One fault can look like a later one, as copies look like a group, so faults are set aside in this order.
    """

    OUTCOMES = 1
    COLUMNS = 2
    COPIES = 3
    GROUPS = 4
    SERIES = 5


class Need(StrEnum):
    """What an audit has to have for a check to apply. The value is the reason that is given when it does not."""

    FITTING = "nothing_fitted"
    FINISHED_MODEL = "model_is_refitted"
    TWO_SAMPLES = "no_development_sample"
    FEATURES = "no_features"

    def is_met_by(self, dataset: Dataset) -> bool:
        fits, has_two_samples = not dataset.is_validation, dataset.split.is_divided
        return {Need.FITTING: fits, Need.FINISHED_MODEL: not fits, Need.TWO_SAMPLES: has_two_samples}.get(
            self, bool(dataset.features)
        )


@dataclass(frozen=True)
class Check:
    judge: Judge
    code: str
    section: str | None
    """The section of the report that shows more about it, if any does."""
    harm: Harm = Harm.OTHER
    needs: tuple[Need, ...] = ()
    without_fitting: Judge | None = None
    """How it judges instead when the audit fits nothing of the model."""
    left_in: Callable[[Finding, Any], Finding] | None = None
    """What becomes of a finding that was set aside for our models, once a model that cannot be refitted is measured."""
    fix_needs_fitting: bool = False
    """Whether its lines help only a model that is fitted anew. From a finished model they would only hide the fault."""
    explained_by: tuple[str, ...] = ()
    """Its finding becomes a side note when one of these stands, as a warning or worse."""
    explained_in_column_by: tuple[str, ...] = ()
    """The same, where the cause has to name most of the finding's columns."""
    sets_aside: Mends | None = None
    """If given, the audit follows the lines of its critical findings, and looks again."""
    asks_when_known: bool = False
    """Whether `data.known` answers it."""
    news_by_column: bool = False
    """Whether another column makes it news. Findings with `ColumnFacts` always are."""

    def __call__(self, measurements: Any) -> list[Finding]:
        if lacking := [need for need in self.needs if not need.is_met_by(measurements.dataset)]:
            raise NotAssessed(lacking[0].value)
        fits = Need.FITTING.is_met_by(measurements.dataset)

        def completed(finding: Finding) -> Finding:
            own = (finding.facts.column,) if isinstance(finding.facts, ColumnFacts) else ()
            is_idle = not fits and (self.fix_needs_fitting or finding.fix.keys() & _SECTIONS_ABOUT_FITTING)
            return replace(finding, code=self.code, columns=finding.columns or own, fix={} if is_idle else finding.fix)

        judge = self.judge if fits else self.without_fitting or self.judge
        return list(map(completed, judge(measurements)))

    @property
    def judges(self) -> type:
        """The kind of measurements that it judges: the annotation of its one parameter."""
        return next(iter(self.judge.__annotations__.values()))

    @property
    def facts(self) -> type[Facts]:
        """From its return annotation, `Iterator[Finding[ItsFacts]]`."""
        return get_args(get_args(self.judge.__annotations__["return"])[0])[0]

    @property
    def is_itemised(self) -> bool:
        return issubclass(self.facts, ColumnFacts)


def check(code: str, section: str | None = None, **relations: Any) -> Callable[[Judge], Check]:
    """Declare the function below as the check for `code`. `relations` are the other fields of `Check`."""
    return partial(Check, code=code, section=section, **relations)
