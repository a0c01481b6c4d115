"""What is known of where a table came from, and of how it was read."""

from collections.abc import Iterable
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


def facts_of(notes: Iterable[ReadingNote], code: str) -> dict[str, Any]:
    """Empty if there is no such note."""
    return next((note.facts for note in notes if note.code == code), {})


def add_note(notes: list[ReadingNote], note: ReadingNote) -> None:
    """Notes that count rows or lines add up, and any other is kept once."""
    count = next((fact for fact in ("rows", "lines") if fact in note.facts), None)
    if count and (earlier := facts_of(notes, note.code)):
        notes[notes.index(ReadingNote(note.code, earlier))] = ReadingNote(
            note.code, earlier | {count: earlier[count] + note.facts[count]}
        )
    elif note not in notes:
        notes.append(note)
