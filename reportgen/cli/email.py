"""`reportgen resend` and `reportgen test-email`."""

import sys
from argparse import Namespace

from reportgen.cli.options import load_job
from reportgen.cli.terminal import Exit
from reportgen.config.email import EmailConfig
from reportgen.config.loading import Job
from reportgen.delivery.mail import sending
from reportgen.delivery.store import Store
from reportgen.errors import InputError


def resend(options: Namespace) -> Exit:
    job = load_job(options.sources[0], options)
    with job.locating_errors():
        return announce(sending.resend(email_of(job), Store(job.directory), options.run))


def test(options: Namespace) -> Exit:
    job = load_job(options.sources[0], options)
    with job.locating_errors():
        return announce(sending.send_test(email_of(job)))


def email_of(job: Job) -> EmailConfig:
    if job.config.email is None:
        raise InputError(f"There is nobody to send to: the config of '{job.name}' has no `email` section. Add one.")
    return job.config.email


def announce(delivery: sending.Delivery, quiet: bool = False) -> Exit:
    if not (quiet and delivery.ok):
        print(delivery.message, file=sys.stderr)
    return Exit.OK if delivery.ok else Exit.UNDELIVERED
