"""Finding a file, telling its format, and opening it through any compression."""

import bz2
import glob
import gzip
import hashlib
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal

from reportgen.errors import InputError, nearest
from reportgen.sources import limits
from reportgen.sources.source import ReadingNote

Format = Literal["text", "workbook", "parquet"]

_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_ZIP = b"PK\x03\x04"
_DATE_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?(0[1-9]|1[0-2])(?:[-_.]?([0-3]\d)|(?![-_.]?\d))")


def find_file(path: Path) -> tuple[Path, list[ReadingNote]]:
    """The file itself, or the newest match if `path` is a pattern."""
    if path.is_file():
        return path, []
    if path.exists():
        raise InputError("It is not a file. Name one, or give a pattern such as exports/*.csv.")
    # The folders that exist are taken as they are, even with brackets in their names.
    folder = next(parent for parent in path.parents if parent.is_dir())
    pattern = str(path.relative_to(folder))
    if pattern == glob.escape(pattern):
        near = nearest(path.name, (entry.name for entry in folder.iterdir())) if folder == path.parent else None
        raise InputError(f"There is no such file in {path.parent}." + (f" Did you mean '{near}'?" if near else ""))
    # Excel leaves ~$ lock files beside an open workbook.
    matches = [match for match in folder.glob(pattern) if match.is_file() and not match.name.startswith(("~$", "."))]
    if not matches:
        raise InputError(f"No file in {folder} matches this pattern.")
    dates = {match: _DATE_IN_NAME.findall(str(match.relative_to(folder))) for match in matches}
    # Copying and checking out reset modification times, so a date in every name is the better witness.
    by_name = all(dates.values())
    newest = max(matches, key=lambda match: (dates[match], 0, match) if by_name else ([], match.stat().st_mtime, match))
    facts = {"pattern": pattern, "matches": len(matches), "by": "name" if by_name else "time"}
    return newest, [ReadingNote("newest-match", facts)]


def format_of(path: Path) -> Format:
    """WordedFinding from the first bytes, since exports are often misnamed."""
    start = _first_bytes(path)
    if start.startswith(b"PAR1") and b"\x15" in start:
        return "parquet"
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return "workbook"
    if start.startswith(_ZIP):
        with zipfile.ZipFile(path) as archive:
            limits.check_bytes(sum(member.file_size for member in archive.infolist()))
            if {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(archive.namelist()):
                return "workbook"
    if {".tar", ".tgz", ".zst", ".7z", ".rar", ".json", ".jsonl"} & {suffix.lower() for suffix in path.suffixes[-2:]}:
        raise InputError("This format is not read. Give CSV or other delimited text, Excel or Parquet.")
    return "text"


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    start = _first_bytes(path)
    if start.startswith(_ZIP):
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if not m.is_dir() and not re.search(r"(^|/)\.", m.filename)]
            if len(members) != 1 or members[0].flag_bits & 1:
                raise InputError("An archive must hold exactly one file, with no password. Unpack the table first.")
            with archive.open(members[0]) as stream:
                yield stream
    else:
        opener = next((opener for magic, opener in _COMPRESSIONS.items() if re.match(magic, start)), open)
        with opener(path, "rb") as stream:
            yield stream


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(8)
