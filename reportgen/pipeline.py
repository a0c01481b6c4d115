"""The audit from top to bottom: config -> table -> split -> measurements -> findings -> result."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import pandas as pd

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.data.overview import Overview, overview
from reportgen.analyses.l1.measurements import measure_l1
from reportgen.analyses.measurements import Measurements
from reportgen.analyses.model.evaluation import Evaluation
from reportgen.analyses.model.honest import Honest, honest_scores
from reportgen.analyses.model.measurements import Comparison, measure_model
from reportgen.analyses.past import Past
from reportgen.checks import review
from reportgen.checks.catalogue import CHECKS, require_known_codes
from reportgen.config.loading import Job
from reportgen.config.schema import Config
from reportgen.data.dataset import build_dataset
from reportgen.data.loading import load_table
from reportgen.data.names import with_table_names
from reportgen.faults import Fault, Guard
from reportgen.history.runs import History
from reportgen.history.snapshot import Snapshot, take_snapshot
from reportgen.models.contract import Model
from reportgen.models.experiment import Experiment
from reportgen.models.l1.model import L1Model
from reportgen.models.suite import members
from reportgen.progress import Progress
from reportgen.report.changes import compare, earlier_runs, with_flags
from reportgen.report.result import Result


@dataclass(frozen=True, eq=False)
class Audit:
    """All that can be known without earlier runs."""

    job: Job
    measured: Measurements
    overview: Overview
    outcomes: dict[str, review.Outcome]
    honest: Honest | None
    snapshot: Snapshot
    faults: list[Fault]


def prepare(config: Config, frame: pd.DataFrame | None = None) -> Experiment:
    """Everything up to the first fit."""
    require_known_codes(config.checks.mute)
    table = load_table(config.data, frame)
    config = with_table_names(config, table.columns)
    experiment = Experiment.of(build_dataset(table, config), config)
    members(config, experiment.task)
    return experiment


def run_audit(job: Job, experiment: Experiment, workers: Executor, progress: Progress, model: Model | None) -> Audit:
    """Audit `model`, or else the L1 model."""
    job = replace(job, config=experiment.config)  # with the table's own spelling of its columns
    config, task, guard = job.config, experiment.task, Guard()

    with progress.stage("checking the data"):
        l1 = Evaluation(L1Model(config), experiment, workers, guard, audited=model is None)
        comparison = Comparison(experiment, workers)
        data = DataMeasurements(experiment, guard)
        outcomes = review.run_checks(data, config.checks.mute)

    with progress.stage("fitting and tuning"):
        audited: Evaluation = Evaluation(model, experiment, workers, guard, audited=True) if model else l1
        of_l1 = measure_l1(l1, workers, guard)
        measured = Measurements(audited.model, data, measure_model(audited, l1, comparison, guard), of_l1())

    with progress.stage("checking the model"):
        outcomes |= review.run_checks(measured, config.checks.mute)
        remedies = review.remedies(outcomes)
        honest = guard.attempt("model", honest_scores, audited.model, experiment, remedies) if remedies else None

    scores = audited.assessment.scores["cv"] if audited.assessment else {}
    score = (honest.scores if honest else {} if remedies else scores).get(task.skill)
    snapshot = take_snapshot(
        experiment.dataset,
        config,
        data.privacy,
        audited.model.fingerprint,
        created=datetime.now(UTC).replace(microsecond=0),
        metric=task.skill,
        score=score and (score.value, score.low, score.high),
    )
    summary = overview(experiment, data.privacy, data.correlation)
    return Audit(job, measured, summary, outcomes, honest, snapshot, guard.faults)


def conclude(audit: Audit, history: History) -> Result:
    """Set the audit beside the earlier runs, and rank all findings."""
    config, data = audit.job.config, audit.measured.data
    earlier = earlier_runs(history.records, history.damaged, audit.snapshot)
    past = Past(data.dataset, data.limits, data.privacy, audit.snapshot, earlier.runs, earlier.recent)
    outcomes = audit.outcomes | review.run_checks(past, config.checks.mute)
    findings = review.ranked_findings(outcomes, data.dataset, config, data.privacy)
    checks = [outcomes[code].result for code in CHECKS]
    snapshot = with_flags(audit.snapshot, findings, checks, earlier)
    return Result(
        config=config,
        command=audit.job.command.text(config.data, data.privacy.personal),
        task=data.task,
        data=audit.overview,
        model=audit.measured.model,
        l1=audit.measured.l1,
        honest=audit.honest,
        findings=findings,
        checks=checks,
        snapshot=snapshot,
        earlier=earlier,
        changes=compare(earlier.recent, snapshot, findings, checks, config.checks.mute) if earlier.recent else None,
        faults=audit.faults + [Fault(check.code, check.reason or "") for check in checks if check.status == "error"],
    )
