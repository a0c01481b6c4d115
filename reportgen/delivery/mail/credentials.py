"""The login and the trusted certificates. Nothing else reads either."""

import os
import smtplib
import ssl
from base64 import b64encode

from reportgen.config.email import SmtpConfig
from reportgen.errors import InputError

PASSWORD_MECHANISMS = ("PLAIN", "LOGIN", "CRAM-MD5")
"""In order of preference. The connection is encrypted, so the plainest is safe, and it is the likeliest to work."""
MAX_INITIAL_RESPONSE = 360
"""What fits, once encoded, into SMTP's command line of 512 bytes. A longer token waits for the server's prompt."""


def secret_of(smtp: SmtpConfig) -> str:
    """The password or the token. It is empty for a relay, which has no login."""
    kind, variable = ("token", smtp.token_env) if smtp.token_env else ("password", smtp.password_env)
    if not variable:
        return ""
    key, secret = f"email.smtp.{kind}_env", os.environ.get(variable, "")
    if kind == "token":
        secret = secret.strip()  # the tools that fetch one end it with a line break
    if not secret:
        raise InputError(f"The environment variable {variable} is unset or empty. Set it to the SMTP {kind}.", key)
    # smtplib would raise an error that quotes the secret.
    if not f"{smtp.username}{secret}".isascii():
        raise InputError(f"The SMTP username or the {kind} in {variable} is not ASCII. Use an ASCII login.", key)
    return secret


def log_in(server: smtplib.SMTP, smtp: SmtpConfig) -> None:
    """Try once. smtplib's `login` repeats a wrong password with each mechanism, which can lock the account."""
    usable = ("XOAUTH2",) if smtp.token_env else PASSWORD_MECHANISMS
    offered = server.esmtp_features.get("auth", "").upper().split()
    mechanism = next((name for name in usable if name in offered), None)
    if mechanism is None:
        raise smtplib.SMTPNotSupportedError(f"it needs {' or '.join(usable)}, and has {', '.join(offered) or 'none'}")
    if smtp.token_env:
        answers = [_bearer(smtp)]
        short = len(answers[0]) <= MAX_INITIAL_RESPONSE
        # A second prompt describes an error, and an empty answer to it brings the refusal itself.
        server.auth(mechanism, lambda challenge=None: answers.pop() if answers else "", initial_response_ok=short)
    else:
        server.user, server.password = smtp.username or "", secret_of(smtp)
        server.auth(mechanism, getattr(server, f"auth_{mechanism.lower().replace('-', '_')}"))


def without_secret(text: str, smtp: SmtpConfig) -> str:
    """A server's reply may quote what it was sent, plain or as the login mechanisms encode it."""
    if secret := secret_of(smtp):
        encoded = [
            b64encode(form.encode()).decode() for form in (_bearer(smtp), f"\0{smtp.username}\0{secret}", secret)
        ]
        for form in (*encoded, secret):
            text = text.replace(form, "***")
    return text


def _bearer(smtp: SmtpConfig) -> str:
    return f"user={smtp.username}\x01auth=Bearer {secret_of(smtp)}\x01\x01"


def tls_context(smtp: SmtpConfig) -> ssl.SSLContext:
    """One that verifies the certificate and the host name, which smtplib's own does not."""
    try:
        return ssl.create_default_context(cafile=smtp.ca_file)
    except OSError as error:
        cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(
            f"Cannot use the CA file {smtp.ca_file}: {cause}. Correct `ca_file`, or remove it to trust the system's.",
            key="email.smtp.ca_file",
        ) from error
