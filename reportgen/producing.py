"""A job becomes the files of its report. The same path serves this process, a local pool and a cluster."""

from concurrent.futures import Executor
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from reportgen.config.loading import Job
from reportgen.errors import InputError
from reportgen.history.runs import History
from reportgen.progress import Progress
from reportgen.workers import Inline, job_count, local_pool, open_workers, single_threaded

if TYPE_CHECKING:
    from reportgen.report.files import Rendered


def produce(job: Job, history: History, workers: Executor, printer: Executor, progress: Progress) -> "Rendered":
    from reportgen import pipeline
    from reportgen.report.files import render
    from reportgen.report.page import check_branding
    from reportgen.report.pdf import require_pango

    config = job.config
    with single_threaded():
        if "pdf" in config.output.formats:
            printer.submit(require_pango).result()
        check_branding(config.report)
        with progress.stage("reading the data"):
            experiment = pipeline.prepare(config)
        content = pipeline.conclude(pipeline.run_audit(job, experiment, workers, progress), history)
        return render(content, list(config.output.formats), workers, printer, progress)


def produce_in_parallel(job: Job, history: History, progress: Progress) -> "Rendered":
    from reportgen.report.pdf import print_pdf

    with ExitStack() as stack:
        printer: Executor = Inline()
        if "pdf" in job.config.output.formats and job_count(job.config.compute) > 1:
            # While this process imports scikit-learn, another loads WeasyPrint and its fonts on the idle core.
            printer = stack.enter_context(local_pool(1))
            printer.submit(print_pdf, "<p>Warm up</p>")
        with progress.stage("starting"):
            import reportgen.pipeline  # noqa: F401  (before the fork, so that the workers share it)

            workers = stack.enter_context(open_workers(job.config.compute))
        return produce(job, history, workers, printer, progress)


def warm_up() -> None:
    """Import all that an audit needs, so that the workers of a batch share it."""
    import skopt  # noqa: F401

    import reportgen.pipeline
    import reportgen.report.figures.canvas
    import reportgen.report.files  # noqa: F401
    from reportgen.report.pdf import require_pango

    with suppress(InputError):
        require_pango()
