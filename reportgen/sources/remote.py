"""Fetching a file, or the parts of a table, from an object store or a URL through fsspec."""

import glob
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from typing import Any

from reportgen.config.locations import Url
from reportgen.config.private_text import holds_token
from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.extras import require
from reportgen.sources.finding import Found, by_pattern, in_folder
from reportgen.sources.listing import File

# fsspec has others that chain file systems or run programs, which a config must not be able to do.
SCHEMES = (
    "http",
    "https",
    "s3",
    "s3a",
    "gs",
    "gcs",
    "az",
    "abfs",
    "abfss",
    "ftp",
    "sftp",
    "smb",
    "hdfs",
    "file",
    "memory",
)
_SILENT_SECONDS = 300
_CHUNK = 2**22
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_TRY_AGAIN = "Run it again, or check the server."
_TIME_KEYS = ("LastModified", "last_modified", "mtime", "Last-Modified")


def download(url: Url, folder: Path) -> Found:
    """Copy the table's files into `folder`."""
    if url.scheme not in SCHEMES or "::" in url.with_secrets:
        raise InputError(f"A URL must start with one of {', '.join(SCHEMES)}. A database goes under `data.sql`.")
    fsspec = require("fsspec", "remote", "a URL")
    try:
        # A fresh instance, since a cached one would remember the listing of an earlier audit.
        store, path = fsspec.core.url_to_fs(url.with_secrets, skip_instance_cache=True, **_options(url))
        found, origins = _find(store, path, url)
        limits.check_bytes(sum(file.size for file in found.files))
        size = 0
        for file, origin in zip(found.files, origins, strict=True):
            (folder / file.path).parent.mkdir(parents=True, exist_ok=True)
            with (folder / file.path).open("wb") as copy:
                for chunk in _content(store, origin, file.size, url.is_web):
                    size += copy.write(chunk)
                    limits.check_bytes(size)  # a server need not say the size beforehand
        return found
    except (InputError, MemoryError):
        raise
    except ImportError:
        from fsspec.registry import known_implementations

        message = f"A package is missing. {known_implementations[url.scheme].get('err', 'Install it for this store')}."
    except Exception as error:  # each store has errors of its own, and they quote the URL with its secrets
        message = _cause(error)
    raise InputError(message)


def _options(url: Url) -> dict[str, Any]:
    if not url.is_web:
        return {}
    timeout = require("aiohttp", "remote", "a URL").ClientTimeout(
        sock_connect=_SILENT_SECONDS, sock_read=_SILENT_SECONDS
    )
    client = {
        "timeout": timeout,
        "trust_env": True,
        "requote_redirect_url": False,  # escaping a signed link again would break its signature
        "auto_decompress": False,  # aiohttp does not notice that a compressed stream is unfinished
        "headers": {"Accept-Encoding": "identity"},
    }
    return {"client_kwargs": client, "encoded": "%" in url.with_secrets}


def _find(store: Any, path: str, url: Url) -> tuple[Found, list[str]]:
    """The files, and the address of each in the store."""
    # One object is asked for by its name, since a reader may lack the right to list its bucket.
    if url.is_web or not glob.has_magic(path):
        details = store.info(path)
        if details["type"] != "directory" and (url.is_web or not path.endswith("/")):
            return Found(url.name, [_file(PurePosixPath("table"), details)], []), [path]
    steps = path.rstrip("/").split("/")
    fixed = next((place for place, step in enumerate(steps) if glob.has_magic(step)), len(steps))
    folder, pattern = _StoreFolder(store, "/".join(steps[:fixed])), "/".join(steps[fixed:])
    found = by_pattern(folder, pattern) if pattern else in_folder(folder)
    return found, [folder.address(file.path) for file in found.files]


@dataclass
class _StoreFolder:
    """A `Folder` that is listed once."""

    store: Any
    root: str

    def __post_init__(self) -> None:
        self._below: dict[PurePosixPath, list[File]] = defaultdict(list)
        for name, details in self.store.find(self.root, detail=True).items():
            path = self._relative(name)
            # An object's key may hold .., which on a disk would lead out of the folder.
            if not name.endswith("/") and ".." not in path.parts:
                for place in (path, *path.parents):
                    self._below[place].append(_file(path, details))

    @property
    def name(self) -> str:
        last = self.root.rpartition("/")[2]
        return "the folder" if holds_token(last) else last

    def address(self, path: PurePosixPath) -> str:
        return f"{self.root}/{path}"

    def matches(self, pattern: str) -> list[PurePosixPath]:
        return [path for path in map(self._relative, self.store.glob(f"{self.root}/{pattern}")) if path in self._below]

    def files_at(self, path: PurePosixPath) -> list[File]:
        return self._below.get(path, [])

    def entries(self, path: PurePosixPath) -> list[File]:
        """A store's folder has no time of its own, so it gets that of its newest file."""
        files = sorted(self.files_at(path), key=lambda file: file.modified or 0)
        by_entry = {path / file.path.parts[len(path.parts)]: file for file in files if file.path != path}
        return [replace(file, path=entry) for entry, file in by_entry.items()]

    def read(self, path: PurePosixPath) -> bytes:
        return self.store.cat_file(self.address(path))

    def has_at_or_above(self, pattern: str) -> bool:
        root, first_step = PurePosixPath(self.root), pattern.partition("/")[0]
        for place in (root, *root.parents[:-1]):
            with suppress(PermissionError):  # a reader's rights often end at the table's own folder
                if self.store.exists(f"{place}/{first_step}") and self.store.glob(f"{place}/{pattern}"):
                    return True
        return False

    def _relative(self, name: str) -> PurePosixPath:
        return PurePosixPath(name.removeprefix(self.root).lstrip("/"))


def _file(path: PurePosixPath, details: dict[str, Any]) -> File:
    modified = next((details[key] for key in _TIME_KEYS if details.get(key)), None)
    if isinstance(modified, str):
        modified = parsedate_to_datetime(modified) if modified.endswith("GMT") else None
    return File(path, details.get("size") or 0, modified.timestamp() if isinstance(modified, datetime) else modified)


def _content(store: Any, origin: str, announced: int, is_web: bool) -> Iterator[bytes]:
    """All of the file, or an error."""
    with store.open(origin, **({"block_size": 0} if is_web else {})) as stream:
        chunks = iter(lambda: stream.read(_CHUNK), b"")
        coding = stream.r.headers.get("Content-Encoding", "").lower() if is_web else ""
        if is_web and stream.r.status == HTTPStatus.PARTIAL_CONTENT:
            raise InputError(f"The server sent only a part of it. {_TRY_AGAIN}")
        if coding in ("br", "zstd"):
            raise InputError(f"The server sent it compressed with {coding}, although it was asked not to.")
        size = 0
        for chunk in _unpacked(chunks) if coding in ("gzip", "x-gzip", "deflate") else chunks:
            size += len(chunk)
            yield chunk
    if size < announced:
        raise InputError(f"The transfer ended after {size:,} of its {announced:,} bytes. {_TRY_AGAIN}")


def _unpacked(chunks: Iterator[bytes]) -> Iterator[bytes]:
    packing = zlib.decompressobj(_GZIP_OR_ZLIB)
    for chunk in chunks:
        while chunk:
            packing = zlib.decompressobj(_GZIP_OR_ZLIB) if packing.eof else packing  # gzip may have several members
            yield packing.decompress(chunk, _CHUNK)
            chunk = packing.unused_data if packing.eof else packing.unconsumed_tail
    yield packing.flush()
    if not packing.eof:
        raise InputError(f"The transfer ended before the end of the compressed stream. {_TRY_AGAIN}")


def _cause(error: BaseException) -> str:
    """In our own words, from the kind of error alone."""
    root = error.__cause__ or error
    if status := getattr(root, "status", None):
        return f"The server answered with status {status}. Check the address, and that its login or token is valid."
    if isinstance(error, PermissionError) or "Credentials" in type(root).__name__:
        return "Access was refused, or no credentials were found. Set them in the environment."
    if isinstance(error, FileNotFoundError) and "Conn" not in type(root).__name__:
        return "There is no such file. Check the address."
    return f"The connection or the transfer failed ({type(root).__name__}). Check the address and the network."
