"""Why a message did not arrive, and whether to try again."""

import re
import smtplib
import ssl
from dataclasses import dataclass

from reportgen.config.email import SmtpConfig
from reportgen.delivery.mail.credentials import without_secret

TEMPORARY_REPLIES = range(400, 500)
MAX_QUOTE_LENGTH = 300
PASSWORDS_DISABLED = re.compile(r"5\.7\.(30|139)\b.*basic auth", re.IGNORECASE)
"""How Microsoft 365 says so."""
TOO_MANY_RECIPIENTS = re.compile(
    r"[45]52 .*(\b[45]\.5\.3\b|too many r|recipients?\W+(limit|count)|max.* recipients)", re.I
)
"""RFC 821 gave this the code 552 by mistake, and RFC 5321 asks clients to take it for a 452."""

# OpenSSL's reasons for refusing a certificate.
UNKNOWN_AUTHORITY = (2, 18, 19, 20, 21)
WRONG_NAME = (62, 64)
STRICT_RULES = range(80, 95)


@dataclass(frozen=True)
class Failure:
    cause: str
    """A clause to follow "Not delivered to someone:"."""
    temporary: bool = False
    too_many_recipients: bool = False


UNCONFIRMED = Failure(
    "the server did not confirm the message after it was handed over; it may have arrived, so it was not sent again"
)


def of_reply(smtp: SmtpConfig, what: str, code: int, reply: bytes | str) -> Failure:
    """A 4xx reply asks us to come back later, as does one about too many recipients. Any other is final."""
    text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    quote = _for_terminal(smtp, text)
    advice = "; it takes no passwords, so log in with `token_env`" if PASSWORDS_DISABLED.search(quote) else ""
    too_many = bool(TOO_MANY_RECIPIENTS.match(f"{code} {quote}"))
    return Failure(f"{what} ({code} {quote}){advice}", too_many or code in TEMPORARY_REPLIES, too_many)


def of_size(size: int, limit: str) -> str:
    return f"at {size / 1e6:.3g} MB the message is too large for {limit}"


def of_error(smtp: SmtpConfig, error: OSError) -> Failure:
    """smtplib's errors, ssl's and the socket's are all OSError."""
    server = f"{smtp.host}:{smtp.port_in_use}"
    match error:
        case ssl.SSLCertVerificationError():
            advice = _certificate_advice(error.verify_code)
            return Failure(f"the certificate of {server} was refused ({error.verify_message}){advice}")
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


def _certificate_advice(reason: int) -> str:
    if reason in STRICT_RULES:
        return (
            "; Python 3.13 and later hold each certificate, the authority's too, to RFC 5280, so have the one at fault "
            "issued again (an authority needs critical basicConstraints, and keyUsage with keyCertSign)"
        )
    if reason in UNKNOWN_AUTHORITY:
        return "; name its authority in `ca_file`"
    return "; check `host`" if reason in WRONG_NAME else ""


def _for_terminal(smtp: SmtpConfig, said: object) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in without_secret(str(said), smtp))
    return " ".join(text.split()).rstrip(".")[:MAX_QUOTE_LENGTH]
