"""The `email` section: who gets the report, when, and through which server."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from reportgen.config.base import Name, OneOrMore, RelativePath, Section

_WORD = r"[A-Za-z0-9!#$%&'*+/=^_`{|}~-]+"  # without "?", so that an address cannot hold an encoded word
_LABEL = r"[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?"
_ADDRESS = re.compile(rf"{_WORD}(?:\.{_WORD})*@{_LABEL}(?:\.{_LABEL})*")
_NAME_AND_ADDRESS = re.compile(r"([^<>@]*)<([^<>]*)>")
_HOST = re.compile(r"(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*", re.ASCII)
_ADDRESS_LITERAL = re.compile(r"\[(?:IPv6:)?[0-9A-Fa-f:.]+\]")
MAX_ADDRESS_LENGTH = 254  # RFC 5321
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def _address(text: str) -> str:
    if len(text) > MAX_ADDRESS_LENGTH or not _ADDRESS.fullmatch(text):
        raise ValueError(f"{text!r} is not one plain ASCII address such as risk@example.org; give several as a list")
    return text


def _distinct(addresses: list[str]) -> list[str]:
    first_spelling: dict[str, str] = {}
    for address in addresses:
        first_spelling.setdefault(address.lower(), address)
    return list(first_spelling.values())


def _split_sender(text: str) -> tuple[str, str]:
    match = _NAME_AND_ADDRESS.fullmatch(text)
    return (match[1].strip(' "'), match[2]) if match else ("", text)


def _sender(text: str) -> str:
    name, address = _split_sender(text)
    if not name.isprintable() or "=?" in name or not _ADDRESS.fullmatch(address):
        raise ValueError(f"{text!r} is not a sender such as audits@example.org or 'Audits <audits@example.org>'")
    return text


def _host(text: str) -> str:
    # The text is not repeated: a URL given here may hold a password.
    if not _HOST.fullmatch(text):
        raise ValueError("give only a host name or an IP address, such as mail.example.org; the port goes in `port`")
    return text


def _local_name(text: str) -> str:
    if not (_HOST.fullmatch(text) or _ADDRESS_LITERAL.fullmatch(text)):
        raise ValueError(f"{text!r} is not a host name such as audits.example.org")
    return text


def _variable(text: str) -> str:
    if not _VARIABLE.fullmatch(text):
        raise ValueError("give the name of an environment variable, such as SMTP_PASSWORD, not its value")
    return text


Addresses = Annotated[list[Annotated[str, AfterValidator(_address)]], OneOrMore, AfterValidator(_distinct)]


class SmtpConfig(Section):
    host: Annotated[str, AfterValidator(_host)] = Field(description="The mail server's name or IP address.")
    port: int | None = Field(
        default=None, ge=1, le=65535, description="By default 587, or 465 for `tls`, or 25 for `none`."
    )
    security: Literal["starttls", "tls", "none"] = Field(
        default="starttls", description="How the connection is encrypted; `none` is for a relay that needs no login."
    )
    username: Name | None = Field(default=None, description="The login; leave it out for a relay.")
    password_env: Annotated[str, AfterValidator(_variable)] | None = Field(
        default=None, description="The name of the environment variable that holds the password."
    )
    token_env: Annotated[str, AfterValidator(_variable)] | None = Field(
        default=None, description="The name of the environment variable that holds an OAuth access token."
    )
    local_name: Annotated[str, AfterValidator(_local_name)] | None = Field(
        default=None, description="The name to greet the server with; by default that of this host."
    )
    ca_file: RelativePath | None = Field(
        default=None, description="A PEM file of authorities to trust, not the system's."
    )
    timeout: float = Field(
        default=30, gt=0, le=600, description="Seconds to wait for the server at each step but the last."
    )
    retries: int = Field(default=3, ge=0, le=8, description="Further attempts after a temporary failure.")
    retry_wait: float = Field(
        default=2, ge=0, le=600, description="Seconds before the first retry; doubled for each next one."
    )
    max_size_mb: float = Field(default=25, gt=0, description="The largest message to send, in megabytes once encoded.")

    @model_validator(mode="before")
    @classmethod
    def _no_secret(cls, given: Any) -> Any:
        for secret in ("password", "token"):
            if isinstance(given, dict) and secret in given:
                raise ValueError(
                    f"a {secret} does not belong in the config: put it in an environment variable, "
                    f"and name that in `{secret}_env`"
                )
        return given

    @model_validator(mode="after")
    def _safe_login(self) -> Self:
        if self.password_env and self.token_env:
            raise ValueError("give either `password_env` or `token_env`, not both")
        if bool(self.username) != bool(self.password_env or self.token_env):
            raise ValueError("give both `username` and `password_env` (or `token_env`), or neither for a relay")
        if self.username and self.security == "none":
            raise ValueError("a password or token is never sent unencrypted: set `security` to starttls or tls")
        return self

    @property
    def max_bytes(self) -> float:
        return self.max_size_mb * 1e6

    @property
    def port_in_use(self) -> int:
        return self.port or {"starttls": 587, "tls": 465, "none": 25}[self.security]


class EmailConfig(Section):
    to: Addresses = Field(min_length=1, description="Who gets the report.")
    sender: Annotated[str, AfterValidator(_sender)] = Field(
        alias="from", description="The sender: an address, or `Name <address>`."
    )
    when: Literal["always", "on_change", "on_findings"] = Field(
        default="always", description="Mail every run, only runs with news, or only runs that do not pass."
    )
    digest: bool = Field(default=False, description="In a batch, send one message for each recipient.")
    operator: Addresses = Field(default=[], description="Who is told when the audit itself fails.")
    smtp: SmtpConfig = Field(description="The mail server.")

    @property
    def sender_name(self) -> str:
        return _split_sender(self.sender)[0]

    @property
    def sender_address(self) -> str:
        return _split_sender(self.sender)[1]
