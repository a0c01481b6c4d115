"""Writing files so that a reader sees the old content or the new, never a part."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from reportgen.errors import InputError


@contextmanager
def writing_to(place: Path) -> Iterator[None]:
    """Turn a full disk, a missing permission or the like into a message for the user."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write to {place}: {error.strerror or error}. "
            "Check its permissions and free space, or choose another directory with --out."
        ) from error


def write_synced(path: Path, data: bytes) -> None:
    """Some file systems report a full disk only when asked to sync."""
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def write_atomically(path: Path, data: bytes, mode: int | None = None) -> None:
    """Make or replace `path` in one step, or raise InputError and leave it as it was. `mode` is its permissions."""
    # Not tempfile, whose files only their owner may read: reports are often served or shared.
    draft = path.with_name(f".{path.name}.{uuid4().hex}.tmp")
    with writing_to(path):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if mode is not None:
                draft.touch()
                draft.chmod(mode)
            write_synced(draft, data)
            draft.replace(path)
        finally:
            with suppress(OSError):
                draft.unlink()


def not_ours(paths: list[str]) -> InputError:
    return InputError(
        f"reportgen replaces only files that it wrote and that nobody has edited, and so not {' or '.join(paths)}. "
        "Move or rename what you want to keep, or choose another directory with --out."
    )
