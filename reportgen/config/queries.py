"""What may be shown of a SQL query. Its literals and comments may name people, and dialects quote them differently."""

import re

_PLAIN_START = re.compile(r"(?:[^\W\d]\w*|[\s*,.()=<>!+;])*")
"""Words and operators, of which none opens a literal or a comment in any dialect."""
_TOWARDS_TABLE = re.compile(
    r"""
    --[^\n]* | /\*(?:(?!/\*).)*?\*/ | \bdistinct\s+from\b
    | (?<!q)'(?!'')[^'\\]*' | "(?!"")[^"\\]*" | `[^`\\]*` | \[[^]['"]*]  # these end alike in every dialect
    | (?P<unsure>['"`$\#[] | /[*/])
    | \bfrom\s+(?:[\w"`[\]-]+\.)*["`[]?(?P<table>[^\W\d]\w*)(?!\w|["`]?\s*\))
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def plain_start(query: str) -> str:
    """The query up to its first number, quote or comment."""
    start = _PLAIN_START.match(query)
    assert start, "it may be empty"
    return start[0]


def without_literals(name: str, query: str) -> str:
    """A column's name. SQLite and MySQL name an expression that has no alias by its text, literals included."""
    is_expression = re.search(r"[^\w ]", name) and re.search(rf"""(?<!["`['\w]){re.escape(name)}""", query)
    return f"{plain_start(name)}..." if is_expression and plain_start(name) != name else name


def first_table(query: str) -> str | None:
    """None if it could lie within a literal or a comment."""
    found = next((match for match in _TOWARDS_TABLE.finditer(query) if match.lastgroup), None)
    return found["table"] if found else None
