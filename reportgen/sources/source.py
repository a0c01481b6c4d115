"""What is known of where a table came from, and of how it was read."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class ReadingNote:
    """One inference about the file, or something set aside. It is worded in templates/reading.j2."""

    code: str
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Source:
    name: str
    """Safe to show: the name of a file, a folder of parts, a query's table or a built-in table, or "DataFrame"."""
    sha256: str
    rows: int
    notes: tuple[ReadingNote, ...] = ()
    modified: datetime | None = None
