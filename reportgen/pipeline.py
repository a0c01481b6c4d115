"""The audit from top to bottom: config -> table -> split -> evidence -> findings -> content."""

from concurrent.futures import Executor
from dataclasses import dataclass
from datetime import UTC, datetime

import pandas as pd

from reportgen.analyses.data.correlation import correlate
from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.data.overview import Overview, overview
from reportgen.analyses.inflation import Honest, honest_scores
from reportgen.analyses.model.estimator import OwnModel
from reportgen.analyses.model.measurements import ModelMeasurements, gather, start_fitting
from reportgen.checks import catalogue, review
from reportgen.checks.over_time import Past
from reportgen.codes import CODES
from reportgen.config.loading import Job
from reportgen.config.schema import Config
from reportgen.data.dataset import build_dataset
from reportgen.data.loading import load_table
from reportgen.data.privacy import Privacy
from reportgen.faults import Fault, Guard
from reportgen.history.runs import History
from reportgen.history.snapshot import Snapshot, take_snapshot
from reportgen.models.experiment import Experiment
from reportgen.progress import Progress
from reportgen.report.changes import compare, earlier_runs, with_flags
from reportgen.report.content import Content


@dataclass(frozen=True, eq=False)
class Audit:
    """All that can be known without earlier runs."""

    job: Job
    experiment: Experiment
    privacy: Privacy
    overview: Overview
    evidence: ModelMeasurements
    outcomes: dict[str, review.Outcome]
    honest: Honest | None
    snapshot: Snapshot
    faults: list[Fault]


def prepare(config: Config, frame: pd.DataFrame | None = None) -> Experiment:
    """Everything up to the first fit."""
    return Experiment.of(build_dataset(load_table(config.data, frame), config), config)


def run_audit(
    job: Job, experiment: Experiment, workers: Executor, progress: Progress, own: OwnModel | None = None
) -> Audit:
    config, dataset, guard = job.config, experiment.dataset, Guard()

    with progress.stage("checking the data"):
        fitting = start_fitting(experiment, workers)
        probe = DataMeasurements(
            experiment, guard.attempt("correlation", correlate, dataset, config.checks.thresholds.correlation)
        )
        outcomes = review.run_checks(catalogue.OF_DATA, config.checks.mute, probe)
        # If the search for groups crashes, any column might be one, and no value is shown.
        privacy = guard.attempt("data", getattr, probe, "privacy") or Privacy(frozenset(dataset.columns))
        groups = {name for finding in outcomes["group-leak"].findings for name in finding.columns}
        privacy = Privacy(privacy.hidden | groups)
        summary = overview(experiment, privacy, probe.correlation)

    with progress.stage("fitting and tuning"):
        evidence = gather(experiment, fitting, own, workers, guard)

    with progress.stage("checking the model"):
        outcomes |= review.run_checks(catalogue.OF_MODEL, config.checks.mute, probe, evidence)
        remedies = review.remedies(outcomes)
        honest = guard.attempt("model", honest_scores, experiment, remedies) if remedies else None

    scores = evidence.audited.scores["cv"] if evidence.audited else {}
    if remedies:  # the honest estimate is of the L1 model, so it cannot continue the trend of another
        scores = honest.scores if honest and not own else {}
    score = scores.get(experiment.task.skill)
    snapshot = take_snapshot(
        dataset,
        config,
        privacy,
        repr(own.estimator) if own else None,
        created=datetime.now(UTC).replace(microsecond=0),
        metric=experiment.task.skill,
        score=score and (score.value, score.low, score.high),
    )
    return Audit(job, experiment, privacy, summary, evidence, outcomes, honest, snapshot, guard.faults)


def conclude(audit: Audit, history: History) -> Content:
    """Set the audit beside the earlier runs, and rank all findings."""
    config, dataset = audit.job.config, audit.experiment.dataset
    earlier = earlier_runs(history.records, history.damaged, audit.snapshot)
    past = Past(dataset, config.checks.thresholds, audit.privacy, audit.snapshot, earlier.runs, earlier.recent)
    outcomes = audit.outcomes | review.run_checks(catalogue.OF_HISTORY, config.checks.mute, past)
    findings = review.ranked_findings(outcomes, dataset, config)
    checks = [outcomes[code].result for code in CODES]
    snapshot = with_flags(audit.snapshot, findings, checks, earlier)
    return Content(
        config=config,
        command=audit.job.command,
        task=audit.experiment.task,
        data=audit.overview,
        evidence=audit.evidence,
        honest=audit.honest,
        findings=findings,
        checks=checks,
        snapshot=snapshot,
        earlier=earlier,
        changes=compare(earlier.recent, snapshot, findings, checks, config.checks.mute) if earlier.recent else None,
        faults=audit.faults + [Fault(check.code, check.reason or "") for check in checks if check.status == "error"],
    )
