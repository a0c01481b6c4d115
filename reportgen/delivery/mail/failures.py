"""Why a message did not arrive, and whether to try again."""

import smtplib
import ssl
from dataclasses import dataclass

from reportgen.config.email import SmtpConfig
from reportgen.delivery.mail.credentials import without_password

TOO_LARGE = 552


@dataclass(frozen=True)
class Failure:
    cause: str
    """A clause to follow "Not delivered to someone:"."""
    temporary: bool = False


UNCONFIRMED = Failure(
    "the server did not confirm the message after it was handed over; it may have arrived, so it was not sent again"
)


def of_reply(smtp: SmtpConfig, what: str, code: int, reply: bytes | str) -> Failure:
    """A 4xx reply asks us to come back later. Any other is final."""
    text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    return Failure(f"{what} ({code} {_for_terminal(smtp, text)})", temporary=400 <= code < 500)


def of_size(size: int, limit: str) -> str:
    return f"at {size / 1e6:.3g} MB the message is too large for {limit}"


def of_error(smtp: SmtpConfig, error: OSError) -> Failure:
    """smtplib's errors, ssl's and the socket's are all OSError."""
    server = f"{smtp.host}:{smtp.port_in_use}"
    match error:
        case ssl.SSLCertVerificationError():
            return Failure(
                f"the certificate of {server} is not trusted ({error.verify_message}); "
                "check `host`, or name its authority in `ca_file`"
            )
        case ssl.SSLError() if not isinstance(error, ssl.SSLEOFError):
            return Failure(f"TLS with {server} failed ({error.reason}); check that `security` suits the port")
        case smtplib.SMTPAuthenticationError():
            return of_reply(smtp, f"{server} refused the login of {smtp.username}", error.smtp_code, error.smtp_error)
        case smtplib.SMTPResponseException():
            return of_reply(smtp, f"{server} refused the connection", error.smtp_code, error.smtp_error)
        case smtplib.SMTPException() if not isinstance(error, smtplib.SMTPServerDisconnected):
            return Failure(f"{server} does not offer what `security` or the login needs ({_for_terminal(smtp, error)})")
        case _:
            return Failure(f"the connection to {server} failed ({_for_terminal(smtp, error)})", temporary=True)


def _for_terminal(smtp: SmtpConfig, said: object) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in without_password(str(said), smtp))
    return " ".join(text.split()).rstrip(".")[:300]
