"""`reportgen run`: one audit on all workers, or a batch with one audit a worker."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.commands.exits import Exit, worst
from reportgen.commands.options import load_job, located
from reportgen.config.loading import Job, name_of
from reportgen.errors import InputError
from reportgen.faults import Fault
from reportgen.progress import Progress

if TYPE_CHECKING:
    from reportgen.report.files import Rendered


@dataclass(frozen=True)
class Ending:
    """How one audit ended, for the exit code and the index page."""

    name: str
    code: Exit
    brief: dict[str, Any] | None = None
    paths: tuple[Path, ...] = ()
    problem: str | None = None


def run(options: Namespace) -> Exit:
    return _run_batch(options) if len(options.sources) > 1 else _run_one(load_job(options.sources[0], options), options)


def _run_one(job: Job, options: Namespace) -> Exit:
    from reportgen.producing import produce_in_parallel

    def work() -> "Rendered":
        return produce_in_parallel(job, _history_if_ready(job, options), Progress(job.name, options.quiet))

    return _deliver(job, work, options, named=False).code


def _run_batch(options: Namespace) -> Exit:
    from reportgen.producing import produce, warm_up
    from reportgen.report.index import index_page
    from reportgen.workers import Inline, open_workers, start

    endings: dict[int, Ending] = {}
    jobs: dict[int, Job] = {}
    names = _distinct([name_of(source) for source in options.sources])
    for position, (source, name) in enumerate(zip(options.sources, names, strict=True)):
        try:
            jobs[position] = load_job(source, options, options.out and options.out / name)
        except InputError as error:
            endings[position] = _failed(name, Exit.BAD_INPUT, str(error), named=True)

    def begin(job: Job, workers: Executor) -> Callable[[], "Rendered"]:
        history = _history_if_ready(job, options)
        alone = partial(produce, job, history, Inline(), Inline(), Progress())
        future = start(workers, alone)

        def result() -> "Rendered":
            try:
                return future.result()
            except BrokenExecutor:  # one audit killed its worker, which must not cost the others their reports
                with open_workers(job.config.compute) as spare:
                    return start(spare, alone).result()

        return result

    with ExitStack() as stack:
        if jobs:
            warm_up()
            workers = stack.enter_context(open_workers(next(iter(jobs.values())).config.compute))
        # Working in this process, each report is delivered before the next audit starts.
        work = {i: partial(lambda job: begin(job, workers)(), job) for i, job in jobs.items()}
        for position, job in jobs.items():
            if not isinstance(workers, Inline):
                with suppress(InputError, BrokenExecutor):  # it is raised again, and told, in its turn
                    work[position] = begin(job, workers)  # type: ignore[assignment]
        for position, job in jobs.items():
            with Progress(job.name, options.quiet).stage(f"audit {position + 1} of {len(names)}"):
                endings[position] = _deliver(job, work[position], options, named=True)

    from reportgen.delivery.store import Store, write_atomically

    parents = [job.directory.parent for job in jobs.values()] or [Path("reports").absolute()]
    index = (
        options.out or Path(os.path.commonpath(parents) if len(set(parents)) == 1 else "reports")
    ).absolute() / "index.html"
    with Store(index.parent).locked():
        write_atomically(index, index_page([endings[i] for i in sorted(endings)], index.parent))
    print(index)
    return worst(ending.code for ending in endings.values())


def _history_if_ready(job: Job, options: Namespace) -> Any:
    """All that could stop the delivery is checked before the fitting."""
    from reportgen.commands.email import email_of
    from reportgen.delivery.mail import check_ready
    from reportgen.delivery.store import Store

    if options.send and (job.config.email or len(options.sources) == 1):
        check_ready(email_of(job))
    store = Store(job.directory)
    store.check_writable()
    return store.history()


def _deliver(job: Job, work: Callable[[], "Rendered"], options: Namespace, named: bool) -> Ending:
    from reportgen.commands.email import announce
    from reportgen.delivery import mail
    from reportgen.delivery.store import Store

    config, store = job.config, Store(job.directory)

    def tell_operator(problem: str) -> None:
        if (
            options.send
            and config.email
            and (delivery := mail.notify_operator(config.email, config.title or job.name, problem))
        ):
            announce(delivery, options.quiet)

    try:
        with located(job):
            rendered = work()
            published = store.publish(rendered.files, rendered.record, config.output.keep_runs)
    except Exception as error:
        ours = not isinstance(error, InputError)
        problem = f"a fault in reportgen: {Fault.of('audit', error).error}" if ours else str(error)
        ending = _failed(job.name, Exit.FAULT if ours else Exit.BAD_INPUT, problem, named)
        tell_operator(problem)
        return ending

    brief = rendered.record["brief"]
    for warning in rendered.warnings + published.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    _print(f"{job.name}: {brief['verdict'].upper()}. {brief['verdict_sentence']}", *map(str, published.paths))
    severities = {flag["severity"] for flag in rendered.record.get("findings", [])}
    failing = {"never": set(), "critical": {"critical"}, "warning": {"warning", "critical"}}[config.fail_on]
    codes = [Exit.FINDING] if severities & failing else []
    if brief["verdict"] == "incomplete":
        codes.append(Exit.FAULT)
        tell_operator(" ".join(rendered.warnings))
    if config.email:
        codes.append(
            announce(mail.mail_run(config.email, store, published.run, options.send), options.quiet and options.send)
        )
    return Ending(job.name, worst(codes), brief, tuple(published.paths))


def _failed(name: str, code: Exit, problem: str, named: bool) -> Ending:
    print(f"error: {f'{name}: ' if named else ''}{problem}", file=sys.stderr)
    return Ending(name, code, problem=problem)


def _print(*lines: str) -> None:
    """A column's name may hold control characters, or letters that cron's encoding lacks."""
    for line in lines:
        text = "".join(letter if letter.isprintable() else " " for letter in line)
        print(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding), flush=True)


def _distinct(names: list[str]) -> list[str]:
    taken: list[str] = []
    for name in names:
        folded = [other.casefold() for other in taken]
        taken.append(
            next(
                option
                for option in (name, *(f"{name}-{n}" for n in range(2, len(names) + 2)))
                if option.casefold() not in folded
            )
        )
    return taken
