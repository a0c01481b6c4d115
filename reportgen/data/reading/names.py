"""Column names: making them unique, and checking those that the config uses."""

import unicodedata
from collections.abc import Collection, Iterable

from reportgen.config.data import DataConfig
from reportgen.data.table import ReadingNote
from reportgen.errors import InputError, suggestion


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


def check_names(config: DataConfig, names: Collection[str], has_header: bool) -> None:
    used: dict[str, Iterable[str | None]] = {
        "target": [config.target],
        "id": [config.id],
        "group": [config.group],
        "time": [config.time],
        "drop": config.drop,
        "sensitive": config.sensitive,
        "unify": config.unify,
        "types": config.types,
        "missing": config.missing if isinstance(config.missing, dict) else [],
    }
    for key, wanted in used.items():
        for name in wanted:
            if name is None or name in names:
                continue
            advice = suggestion(name, names)
            if not has_header and not config.columns:
                advice += (
                    " No header was found, so columns are named by position."
                    " If the first row holds the names, set `data.header: true`."
                )
            raise InputError(f"There is no column named '{name}'. {advice}", key=f"data.{key}")
