"""The one path from a job to its report. The commands, batches, Dask workers and Python all take it."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from reportgen import pipeline
from reportgen.config.loading import Job
from reportgen.errors import InputError
from reportgen.history.runs import History
from reportgen.history.series import placed_in_series
from reportgen.mending import Preparation
from reportgen.models.estimator import UsersEstimator
from reportgen.models.fitted import FittedModel
from reportgen.models.score_columns import ScoreColumns
from reportgen.models.supplied import Supplied
from reportgen.progress import Progress
from reportgen.report.files import Rendered, render
from reportgen.report.page import check_branding
from reportgen.report.pdf import Printer, open_printer
from reportgen.report.result import Result
from reportgen.workers import Inline, fixed_settings


@fixed_settings()
def prepare(job: Job, progress: Progress, frame: pd.DataFrame | None = None) -> Preparation:
    """Read and split the data, and raise InputError for every mistake that shows without fitting."""
    supplied = _supplied(job)
    preparation = _read(job, progress, frame, supplied)
    if model_for := _model_for(job, supplied):
        model_for(preparation.experiment)
    return preparation


@fixed_settings()
def audit(
    job: Job,
    workers: Executor,
    progress: Progress,
    frame: pd.DataFrame | None = None,
    estimator: Any = None,
    fitted: Any = None,
) -> pipeline.Audit:
    """Measure and check all that does not depend on earlier runs."""
    supplied = _supplied(job, estimator, fitted)
    if estimator is not None or fitted is not None:
        keyword, model = ("fitted", fitted) if estimator is None else ("estimator", estimator)
        suffix = f"  # in Python, with {keyword}={type(model).__name__}(...)"
        job = replace(job, command=replace(job.command, suffix=suffix))
    preparation = _read(job, progress, frame, supplied)
    return pipeline.run_audit(job, preparation, workers, progress, _model_for(job, supplied, estimator))


def _supplied(job: Job, estimator: Any = None, fitted: Any = None) -> Supplied | None:
    """The fitted model, if that is what is audited."""
    config, has_fitted = job.config, fitted is not None or job.model_file is not None
    named = {
        "`estimator`": estimator is not None,
        "a fitted model": has_fitted,
        "`model.scores`": bool(config.model.scores),
        "`model.algorithm`": config.model.algorithm != "l1",
    }
    if len(given := [name for name, is_given in named.items() if is_given]) > 1:
        key = given[1].strip("`") if "." in given[1] else None
        raise InputError(f"Give either {given[0]} or {given[1]}, not both.", key)
    if (has_fitted or config.model.scores) and config.test_scores == "none":
        raise InputError("A finished model has no scores but test scores. Remove `test_scores: none`.", "test_scores")
    if job.model_file:
        return Supplied.load(job.model_file)
    return Supplied(fitted) if has_fitted else None


def _read(job: Job, progress: Progress, frame: pd.DataFrame | None, supplied: Supplied | None) -> Preparation:
    check_branding(job.config.report)
    with progress.stage("reading the data"):
        return pipeline.prepare(job.config, frame, has_fitted_model=supplied is not None)


def _model_for(job: Job, supplied: Supplied | None, estimator: Any = None) -> pipeline.ModelFor | None:
    if estimator is not None:
        return partial(UsersEstimator.of, estimator=estimator)
    if supplied:
        return partial(FittedModel.of, supplied=supplied)
    return ScoreColumns.of if job.config.model.scores else None


@fixed_settings()
def conclude(result: pipeline.Audit, history: History) -> Result:
    """Compare with the earlier runs of the same source, and reach the verdict."""
    snapshot = placed_in_series(result.snapshot, result.job, history)
    return pipeline.conclude(replace(result, snapshot=snapshot), history)


def run(
    job: Job, history: History, workers: Executor, printer: Printer, progress: Progress, index_link: str | None = None
) -> Rendered:
    """All the steps, up to the bytes of the report's files."""
    printer.check()
    done, output = audit(job, workers, progress), job.config.output
    rows = done.rows if output.rows else None
    return render(conclude(done, history), output.formats, workers, printer, progress, rows, index_link)


def run_in_worker(job: Job, history: History, index_link: str) -> Rendered:
    """`run` as one task of a batch, which has a single worker to itself."""
    with open_printer(job.config.output.formats) as printer:
        return run(job, history, Inline(), printer, Progress(), index_link)
