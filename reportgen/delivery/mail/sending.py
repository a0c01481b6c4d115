"""The way in to email.

`mail_run` and `notify_operator` follow an audit, so they report every problem in their result. `resend` and
`send_test` are commands of their own, and raise InputError for a bad set-up.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.config.email import EmailConfig
from reportgen.config.loading import Job
from reportgen.delivery.files import not_ours
from reportgen.delivery.mail import credentials, message, transport
from reportgen.delivery.mail.failures import Failure
from reportgen.delivery.mail.ledger import LEDGER, Ledger
from reportgen.delivery.mail.mailing import Mailing
from reportgen.delivery.store import Store
from reportgen.errors import InputError, suggestion

PREVIEW = "report.eml"


@dataclass(frozen=True)
class Delivery:
    ok: bool
    """False if someone who was due a message did not get it."""
    message: str
    """What happened, for the terminal."""


def email_of(job: Job) -> EmailConfig:
    if job.config.email is None:
        raise InputError(f"There is nobody to send to: the config of '{job.name}' has no `email` section. Add one.")
    return job.config.email


def check_ready(config: EmailConfig) -> None:
    """Raise InputError if the password, the token or the CA file is unusable. Opens no connection."""
    credentials.secret_of(config.smtp)
    credentials.tls_context(config.smtp)


def check_directory(store: Store, send: bool) -> None:
    """Raise InputError if a file of the user's stands where the preview or the ledger would go."""
    if not send:
        store.check_writable([PREVIEW])
    elif Ledger.read(store.directory) is None and not store.runs.names():  # after a run, it may be ours and damaged
        raise not_ours([str(store.directory / LEDGER)])


def mail_run(config: EmailConfig, store: Store, run: Path, send: bool) -> Delivery:
    """Mail a run that was just published to those who are due it, or without `send` write a preview."""
    try:
        with store.locked():
            store.discard(PREVIEW)  # an earlier run's would be taken for this run's
            mailing = Mailing(config, store, run.name, config.when)
            return _send(mailing) if send else _preview(mailing)
    except InputError as error:
        return Delivery(False, f"No email was sent. {error}")


def resend(config: EmailConfig, store: Store, run_name: str | None = None) -> Delivery:
    """Mail a stored run, by default the latest, to everyone."""
    check_ready(config)
    names = store.runs.names()
    if not names:
        raise InputError(
            f"{store.directory} holds no run to send. Run the audit first, or give its directory in --out."
        )
    name = Path(run_name).name if run_name else names[-1]
    if name not in names:
        raise InputError(f"{store.runs.folder} holds no run '{name}'. {suggestion(name, reversed(names), most=3)}")
    with store.locked():
        delivery = _send(Mailing(config, store, name, "always"))
    return Delivery(delivery.ok, f"Run {name}: {delivery.message}")


def send_test(config: EmailConfig) -> Delivery:
    """Send a short message to the recipients and the operator."""
    check_ready(config)
    to = list({address.lower(): address for address in config.to + config.operator}.values())
    return outcome("a test message", to, transport.deliver(config, to, message.trial_message(config, to)))


def notify_operator(config: EmailConfig, dataset: str, problem: str) -> Delivery | None:
    """Tell the operator, if there is one, that the audit itself failed."""
    if not config.operator:
        return None
    try:
        check_ready(config)
    except InputError as error:
        return Delivery(False, f"The operator was not told of the failure. {error}")
    failed = transport.deliver(config, config.operator, message.failure_message(config, dataset, problem))
    return outcome("a notice of the failure", config.operator, failed)


def outcome(what: str, recipients: list[str], failed: dict[str, Failure], notes: Sequence[str] = ()) -> Delivery:
    reached = [address for address in recipients if address not in failed]
    sentences = [f"Sent {what} to {', '.join(reached)}."] if reached else []
    for failure in dict.fromkeys(failed.values()):
        addresses = ", ".join(address for address in failed if failed[address] == failure)
        sentences.append(f"Could not send {what} to {addresses}: {failure.cause}.")
    return Delivery(not failed, " ".join([*sentences, *dict.fromkeys(notes)]))


def _preview(mailing: Mailing) -> Delivery:
    if not mailing.groups:
        return Delivery(True, f"No email would be sent: {mailing.why_nobody_is_due()}.")
    group = mailing.groups[0]
    content = message.report_message(mailing.config, group.addresses, [mailing.for_group(group)])
    return Delivery(True, f"No email was sent without --send. A preview is in {mailing.store.write(PREVIEW, content)}.")


def _send(mailing: Mailing) -> Delivery:
    # Noting first who is waiting lets the retention keep their news, whatever happens next.
    mailing.record(reached=[])
    if not mailing.groups:
        return Delivery(True, " ".join([f"No email was due: {mailing.why_nobody_is_due()}.", *mailing.notes]))

    check_ready(mailing.config)
    failed: dict[str, Failure] = {}
    for group in mailing.groups:
        content = message.report_message(mailing.config, group.addresses, [mailing.for_group(group)])
        failed |= transport.deliver(mailing.config, group.addresses, content)
        mailing.record(reached=[address for address in group.addresses if address not in failed])
    due = [address for group in mailing.groups for address in group.addresses]
    return outcome("the report", due, failed, mailing.notes)
