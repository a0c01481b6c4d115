"""From a path to the files of one table: a file, the parts in a folder, or the newest export that a pattern matches."""

import glob
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from reportgen.errors import InputError, nearest
from reportgen.sources.source import ReadingNote

_TIME_IN_NAME = r"[-_.T ]?(?!00\d\d\D)(\d\d(?:[-_.:]?\d\d)+)"  # 0001 is the number of a part
_DATE_IN_NAME = re.compile(
    rf"(?<!\d)((?:19|20)\d\d)[-_.]?(0[1-9]|1[0-2])(?:[-_.]?([0-3]\d)(?:{_TIME_IN_NAME})?|(?![-_.]?\d))"
)
_PART_NAMES = (
    r"(?<![a-z])(?:part|chunk|shard)[-_.]?(?:[mr]-)?(?!(?:19|20)\d\d)\d",  # Spark, Dask, Redshift
    r"^0\d{5}_\d",  # Hive
    r"\d+-of-\d",  # Beam, Hugging Face
    r"^data_\d_\d_\d\d?\.",  # Snowflake
    r"0{9}\d{3}",  # BigQuery
    r"^[0-9a-f]{32}(?:-\d+)?\.parquet",  # pyarrow
)
_PART_NAME = re.compile("|".join(_PART_NAMES), re.IGNORECASE)
_HIDDEN = re.compile(r"~\$|\.|_(?:SUCCESS|temporary|(?:common_|spark_)?metadata|committed|started|manifest|delta_log)")
_PARQUET_ENDINGS = (".parquet", ".parq", ".pq")
TABLE_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi"}
_HIVE_GAP = "__HIVE_DEFAULT_PARTITION__"
_ONE_EXPORT_SECONDS = 60
"""Files that were written this close together may be the parts of one export."""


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
        return {unquote(name): "" if value == _HIVE_GAP else unquote(value) for name, value in pairs}

    @property
    def is_part(self) -> bool:
        return bool(self.partition or _PART_NAME.search(self.path.name))

    @property
    def is_parquet(self) -> bool:
        return self.path.suffix.lower() in _PARQUET_ENDINGS

    @property
    def is_hidden(self) -> bool:
        """Such as Spark's _SUCCESS and .crc files, and the ~$ lock file beside an open workbook."""
        return any(_HIDDEN.match(step) for step in self.path.parts)

    @property
    def holds_rows_of_a_table(self) -> bool:
        return bool(self.size) and not self.is_hidden and (self.is_part or self.is_parquet)


@dataclass(frozen=True)
class Found:
    name: str
    files: list[File]
    notes: list[ReadingNote]

    @property
    def in_parts(self) -> bool:
        return len(self.files) > 1 or bool(self.files[0].partition)


def find_local(path: Path) -> tuple[Path, Found]:
    """The folder from which the files' paths start, and the files."""
    if path.is_file():
        return path.parent, Found(path.name, [_listed(PurePosixPath(path.name), path.parent)], [])
    if path.is_dir():
        return path, Found(path.name, parts_among(_files_below(path, path)), [])
    if path.exists():
        raise InputError("It is neither a file nor a folder.")
    # The folders that exist are taken as they are, even with brackets in their names.
    folder = next(parent for parent in path.parents if parent.is_dir())
    pattern = path.relative_to(folder).as_posix()
    if pattern == glob.escape(pattern):
        near = nearest(path.name, (entry.name for entry in folder.iterdir())) if folder == path.parent else None
        raise InputError(f"There is no such file in {path.parent}." + (f" Did you mean '{near}'?" if near else ""))
    paths = [*folder.glob(pattern), *(folder / log for log in TABLE_LOGS)]
    matches = {PurePosixPath(match.relative_to(folder)): _files_below(match, folder) for match in paths}
    return folder, among_matches(folder.name, pattern, matches)


def parts_among(files: list[File]) -> list[File]:
    """Of all the files in a folder, those that are its table."""
    _refuse_versioned_table(files)
    parts = [file for file in files if file.holds_rows_of_a_table]
    if not parts:
        raise InputError(
            "It is a folder, and holds no parts of a table. Name a file, or give a pattern such as exports/*.csv."
        )
    return sorted(parts, key=lambda file: file.path)


def among_matches(folder: str, pattern: str, matches: dict[PurePosixPath, list[File]]) -> Found:
    """`matches` has the file itself for each match, or all the files below it."""
    _refuse_versioned_table([file for below in matches.values() for file in below])
    files = {file.path: file for match, below in matches.items() for file in below if _is_wanted(match, file)}
    if not files:
        raise InputError(f"No file in {folder} matches this pattern.")
    exports: dict[PurePosixPath, list[File]] = defaultdict(list)
    for path in sorted(files):
        exports[_export_of(files[path], in_matched_folder=path not in matches)].append(files[path])
    newest, by = _newest(exports)
    notes = [ReadingNote("newest-match", {"pattern": pattern, "matches": len(files), "by": by})]
    is_one_file = newest in files
    return Found(newest.name or folder, exports[newest], notes if is_one_file or len(exports) > 1 else [])


def _is_wanted(match: PurePosixPath, file: File) -> bool:
    return not file.is_hidden if file.path == match and not file.is_part else file.holds_rows_of_a_table


def _export_of(file: File, in_matched_folder: bool) -> PurePosixPath:
    """A file that is no part is an export by itself. Parts belong together, unless dates tell their exports apart."""
    if not (file.is_part or in_matched_folder):
        return file.path
    number = _PART_NAME.search(file.path.name)
    stem = file.path.parent / (file.path.name[: number.start()].strip("-_. ") if number else "")
    dated = (path for path in (stem, *stem.parents) if "=" not in path.name and _DATE_IN_NAME.search(path.name))
    return next(dated, PurePosixPath())


def _newest(exports: dict[PurePosixPath, list[File]]) -> tuple[PurePosixPath, str]:
    """The newest export, and whether its name or its time shows that."""
    dates = {path: _DATE_IN_NAME.findall(str(path)) for path in exports}
    times = {path: max(file.modified or 0 for file in files) for path, files in exports.items()}
    # Copying and checking out reset modification times, so a date in every name is the better witness.
    by_name = all(dates.values())
    *others, newest = sorted(exports, key=lambda path: (dates[path] if by_name else [], times[path], path))
    for other in others[-1:]:
        is_alike = exports[newest][0].is_parquet or re.sub(r"\d+", "", str(other)) == re.sub(r"\d+", "", str(newest))
        is_as_old = times[newest] - times[other] < _ONE_EXPORT_SECONDS and (
            not by_name or dates[other] == dates[newest]
        )
        if is_alike and is_as_old:
            raise InputError(
                f"It matches {other} and {newest}, which were written together, and may be parts of one table or two "
                "exports. Name the folder to read Parquet parts as one table, or name one file."
            )
    return newest, "name" if by_name else "time"


def _refuse_versioned_table(files: list[File]) -> None:
    for file in files:
        kinds = [kind for folder, kind in TABLE_LOGS.items() if folder in file.path.parts]
        if kinds or file.path.name.endswith(".metadata.json"):
            raise InputError(
                f"It is a table of {kinds[0] if kinds else 'Iceberg'}, whose folder also holds rows that have been "
                "changed or deleted. Export its current version to Parquet."
            )


def _files_below(path: Path, folder: Path) -> list[File]:
    paths = [path] if path.is_file() else (below for below in path.rglob("*") if below.is_file())
    return [_listed(PurePosixPath(each.relative_to(folder)), folder) for each in paths]


def _listed(path: PurePosixPath, folder: Path) -> File:
    status = (folder / path).stat()
    return File(path, status.st_size, status.st_mtime)
