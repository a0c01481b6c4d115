"""The audit from top to bottom: config -> table -> split -> measurements -> findings -> result."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import pandas as pd

from reportgen.analyses.data.overview import Overview, overview
from reportgen.analyses.l1.measurements import L1Measurements, measure_l1
from reportgen.analyses.measurements import Measurements
from reportgen.analyses.model.choice import chosen_member
from reportgen.analyses.model.comparison import Comparison
from reportgen.analyses.model.evaluation import Evaluation
from reportgen.analyses.model.measurements import measure_model
from reportgen.analyses.model.scores import Scores
from reportgen.analyses.past import Past
from reportgen.analyses.trend.age import change_times
from reportgen.analyses.trend.earlier import earlier_runs
from reportgen.analyses.validation.benchmark import start_benchmarks
from reportgen.analyses.validation.scoring import measure_fixed_model
from reportgen.checks import review
from reportgen.checks.applicability import as_left_in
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
from reportgen.models.fixed import FixedModel
from reportgen.models.l1.model import L1Model
from reportgen.models.suite import require_usable
from reportgen.progress import Progress
from reportgen.report.changes import compare, with_flags
from reportgen.report.result import Result
from reportgen.report.rows import list_rows
from reportgen.workers import forests_in_threads

ModelFor = Callable[[Experiment], Model]
FixedModelFor = Callable[[Experiment], FixedModel]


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
    preparation = Preparation.of(config, frame, has_fitted_model)
    require_usable(config, preparation.experiment.task, len(preparation.experiment.dataset.train))
    return preparation


def run_audit(
    job: Job, preparation: Preparation, workers: Executor, progress: Progress, model_for: ModelFor | None = None
) -> Audit:
    """Audit the model that `model_for` makes for a table, or else the L1 model."""
    given, guard = preparation.experiment, Guard()
    config = given.config

    def evaluate_l1(experiment: Experiment) -> Evaluation[L1Model]:
        return Evaluation(L1Model(experiment.config), experiment, workers, guard, audited=model_for is None)

    with progress.stage("checking the data"):
        own = model_for(given) if model_for else None
        l1 = l1_on_given = evaluate_l1(given)  # needed either way: as the score, or as the inflated one
        with forests_in_threads(workers, config.compute):
            mended = mend(preparation, guard)
        data, experiment = mended.data, mended.data.experiment
        if mended.set_aside:
            l1 = evaluate_l1(experiment)
        _ = l1.tuning
        comparison = Comparison(data, workers, guard, with_reliance=model_for is None)
        outcomes = mended.outcomes | review.run_checks(data, config, done=mended.outcomes)

    with progress.stage("fitting and tuning"):
        audited: Evaluation = l1
        if model := model_for(experiment) if model_for else chosen_member(l1, comparison):
            audited = Evaluation(model, experiment, workers, guard, audited=True)
        of_l1 = measure_l1(l1, workers, guard)
        of_model = measure_model(audited, l1, comparison, data.privacy, guard)
        if any(not one.set_aside for one in outcomes["serial-rows"].findings):
            of_model = of_model.with_flattered_rivals()
        measured = Measurements(audited.model, data, of_model, of_l1(), audited.fitted)

    with progress.stage("checking the model"):
        outcomes |= review.run_checks(measured, config)
        inflated = None
        if mended.set_aside:
            on_given = Evaluation(own or model, given, workers, guard, audited=False) if model else l1_on_given
            inflated = on_given.cv_scores()

    return _summed_up(job, given, measured, outcomes, inflated, guard)


def run_validation(
    job: Job, preparation: Preparation, workers: Executor, progress: Progress, model_for: FixedModelFor
) -> Audit:
    """Audit a model that is only scored. Ours are its benchmarks, and faults are set aside for them as usual."""
    given, guard = preparation.experiment, Guard()
    with progress.stage("checking the data"):
        model = model_for(given)
        mended = mend(preparation, guard)
        data = mended.data
        benchmarks = start_benchmarks(data.experiment, workers)
        outcomes = mended.outcomes | review.run_checks(data, given.config, done=mended.outcomes)

    with progress.stage("scoring the model"):
        if len(data.dataset) != len(given.dataset):
            model = model_for(data.experiment)
        of_model = measure_fixed_model(model, data, benchmarks, workers, guard)
        measured = Measurements(model, data, of_model, L1Measurements())
        leaks = outcomes["target-leak"]
        outcomes["target-leak"] = replace(leaks, findings=tuple(as_left_in(one, measured) for one in leaks.findings))
        outcomes |= review.run_checks(measured, given.config)
    return _summed_up(job, given, measured, outcomes, None, guard)


def _summed_up(
    job: Job,
    given: Experiment,
    measured: Measurements,
    outcomes: dict[str, review.Outcome],
    inflated: Scores | None,
    guard: Guard,
) -> Audit:
    config, data, model = given.config, measured.data, measured.model.audited
    traits, fingerprint = measured.model.traits, measured.audited.fingerprint
    score = model and model.scores[model.judged_side].get(given.task.skill)
    snapshot = take_snapshot(
        given.dataset,
        config,
        data.privacy,
        # Each new file of a model in use continues its series of scores, so that a worse one is noticed.
        traits.kind if traits.is_fixed else fingerprint,
        [mute for mute in config.checks.mute if CHECKS[mute.code].sets_aside],
        **split_fields(data.dataset, data.config),
        created=datetime.now(UTC).replace(microsecond=0),
        model=short_name(fingerprint) if traits.is_fixed and fingerprint else None,
        metric=given.task.skill,
        score=score and (score.value, score.low, score.high),
    )
    summary = overview(data, guard)
    return Audit(
        replace(job, config=config), given.dataset, measured, summary, outcomes, inflated, snapshot, guard.faults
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
