"""All around an audit that happens on this machine: the history, the files, the email and the terminal."""

import sys
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.commands.exits import Exit, worst
from reportgen.commands.options import located
from reportgen.commands.terminal import say
from reportgen.config.email import EmailConfig
from reportgen.config.loading import Job, email_alone, parse_assignments
from reportgen.delivery.store import History, Store
from reportgen.errors import InputError
from reportgen.faults import Fault

if TYPE_CHECKING:
    from reportgen.report.files import Rendered

FAILING = {"never": set(), "critical": {"critical"}, "warning": {"warning", "critical"}}


@dataclass(frozen=True)
class Ending:
    """How one audit ended, for the exit code and the index page."""

    name: str
    code: Exit
    brief: dict[str, Any] | None = None
    paths: tuple[Path, ...] = ()
    problem: str | None = None


class Handover:
    def __init__(self, job: Job, send: bool, quiet: bool, in_batch: bool) -> None:
        self.job, self.send, self.quiet, self.in_batch = job, send, quiet, in_batch
        self.store = Store(job.directory)

    def begin(self) -> History:
        """Check what would stop the delivery now, rather than after the fitting."""
        # In a batch, --send is for the configs that have somebody to send to.
        if self.send and (self.job.config.email or not self.in_batch):
            from reportgen.commands.email import email_of
            from reportgen.delivery.mail import check_ready

            check_ready(email_of(self.job))
        self.store.check_writable()
        return self.store.history()

    def finish(self, produce: Callable[[], "Rendered"]) -> Ending:
        job, config = self.job, self.job.config
        try:
            with located(job):
                rendered = produce()
                published = self.store.publish(rendered.files, rendered.record, config.output.keep_runs)
        except InputError as error:
            return self.fail(Exit.BAD_INPUT, str(error))
        except (MemoryError, BrokenExecutor):
            advice = "Use fewer --jobs, fewer rows or columns, or a larger machine."
            return self.fail(Exit.FAULT, f"The audit ran out of memory, or one of its workers was killed. {advice}")
        except Exception as error:
            return self.fail(Exit.FAULT, f"a fault in reportgen: {Fault.of('audit', error).error}")

        brief = rendered.record["brief"]
        for warning in rendered.warnings + published.warnings:
            print(f"warning: {warning}", file=sys.stderr)
        say(f"{job.name}: {brief['verdict'].upper()}. {brief['verdict_sentence']}", *published.paths)
        severities = {flag["severity"] for flag in rendered.record.get("findings", [])}
        codes = [Exit.FINDING] if severities & FAILING[config.fail_on] else []
        if brief["verdict"] == "incomplete":
            codes.append(Exit.FAULT)
            self._tell_operator(" ".join(rendered.warnings))
        if config.email:
            from reportgen.commands.email import announce
            from reportgen.delivery.mail import mail_run

            codes.append(
                announce(mail_run(config.email, self.store, published.run, self.send), self.quiet and self.send)
            )
        return Ending(job.name, worst(codes), brief, tuple(published.paths))

    def fail(self, code: Exit, problem: str) -> Ending:
        ending = _failed(self.job.name, code, problem, self.in_batch)
        self._tell_operator(problem)
        return ending

    def _tell_operator(self, problem: str) -> None:
        if self.send:
            _tell_operator(self.job.config.email, self.job.config.title or self.job.name, problem, self.quiet)


def refused(source: Path, name: str, error: InputError, options: Namespace, in_batch: bool) -> Ending:
    """A config that cannot be loaded. A nightly run has nobody at the terminal, so its operator hears of it."""
    ending = _failed(name, Exit.BAD_INPUT, str(error), in_batch)
    if options.send:
        with suppress(InputError):  # a --set that cannot be read might have named other recipients
            _tell_operator(email_alone(source, parse_assignments(options.set)), name, str(error), options.quiet)
    return ending


def _tell_operator(email: EmailConfig | None, title: str, problem: str, quiet: bool) -> None:
    if email:
        from reportgen.commands.email import announce
        from reportgen.delivery.mail import notify_operator

        if delivery := notify_operator(email, title, problem):
            announce(delivery, quiet)


def _failed(name: str, code: Exit, problem: str, in_batch: bool) -> Ending:
    print(f"error: {name}: {problem}" if in_batch else f"error: {problem}", file=sys.stderr)
    return Ending(name, code, problem=problem)
