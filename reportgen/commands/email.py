"""`reportgen resend` and `reportgen test-email`."""

import sys
from argparse import Namespace

from reportgen.commands.exits import Exit
from reportgen.commands.options import load_job, located
from reportgen.config.email import EmailConfig
from reportgen.config.loading import Job
from reportgen.delivery import mail
from reportgen.delivery.store import Store
from reportgen.errors import InputError


def resend(options: Namespace) -> Exit:
    job = load_job(options.sources[0], options)
    with located(job):
        return announce(mail.resend(email_of(job), Store(job.directory), options.run))


def test(options: Namespace) -> Exit:
    job = load_job(options.sources[0], options)
    with located(job):
        return announce(mail.send_test(email_of(job)))


def email_of(job: Job) -> EmailConfig:
    if job.config.email is None:
        raise InputError(f"There is nobody to send to: the config of '{job.name}' has no `email` section. Add one.")
    return job.config.email


def announce(delivery: mail.Delivery, quiet: bool = False) -> Exit:
    if not (quiet and delivery.ok):
        print(delivery.message, file=sys.stderr)
    return Exit.OK if delivery.ok else Exit.UNDELIVERED
