"""Checks against earlier runs of the same series."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal

import numpy as np

from reportgen.analyses.past import WINDOW, Past, drifts
from reportgen.checks.declaration import Harm, check
from reportgen.checks.finding import ColumnFacts, Facts, Finding, warn_if
from reportgen.errors import NotAssessed
from reportgen.history.snapshot import watched
from reportgen.models.metrics import Z_95

TESTS_A_COLUMN = 4
"""Its gaps and its values, in the whole table and in the added rows."""
DROP_Z = 2.6
"""Standard errors. Noise falls this far on one night in two hundred."""


class SchemaChange(ColumnFacts):
    change: Literal["removed", "added", "retyped"]
    before: str | None
    now: str | None
    window: int = WINDOW


@check("schema-change", "trend", harm=Harm.BROKEN_DATA)
def schema_change(past: Past) -> Iterator[Finding[SchemaChange]]:
    past.require_runs()
    for name in {name: None for run in (*past.recent, past.now) for name in run.kinds}:
        old, new = past.baseline_runs("schema-change", name)[-1].kinds.get(name), past.now.kinds.get(name)
        if _family(old) != _family(new):
            change: Literal["removed", "added", "retyped"] = "retyped" if old and new else "removed" if old else "added"
            yield Finding("warning", SchemaChange(column=name, change=change, before=old, now=new))


class DataDrift(ColumnFacts):
    aspect: Literal["gaps", "numbers", "levels"]
    distance: float
    p_value: float
    before: float
    now: float
    level: str | None
    cut: float | None
    medians: tuple[float | None, float] | None
    rose: bool
    since: datetime
    added_rows: int | None


@check("data-drift", "trend", harm=Harm.SHIFT)
def data_drift(past: Past) -> Iterator[Finding[DataDrift]]:
    past.require_runs()
    columns, added, limits = watched(past.dataset), past.added_rows(), past.limits
    for column in columns:
        runs = [run for run in past.baseline_runs("data-drift", column.name) if column.name in run.summaries]
        runs = [run for run in runs if _family(run.kinds[column.name]) == _family(column.kind)]
        if not runs:
            continue
        # The oldest run shows slow drift. Added rows are tested by themselves, or the old rows would hide them.
        for run, part in [(runs[0], column)] + ([] if added is None else [(runs[-1], column.take(added))]):
            found = drifts(run.summaries[column.name], run.rows, part, past.privacy.shows_values(column))
            drift = min(
                (one for one in found if one.distance >= limits.shift), key=lambda one: one.p_value, default=None
            )
            if drift and drift.p_value * TESTS_A_COLUMN * len(columns) < limits.significance:
                added_rows = None if part is column else len(part.values)
                rose = drift.aspect == "numbers" and drift.now < drift.before
                facts = DataDrift(
                    column=column.name, **vars(drift), rose=rose, since=run.created, added_rows=added_rows
                )
                yield Finding("warning", facts)
                break


class ScoreDrop(Facts):
    metric: str
    usual: float
    score: float
    runs: int
    reconfigured: bool


@check("score-drop", "trend", harm=Harm.BROKEN_DATA, explained_by=("no-signal",))
def score_drop(past: Past) -> Iterator[Finding[ScoreDrop]]:
    past.require_runs()
    now = past.now
    scores = [run.score for run in past.baseline_runs("score-drop") if run.score and run.metric == now.metric]
    if not scores or now.score is None:
        raise NotAssessed("no_earlier_score")
    (usual, usual_low, _), (score, _, high) = sorted(scores)[(len(scores) - 1) // 2], now.score
    if usual - score >= max(past.limits.score_gap, DROP_Z * np.hypot(usual - usual_low, high - score) / Z_95):
        reconfigured = now.setup != past.recent[-1].setup
        facts = ScoreDrop(metric=now.metric, usual=usual, score=score, runs=len(scores), reconfigured=reconfigured)
        yield Finding("warning", facts)


class HoldoutReuse(Facts):
    configurations: int


@check("holdout-reuse", "trend")
def holdout_reuse(past: Past) -> Iterator[Finding[HoldoutReuse]]:
    if past.now.holdout is None:
        raise NotAssessed("test_scores_hidden")
    past.require_runs()
    setups = len({run.setup for run in (*past.runs, past.now) if run.holdout == past.now.holdout})
    if setups > past.limits.holdout_configs:
        # Once the config has settled, the wear is worth knowing but nobody can act on it every night.
        iterating = len({run.setup for run in (*past.recent, past.now)}) > 1
        yield Finding(warn_if(iterating), HoldoutReuse(configurations=setups), fix={"test_scores": "none"})


def _family(kind: str | None) -> str | None:
    """Inference may move a growing column between these kinds without anything having changed."""
    return "words" if kind in ("category", "boolean", "text", "identifier") else kind
