"""The `email` section: who gets the report, when, and through which server."""

from typing import Literal

from pydantic import Field

from reportgen.config.base import Names, RelativePath, Section


class SmtpConfig(Section):
    host: str
    port: int = 587
    security: Literal["starttls", "tls", "none"] = "starttls"
    username: str | None = None
    password_env: str | None = None
    ca_file: RelativePath | None = None


class EmailConfig(Section):
    to: Names
    sender: str = Field(alias="from")
    when: Literal["always", "on_change", "on_findings"] = "always"
    smtp: SmtpConfig
