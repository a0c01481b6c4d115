"""What `run` does on this machine around an audit: the history, the files, the email and the terminal."""

import sys
from argparse import Namespace
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.cli.email import announce
from reportgen.cli.options import load_job
from reportgen.cli.terminal import Exit, diagnose, say
from reportgen.config.email import EmailConfig
from reportgen.config.loading import Job, email_alone, name_of, parse_assignments
from reportgen.delivery.files import writing_to
from reportgen.delivery.folders import default_directory, own_directory
from reportgen.delivery.mail import sending
from reportgen.delivery.store import Store
from reportgen.errors import InputError
from reportgen.history.brief import Brief
from reportgen.history.runs import History, report_names

if TYPE_CHECKING:
    from reportgen.report.files import Rendered

FAILING = {"never": set(), "critical": {"critical"}, "warning": {"warning", "critical"}}


@dataclass
class RunStatus:
    """How one audit ended, for the exit code and the index page."""

    name: str
    code: Exit
    brief: Brief | None = None
    paths: tuple[Path, ...] = ()
    problem: str | None = None
    run: Path | None = None


class Publisher:
    """Sees one config or data file through the command. `status` is None until its audit has ended."""

    job: Job

    def __init__(self, source: Path, options: Namespace) -> None:
        self.source, self.options = source, options
        self.name = self.title = name_of(source)
        self.in_batch = len(options.sources) > 1
        self.status: RunStatus | None = None

    @cached_property
    def store(self) -> Store:
        return Store(self.job.directory)

    @cached_property
    def email(self) -> EmailConfig | None:
        """The `email` section, even of a config that is otherwise unsound."""
        with suppress(InputError):  # a --set that cannot be read might have named other recipients
            return email_alone(self.source, parse_assignments(self.options.set))
        return None

    @property
    def in_digest(self) -> bool:
        return self.in_batch and self.email is not None and self.email.digest

    def load(self, taken: Collection[Path] = ()) -> bool:
        """Whether the config is sound. `taken` holds the directories of the audits before it in a batch."""
        try:
            job = load_job(self.source, self.options)
            with writing_to(job.directory):
                if self.in_batch and self.options.out:
                    directory = own_directory(job, job.directory / job.name, taken)
                else:
                    directory = default_directory(job, taken)
        except InputError as error:
            self.fail(error)
            return False
        self.job, self.email = job, job.config.email
        if directory != job.directory:
            self.job, self.name = job.writing_to(directory), directory.name
        self.title = job.config.title or self.name
        return True

    def begin(self) -> History:
        """Check what would stop the delivery now, rather than after the fitting."""
        # In a batch, --send is for the configs that have somebody to send to.
        if self.options.send and (self.job.config.email or not self.in_batch):
            sending.check_ready(sending.email_of(self.job))
        self.store.check_writable(report_names(self.job.config.output.formats, self.job.config.output.rows))
        if self.job.config.email:
            sending.check_directory(self.store, self.options.send)
        return self.store.history()

    def finish(self, produce: Callable[[], "Rendered"]) -> None:
        config, options = self.job.config, self.options
        try:
            with self.job.locating_errors():
                rendered = produce()
                published = self.store.publish(rendered.files, rendered.record, config.output.keep_runs)
        except Exception as error:
            self.fail(error)
            return

        for warning in rendered.warnings + published.warnings:
            print(f"warning: {warning}", file=sys.stderr)
        say(f"{self.name}: {rendered.verdict.upper()}. {rendered.brief.verdict_sentence}", *published.paths)
        code = Exit.FINDING if rendered.severities & FAILING[config.fail_on] else Exit.OK
        if rendered.verdict == "incomplete":
            code = Exit.FAULT
            self.tell_operator(" ".join(rendered.warnings))
        if config.email and not self.in_digest:
            delivery = sending.mail_run(config.email, self.store, published.run, options.send)
            code = max(code, announce(delivery, options.quiet and options.send))
        self.status = RunStatus(self.name, code, rendered.brief, tuple(published.paths), run=published.run)

    def fail(self, error: Exception) -> None:
        code, problem = diagnose(error)
        print(f"error: {self.name}: {problem}" if self.in_batch else f"error: {problem}", file=sys.stderr)
        self.tell_operator(problem)
        self.status = RunStatus(self.name, code, problem=problem)

    def tell_operator(self, problem: str) -> None:
        """A nightly run has nobody at the terminal. Its operator hears even of a config that cannot be loaded."""
        if self.options.send and self.email and (delivery := sending.notify_operator(self.email, self.title, problem)):
            announce(delivery, self.options.quiet)
