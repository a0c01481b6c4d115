"""`reportgen resend` and `reportgen test-email`."""

import sys
from argparse import Namespace

from reportgen.cli.options import load_job
from reportgen.cli.terminal import Exit
from reportgen.config.loading import Job
from reportgen.delivery.folders import default_directory
from reportgen.delivery.mail import sending
from reportgen.delivery.store import Store
from reportgen.errors import InputError
from reportgen.history.series import closest_run


def resend(options: Namespace) -> Exit:
    job = load_job(options.sources[0], options)
    with job.locating_errors():
        store = Store(default_directory(job))
        return announce(sending.resend(sending.email_of(job), store, options.run or _latest_run_of(job, store)))


def _latest_run_of(job: Job, store: Store) -> str | None:
    """None for the latest of all. A directory may be shared, and another source's report is not for these readers."""
    history = store.history()
    kinship, run = closest_run(job, history)
    if run and not kinship:
        raise InputError(f"{store.directory} holds only runs of other sources. Run this audit, or name a run in --run.")
    return run if run and run != history.records[-1]["run"] else None


def test(options: Namespace) -> Exit:
    job = load_job(options.sources[0], options)
    with job.locating_errors():
        return announce(sending.send_test(sending.email_of(job)))


def announce(delivery: sending.Delivery, quiet: bool = False) -> Exit:
    if not (quiet and delivery.ok):
        print(delivery.message, file=sys.stderr)
    return Exit.OK if delivery.ok else Exit.UNDELIVERED
