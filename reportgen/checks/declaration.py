"""How a check is declared. Everything else that is known of the checks is derived from this."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial
from typing import Any, get_args

from reportgen.checks.finding import ColumnFacts, Facts, Finding
from reportgen.config.schema import SectionName

Judge = Callable[[Any], Iterable[Finding[Any]]]


class Harm(IntEnum):
    """The order of findings within one severity: what makes the scores wrong before what makes them low."""

    LEAK = 1
    BROKEN_DATA = 2
    DOUBTFUL_SCORE = 3
    SHIFT = 4
    WEAK_FIT = 5
    OTHER = 6


class Mends(IntEnum):
    """What a critical finding's lines take out of the table. Each may pass for the next, so they go in this order."""

    OUTCOMES = 1
    COLUMNS = 2
    COPIES = 3
    GROUPS = 4
    SERIES = 5


@dataclass(frozen=True)
class Check:
    judge: Judge
    code: str
    section: SectionName | None
    """The section of the report that shows more about it, if any does."""
    harm: Harm = Harm.OTHER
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
        def completed(finding: Finding) -> Finding:
            own = (finding.facts.column,) if isinstance(finding.facts, ColumnFacts) else ()
            return replace(finding, code=self.code, columns=finding.columns or own)

        return list(map(completed, self.judge(measurements)))

    @property
    def needs(self) -> type:
        """The kind of measurements that it judges: the annotation of its one parameter."""
        return next(iter(self.judge.__annotations__.values()))

    @property
    def facts(self) -> type[Facts]:
        """From its return annotation, `Iterator[Finding[ItsFacts]]`."""
        return get_args(get_args(self.judge.__annotations__["return"])[0])[0]

    @property
    def is_itemised(self) -> bool:
        return issubclass(self.facts, ColumnFacts)


def check(code: str, section: SectionName | None = None, **relations: Any) -> Callable[[Judge], Check]:
    """Declare the function below as the check for `code`. `relations` are the other fields of `Check`."""
    return partial(Check, code=code, section=section, **relations)
