"""The check of the subgroups that the config declares."""

from collections.abc import Iterator

from reportgen.analyses.measurements import Measurements, needed
from reportgen.analyses.model.subgroup_gaps import Disparity, GapMeasure
from reportgen.checks.declaration import Harm, check
from reportgen.checks.finding import ColumnFacts, Finding
from reportgen.data.subgroups import Level
from reportgen.errors import NotAssessed


class SubgroupGap(ColumnFacts):
    level: Level
    other: Level | None
    """What it is compared with, if the column has just two levels; else all other rows."""
    measure: GapMeasure
    inside: float
    outside: float
    """For `calibration`, the outcome rate less the expected one."""
    higher: bool
    proven: bool
    """False where the outcomes are too few to say whether they explain a difference in selection."""
    label: str | None
    outcome: Disparity | None
    expected: Disparity | None
    also: list[Disparity]


@check("subgroup-gap", "subgroups", harm=Harm.SHIFT, explained_by=("not-converged",))
def subgroup_gap(measured: Measurements) -> Iterator[Finding[SubgroupGap]]:
    if not measured.data.config.data.subgroups:
        raise NotAssessed("no_subgroups")
    subgroups = needed(measured.model.subgroups)
    if not any(one.is_comparable for one in subgroups):
        raise NotAssessed("too_few_levels")
    for one in subgroups:
        if gap := one.gap:
            others = [scored.level for scored in one.levels]
            facts = SubgroupGap(
                **vars(gap.main),
                column=one.column,
                level=others.pop(gap.level),
                other=others[0] if len(others) == 1 else None,
                higher=gap.main.inside > gap.main.outside,
                proven=gap.proven,
                label=gap.label,
                outcome=gap.outcome,
                expected=gap.expected,
                also=list(gap.also),
            )
            yield Finding("warning", facts)
