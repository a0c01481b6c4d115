"""Checks of a model that the audit does not fit: a fitted one, or a column of its scores."""

from collections.abc import Iterator

import numpy as np

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.data.model_outputs import likely_output
from reportgen.analyses.evidence.distributions import from_shares
from reportgen.analyses.measurements import Measurements, needed
from reportgen.checks.declaration import Harm, Need, check
from reportgen.checks.finding import AffectedRows, Facts, Finding, Severity, warn_if
from reportgen.checks.model import MIN_ROWS
from reportgen.errors import NotAssessed
from reportgen.models.intervals import Estimate
from reportgen.models.tasks import PerTask

MODEST_SLOPE = PerTask(classes=1.2, numbers=1.02)
"""Outcomes that follow the predictions more steeply than this, beyond chance, were known better than claimed."""
MOST, ALMOST_ALL = 0.6, 0.85
"""Of our best benchmark's distance from perfection. More training rows alone seldom close the first share of it."""
AMPLE_ROWS = 4000
"""Benchmarks that have this many rows are not far behind for want of more."""
NEAR_PERFECT, PERFECT = PerTask(classes=0.85, numbers=0.75), 0.999
"""On the way from guessing to perfection. Under the first, columns that we lack would explain any lead."""
FAIR_BENCHMARK = 0.1
"""A benchmark that gets this far on that way shows that the table holds columns which matter."""
UNSCORED_SHARE = 0.01
DECAY, DECAY_Z = 0.05, 2.8


class SeenRows(Facts):
    metric: str
    score: float
    honest: Estimate | None = None
    """The best benchmark, if there is one."""
    algorithm: str | None = None
    knows_inputs: bool = False
    beats_its_claims: bool = False


@check("seen-rows", "model", harm=Harm.LEAK, needs=(Need.FINISHED_MODEL,))
def seen_rows(measured: Measurements) -> Iterator[Finding[SeenRows]]:
    validation, task = needed(measured.model.validation), measured.data.task
    if not validation.benchmarks:
        yield _perfect_without_benchmark(measured)
        return
    if measured.audited_reads(measured.dataset.withheld):
        raise NotAssessed("reads_a_leak")
    if (suspicion := validation.suspicion) is None:
        return
    honest, slope = suspicion.honest, measured.model.calibration and measured.model.calibration.slope
    reach, has_fair_benchmark = (
        task.above_chance(honest.audited),
        task.above_chance(honest.score.value) >= FAIR_BENCHMARK,
    )
    beats_its_claims = bool(slope and slope.low > MODEST_SLOPE[task])
    remembers, almost_all = beats_its_claims and suspicion.cut >= MOST, suspicion.cut >= ALMOST_ALL
    if suspicion.knows_inputs:
        proven = remembers or almost_all or (beats_its_claims and len(measured.dataset.train) >= AMPLE_ROWS)
    else:
        proven = reach >= PERFECT or (remembers and reach >= NEAR_PERFECT[task])
    if not (proven or suspicion.knows_inputs or has_fair_benchmark):
        raise NotAssessed("inputs_unknown")
    severity: Severity = "critical" if proven else warn_if(remembers or almost_all)
    facts = SeenRows(
        metric=task.check_metric,
        score=honest.audited,
        honest=honest.score,
        algorithm=honest.algorithm,
        knows_inputs=suspicion.knows_inputs,
        beats_its_claims=beats_its_claims,
    )
    yield Finding(severity, facts)


def _perfect_without_benchmark(measured: Measurements) -> Finding[SeenRows]:
    """Nothing can be proven, since the problem may be an easy one."""
    task, model = measured.data.task, needed(measured.model.audited)
    if len(model.judged.rows) < MIN_ROWS or (score := model.scores["test"].get(task.check_metric)) is None:
        raise NotAssessed("too_few_rows")
    if task.above_chance(score.value) < PERFECT:
        raise NotAssessed("no_features")
    return Finding("warning", SeenRows(metric=task.check_metric, score=score.value))


class MissingScores(Facts):
    rows: int
    share: float
    outcome_without: float | None
    outcome_with: float | None
    """The share of real cases, or the mean outcome, of the rows without a score and of those with one."""


@check("missing-scores", "split", harm=Harm.DOUBTFUL_SCORE)
def missing_scores(measured: Measurements) -> Iterator[Finding[MissingScores]]:
    dataset, names = measured.data.dataset, measured.data.config.model.score_columns
    if not names:
        raise NotAssessed("no_scores")
    if rows := len(dataset.unscored):
        share = rows / dataset.rows_to_score
        comparable = rows >= measured.data.limits.rare_class_rows and measured.data.task.outputs == 1
        facts = MissingScores(
            rows=rows,
            share=share,
            outcome_without=dataset.target.y[dataset.unscored].mean() if comparable else None,
            outcome_with=dataset.test.mean(dataset.test.y) if comparable else None,
        )
        yield Finding(
            warn_if(share >= UNSCORED_SHARE), facts, tuple(names), rows=AffectedRows.of(dataset, dataset.unscored)
        )


class InvalidScores(Facts):
    rows: int
    share: float
    below: int
    """How many of them have a score under 0. The others have one over 1."""


@check("invalid-scores", "split", harm=Harm.DOUBTFUL_SCORE)
def invalid_scores(measured: Measurements) -> Iterator[Finding[InvalidScores]]:
    dataset, names = measured.data.dataset, measured.data.config.model.score_columns
    if not names:
        raise NotAssessed("no_scores")
    if len(rows := dataset.invalid_scores):
        below = np.any([dataset.columns[name].values[rows] < 0 for name in names], axis=0).sum()
        facts = InvalidScores(rows=len(rows), share=len(rows) / dataset.rows_to_score, below=below)
        yield Finding("warning", facts, tuple(names), rows=AffectedRows.of(dataset, rows))


class ScoreShift(Facts):
    psi: Estimate
    large: bool
    shifted: list[str]
    """The columns that have moved too, the least stable first."""


@check("score-shift", "stability", harm=Harm.SHIFT, needs=(Need.FINISHED_MODEL,))
def score_shift(measured: Measurements) -> Iterator[Finding[ScoreShift]]:
    validation = needed(measured.model.validation)
    if (score := validation.score_stability) is None:
        raise NotAssessed("no_development_scores")
    if score.shift != "none" and score.p_value < measured.data.limits.significance:
        shifted = [one.column for one in validation.column_stability or [] if one.column and one.shift != "none"]
        facts = ScoreShift(psi=score.psi, large=score.shift == "large", shifted=shifted)
        rows = len(measured.data.dataset.train), len(measured.data.dataset.test)
        yield Finding(warn_if(facts.large), facts, evidence=from_shares((score.development, score.scored), rows))


class ScoreDecay(Facts):
    metric: str
    since: str
    earlier: Estimate
    latest: Estimate


@check(
    "score-decay",
    "periods",
    harm=Harm.DOUBTFUL_SCORE,
    explained_by=("no-signal", "seen-rows"),
    needs=(Need.FINISHED_MODEL,),
)
def score_decay(measured: Measurements) -> Iterator[Finding[ScoreDecay]]:
    periods = needed(measured.model.validation).periods
    if "time" not in measured.data.dataset.declared:
        raise NotAssessed("no_time")
    if periods is None or (decay := periods.decay) is None:
        raise NotAssessed("too_few_rows")
    if decay.earlier.value - decay.latest.value >= DECAY and decay.z >= DECAY_Z:
        yield Finding("warning", ScoreDecay(metric=measured.data.task.check_metric, **vars(decay)), (periods.column,))


class ModelOutput(Facts):
    metric: str
    alone: float


@check("model-output", "drivers", harm=Harm.DOUBTFUL_SCORE, news_by_column=True, needs=(Need.FITTING,))
def model_output(data: DataMeasurements) -> Iterator[Finding[ModelOutput]]:
    data.require_rows()
    if output := likely_output(data):
        facts = ModelOutput(metric=data.task.check_metric, alone=output.alone)
        yield Finding("info", facts, output.columns, {"model": {"scores": output.scores}} if output.scores else {})
