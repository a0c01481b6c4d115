"""Telling a file's format, and opening it through any compression."""

import bz2
import gzip
import hashlib
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal

from reportgen.errors import InputError
from reportgen.sources import limits

Format = Literal["text", "workbook", "parquet"]

_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_ZIP = b"PK\x03\x04"


def format_of(path: Path) -> Format:
    """Told from the first bytes, since exports are often misnamed."""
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
