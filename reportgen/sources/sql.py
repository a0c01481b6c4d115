"""Reading the result of a query through SQLAlchemy. Nothing is committed, and no message quotes a password."""

import re
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from reportgen.config.locations import SqlSource, from_environment
from reportgen.errors import InputError
from reportgen.sources.cells import Sheet
from reportgen.sources.extras import require
from reportgen.sources.records import BATCH_ROWS, sheet_of_rows


def read_sql(source: SqlSource) -> tuple[Sheet, datetime | None]:
    """The rows, and when the database last changed if it is a file."""
    sqlalchemy = require("sqlalchemy", "sql", "a database")
    address = source.address()
    password = source.password_env and from_environment(source.password_env, "data.sql.password_env")
    try:
        url = sqlalchemy.make_url(_with_driver(address.with_secrets))
        url = url.set(password=password) if password else url
        modified = _last_change(url.database) if url.get_backend_name() == "sqlite" else None
        with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect() as connection:
            return _fetch(connection, source.query), modified
    except (InputError, MemoryError):
        raise
    except ImportError as error:
        message = f"The database's driver is missing. Install the package that provides `{error.name}`."
    except Exception as error:  # each driver has errors of its own, and raises plain ones for a URL that it dislikes
        said = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
        message = f"The database or its driver says: {_without(said, [*address.secrets, password or ''])}"
    # Raised out here, so that the driver's error does not travel along as its context.
    raise InputError(message)


def _with_driver(url: str) -> str:
    """Hosts hand out postgres://, which SQLAlchemy refuses, and its default driver depends on its version."""
    driver = "psycopg2" if find_spec("psycopg2") and not find_spec("psycopg") else "psycopg"
    return re.sub("^postgres(?:ql)?://", f"postgresql+{driver}://", url)


def _fetch(connection: Any, query: str) -> Sheet:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("pragma query_only = on")
    # Streaming lets a limit stop a huge result before it is all in memory.
    connection = connection.execution_options(stream_results=True, no_parameters=True, postgresql_readonly=True)
    result = connection.exec_driver_sql(query)
    if not result.returns_rows:
        raise InputError("The query gives no table. It must be one SELECT.", key="data.sql.query")
    return sheet_of_rows(list(result.keys()), result.partitions(BATCH_ROWS))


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
