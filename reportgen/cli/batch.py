"""Several audits in one command, one to a worker, with an index page. One that fails does not stop the others."""

from argparse import Namespace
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
from reportgen.progress import Progress
from reportgen.report.files import Rendered
from reportgen.report.index import index_page
from reportgen.report.pdf import load_weasyprint
from reportgen.runner import run_in_worker
from reportgen.workers import Inline, local_pool, open_workers

INDEX = "index.html"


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
    if loaded:
        _run_all(loaded, options.quiet)
    code = _mail_digest([publisher for publisher in publishers if publisher.in_digest], options)
    with store.locked():
        say(store.write(INDEX, index_page([publisher.status for publisher in publishers], store.directory)))
    return code


def _mail_digest(publishers: list[Publisher], options: Namespace) -> Exit:
    members = [BatchMember(one.name, one.email, one.status.run) for one in publishers if one.email and one.status]
    return announce(mail_digests(members, options.send), options.quiet and options.send) if members else Exit.OK


def _run_all(publishers: list[Publisher], quiet: bool) -> None:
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
        waits = [_begin(publisher, workers) for publisher in publishers]
        for number, (publisher, wait) in enumerate(zip(publishers, waits, strict=True), 1):
            stage = Progress(publisher.name, quiet).stage(f"audit {number} of {len(publishers)}")
            publisher.finish(stage(wait))


def _import_for_workers() -> None:
    """An audit imports these when it needs them. Imported before the fork, they are paid for once."""
    import_module("skopt")
    import_module("reportgen.report.figures.canvas")
    with suppress(InputError):
        load_weasyprint()


def _begin(publisher: Publisher, workers: Executor) -> Callable[[], Rendered]:
    """Start an audit, and return the wait for its report."""

    def submit(to: Executor) -> Future[Rendered]:
        return to.submit(run_in_worker, publisher.job, publisher.begin())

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
