"""A batch as one message for each recipient, with only the audits that are addressed to them."""

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.config.email import EmailConfig
from reportgen.delivery.mail import message, transport
from reportgen.delivery.mail.failures import Failure
from reportgen.delivery.mail.mailing import Mailing
from reportgen.delivery.mail.sending import PREVIEW, Delivery, outcome
from reportgen.delivery.store import Store
from reportgen.errors import InputError


@dataclass(frozen=True)
class BatchMember:
    name: str
    config: EmailConfig
    run: Path | None
    """The folder of its stored run, or None if the audit failed."""


@dataclass
class Digest:
    """What one recipient is due from one sender."""

    audits: list[message.MailedAudit] = field(default_factory=list)
    mailings: list[tuple[Mailing, str]] = field(default_factory=list)
    """Each with the address as its config spells it."""
    failed: list[str] = field(default_factory=list)

    @property
    def config(self) -> EmailConfig:
        return self.mailings[0][0].config

    @property
    def address(self) -> str:
        return self.mailings[0][1]

    def as_bytes(self) -> bytes:
        return message.report_message(self.config, [self.address], self.audits, self.failed)


def mail_digests(members: list[BatchMember], send: bool) -> Delivery:
    """Without `send`, each audit's directory gets a preview of a digest that it is in."""
    stores = {one.run.parent: Store(one.run.parents[1].resolve()) for one in members if one.run}
    try:
        with ExitStack() as locks:
            # Always in the same order, so that two batches cannot wait for each other.
            for directory in sorted({store.directory for store in stores.values()}):
                locks.enter_context(Store(directory).locked())
                Store(directory).discard(PREVIEW)
            mailings = [
                Mailing(one.config, stores[one.run.parent], one.run.name, one.config.when, one.name)
                for one in members
                if one.run
            ]
            digests = _digests(mailings, [one for one in members if not one.run])
            return _send(digests, mailings) if send else _preview(digests)
    except InputError as error:
        return Delivery(False, f"The digest was not sent. {error}")


def _digests(mailings: list[Mailing], failed: list[BatchMember]) -> list[Digest]:
    digests: dict[tuple[object, ...], Digest] = defaultdict(Digest)
    for mailing in mailings:
        for group in mailing.groups:
            for address in group.addresses:
                digest = digests[_route(mailing.config, address)]
                digest.audits.append(mailing.for_group(group))
                digest.mailings.append((mailing, address))
    for member in failed:
        for address in member.config.to:
            digests[_route(member.config, address)].failed.append(member.name)
    return [digest for digest in digests.values() if digest.audits]


def _route(config: EmailConfig, address: str) -> tuple[object, ...]:
    """A report goes only through the server, and from the sender, that its own config names."""
    return address.lower(), config.sender_address.lower(), config.smtp.host, config.smtp.port_in_use


def _send(digests: list[Digest], mailings: list[Mailing]) -> Delivery:
    for mailing in mailings:
        mailing.record(reached=[])
    failed: dict[str, Failure] = {}
    for digest in digests:
        refused = transport.deliver(digest.config, [digest.address], digest.as_bytes())
        failed |= refused
        for mailing, address in digest.mailings:
            mailing.record(reached=[] if refused else [address])
    notes = [note for mailing in mailings for note in mailing.notes]
    if not digests:
        return Delivery(True, " ".join(["No digest was due.", *notes]))
    return outcome("the digest", list(dict.fromkeys(digest.address for digest in digests)), failed, notes)


def _preview(digests: list[Digest]) -> Delivery:
    first = {mailing.store.directory: digest for digest in reversed(digests) for mailing, _ in digest.mailings}
    paths = [str(Store(directory).write(PREVIEW, digest.as_bytes())) for directory, digest in sorted(first.items())]
    if not paths:
        return Delivery(True, "No digest would be sent.")
    return Delivery(True, f"No digest was sent without --send. Previews are in {', '.join(paths)}.")
