"""Reading the result of a query through SQLAlchemy. Nothing is committed, and no message quotes a secret."""

import re
import sqlite3
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from reportgen.config.locations import SqlSource, from_environment
from reportgen.config.queries import plain_start, without_literals
from reportgen.errors import InputError
from reportgen.sources.cells import Sheet
from reportgen.sources.extras import require
from reportgen.sources.records import sheet_of_rows

LOCK_SECONDS = 30
"""How long a query waits for another transaction. Without a limit, a nightly run could hang in silence."""
_KNOWN_CAUSES = re.compile(
    r"no such (?:table|column|function)|does not exist|syntax error|incomplete input|permission denied|ambiguous"
    r"|read-?only|division by zero|invalid input|out of range|timeout|one statement at a time|not a database",
    re.IGNORECASE,
)
"""The only words of a failed query's message that are repeated, since the rest may quote cells and literals."""


def read_sql(source: SqlSource) -> tuple[Sheet, datetime | None]:
    """The rows, and when the database last changed if it is a file."""
    sqlalchemy = require("sqlalchemy", "sql", "a database")
    address = source.address()
    password = source.password_env and from_environment(source.password_env, "data.sql.password_env")
    connection = None
    try:
        url = sqlalchemy.make_url(_with_driver(address.with_secrets))
        url, modified = url.set(password=password) if password else url, None
        if url.get_backend_name() == "sqlite":
            url, modified = _read_only(url), _last_change(url.database)
        with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect() as connection:
            return _fetch(connection, source.query), modified
    except (InputError, MemoryError):
        raise
    except ImportError as error:
        message = f"The database's driver is missing. Install the package that provides `{error.name}`."
    except Exception as error:  # each driver has errors of its own, and raises plain ones for a URL that it dislikes
        cause = getattr(error, "orig", None) or error
        if connection is None:  # before the query is sent, a message can quote only the URL
            said = _without(str(cause).strip().partition("\n")[0], [*address.secrets, password or ""])
            message = f"The database or its driver says: {said}"
        else:
            message = _why_it_failed(cause, source)
    # Raised out here, so that the driver's error does not travel along as its context.
    raise InputError(message)


def _why_it_failed(error: BaseException, source: SqlSource) -> str:
    said = str(error).strip().partition("\n")[0]
    state = getattr(error, "sqlstate", None) or getattr(error, "pgcode", None)
    if state == "55P03" or getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
        return "The query waited in vain for a lock that another transaction holds. Run it again once that has ended."
    known = _KNOWN_CAUSES.search(said)
    # A name is safe to repeat if the query has it before its first literal.
    in_query = set(re.findall(r"[^\W\d]\w*", plain_start(source.query).lower()))
    quoted = re.findall(r"""(?:["'`]|: )([\w.]+)""", said) if known else []
    names = [name for name in quoted if in_query.issuperset(name.lower().split("."))]
    cause = (f": {known[0].lower()}" if known else "") + (f" (`{names[0]}`)" if names else "")
    return (
        f"The database refused the query with {type(error).__name__}{cause}. Its full message may quote values, so run "
        "the query in the database's own client to see it."
    )


def _read_only(url: Any) -> Any:
    """SQLite takes its modes only in a file: address."""
    if not url.database or url.database == ":memory:":
        return url
    address = url.database if url.database.startswith("file:") else Path(url.database).absolute().as_uri()
    return url.set(database=address, query={"timeout": str(LOCK_SECONDS), **url.query, "mode": "ro", "uri": "true"})


def _with_driver(url: str) -> str:
    """Hosts hand out postgres://, which SQLAlchemy refuses, and its default driver depends on its version."""
    driver = "psycopg2" if find_spec("psycopg2") and not find_spec("psycopg") else "psycopg"
    return re.sub("^postgres(?:ql)?://", f"postgresql+{driver}://", url)


def _fetch(connection: Any, query: str) -> Sheet:
    connection = connection.execution_options(no_parameters=True, postgresql_readonly=True)
    driver = connection.connection.driver_connection
    if connection.dialect.name == "sqlite":
        driver.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # ATTACH and VACUUM INTO would make files
    elif connection.dialect.name == "postgresql":
        limit = f"set_config('lock_timeout', '{LOCK_SECONDS}s', true)"
        connection.exec_driver_sql(f"select {limit} where current_setting('lock_timeout') = '0'")
        if connection.dialect.driver == "psycopg":
            _read_any_date(driver.adapters)
    # Streaming lets a limit stop a huge result before it is all in memory.
    result = connection.execution_options(stream_results=True).exec_driver_sql(query)
    if not result.returns_rows:
        raise InputError("The query gives no table. It must be one SELECT.", key="data.sql.query")
    return sheet_of_rows([without_literals(name, query) for name in list(result.keys())], result.fetchmany)


def _read_any_date(adapters: Any) -> None:
    """psycopg raises on a date that Python cannot hold, such as infinity. That one is then read as its text."""
    from psycopg import DataError
    from psycopg.types import datetime as loaders

    class OrText:
        def load(self, data: bytes) -> Any:
            try:
                return super().load(data)  # type: ignore[misc]
            except DataError:
                return bytes(data).decode()

    for name in ("Date", "Timestamp", "Timestamptz"):
        adapters.register_loader(name.lower(), type(name, (OrText, getattr(loaders, f"{name}Loader")), {}))


def _last_change(database: str | None) -> datetime | None:
    if not database or database.startswith((":memory:", "file:")):
        return None
    if not Path(database).is_file():  # SQLite would create it
        raise InputError(f"There is no database file {database}.")
    files = [path for path in (Path(database), Path(f"{database}-wal")) if path.exists() and path.stat().st_size]
    return datetime.fromtimestamp(max(path.stat().st_mtime for path in files), UTC) if files else None


def _without(text: str, secrets: list[str]) -> str:
    """A password with an unescaped @ or / is cut there, and its pieces may be quoted as a host or a port."""
    pieces = {
        piece for secret in secrets for piece in (secret, unquote(secret), *re.split("[@/:?#;=]", secret)) if piece
    }
    for piece in sorted(pieces, key=len, reverse=True):
        text = re.sub(rf"(?<![^\W_]){re.escape(piece)}(?![^\W_])", "***", text, flags=re.IGNORECASE)
    return text
