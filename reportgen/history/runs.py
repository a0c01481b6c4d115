"""The layout of `runs/`: how a run is named, and how its record is written and read."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from pydantic_core import from_json

FORMAT_VERSION = 1
RECORD = "record.json"
REPORTS = ("report.html", "report.pdf", "report.json")
ROWS = "rows.csv"
"""Written beside the latest report only. It names rows, so no run's folder holds it and no message can attach it."""

Record = dict[str, Any]

_RUN_NAME = re.compile(r"\d{8}T\d{6}\.\d{3}Z")


@dataclass(frozen=True)
class History:
    records: list[Record]
    """Oldest first, each with the name of its folder under `run`."""
    damaged: list[str]
    """The records that were skipped, as paths from the output directory."""
    directory: Path = Path()
    """The output directory."""


class Runs:
    """The folder that holds one folder a run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # The comparison, the retention and the email each read the history; a file is parsed once.
        self._parsed: dict[tuple[str, int, int], Record | None] = {}

    def names(self) -> list[str]:
        """Oldest first. Whatever else the folder holds is not ours."""
        return sorted(path.name for path in self.folder.glob("*Z") if _started(path.name))

    def next_name(self) -> str:
        """The time now, or just after the last run if the clock stands still or was set back."""
        moment = datetime.now(UTC)
        if names := self.names():
            moment = max(moment, datetime.fromisoformat(names[-1]) + timedelta(milliseconds=1))
        return f"{moment:%Y%m%dT%H%M%S}.{moment.microsecond // 1000:03}Z"

    def history(self) -> History:
        records, damaged = [], []
        for name in self.names():
            if record := self._record(name):
                records.append({**record, "run": name})
            elif (self.folder / name).exists():  # else another process's retention has just removed it
                damaged.append(f"{self.folder.name}/{name}/{RECORD}")
        return History(records, damaged, self.folder.parent)

    def hold_copy_of(self, path: Path) -> bool:
        """Whether some run has a file of the same name and content."""
        content = path.read_bytes()
        for name in reversed(self.names()):
            stored = self.folder / name / path.name
            with suppress(OSError):
                if stored.stat().st_size == len(content) and stored.read_bytes() == content:
                    return True
        return False

    def _record(self, name: str) -> Record | None:
        path = self.folder / name / RECORD
        try:
            status = path.stat()
            key = (name, status.st_mtime_ns, status.st_size)
            if key not in self._parsed:
                self._parsed[key] = _decode(path.read_bytes())
        except OSError:
            return None
        return self._parsed[key]


def encode(record: Record) -> bytes:
    text = json.dumps({**record, "format_version": FORMAT_VERSION}, separators=(",", ":"), ensure_ascii=False)
    return text.encode(errors="replace") + b"\n"  # a file's name can hold what UTF-8 cannot


def _decode(content: bytes) -> Record | None:
    try:
        record = from_json(content)  # twice as fast as `json` on the numbers that fill a record
    except ValueError:
        return None
    known = isinstance(record, dict) and record.get("format_version") in range(1, FORMAT_VERSION + 1)
    return record if known else None


def _started(name: str) -> datetime | None:
    try:
        return datetime.fromisoformat(name) if _RUN_NAME.fullmatch(name) else None
    except ValueError:
        return None


def report_names(formats: Iterable[str], rows: bool = False) -> list[str]:
    return [f"report.{kind}" for kind in formats] + [ROWS] * rows
