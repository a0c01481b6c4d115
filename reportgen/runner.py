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
from reportgen.progress import Progress
from reportgen.report.files import Rendered, render
from reportgen.report.page import check_branding
from reportgen.report.pdf import Printer, open_printer
from reportgen.report.result import Result
from reportgen.workers import Inline, fixed_settings


@fixed_settings()
def prepare(job: Job, progress: Progress, frame: pd.DataFrame | None = None) -> Preparation:
    """Read and split the data, and raise InputError for every mistake that shows without fitting."""
    check_branding(job.config.report)
    with progress.stage("reading the data"):
        return pipeline.prepare(job.config, frame)


@fixed_settings()
def audit(
    job: Job, workers: Executor, progress: Progress, frame: pd.DataFrame | None = None, estimator: Any = None
) -> pipeline.Audit:
    """Measure and check all that does not depend on earlier runs."""
    model_for = None
    if estimator is not None:
        if job.config.model.algorithm != "l1":
            raise InputError("Give either `estimator` or `model.algorithm`, not both.", "model.algorithm")
        model_for = partial(UsersEstimator.of, estimator=estimator)
        suffix = f"  # in Python, with estimator={type(estimator).__name__}(...)"
        job = replace(job, command=replace(job.command, suffix=suffix))
    return pipeline.run_audit(job, prepare(job, progress, frame), workers, progress, model_for)


@fixed_settings()
def conclude(result: pipeline.Audit, history: History) -> Result:
    """Compare with the earlier runs of the same source, and reach the verdict."""
    snapshot = placed_in_series(result.snapshot, result.job, history)
    return pipeline.conclude(replace(result, snapshot=snapshot), history)


def run(job: Job, history: History, workers: Executor, printer: Printer, progress: Progress) -> Rendered:
    """All the steps, up to the bytes of the report's files."""
    printer.check()
    done, output = audit(job, workers, progress), job.config.output
    return render(
        conclude(done, history), output.formats, workers, printer, progress, done.rows if output.rows else None
    )


def run_in_worker(job: Job, history: History) -> Rendered:
    """`run` as one task of a batch, which has a single worker to itself."""
    with open_printer(job.config.output.formats) as printer:
        return run(job, history, Inline(), printer, Progress())
