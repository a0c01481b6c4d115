"""A folder on this disk or in a store, as the search for a table's files sees it."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Protocol
from urllib.parse import unquote

_PART_NAMES = (
    r"^\d{8}_\d{6}_\d{5}_\w{5}(?!\d)",  # Trino, Athena
    r"(?<![a-z])(?:part|chunk|shard)[-_.]?(?:[mr]-)?(?!(?:19|20)\d\d)(?=\d)",  # Spark, Dask, Redshift
    r"^0\d{5}_\d+",  # Hive
    r"(?=\d+[-_ ]?of[-_ ]?(?!(?:19|20)\d\d\b)\d)",  # Beam, Hugging Face
    r"^data_(?=\d{1,3}\.)",  # DuckDB
    r"^data_\d+_\d+_\d\d?(?=\.)",  # Snowflake
    r"(?=0{9}\d{3})",  # BigQuery
    r"^[0-9a-f]{32}(?:-\d+)?\.parquet",  # pyarrow
)
_NUMBER_OF_TOTAL = r"(?P<number>\d*)(?:[-_ ]?of[-_ ]?(?P<total>\d+))?"
_PART_NAME = re.compile(rf"(?:{'|'.join(_PART_NAMES)}){_NUMBER_OF_TOTAL}", re.IGNORECASE)
_PARQUET_ENDINGS = (".parquet", ".parq", ".pq")
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    """From the folder in which the search began."""
    size: int
    modified: float | None

    @property
    def partition(self) -> dict[str, str]:
        """The columns that folders such as year=2024 stand for."""
        pairs = (folder.split("=", 1) for folder in self.path.parent.parts if "=" in folder)
        return {unquote(name): "" if value == _HIVE_NULL else unquote(value) for name, value in pairs}

    @property
    def part_name(self) -> re.Match[str] | None:
        """Where the name shows that the file is a part. It may give the part's `number` and their `total`."""
        return _PART_NAME.search(self.path.name)

    @property
    def is_part(self) -> bool:
        return bool(self.partition or self.part_name)

    @property
    def is_parquet(self) -> bool:
        return self.path.suffix.lower() in _PARQUET_ENDINGS


class Folder(Protocol):
    """All paths start from the folder."""

    @property
    def name(self) -> str: ...

    def matches(self, pattern: str) -> list[PurePosixPath]:
        """The files and folders that match."""

    def files_at(self, path: PurePosixPath) -> list[File]:
        """The file itself, or all the files below the folder."""

    def entries(self, path: PurePosixPath) -> list[File]:
        """The files and folders directly inside this one."""

    def read(self, path: PurePosixPath) -> bytes: ...

    def has_at_or_above(self, pattern: str) -> bool:
        """Whether the pattern matches anything in the folder, or in one of the folders that it lies in."""


@dataclass(frozen=True)
class LocalFolder:
    root: Path

    @property
    def name(self) -> str:
        return self.root.name

    def matches(self, pattern: str) -> list[PurePosixPath]:
        return [PurePosixPath(match.relative_to(self.root)) for match in self.root.glob(pattern)]

    def files_at(self, path: PurePosixPath) -> list[File]:
        if not (self.root / path).is_dir():
            return [self._listed(path)]
        # Not `rglob`, which passes over linked and unreadable folders without a word.
        return [file for entry in self.entries(path) for file in self.files_at(entry.path)]

    def entries(self, path: PurePosixPath) -> list[File]:
        return [self._listed(path / entry.name) for entry in (self.root / path).iterdir()]

    def read(self, path: PurePosixPath) -> bytes:
        return (self.root / path).read_bytes()

    def has_at_or_above(self, pattern: str) -> bool:
        root = self.root.resolve()
        return any(any(folder.glob(pattern)) for folder in (root, *root.parents))

    def _listed(self, path: PurePosixPath) -> File:
        entry = self.root / path
        status = entry.stat() if entry.exists() else entry.lstat()
        return File(path, status.st_size, status.st_mtime)


def without_partition_values(text: str, column: str = "") -> str:
    """The value in a folder such as illness=flu is a cell. Without a `column`, those of all columns are hidden."""
    return re.sub(rf"(?i)({re.escape(column)}=)[^/]*/", r"\1.../", text)


def is_hidden(path: PurePosixPath) -> bool:
    """As Spark and pyarrow have it: _SUCCESS, .crc files and a _backup folder. Also an open workbook's ~$ file."""
    return any(step.startswith((".", "~$")) or (step.startswith("_") and "=" not in step) for step in path.parts)
