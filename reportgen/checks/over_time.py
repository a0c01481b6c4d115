"""Checks against earlier runs of the same series."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import Literal

import numpy as np

from reportgen.analyses.evidence.shifts import since_summary
from reportgen.analyses.past import Past
from reportgen.analyses.shift.nights import Aspect
from reportgen.analyses.trend.age import newest_row, rhythm
from reportgen.analyses.trend.baseline import WINDOW, selected_alike
from reportgen.analyses.trend.size import shrinkage
from reportgen.checks.declaration import Harm, Need, check
from reportgen.checks.finding import ColumnFacts, Facts, Finding, warn_if
from reportgen.errors import NotAssessed
from reportgen.models.intervals import Z_95

DROP_Z = 2.6
"""Standard errors. Noise falls this far on one night in two hundred."""
GAPS_MISSED = 3
"""A source has stopped after more than this many of its usual gaps. A daily one may thus rest over Easter."""
LONG_GAPS_MISSED = 1.5
"""And after more than this many of the longest gaps that it is in the habit of."""
DAY = timedelta(days=1)
RUNS_DRAWN = 2 * WINDOW
"""So that a figure reaches back to before a change that has lasted."""


class RowLoss(Facts):
    rows: int
    usual: int
    runs: int
    """How many runs `usual` is the median of."""
    without_target: int
    window: int = WINDOW


@check("row-loss", "trend", harm=Harm.BROKEN_DATA)
def row_loss(past: Past) -> Iterator[Finding[RowLoss]]:
    past.require_runs()
    runs = selected_alike(past.runs, past.now)
    if not runs:
        raise NotAssessed("reconfigured")
    if fall := shrinkage(runs, past.now, past.config.data.deduplicate):
        facts = RowLoss(
            rows=fall.rows, usual=fall.usual, runs=fall.runs, without_target=past.dataset.rows_without_target
        )
        by_run = [(run.created, fall.size(run)) for run in [*runs, past.now][-RUNS_DRAWN:]]
        yield Finding("warning", facts, evidence=by_run)


class StaleData(Facts):
    evidence: Literal["file", "content", "newest_row", "rhythm"]
    age_days: float | None
    """None where it would tell a value of a hidden column."""
    since: datetime | None = None
    max_age_days: float | None = None
    time_column: str | None = None
    usual_gap_days: float | None = None
    working_days: bool = False


@check("stale-data", harm=Harm.BROKEN_DATA)
def stale_data(past: Past) -> Iterator[Finding[StaleData]]:
    changes, now = past.now.changes, past.now.created
    if (limit := past.config.data.max_age_days) is not None:
        yield from _older_than(limit, past, changes[-1])
    elif (usual := rhythm(changes, now)) is None:
        raise NotAssessed("no_rhythm")
    elif usual.silence > max(GAPS_MISSED * usual.usual_gap, LONG_GAPS_MISSED * usual.long_gap):
        facts = StaleData(
            evidence="rhythm",
            age_days=(now - changes[-1]) / DAY,
            since=changes[-1],
            usual_gap_days=usual.usual_gap,
            working_days=usual.working_days,
        )
        yield Finding("warning", facts)


def _older_than(limit: float, past: Past, changed: datetime) -> Iterator[Finding[StaleData]]:
    now, modified, times = past.now.created, past.dataset.source.modified, past.dataset.times_as_read
    newest = newest_row(times, now)
    for evidence, since in (("file", modified), ("content", changed)):
        if since and (age := (now - since) / DAY) > limit:
            yield Finding("warning", StaleData(evidence=evidence, age_days=age, since=since, max_age_days=limit))
            return
    if times and newest and (age := (now - newest) / DAY) > limit:
        shown = float(np.ceil(age)) if past.privacy.shows_values(times) else None
        facts = StaleData(evidence="newest_row", age_days=shown, max_age_days=limit, time_column=times.name)
        # A fresh file may well hold old rows, since outcomes take time to arrive. A database's file time
        # says nothing of one table in it.
        yield Finding(warn_if(modified is None or past.config.data.sql is not None), facts)
    elif not (modified or newest or past.runs):
        raise NotAssessed("no_age")


class SchemaChange(ColumnFacts):
    change: Literal["removed", "added", "retyped", "renamed"]
    before: str | None
    now: str | None
    old_name: str | None
    window: int = WINDOW


@check("schema-change", harm=Harm.BROKEN_DATA)
def schema_change(past: Past) -> Iterator[Finding[SchemaChange]]:
    past.require_runs()
    for change in past.schema.changes:
        names = (change.column, change.old_name) if change.old_name else ()
        yield Finding("warning", SchemaChange(**vars(change)), columns=names)


class DataDrift(ColumnFacts):
    aspect: Aspect
    distance: float
    p_value: float
    before: float
    now: float
    level: str | None
    cut: float | None
    medians: tuple[float, float] | None
    rose: bool
    since: datetime
    added_rows: int | None


@check("data-drift", harm=Harm.SHIFT)
def data_drift(past: Past) -> Iterator[Finding[DataDrift]]:
    past.require_runs()
    if not past.drift.compared:
        raise NotAssessed("reconfigured" if "reconfigured" in past.drift.limits.values() else "no_summaries")
    for drift in past.drift.drifts:
        where = {"column": drift.column, "since": drift.since, "added_rows": drift.added_rows}
        facts = DataDrift(**where, **vars(drift.distance), rose=drift.distance.rose)
        sides = None if facts.aspect == "gaps" else partial(since_summary, drift, past.dataset.columns[drift.column])
        yield Finding("warning", facts, evidence=sides)


class ScoreDrop(Facts):
    metric: str
    usual: float
    score: float
    runs: int


@check("score-drop", "trend", harm=Harm.BROKEN_DATA, explained_by=("no-signal", "row-loss"))
def score_drop(past: Past) -> Iterator[Finding[ScoreDrop]]:
    past.require_runs()
    now, scores = past.now, past.baseline_scores()
    if not scores or now.score is None:
        raise NotAssessed("no_earlier_score")
    (usual, usual_low, _), (score, _, high) = sorted(scores)[(len(scores) - 1) // 2], now.score
    if usual - score >= max(past.limits.score_gap, DROP_Z * np.hypot(usual - usual_low, high - score) / Z_95):
        by_run = [(run.created, run.score[0]) for run in [*past.runs, now] if run.score and run.scored_like(now)]
        facts = ScoreDrop(metric=now.metric, usual=usual, score=score, runs=len(scores))
        yield Finding("warning", facts, evidence=by_run[-RUNS_DRAWN:])


class HoldoutReuse(Facts):
    configurations: int


@check("holdout-reuse", needs=(Need.FITTING,))
def holdout_reuse(past: Past) -> Iterator[Finding[HoldoutReuse]]:
    if past.now.holdout is None:
        raise NotAssessed("test_scores_hidden")
    past.require_runs()
    setups = past.setups()
    count = len({setup for run, setup in setups if run.holdout == past.now.holdout})
    if count > past.limits.holdout_configs:
        # Once the config has settled, the wear is worth knowing but nobody can act on it every night.
        iterating = len({setup for _, setup in setups[-WINDOW - 1 :]}) > 1
        facts = HoldoutReuse(configurations=count)
        yield Finding(warn_if(iterating), facts, fix={"test_scores": "none"}, fix_is_choice=True)
