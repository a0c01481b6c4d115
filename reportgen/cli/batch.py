"""Several audits in one command, one to a worker, with an index page. One that fails does not stop the others."""

from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path

from reportgen.cli.email import announce
from reportgen.cli.publisher import Publisher
from reportgen.cli.terminal import Exit, say
from reportgen.delivery.mail.digest import BatchMember, mail_digests
from reportgen.delivery.store import Store
from reportgen.errors import InputError
from reportgen.history.runs import REPORTS
from reportgen.progress import Progress
from reportgen.report.files import Rendered
from reportgen.report.index import IndexEntry, index_page, link_to, series_up_to
from reportgen.report.pdf import load_weasyprint
from reportgen.runner import run_in_worker
from reportgen.workers import Inline, local_pool, open_workers

INDEX = "index.html"


class _Index:
    """Where audits share a directory, the files at its top are those of only one, so links go to each run's folder."""

    def __init__(self, folder: Path, loaded: list[Publisher]) -> None:
        self._folder = folder
        self._writers = Counter(publisher.job.directory.resolve() for publisher in loaded)

    def link_back(self, publisher: Publisher) -> str:
        """From the copy of the report that the index links to."""
        directory = publisher.job.directory.resolve()
        some_run = directory / publisher.store.runs.folder.name / "run"
        return link_to(self._folder / INDEX, some_run if self._writers[directory] > 1 else directory)

    def entry(self, publisher: Publisher) -> IndexEntry:
        status = publisher.status
        assert status is not None
        if status.run is None:
            return IndexEntry(status.name, problem=status.problem)
        directory = publisher.job.directory.resolve()
        folder = status.run.resolve() if self._writers[directory] > 1 else directory
        written = [folder / name for name in REPORTS if any(path.name == name for path in status.paths)]
        links = {path.suffix[1:].upper(): link_to(path, self._folder) for path in written}
        runs = series_up_to(status.run.name, publisher.store.history().records)
        return IndexEntry(status.name, status.brief, links=links, runs=runs)


def run_batch(publishers: list[Publisher], options: Namespace) -> Exit:
    """Returns how the digest fared. Each publisher is left with the status of its audit."""
    loaded: list[Publisher] = []
    for publisher in publishers:
        if publisher.load(taken=[other.job.directory for other in loaded]):
            loaded.append(publisher)

    parents = {publisher.job.directory.resolve().parent for publisher in loaded}
    store = Store((options.out or (parents.pop() if len(parents) == 1 else Path("reports"))).resolve())
    try:
        store.check_writable([INDEX])
    except InputError as error:
        for publisher in loaded:
            publisher.tell_operator(str(error))
        raise
    index = _Index(store.directory, loaded)
    if loaded:
        _run_all(loaded, index, options.quiet)
    code = _mail_digest([publisher for publisher in publishers if publisher.in_digest], options)
    with store.locked():
        say(store.write(INDEX, index_page([index.entry(publisher) for publisher in publishers])))
    return code


def _mail_digest(publishers: list[Publisher], options: Namespace) -> Exit:
    members = [BatchMember(one.name, one.email, one.status.run) for one in publishers if one.email and one.status]
    return announce(mail_digests(members, options.send), options.quiet and options.send) if members else Exit.OK


def _run_all(publishers: list[Publisher], index: _Index, quiet: bool) -> None:
    """The first config's `compute` section serves the whole batch."""
    first = publishers[0].job
    _import_for_workers()
    with ExitStack() as stack:
        try:
            with first.locating_errors():
                workers = stack.enter_context(open_workers(first.config.compute))
        except InputError as error:
            for publisher in publishers:
                publisher.fail(error)
            return
        waits = [_begin(publisher, workers, index.link_back(publisher)) for publisher in publishers]
        for number, (publisher, wait) in enumerate(zip(publishers, waits, strict=True), 1):
            stage = Progress(publisher.name, quiet).stage(f"audit {number} of {len(publishers)}")
            publisher.finish(stage(wait))


def _import_for_workers() -> None:
    """An audit imports these when it needs them. Imported before the fork, they are paid for once."""
    import_module("skopt")
    import_module("reportgen.report.figures.canvas")
    with suppress(InputError):
        load_weasyprint()


def _begin(publisher: Publisher, workers: Executor, index_link: str) -> Callable[[], Rendered]:
    """Start an audit, and return the wait for its report."""

    def submit(to: Executor) -> Future[Rendered]:
        return to.submit(run_in_worker, publisher.job, publisher.begin(), index_link)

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
