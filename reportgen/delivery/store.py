"""The output directory: the latest report, and the runs before it."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from reportgen.delivery.files import not_ours, write_atomically, write_synced, writing_to
from reportgen.delivery.ownership import CHECKSUMS, Checksums, Owner, checksums_with, owner_of
from reportgen.delivery.retention import retire_old_runs
from reportgen.errors import InputError
from reportgen.history.runs import RECORD, REPORTS, ROWS, History, Record, Runs, encode

LOCK = ".reportgen.lock"
STAGING = ".reportgen.staging"
REPLACED = ".reportgen.replaced"
LOCK_WAIT_SECONDS = 900  # the holder may be waiting for a slow mail server


@dataclass(frozen=True)
class Published:
    run: Path
    """The run's folder."""
    paths: list[Path]
    """The latest files, at the top of the directory."""
    warnings: list[str]
    """Tidying that was not done, in sentences for the terminal. The report is whole all the same."""


class Store:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.runs = Runs(directory / "runs")

    def check_writable(self, names: Iterable[str] = ()) -> None:
        """Raise InputError now rather than after the fitting, if these files cannot be written. Makes nothing."""
        with writing_to(self.directory):
            for folder in (self.directory, self.runs.folder):
                nearest = next(path for path in (folder, *folder.parents) if path.is_symlink() or path.exists())
                with tempfile.TemporaryFile(dir=nearest, buffering=0) as probe:
                    probe.write(b"?")
                    os.fsync(probe.fileno())
            for name in REPORTS:
                if (self.directory / name).is_dir():
                    raise IsADirectoryError(f"{name} in it is a folder")
            self._refuse_users_files(names)

    def history(self) -> History:
        """The stored runs. What a record holds is shared between calls: do not change it."""
        return self.runs.history()

    def publish(self, files: dict[str, bytes], record: Record, keep_runs: int | None = None) -> Published:
        """Add a run to the history and make it the latest."""
        if not files.keys() <= {*REPORTS, ROWS}:
            raise ValueError(f"a run's files are among {REPORTS} and {ROWS}, not {list(files)}")
        with self.locked(), writing_to(self.directory), self._staging() as staging:
            self._make_way_for(files)
            # Every byte is written before anything is moved, so a full disk changes nothing.
            (staging / "run").mkdir()
            write_synced(staging / "run" / RECORD, encode(record))
            for name, content in files.items():
                if name != ROWS:
                    write_synced(staging / "run" / name, content)
                write_synced(staging / name, content)  # a copy, not a link: editing it must not edit the history
            write_synced(staging / CHECKSUMS, checksums_with(files, self.directory))

            self.runs.folder.mkdir(exist_ok=True)
            run = (staging / "run").rename(self.runs.folder / self.runs.next_name())
            (staging / CHECKSUMS).replace(self.directory / CHECKSUMS)
            paths = [(staging / name).replace(self.directory / name) for name in files]

            warnings = []
            try:
                warnings += self._remove_stale([name for name in REPORTS if name not in files])
                warnings += [] if ROWS in files else self._remove_stale_rows()
                if keep_runs:
                    retire_old_runs(self.runs, record.get("series", ""), keep_runs, staging)
            except (OSError, InputError) as error:
                warnings.append(f"Old files in {self.directory} were not removed. {error}")
        return Published(run, paths, warnings)

    def write(self, name: str, content: bytes) -> Path:
        """Write a file that is no part of a run, such as an index page. The caller holds the lock."""
        with writing_to(self.directory):
            self._make_way_for([name])
            write_atomically(self.directory / CHECKSUMS, checksums_with({name: content}, self.directory))
        write_atomically(self.directory / name, content)
        return self.directory / name

    def discard(self, name: str) -> None:
        """Remove such a file, if it is ours."""
        with writing_to(self.directory):
            if owner_of(self.directory / name, self.runs) is not Owner.USER:
                self._make_way_for([name])
                (self.directory / name).unlink(missing_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The system frees the lock when its holder dies, so none is ever left behind."""
        lock = FileLock(self.directory / LOCK, timeout=LOCK_WAIT_SECONDS)
        with writing_to(self.directory):
            self.directory.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise InputError(
                    f"Another run has been writing to {self.directory} for {LOCK_WAIT_SECONDS // 60} minutes. "
                    "Stop it, or choose another directory with --out."
                ) from None
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def _staging(self) -> Iterator[Path]:
        staging = self.directory / STAGING
        if staging.exists():  # left by a run that was killed
            shutil.rmtree(staging)
        staging.mkdir()
        try:
            yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def _refuse_users_files(self, names: Iterable[str]) -> None:
        paths = [self.directory / name for name in names]
        if theirs := [str(path) for path in paths if owner_of(path, self.runs) is Owner.USER]:
            raise not_ours(theirs)

    def _make_way_for(self, names: Collection[str]) -> None:
        """Raise InputError for a file of the user's. Keep a copy of one that may hold an edit."""
        self._refuse_users_files(names)
        for path in (self.directory / name for name in names):
            if owner_of(path, self.runs) is Owner.PROBABLY_REPORTGEN:
                write_atomically(self.directory / REPLACED / f"{self.runs.next_name()}-{path.name}", path.read_bytes())

    def _remove_stale(self, names: list[str]) -> list[str]:
        """Remove the formats that this run did not write, where the history has them. Returns warnings."""
        warnings = []
        for path in (self.directory / name for name in names):
            if not path.is_file():
                continue
            if self.runs.hold_copy_of(path):
                path.unlink()
            else:
                warnings.append(f"{path} is not from this run. It was left in place, as the history has no copy of it.")
        return warnings

    def _remove_stale_rows(self) -> list[str]:
        """An earlier run's list would be taken for this run's. Returns a warning if someone has edited it."""
        path = self.directory / ROWS
        if ROWS not in Checksums.read(self.directory).sha256:  # we never wrote one here
            return []
        self.discard(ROWS)
        return [f"{path} is not from this run. It was left in place, as it has been edited."] if path.exists() else []
