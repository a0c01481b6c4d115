"""`reportgen run`: one audit that has all the workers to itself, or a batch."""

from argparse import Namespace
from contextlib import ExitStack
from typing import TYPE_CHECKING

from reportgen.cli.publisher import Publisher
from reportgen.cli.terminal import Exit, Terminated
from reportgen.progress import Progress
from reportgen.report.pdf import open_printer
from reportgen.workers import open_workers

if TYPE_CHECKING:
    from reportgen.report.files import Rendered

TERMINATED = "The run was ended by SIGTERM, such as a scheduler sends at its time limit, before it had finished."


def run(options: Namespace) -> Exit:
    publishers = [Publisher(source, options) for source in options.sources]
    code = Exit.OK
    try:
        if len(publishers) > 1:
            from reportgen.cli.batch import run_batch

            code = run_batch(publishers, options)
        elif publishers[0].load():
            publishers[0].finish(lambda: _run_alone(publishers[0]))
    except Terminated:
        for publisher in publishers:
            if publisher.status is None or publisher.in_digest:
                publisher.tell_operator(TERMINATED)
        raise
    return max(code, *(publisher.status.code for publisher in publishers if publisher.status))


def _run_alone(publisher: Publisher) -> "Rendered":
    job, history = publisher.job, publisher.begin()
    progress = Progress(job.name, publisher.options.quiet)
    with ExitStack() as stack:
        # While this process imports scikit-learn, the printer loads WeasyPrint and its fonts on another core.
        printer = stack.enter_context(open_printer(job.config.output.formats))
        printer.warm_up()
        with progress.stage("starting"):
            from reportgen import runner  # before the fork, so that the workers share its imports

            workers = stack.enter_context(open_workers(job.config.compute))
        return runner.run(job, history, workers, printer, progress)
