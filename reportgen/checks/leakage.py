"""Checks for columns that may not be known when a prediction is needed."""

from collections.abc import Iterator
from functools import partial

from reportgen.analyses.data.leaks import Leak
from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.evidence.leaks import leak_in_rows
from reportgen.analyses.inflation import Inflation
from reportgen.analyses.measurements import Measurements, needed
from reportgen.checks.declaration import Harm, Mends, check
from reportgen.checks.finding import ColumnFacts, Facts, Finding, dropping
from reportgen.errors import NotAssessed
from reportgen.models.tasks import PerTask

ALL_BUT = PerTask(classes=0.86, numbers=0.9)
"""The share of the way from guessing to perfection at which one column all but predicts the target."""
GOOD_MODEL = 0.6
"""On the same scale, for all columns together. What carries a weaker model is of little interest."""
CARRIED_SHARE = 0.3
"""Of the model's lead over guessing, which is lost without the column."""
AHEAD_IN_IMPORTANCE, AHEAD_IN_LOSS = 1.3, 3
"""Some column is always the strongest. These say by how many times it has to outweigh the next."""


class TargetLeak(ColumnFacts):
    proof: Leak
    inflation: Inflation


@check("target-leak", harm=Harm.LEAK, sets_aside=Mends.COLUMNS, asks_when_known=True)
def target_leak(data: DataMeasurements) -> Iterator[Finding[TargetLeak]]:
    data.require_rows()
    if not data.leaks:
        return
    inflation = data.inflation_by_leaks()
    for leak in data.leaks:
        facts = TargetLeak(column=leak.columns[0], proof=leak, inflation=inflation)
        picture = partial(leak_in_rows, data.dataset, leak, data.target_sentinels[1])
        yield Finding("critical", facts, leak.columns, dropping(*leak.columns), evidence=picture)


class DominantFeature(Facts):
    alone: float
    inflation: Inflation
    carries: bool


@check(
    "dominant-feature",
    "drivers",
    harm=Harm.DOUBTFUL_SCORE,
    explained_in_column_by=("group-leak",),
    news_by_column=True,
    asks_when_known=True,
)
def dominant_feature(measured: Measurements) -> Iterator[Finding[DominantFeature]]:
    """Only ever a note, and without lines to paste: the numbers cannot tell such a column from a good measurement."""
    data, task = measured.data, measured.data.task
    data.require_rows()
    if len(data.dataset.features) < 2:
        raise NotAssessed("one_feature")
    if measured.model.traits.kind == "scores":
        raise NotAssessed("inputs_unknown")
    drivers = needed(measured.model.drivers)
    if not drivers or data.leaks or (drivers[1:] and drivers[0].share < AHEAD_IN_IMPORTANCE * drivers[1].share):
        return
    name, runner_up = drivers[0].column, [driver.column for driver in drivers[1:2]]
    full, without, without_next = (data.linear_skill_without(gone) for gone in ([], [name], runner_up))
    least_loss = max(CARRIED_SHARE * (full - task.chance), AHEAD_IN_LOSS * (full - without_next))
    carries, alone = task.above_chance(full) >= GOOD_MODEL and full - without >= least_loss, data.skill_alone(name)
    if carries or task.above_chance(alone) >= ALL_BUT[task]:
        facts = DominantFeature(alone=alone, inflation=Inflation(task.skill, full, without), carries=carries)
        yield Finding("info", facts, (name,))
