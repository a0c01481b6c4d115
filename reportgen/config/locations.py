"""Where a table can be other than on this disk. Only the readers see the secrets that such an address may hold."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import parse_qsl, unquote

from pydantic import Field, PlainSerializer, PlainValidator, ValidationInfo, field_validator, model_validator

from reportgen.config.base import Section, as_path
from reportgen.config.private_text import LETTERS_AND_DIGITS, holds_token, reads_as_words
from reportgen.config.queries import first_table
from reportgen.errors import InputError

_URL = re.compile(r"\s*(?P<scheme>[a-z][\w+:]+)://(?P<rest>.*)", re.IGNORECASE | re.DOTALL)
# The second form is a password with a / or a ? that should have been escaped, or without its @. Digits would be a port.
_LOGIN = re.compile(r"[^/?#]*@|[^/?#:\[]*:(?!\d*(?:[/?#;]|$))(?:[^@]*@(?:[^/?#]*@)?|[^/]*)")
_SECRET_PARAMETER = re.compile(r"pass|pwd|secret|token|key$|credential|auth(?!entication)|^sig", re.IGNORECASE)
_PATH_PARAMETERS = ("sslkey", "ssl_key", "passfile")
"""They name a file that holds a secret, and are none themselves."""
_SIGNING_PARAMETER = re.compile(r"x-(?:amz|goog)-|expires|policy|key-pair|s(?:[etvpr]|pr|k[a-z]{1,3})$", re.IGNORECASE)
"""What Amazon, Google and Azure add to a signed link."""
_LONG_RUN = re.compile(LETTERS_AND_DIGITS.pattern + r"|[a-z]{24}|[\da-f]{8}(?:-[\da-f]{4}){3}-", re.IGNORECASE)
"""In a web address, these are taken for tokens even if they read as words."""
_FILE_NAME = re.compile(r"[^=&]+\.(?:[a-z]{2,8}|[A-Z]{2,4}|bz2|sas7bdat)")
_SQLITE_FILE = re.compile(r"((?:sqlite|duckdb)(?:\+\w+)?:///)(?!:memory:|file:)([^?]+)(.*)")


class Url:
    """A URL that prints as its host and its file's name. Any other part of it may be what grants access."""

    def __init__(self, text: str) -> None:
        parts = _URL.fullmatch(text.strip())
        assert parts, "checked by is_url"
        self.with_secrets, self.scheme = text.strip(), parts["scheme"].lower()
        login = _LOGIN.match(parts["rest"])
        # In Azure's abfs://container@account, what looks like a user is the container.
        self._login = login[0] if login and (":" in login[0] or not self.scheme.startswith("abfs")) else ""
        place, _, query = parts["rest"].removeprefix(self._login).partition("?")
        self._place = re.split("[#;]", place)[0]
        host, _, path = self._place.partition("/")
        self._host: str = host
        self.steps = [step for step in path.split("/") if step]
        self._parameters = parse_qsl(query, keep_blank_values=True)

    def __str__(self) -> str:
        if not self._host:  # a path on this machine
            return self.without_login_or_query
        steps = ["..."] * len(self.steps)
        if self._ends_in_name:
            steps[-1] = self.steps[-1]
        return "/".join([f"{self.scheme}://{self._host}", *dict.fromkeys(steps)])

    def __repr__(self) -> str:
        return repr(str(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Url) and self.with_secrets == other.with_secrets

    @property
    def is_web(self) -> bool:
        return self.scheme in ("http", "https")

    @property
    def without_login_or_query(self) -> str:
        """For the user's own config. Its path may hold a token, so it is not for a report."""
        return f"{self.scheme}://{self._place}"

    @property
    def name(self) -> str:
        """The file's name, or else the host."""
        return unquote(self.steps[-1]) if self._ends_in_name else self._host

    @property
    def last_plain_step(self) -> str:
        """For the name of a folder, which should tell /api/loans from /api/claims."""
        plain = [step for step in map(unquote, self.steps) if reads_as_words(step) and not _LONG_RUN.search(step)]
        return plain[-1] if plain and not self._ends_in_name else self.name

    @property
    def _ends_in_name(self) -> bool:
        """A shared link often ends in its token, so on the web only a name with an ending is taken for a file's."""
        last = unquote(self.steps[-1]) if self.steps else ""
        if "@" in last or (self.is_web and (_LONG_RUN.search(last) or not _FILE_NAME.fullmatch(last))):
            return False
        return bool(last) and not holds_token(last)

    @property
    def secrets(self) -> list[str]:
        paths = [value for name, value in self._parameters if name in _PATH_PARAMETERS]
        return [value for value in self._credentials if value not in paths]

    @property
    def _credentials(self) -> list[str]:
        values = [value for name, value in self._parameters if _SECRET_PARAMETER.search(name)]
        values += [value for _, value in self._parameters if re.search(r"(?:pwd|password) *=", value, re.IGNORECASE)]
        return [secret for secret in (self._login.removesuffix("@").partition(":")[2], *values) if secret]

    @property
    def lasting_part(self) -> str:
        """What stays the same when a password is changed or a link is signed again. It is not for showing."""
        secrets = self._credentials
        kept = [pair for pair in self._parameters if pair[1] not in secrets and not _SIGNING_PARAMETER.match(pair[0])]
        return f"{self.scheme.partition('+')[0]}://{self._place}?{sorted(kept)}"


class GivenFrame:
    """A test set that was given in Python. Copies of the config that go to workers travel without its rows."""

    name = "DataFrame"

    def __init__(self, frame: Any = None) -> None:
        self.frame = frame

    def __str__(self) -> str:
        return self.name

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return GivenFrame, ()


def is_url(value: Any) -> bool:
    return isinstance(value, str) and _URL.fullmatch(value) is not None


def path_or_url(value: str | os.PathLike[str]) -> Path | Url:
    return Url(str(value)) if is_url(str(value)) else Path(value)


def _as_location(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, Url | GivenFrame):
        return value
    return Url(value) if is_url(value) else as_path(value, info)


_AS_LOCATION = PlainValidator(_as_location, json_schema_input_type=str)
_SHOWN_SAFELY = PlainSerializer(str, return_type=str, when_used="json")
Location = Annotated[Path | Url, _AS_LOCATION, _SHOWN_SAFELY]
TestLocation = Annotated[Path | Url | GivenFrame, _AS_LOCATION, _SHOWN_SAFELY]


class SqlSource(Section):
    url: str | None = Field(default=None, description="The database, as a SQLAlchemy URL without a password.")
    url_env: str | None = Field(default=None, description="The environment variable that holds the whole URL.")
    password_env: str | None = Field(default=None, description="The environment variable that holds the password.")
    query: str = Field(description="The query whose result is the table.")

    @field_validator("url")
    @classmethod
    def _without_password(cls, url: str | None, info: ValidationInfo) -> str | None:
        if url is None:
            return None
        if not is_url(url):
            raise ValueError("expected a URL such as postgresql://user@host/database")
        if Url(url).secrets:
            raise ValueError("a password never stands in the config. Use `url_env` or `password_env`")
        file = _SQLITE_FILE.fullmatch(url)
        return f"{file[1]}{as_path(file[2], info)}{file[3]}" if file else url

    @field_validator("url_env", "password_env")
    @classmethod
    def _names_a_variable(cls, name: str | None) -> str | None:
        if name is not None and not name.isidentifier():
            raise ValueError("expected the name of an environment variable, such as DATABASE_URL, and not its value")
        return name

    @model_validator(mode="after")
    def _one_url(self) -> Self:
        if (self.url is None) == (self.url_env is None):
            raise ValueError("give either `url` or `url_env`")
        return self

    def address(self) -> Url:
        url = self.url or from_environment(str(self.url_env), "data.sql.url_env")
        if not is_url(url):
            raise InputError(
                f"{self.url_env} holds no URL such as postgresql://user@host/database.", "data.sql.url_env"
            )
        return Url(url)

    @property
    def table_name(self) -> str:
        return first_table(self.query) or "SQL query"

    @property
    def lasting_part(self) -> str:
        """The database and the rows that are asked of it. Selecting other columns is a change within one source."""
        rows = re.sub(r"^select .*? from ", "", " ".join(self.query.casefold().split()).rstrip("; "))
        url = self.url or os.environ.get(str(self.url_env))
        return f"{Url(str(url)).lasting_part if is_url(url) else self.url_env} {rows}"


def from_environment(variable: str, key: str) -> str:
    if not (value := os.environ.get(variable)):
        raise InputError(f"The environment variable {variable} is not set. Set it where the audit runs.", key)
    return value
