"""The password and the trusted certificates. Nothing else reads either."""

import os
import ssl
from base64 import b64encode

from reportgen.config.email import SmtpConfig
from reportgen.errors import InputError


def password(smtp: SmtpConfig) -> str:
    """Empty for a relay, which has no login."""
    if not smtp.password_env:
        return ""
    secret = os.environ.get(smtp.password_env)
    if not secret:
        raise InputError(
            f"The environment variable {smtp.password_env} is unset or empty. Set it to the SMTP password.",
            key="email.smtp.password_env",
        )
    # smtplib would raise an error that quotes the password.
    if not f"{smtp.username}{secret}".isascii():
        raise InputError(
            f"The SMTP username or the password in {smtp.password_env} is not ASCII. Use an ASCII login.",
            key="email.smtp.password_env",
        )
    return secret


def without_password(text: str, smtp: SmtpConfig) -> str:
    """A server's reply may quote what it was sent, plain or as the login mechanisms encode it."""
    if secret := password(smtp):
        encoded = [b64encode(form.encode()).decode() for form in (f"\0{smtp.username}\0{secret}", secret)]
        for form in (*encoded, secret):
            text = text.replace(form, "***")
    return text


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
