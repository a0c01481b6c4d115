"""Fetching a file, or the parts of a table, from an object store or a URL through fsspec."""

import glob
from datetime import datetime
from email.utils import parsedate_to_datetime
from pathlib import Path, PurePosixPath
from typing import Any

from reportgen.config.locations import Url
from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.extras import require
from reportgen.sources.finding import TABLE_LOGS, File, Found, among_matches, parts_among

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
        _copy(store, {origins[file.path]: folder / file.path for file in found.files}, url.is_web)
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
    # Escaping a signed link again would break its signature.
    return {"client_kwargs": {"timeout": timeout, "trust_env": True}, "encoded": "%" in url.with_secrets}


def _find(store: Any, path: str, url: Url) -> tuple[Found, dict[PurePosixPath, str]]:
    """The files, and the address of each in the store."""
    if url.is_web or not (glob.has_magic(path) or store.isdir(path)):
        file = _file(PurePosixPath("table"), store.info(path))
        return Found(url.name, [file], []), {file.path: path}
    steps = path.rstrip("/").split("/")
    fixed = next((place for place, step in enumerate(steps) if glob.has_magic(step)), len(steps))
    root, pattern = "/".join(steps[:fixed]), "/".join(steps[fixed:])
    listing = store.find(root, detail=True)
    origins = {PurePosixPath(name.removeprefix(root).lstrip("/")): name for name in listing if not name.endswith("/")}
    # An object's key may hold .., which on a disk would lead out of the folder.
    files = [_file(below, listing[name]) for below, name in origins.items() if ".." not in below.parts]
    if not pattern:
        return Found(steps[-1], parts_among(files), []), origins
    wanted = {*(name.removeprefix(root).strip("/") for name in store.glob(path)), *TABLE_LOGS}
    matches: dict[PurePosixPath, list[File]] = {}
    for file in files:
        for match in (file.path, *file.path.parents):
            if str(match) in wanted:
                matches.setdefault(match, []).append(file)
    return among_matches(steps[fixed - 1], pattern, matches), origins


def _file(path: PurePosixPath, details: dict[str, Any]) -> File:
    modified = next((details[key] for key in _TIME_KEYS if details.get(key)), None)
    if isinstance(modified, str):
        modified = parsedate_to_datetime(modified) if modified.endswith("GMT") else None
    return File(path, details.get("size") or 0, modified.timestamp() if isinstance(modified, datetime) else modified)


def _copy(store: Any, targets: dict[str, Path], streaming: bool) -> None:
    size = 0
    for origin, target in targets.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        with store.open(origin, **({"block_size": 0} if streaming else {})) as stream, target.open("wb") as copy:
            while chunk := stream.read(_CHUNK):
                size += len(chunk)
                limits.check_bytes(size)  # a server need not say the size beforehand
                copy.write(chunk)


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
