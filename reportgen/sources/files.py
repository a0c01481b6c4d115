"""Telling a file's format, and opening it through any compression."""

import bz2
import codecs
import gzip
import hashlib
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TextIO

import chardet
import numpy as np

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.layout import SAMPLE_ROWS

_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_ZIP = b"PK\x03\x04"
_START = 512
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "iso-8859-1", "cp932", "gb18030")
"""With more code pages to choose from, chardet takes French and Spanish for Polish or Russian."""
_TEXT_START = rb"(?:\xef\xbb\xbf)?\s*"
_READ = {
    "Parquet": rb"PAR1.{0,3}\x15",
    "Feather": rb"ARROW1\0\0|\xff\xff\xff\xff",
    "workbook": rb"\xd0\xcf\x11\xe0",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\0",
    "SAS": rb"\0{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
    "SPSS": rb"\$FL[23]",
    "JSON lines": _TEXT_START + rb'\{\s*"[^"\n]*"\s*:',
}
_NOT_READ = {
    "a JSON array": _TEXT_START + rb"\[\s*[{\[]",
    "a web page or XML": _TEXT_START + rb"(?i:<!doctype|<html|<\?xml|<table[ >])",
    "a SQLite database, which `data.sql` reads with a query": rb"SQLite format 3",
    "an SPSS portable file, which SPSS can save as .sav": rb".{0,200}SPSS PORT FILE|.{440,480}SPSSPORT",
    "a SAS CPORT file, which SAS can save as .sas7bdat": rb"\*\*COMPRESSED\*\*",
    "a NumPy array": rb"\x93NUMPY",
    "a MATLAB file": rb"MATLAB \d",
    "an Access database": rb".{4}Standard (?:Jet|ACE) DB",
    "an ORC file": rb"ORC[\0-\x08\x0b-\x1f]|ORC\n[\0-\x1f]",
    "an Avro file": rb"Obj\x01",
    "an HDF5 file": rb"\x89HDF",
    "a pickle": rb"\x80[\x02-\x05]",
    "an R data file": rb"RD[XA]\d\n|X\n\0\0",
    "a PDF": rb"%PDF-",
    "an archive that must be unpacked first": rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar",
}


def format_of(path: Path) -> str:
    """A key of `_READ`, or "text". It is told from the first bytes, since exports are often misnamed."""
    packed = _first_bytes(path)
    if packed.startswith(_ZIP):
        with zipfile.ZipFile(path) as archive:
            limits.check_bytes(sum(member.file_size for member in archive.infolist()))
            if {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(archive.namelist()):
                return "workbook"
    start = _unpacked_start(path)
    form = next((name for name, magic in (_READ | _NOT_READ).items() if re.match(magic, start, re.DOTALL)), "text")
    if form in _NOT_READ:
        raise _not_read(form)
    if form not in ("text", "JSON lines") and not start.startswith(packed):
        raise InputError(f"It is a compressed {form} file. Unpack it first.")
    return form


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


def survey_text(path: Path, encoding: str) -> tuple[limits.Extent, str]:
    """The size, the lines and the encoding, from a quick pass that refuses a file over the limits."""
    size, lines, beyond_ascii = 0, 0, bytearray()
    with open_bytes(path) as stream:
        while chunk := stream.read(2**16):
            size += len(chunk)
            lines += int(np.count_nonzero(np.frombuffer(chunk, dtype=np.uint8) == ord("\n")))
            limits.check_bytes(size)
            limits.check_shape(lines - SAMPLE_ROWS, 1)
            if encoding == "auto" and not chunk.isascii():
                beyond_ascii += chunk
    if encoding == "auto":
        detected = chardet.detect(beyond_ascii, max_bytes=limits.MAX_BYTES, include_encodings=_ENCODINGS)
        encoding = (detected["encoding"] or "utf-8").lower()
    return limits.Extent(size, max(lines - 1, 0)), encoding


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        "".encode(codec)
    except LookupError as error:
        raise InputError(
            f"'{encoding}' is not a text encoding. Common ones are utf-8, cp1252 and utf-16.", key="data.encoding"
        ) from error
    try:
        with open_bytes(path) as raw, io.TextIOWrapper(raw, codec) as stream:
            yield stream
    except UnicodeError as error:
        if getattr(error, "reason", "") in ("truncated data", "unexpected end of data"):
            raise InputError("It seems to be cut off, in the middle of a letter. Export or copy it again.") from error
        if encoding == "utf-8" and _is_binary(_unpacked_start(path)):
            raise _not_read("a binary file") from error
        raise InputError(
            f"Line {_undecodable_line(path, codec):,} is not {encoding} text. Save the file as UTF-8, or set "
            "`data.encoding`: Excel on Windows writes cp1252, or utf-16 for Unicode text.",
            key="data.encoding",
        ) from error


def _undecodable_line(path: Path, codec: str) -> int:
    with open_bytes(path) as raw, io.TextIOWrapper(raw, codec, "replace") as stream, suppress(UnicodeError):
        return next((number for number, line in enumerate(stream, 1) if "\ufffd" in line), 1)
    return 1


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(8)


def _unpacked_start(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(_START)


def _is_binary(start: bytes) -> bool:
    """Text in UTF-16 has such bytes too, but starts with a byte order mark."""
    return not start.startswith((codecs.BOM_LE, codecs.BOM_BE)) and bool(re.search(rb"[\x02-\x08\x0e-\x19]", start))


def _not_read(what: str) -> InputError:
    return InputError(
        f"It is {what}. This format is not read as a table. Give CSV or other delimited text, Excel, Parquet, Feather, "
        "JSON lines, Stata, SAS or SPSS."
    )
