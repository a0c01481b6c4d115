"""The way in to email.

`mail_run` and `notify_operator` follow an audit, so they report every problem in their result. `resend` and
`send_test` are commands of their own, and raise InputError for a bad set-up.
"""

from dataclasses import dataclass
from pathlib import Path

from reportgen.config.email import EmailConfig
from reportgen.delivery.files import not_ours, writing_to
from reportgen.delivery.mail import audience, credentials, message, transport
from reportgen.delivery.mail.failures import Failure
from reportgen.delivery.mail.ledger import LEDGER, Account, Ledger
from reportgen.delivery.store import Store
from reportgen.errors import InputError, suggestion
from reportgen.history.brief import Brief, briefs_of

PREVIEW = "report.eml"


@dataclass(frozen=True)
class Delivery:
    ok: bool
    """False if someone who was due a message did not get it."""
    message: str
    """What happened, for the terminal."""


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
            mailing = _Mailing(config, store, run.name, config.when)
            return mailing.send() if send else mailing.preview()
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
        delivery = _Mailing(config, store, name, "always").send()
    return Delivery(delivery.ok, f"Run {name}: {delivery.message}")


def send_test(config: EmailConfig) -> Delivery:
    """Send a short message to the recipients and the operator."""
    check_ready(config)
    to = list({address.lower(): address for address in config.to + config.operator}.values())
    return _outcome("a test message", to, _deliver(config, to, message.trial_message(config, to)))


def notify_operator(config: EmailConfig, dataset: str, problem: str) -> Delivery | None:
    """Tell the operator, if there is one, that the audit itself failed."""
    if not config.operator:
        return None
    try:
        check_ready(config)
    except InputError as error:
        return Delivery(False, f"The operator was not told of the failure. {error}")
    failed = _deliver(config, config.operator, message.failure_message(config, dataset, problem))
    return _outcome("a notice of the failure", config.operator, failed)


class _Mailing:
    """The messages that one run calls for. Lives under the store's lock."""

    def __init__(self, config: EmailConfig, store: Store, run: str, when: str) -> None:
        self.config, self.store, self.when = config, store, when
        series, briefs = _series_of(store, run)
        self.brief = briefs[-1]
        ledger = Ledger.read(store.directory)
        self.ledger_damaged = ledger is None
        self.ledger = ledger or Ledger(format_version=1)
        self.account = self.ledger.series.setdefault(series, Account())
        audience.enrol(self.account, config.to, config.when, store.runs.names(), run)
        self.groups = audience.groups_due(self.account, config.to, when, [*briefs], run)
        self.due = [address for group in self.groups for address in group.addresses]

    def preview(self) -> Delivery:
        if not self.groups:
            return Delivery(True, f"No email would be sent: {self._why_not()}.")
        path = self.store.write(PREVIEW, self._message(self.groups[0]))
        return Delivery(True, f"No email was sent without --send. A preview is in {path}.")

    def send(self) -> Delivery:
        notes = [self._set_ledger_aside()] if self.ledger_damaged else []
        # Noting first who is waiting lets the retention keep their news, whatever happens next.
        notes += self._save_ledger()
        if not self.groups:
            return Delivery(True, " ".join([f"No email was due: {self._why_not()}.", *notes]))

        check_ready(self.config)
        failed: dict[str, Failure] = {}
        for group in self.groups:
            failed |= _deliver(self.config, group.addresses, self._message(group))
            for address in group.addresses:
                if address not in failed:
                    self.account.delivered[address] = max(self.account.delivered[address], self.brief.run)
            notes += self._save_ledger()
        delivery = _outcome("the report", self.due, failed)
        return Delivery(delivery.ok, " ".join([delivery.message, *dict.fromkeys(notes)]))

    def _message(self, group: audience.Group) -> bytes:
        run = self.store.runs.folder / self.brief.run
        return message.report_message(self.config, group.addresses, run, self.brief, group.missed)

    def _save_ledger(self) -> list[str]:
        """Returns a warning if that fails: a full disk is no reason to hold back the mail."""
        self.account.keep_owed([])
        try:
            self.ledger.write(self.store.directory)
        except InputError as error:
            return [f"The next message may repeat this news. {error}"]
        return []

    def _set_ledger_aside(self) -> str:
        path = self.store.directory / LEDGER
        with writing_to(path):
            aside = path.replace(path.with_name(f"{LEDGER}.{self.brief.run}.damaged"))
        return f"{path} could not be read and is now {aside.name}; some news may be repeated."

    def _why_not(self) -> str:
        reason = "nothing has changed" if self.when == "on_change" else "there is no finding"
        return f"`when` is {self.when}, and {reason} since the last message"


def _series_of(store: Store, run: str) -> tuple[str, list[Brief]]:
    """The series that `run` belongs to, and its briefs up to that run."""
    records = [record for record in store.history().records if record["run"] <= run]
    series = str(records[-1].get("series", "")) if records else ""
    briefs = briefs_of([record for record in records if record.get("series", "") == series])
    if not briefs or briefs[-1].run != run:
        raise InputError(
            f"The record of {store.runs.folder / run} is missing or damaged. "
            "Run the audit again, or resend another run with --run."
        )
    return series, briefs


def _deliver(config: EmailConfig, to: list[str], content: bytes) -> dict[str, Failure]:
    return transport.deliver(config.smtp, config.sender_address, to, content)


def _outcome(what: str, recipients: list[str], failed: dict[str, Failure]) -> Delivery:
    reached = [address for address in recipients if address not in failed]
    sentences = [f"Sent {what} to {', '.join(reached)}."] if reached else []
    for failure in dict.fromkeys(failed.values()):
        addresses = ", ".join(address for address in failed if failed[address] == failure)
        sentences.append(f"Could not send {what} to {addresses}: {failure.cause}.")
    return Delivery(not failed, " ".join(sentences))
