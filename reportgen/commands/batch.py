"""Several audits in one command, one to a worker, with an index page. One that fails does not stop the others."""

from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from reportgen.commands.exits import Exit, worst
from reportgen.commands.handover import Ending, Handover, refused
from reportgen.commands.options import load_job, located
from reportgen.commands.terminal import say
from reportgen.config.loading import name_of
from reportgen.delivery.store import Store, write_atomically
from reportgen.errors import InputError
from reportgen.producing import produce, warm_up
from reportgen.progress import Progress
from reportgen.report.files import Rendered
from reportgen.report.index import index_page
from reportgen.workers import Inline, local_pool, open_workers, start


def run_batch(options: Namespace) -> Exit:
    names = _distinct([name_of(source) for source in options.sources])
    endings: dict[str, Ending] = {}
    handovers: dict[str, Handover] = {}
    for source, name in zip(options.sources, names, strict=True):
        try:
            job = load_job(source, options, options.out and options.out / name)
        except InputError as error:
            endings[name] = refused(source, name, error, options, in_batch=True)
            continue
        if any(job.directory == other.job.directory for other in handovers.values()):
            job = replace(job, name=name)  # which names the default directory
        handovers[name] = Handover(job, options.send, options.quiet, in_batch=True)
    if handovers:
        endings |= _run_all(handovers, options.quiet)

    parents = {handover.job.directory.resolve().parent for handover in handovers.values()}
    directory = (options.out or (parents.pop() if len(parents) == 1 else Path("reports"))).resolve()
    with Store(directory).locked():
        write_atomically(directory / "index.html", index_page([endings[name] for name in names], directory))
    say(directory / "index.html")
    return worst(ending.code for ending in endings.values())


def _run_all(handovers: dict[str, Handover], quiet: bool) -> dict[str, Ending]:
    """The first config's `compute` section serves the whole batch."""
    first = next(iter(handovers.values())).job
    warm_up()
    with ExitStack() as stack:
        try:
            with located(first):
                workers = stack.enter_context(open_workers(first.config.compute))
        except InputError as error:
            return {name: handover.fail(Exit.BAD_INPUT, str(error)) for name, handover in handovers.items()}
        results = {name: _begin(handover, workers) for name, handover in handovers.items()}
        endings = {}
        for number, (name, handover) in enumerate(handovers.items(), 1):
            title = f"audit {number} of {len(handovers)}"
            endings[name] = handover.finish(partial(_shown, Progress(name, quiet), title, results[name]))
        return endings


def _begin(handover: Handover, workers: Executor) -> Callable[[], Rendered]:
    """Start an audit, and return the wait for its report."""

    def submit(to: Executor) -> Future[Rendered]:
        return start(to, produce, handover.job, handover.begin(), Inline(), Inline(), Progress())

    def in_its_turn() -> Rendered:
        return submit(Inline()).result()

    if isinstance(workers, Inline):
        return in_its_turn  # so that each report is delivered before the next audit starts
    try:
        future = submit(workers)
    except (InputError, BrokenExecutor):
        return in_its_turn  # which meets the same input error, and tells it

    def wait() -> Rendered:
        try:
            return future.result()
        except BrokenExecutor:  # some audit killed its worker, which must not cost the others their reports
            with local_pool(1) as spare:
                return submit(spare).result()

    return wait


def _shown(progress: Progress, title: str, result: Callable[[], Rendered]) -> Rendered:
    with progress.stage(title):
        return result()


def _distinct(names: list[str]) -> list[str]:
    """Configs of one name in different folders get a folder each."""
    taken: dict[str, str] = {}
    for name in names:
        options = (name, *(f"{name}-{number}" for number in range(2, len(names) + 2)))
        free = next(option for option in options if option.casefold() not in taken)
        taken[free.casefold()] = free
    return list(taken.values())
