"""Column names: cleaning them, and making them unique."""

import unicodedata

from reportgen.sources.source import ReadingNote


def clean_name(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def name_columns(header: dict[int, str]) -> tuple[list[str], list[ReadingNote]]:
    """A distinct name for each header cell, given by its position from 0."""
    typed = set(header.values())
    names: dict[str, None] = {}
    renamed = []
    copies: dict[str, int] = {}
    for position, cell in header.items():
        name = stem = cell or f"column_{position + 1}"
        while name in names or (name != cell and name in typed):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem} ({copies[stem]})"
        names[name] = None
        if name != stem:
            renamed.append(name)
    return list(names), [ReadingNote("repeated-names", {"columns": renamed})] if renamed else []
