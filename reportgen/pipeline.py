"""The audit from top to bottom: config -> table -> split -> measurements -> findings -> result."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import pandas as pd

from reportgen.analyses.data.overview import Overview, overview
from reportgen.analyses.measurements import Measurements
from reportgen.analyses.model.measurements import measure_model
from reportgen.analyses.model.refitting import Refitting
from reportgen.analyses.model.scores import Scores
from reportgen.analyses.past import Past
from reportgen.analyses.trend.age import change_times
from reportgen.analyses.trend.earlier import earlier_runs
from reportgen.analyses.validation.as_given import AsGiven
from reportgen.checks import review
from reportgen.checks.catalogue import CHECKS, require_known_codes
from reportgen.config.loading import Job
from reportgen.config.schema import Config
from reportgen.data.dataset import Dataset
from reportgen.faults import Fault, Guard
from reportgen.history.runs import History
from reportgen.history.settings import short_name
from reportgen.history.snapshot import Snapshot, split_fields, take_snapshot
from reportgen.mending import Preparation, mend
from reportgen.models.contract import Model
from reportgen.models.experiment import Experiment
from reportgen.models.reference import load_lightgbm
from reportgen.models.suite import require_usable
from reportgen.progress import Progress
from reportgen.report.changes import compare, with_flags
from reportgen.report.result import Result
from reportgen.report.rows import list_rows
from reportgen.workers import forests_in_threads

ModelFor = Callable[[Experiment], Model]


@dataclass(frozen=True, eq=False)
class Audit:
    """All that can be known without earlier runs."""

    job: Job
    given: Dataset
    """The table under the user's own config. `measured` is of the mended one."""
    measured: Measurements
    overview: Overview
    outcomes: dict[str, review.Outcome]
    inflated: Scores | None
    snapshot: Snapshot
    faults: list[Fault]

    def rows(self) -> pd.DataFrame:
        """Those that the findings are about."""
        findings = [finding for code in CHECKS if code in self.outcomes for finding in self.outcomes[code].findings]
        return list_rows(findings, self.given, self.measured)


def prepare(config: Config, frame: pd.DataFrame | None = None, has_fitted_model: bool = False) -> Preparation:
    """Everything up to the first fit."""
    require_known_codes(config.checks.mute)
    load_lightgbm()
    preparation = Preparation.of(config, frame, has_fitted_model)
    require_usable(config, preparation.experiment.task, len(preparation.experiment.dataset.train))
    return preparation


def run_audit(
    job: Job, preparation: Preparation, workers: Executor, progress: Progress, model_for: ModelFor | None = None
) -> Audit:
    """Audit the model that `model_for` makes for a table, or else the L1 model."""
    given, guard = preparation.experiment, Guard()
    config = given.config
    with progress.stage("checking the data"):
        own = model_for(given) if model_for else None
        scheme = (Refitting if own is None or own.traits.can_refit else AsGiven)(given, own, workers, guard)
        with forests_in_threads(workers, config.compute):
            mended = mend(preparation, guard)
        data = mended.data
        scheme.start_rivals(data)
        outcomes = mended.outcomes | review.run_checks(data, config, done=mended.outcomes)

    with progress.stage(scheme.stage):
        of_l1 = scheme.evaluate(model_for(data.experiment) if model_for and mended.set_aside else own)
        measured = Measurements(scheme.audited.model, data, measure_model(scheme), of_l1(), scheme.audited.fitted)

    with progress.stage("checking the model"):
        outcomes = outcomes if measured.model.traits.can_refit else review.as_left_in(outcomes, measured)
        outcomes |= review.run_checks(measured, config)
        inflated = scheme.inflated_scores() if mended.set_aside else None

    snapshot, summary = _snapshot(given, measured), overview(data, guard)
    job = replace(job, config=config)
    return Audit(job, given.dataset, measured, summary, outcomes, inflated, snapshot, guard.faults)


def _snapshot(given: Experiment, measured: Measurements) -> Snapshot:
    config, data, model = given.config, measured.data, measured.model.audited
    traits, fingerprint = measured.model.traits, measured.audited.fingerprint
    score = model and model.scores[model.judged_side].get(given.task.check_metric)
    return take_snapshot(
        given.dataset,
        config,
        data.privacy,
        # Each new file of a model in use continues its series of scores, so that a worse one is noticed.
        fingerprint if traits.can_refit else traits.kind,
        [mute for mute in config.checks.mute if CHECKS[mute.code].sets_aside],
        **split_fields(data.dataset, data.config),
        created=datetime.now(UTC).replace(microsecond=0),
        model=short_name(fingerprint) if fingerprint and not traits.can_refit else None,
        metric=given.task.check_metric,
        score=score and (score.value, score.low, score.high),
    )


def conclude(audit: Audit, history: History) -> Result:
    """Set the audit beside the earlier runs, and rank all findings."""
    config, data = audit.job.config, audit.measured.data
    earlier = earlier_runs(history, audit.snapshot)
    now = audit.snapshot.model_copy(update={"changes": change_times([*earlier.runs, audit.snapshot])})
    past = Past(audit.given, config, data.privacy, now, earlier.runs, earlier.recent)
    outcomes = audit.outcomes | review.run_checks(past, config)
    guard = Guard(list(audit.faults))
    findings = review.ranked_findings(outcomes, audit.given, config, data.privacy, guard)
    checks = [outcomes[code].result for code in CHECKS]
    snapshot = with_flags(now, findings, checks, earlier.recent)
    limits = past.column_limits([check.code for check in checks if check.status in ("passed", "flagged")])
    changes = compare(past.recent, snapshot, findings, checks, config.checks.mute, limits) if past.recent else None
    return Result(
        config=config,
        command=audit.job.command.text(config.data, data.privacy.hidden),
        task=data.task,
        data=audit.overview,
        model=audit.measured.model,
        l1=audit.measured.l1,
        inflated=audit.inflated,
        findings=findings,
        checks=checks,
        column_limits=limits,
        snapshot=snapshot,
        earlier=earlier,
        changes=changes,
        faults=guard.faults + [Fault(check.code, check.reason or "") for check in checks if check.status == "error"],
    )
