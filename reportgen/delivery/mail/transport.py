"""Handing a message to an SMTP server, at most once for each recipient."""

import re
import smtplib
import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from reportgen.config.email import EmailConfig, SmtpConfig
from reportgen.delivery.mail import credentials, failures
from reportgen.delivery.mail.failures import Failure

OK, WILL_FORWARD, START_INPUT, CLOSING = 250, 251, 354, 421
FINAL_REPLY_SECONDS = 600
"""RFC 5321 gives a server ten minutes to scan and accept a message."""

Outcomes = dict[str, Failure | None]
"""For each address, why it was not reached; None once the server has taken the message for it."""


def deliver(config: EmailConfig, recipients: list[str], message: bytes) -> dict[str, Failure]:
    """Send, and retry for those who failed for now. Returns who was not reached, and why."""
    smtp, sender = config.smtp, config.sender_address
    if len(message) > smtp.max_bytes:
        limit = f"`email.smtp.max_size_mb`, which is {smtp.max_size_mb:g}"
        return dict.fromkeys(recipients, Failure(failures.of_size(len(message), limit)))

    context = credentials.tls_context(smtp)
    outcomes: Outcomes = {}
    waiting = recipients
    for attempt in range(smtp.retries + 1):
        if attempt:
            time.sleep(smtp.retry_wait * 2 ** (attempt - 1))
        outcomes |= _in_batches(smtp, context, sender, waiting, message)
        waiting = [address for address, failure in outcomes.items() if failure and failure.temporary]
        if not waiting:
            break
    return {address: failure for address in recipients if (failure := outcomes[address])}


def _in_batches(
    smtp: SmtpConfig, context: ssl.SSLContext, sender: str, recipients: list[str], message: bytes
) -> Outcomes:
    """A server may take only so many recipients at once. While it takes some, going on with the rest costs no retry."""
    outcomes: Outcomes = {}
    while recipients:
        batch = _attempt(smtp, context, sender, recipients, message)
        outcomes |= batch
        left_over = [address for address, failure in batch.items() if failure and failure.too_many_recipients]
        recipients = left_over if None in batch.values() else []
    return outcomes


def _attempt(smtp: SmtpConfig, context: ssl.SSLContext, sender: str, recipients: list[str], message: bytes) -> Outcomes:
    """One connection. Not `sendmail`, whose errors do not say whether the message had already gone."""
    refused: Outcomes = {}
    try:
        with _session(smtp, context) as server:
            outcome = _announce(smtp, server, sender, len(message))
            if not outcome:
                for address in recipients:
                    code, reply = server.rcpt(address)
                    if code == CLOSING:  # about the server, not this address: nobody gets the message
                        raise smtplib.SMTPResponseException(code, reply)
                    if code not in (OK, WILL_FORWARD):
                        refused[address] = failures.of_reply(smtp, "the server refused the address", code, reply)
                if len(refused) < len(recipients):
                    outcome = _hand_over(smtp, server, message)
    except OSError as error:
        outcome = failures.of_error(smtp, error)
    return dict.fromkeys(recipients, outcome) | refused


@contextmanager
def _session(smtp: SmtpConfig, context: ssl.SSLContext) -> Iterator[smtplib.SMTP]:
    name = smtp.local_name or _host_name()
    server = (
        smtplib.SMTP_SSL(smtp.host, smtp.port_in_use, name, timeout=smtp.timeout, context=context)
        if smtp.security == "tls"
        else smtplib.SMTP(smtp.host, smtp.port_in_use, name, timeout=smtp.timeout)
    )
    with closing(server):
        if smtp.security == "starttls":
            server.starttls(context=context)
        server.ehlo_or_helo_if_needed()
        if smtp.username:
            credentials.log_in(server, smtp)
        yield server
        with suppress(OSError):  # a poor goodbye does not undo a delivery
            server.quit()


def _host_name() -> str:
    """Relays may refuse [127.0.0.1], which smtplib falls back on, and `localhost`, which a lookup may answer."""
    name, full_name = socket.gethostname(), socket.getfqdn()
    return full_name if full_name.lower().startswith(f"{name.lower()}.") else name


def _announce(smtp: SmtpConfig, server: smtplib.SMTP, sender: str, size: int) -> Failure | None:
    code, reply = server.mail(sender, [f"SIZE={size}"] if server.has_extn("size") else [])
    if code == OK:
        return None
    limit = server.esmtp_features.get("size", "")
    too_large = limit.isdecimal() and 0 < int(limit) < size
    cause = failures.of_size(size, "the server") if too_large else f"the server refused mail from {sender}"
    return failures.of_reply(smtp, cause, code, reply)


def _hand_over(smtp: SmtpConfig, server: smtplib.SMTP, message: bytes) -> Failure | None:
    code, reply = server.docmd("DATA")
    if code == START_INPUT:
        connection = server.sock
        assert connection is not None
        connection.settimeout(FINAL_REPLY_SECONDS)
        # A dot alone on a line ends the message, so SMTP doubles the dot that starts any other.
        server.send(re.sub(rb"(?m)^\.", b"..", message) + b".\r\n")
        try:
            code, reply = server.getreply()
        except OSError:
            return failures.UNCONFIRMED
        connection.settimeout(smtp.timeout)
        if code == OK:
            return None
    return failures.of_reply(smtp, "the server refused the message", code, reply)
