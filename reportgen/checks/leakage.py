"""Checks for columns that may not be known when a prediction is needed."""

from collections.abc import Iterator

from reportgen.analyses.data.leaks import leaked
from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.inflation import Inflation
from reportgen.analyses.measurements import Measurements, needed
from reportgen.checks.declaration import Harm, Mends, check
from reportgen.checks.finding import ColumnFacts, Facts, Finding, dropping, warn_if
from reportgen.errors import NotAssessed
from reportgen.models.tasks import PerTask

ALL_BUT = PerTask(classes=0.86, numbers=0.9)
"""The share of the way from guessing to perfection at which one column all but predicts the target."""
GOOD_MODEL, EXCELLENT_MODEL = 0.6, PerTask(classes=0.82, numbers=float("inf"))
"""On the same scale, for all columns together."""
WIDE_TABLE = 10


class TargetLeak(ColumnFacts):
    way: str
    parts: tuple[str, ...]
    metric: str
    inflation: Inflation
    alone: float | None = None
    others: float | None = None
    form: str | None = None
    bands: int | None = None
    state: str | None = None
    label: str | None = None
    side: str | None = None
    cut: float | None = None
    hits: int | None = None
    rows: int | None = None
    strays: int | None = None
    other_rows: int | None = None


@check("target-leak", "drivers", harm=Harm.LEAK, sets_aside=Mends.COLUMNS, asks_when_known=True)
def target_leak(data: DataMeasurements) -> Iterator[Finding[TargetLeak]]:
    data.require_rows()
    if not data.leaks:
        return
    shared = {"metric": data.task.skill, "inflation": data.inflation_by_leaks()}
    for leak in data.leaks:
        facts = TargetLeak(column=leak.columns[0], way=leak.way, parts=leak.columns, **shared | leak.facts)
        yield Finding("critical", facts, leak.columns, dropping(*leak.columns))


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
    data, task = measured.data, measured.data.task
    data.require_rows()
    drivers, leaks = needed(measured.model.drivers), leaked(data.leaks)
    alone = sorted(((score, name) for name, score in data.alone.items() if name not in leaks), reverse=True)
    if len(alone) < 2:
        raise NotAssessed("one_feature")
    (best, name), (second, runner_up) = alone[:2]
    all_but_the_answer = task.above_chance(best) >= ALL_BUT[task] and 1 - second >= 1.8 * (1 - best)
    if not all_but_the_answer:
        if leaks or len(drivers) < 2 or drivers[0].share < 1.3 * drivers[1].share or drivers[0].column != name:
            return
        runner_up = drivers[1].column

    full, without, without_next = (data.linear_skill_without([*leaks, *gone]) for gone in ([], [name], [runner_up]))
    lost, lost_next, reach = full - without, full - without_next, task.above_chance(full)
    carries = reach >= GOOD_MODEL and lost >= 0.3 * (full - task.chance) and lost >= 3 * lost_next
    if not (all_but_the_answer or carries):
        return
    # Some column is always the strongest. It is suspicious when it lifts a wide, middling model to an excellent one.
    stands_out = reach >= EXCELLENT_MODEL[task] and lost >= 6 * lost_next and len(alone) >= WIDE_TABLE
    facts = DominantFeature(alone=best, inflation=Inflation(task.skill, full, without), carries=carries)
    # Where the other columns do as well without it, the scores stand whenever it becomes known.
    severity = warn_if((all_but_the_answer and lost >= data.limits.inflation / 2) or stands_out)
    yield Finding(severity, facts, (name,), dropping(name))
