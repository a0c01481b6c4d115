"""Which files at the top of an output directory are ours to replace. One that the user has edited is not."""

import json
import re
import zlib
from contextlib import suppress
from enum import Enum, auto
from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel

from reportgen.history.runs import Runs

CHECKSUMS = ".reportgen.checksums"
MAX_INFLATED_BYTES = 50_000_000

_HEAD = rb'<!DOCTYPE html>\n<html lang="en">\n<head>\n'
_SHAPES = {
    "report.html": _HEAD + rb'.{,400}<meta name="generator" content="reportgen">\n.*</(footer|main)>\n</body>\n</html>',
    "report.json": rb'\{\n "format_version": \d+,\n "title": .*\n "provenance": \{\n.*\n \}\n\}\n',
    "report.pdf": rb"%PDF-.*\n%%EOF\n",
    "report.eml": rb"X-Mailer: reportgen\r\n.*==--\r\n",
    "index.html": _HEAD + rb".{,400}<title>Audits of .*</style>\n</head>\n<body>\n<main>\n[^\n]*\n<h1>Audits</h1>\n"
    rb'(<table class="text">\n.*</table>|<p class="lead">.*</article>\n)\n</main>\n</body>\n</html>',
}
_CREATED = re.compile(rb'"created": "[^"]*"|\d{4}, \d\d:\d\d UTC')


class Owner(Enum):
    NOBODY = auto()
    REPORTGEN = auto()
    PROBABLY_REPORTGEN = auto()
    """It looks as we write it, but there is neither a checksum nor a copy to show that it was not edited."""
    USER = auto()


class Checksums(BaseModel):
    format_version: int = 1
    sha256: dict[str, list[str]] = {}
    """For each file, of what we last wrote and of what that replaced, since a run can be killed between the two."""

    @classmethod
    def read(cls, directory: Path) -> "Checksums":
        with suppress(OSError, ValueError):
            return cls.model_validate_json((directory / CHECKSUMS).read_bytes())
        return cls()


def checksums_with(files: dict[str, bytes], directory: Path) -> bytes:
    """The content of the CHECKSUMS file, to be stored before `files` replace their forerunners."""
    checksums = Checksums.read(directory)
    for name, content in files.items():
        versions = [(directory / name).read_bytes(), content] if (directory / name).exists() else [content]
        checksums.sha256[name] = [sha256(version).hexdigest() for version in versions]
    return json.dumps(checksums.model_dump(), indent=1).encode() + b"\n"


def owner_of(path: Path, runs: Runs) -> Owner:
    if not path.is_file():
        return Owner.USER if path.is_symlink() or path.exists() else Owner.NOBODY
    content = path.read_bytes()
    known = Checksums.read(path.parent).sha256.get(path.name, [])
    if sha256(content).hexdigest() in known or runs.hold_copy_of(path):
        return Owner.REPORTGEN
    # Release 0.1.0 kept no checksums.
    if not known and _has_our_shape(path.name, content) and not _is_edit_of_stored_run(path.name, content, runs):
        return Owner.PROBABLY_REPORTGEN
    return Owner.USER


def _has_our_shape(name: str, content: bytes) -> bool:
    if name not in _SHAPES or not re.fullmatch(_SHAPES[name], content, re.DOTALL):
        return False
    if name != "report.pdf":
        return True
    # An annotation is appended with an end mark of its own, and a program that saves the file anew names itself.
    packed = re.search(rb"/Type /ObjStm[^\n]*\nstream\n", content)
    with suppress(zlib.error):
        objects = zlib.decompressobj().decompress(content[packed.end() :], MAX_INFLATED_BYTES) if packed else b""
        return content.count(b"%%EOF") == 1 and b"/Creator (reportgen)" in objects and b"(WeasyPrint " in objects
    return False


def _is_edit_of_stored_run(name: str, content: bytes, runs: Runs) -> bool:
    """The latest run has other bytes under this name, and was made at the same time."""
    latest = [runs.folder / run / name for run in runs.names()[-1:]]
    return any(path.is_file() and _created(path.read_bytes()) == _created(content) for path in latest)


def _created(content: bytes) -> bytes | None:
    match = _CREATED.search(content)
    return match and match[0]
