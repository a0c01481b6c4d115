"""Checks for columns that may not be known when a prediction is needed."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from reportgen.analyses.data.leaks import Leak, leaked
from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.evidence.leaks import leak_in_rows
from reportgen.analyses.inflation import Inflation
from reportgen.analyses.measurements import Measurements, needed
from reportgen.checks.declaration import Harm, Mends, Need, check
from reportgen.checks.finding import ColumnFacts, Facts, Finding, dropping
from reportgen.errors import NotAssessed
from reportgen.models.tasks import PerTask

ALL_BUT = PerTask(classes=0.86, numbers=0.9)
"""The share of the way from guessing to perfection at which one column all but predicts the target."""
GOOD_MODEL = 0.6
"""On the same scale, for all columns together. What carries a weaker model is of little interest."""
CARRIED_SHARE = 0.3
"""Of the model's gain over guessing, which is lost without the column."""
AHEAD_IN_IMPORTANCE, AHEAD_IN_LOSS = 1.3, 3
"""Some column is always the strongest. These say by how many times it has to outweigh the next."""


class TargetLeak(ColumnFacts):
    proof: Leak
    inflation: Inflation


def _as_left_in(leak: Finding, measured: Measurements) -> Finding:
    """A leak can be kept from our benchmarks, and never from a finished model. It is critical if that may use it."""
    is_read, validation = measured.audited_reads(leak.columns), measured.model.validation
    if is_read or (is_read is None and (validation is None or validation.suspicion)):
        return replace(leak, set_aside=False, fix={})
    return replace(leak, set_aside=False, severity="warning")


@check(
    "target-leak",
    harm=Harm.LEAK,
    sets_aside=Mends.COLUMNS,
    asks_when_known=True,
    needs=(Need.FEATURES,),
    left_in=_as_left_in,
)
def target_leak(data: DataMeasurements) -> Iterator[Finding[TargetLeak]]:
    data.require_rows()
    if not data.leaks:
        return
    inflation = data.inflation_by_columns(leaked(data.leaks))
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
    needs=(Need.FEATURES,),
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
    inflation, alone = data.inflation_by_columns([name]), data.score_alone(name)
    carries = (
        task.above_chance(inflation.with_fault) >= GOOD_MODEL
        and inflation.size >= CARRIED_SHARE * (inflation.with_fault - task.chance)
        and inflation.size >= AHEAD_IN_LOSS * data.inflation_by_columns(runner_up).size
    )
    if carries or task.above_chance(alone) >= ALL_BUT[task]:
        facts = DominantFeature(alone=alone, inflation=inflation, carries=carries)
        yield Finding("info", facts, (name,))
