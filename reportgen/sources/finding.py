"""From a path to the files of one table: a file, the parts in a folder, or the newest export that a pattern matches."""

import glob
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from reportgen.errors import InputError, nearest
from reportgen.sources import exports
from reportgen.sources.completeness import ending_of, require_whole
from reportgen.sources.listing import File, Folder, LocalFolder, is_hidden
from reportgen.sources.source import ReadingNote

_TEXT_ENDINGS = {".csv", ".tsv", ".jsonl", ".ndjson"}
_TABLE_ENDINGS = {*_TEXT_ENDINGS, ".xlsx", ".xls", ".xlsb", ".ods", ".feather", ".dta", ".sav", ".sas7bdat"}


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
        return path.parent, Found(path.name, LocalFolder(path.parent).files_at(PurePosixPath(path.name)), [])
    if path.is_dir():
        return path, in_folder(LocalFolder(path))
    if path.exists():
        raise InputError("It is neither a file nor a folder.")
    # The folders that exist are taken as they are, even with brackets in their names.
    folder = next(parent for parent in path.parents if parent.is_dir())
    pattern = path.relative_to(folder).as_posix()
    if pattern == glob.escape(pattern):
        near = nearest(path.name, (entry.name for entry in folder.iterdir())) if folder == path.parent else None
        raise InputError(f"There is no such file in {path.parent}." + (f" Did you mean '{near}'?" if near else ""))
    return folder, by_pattern(LocalFolder(folder), pattern)


def in_folder(folder: Folder) -> Found:
    files = [file for file in folder.files_at(PurePosixPath()) if not is_hidden(file.path)]
    return Found(folder.name, _table_among(folder, files), [])


def by_pattern(folder: Folder, pattern: str) -> Found:
    """All the matches if they are the parts of one table, or else the newest if they differ only by a date."""
    by_export: dict[PurePosixPath, set[File]] = defaultdict(set)
    single_files: set[PurePosixPath] = set()
    for match in sorted(folder.matches(pattern)):
        if is_hidden(match) and not is_hidden(PurePosixPath(pattern)):
            continue
        files = [file for file in folder.files_at(match) if not is_hidden(file.path.relative_to(match))]
        file = next((file for file in files if file.path == match), None)
        if file and not file.is_part:
            single_files.add(match)
        by_export[_export_of(match, file)].update(files)
    if not by_export:
        raise InputError(f"No file in {folder.name} matches this pattern.")
    # Above a single file, the folders 2024/01/31 date an export. Above parts, they divide one table.
    names = {str(path).replace("/", "_") if path in single_files else str(path): path for path in by_export}
    newest = next(iter(names)) if len(names) == 1 else exports.newest(names)
    if newest is None:
        files = list(set().union(*by_export.values()))
        _require_one_export(list(by_export), single_files, files)
        return Found(folder.name, _table_among(folder, files), [])
    export, notes = names[newest], [ReadingNote("newest-match", {"pattern": pattern, "matches": len(names)})]
    if export in single_files and len(by_export[export]) == 1:
        return Found(export.name, list(by_export[export]), notes)
    return Found(
        export.name or folder.name,
        _table_among(folder, list(by_export[export])),
        notes if names.keys() - {newest} else [],
    )


def _require_one_export(paths: list[PurePosixPath], single_files: set[PurePosixPath], files: list[File]) -> None:
    """Sets of parts without a date belong together. Beside them, a file with another ending is a README or the like."""
    endings = {ending_of(file.path) for file in files if file.is_part or file.path not in single_files}
    has_single_table = any(not endings or ending_of(path) in endings for path in single_files)
    if has_single_table or any(exports.has_date(str(path)) for path in paths):
        first, *_, last = sorted(file.path for file in files) if len(files) > 1 else paths
        raise InputError(
            f"It matches {first} and {last}. The matches differ by more than a date, so they may be parts of one table "
            "or different exports. Name the folder to read all its files as one table, or name one file."
        )


def _export_of(match: PurePosixPath, file: File | None) -> PurePosixPath:
    """What is left of a path without the partition folders and the number that tell the parts of one export apart."""
    path = match
    if file and (part := file.part_name):
        path = match.parent / match.name[: part.start()].strip("-_. ")
    elif file and file.partition:
        path = match.parent
    return PurePosixPath(*(step for step in path.parts if "=" not in step))


def _table_among(folder: Folder, files: list[File]) -> list[File]:
    """The parts, and any file that ends as they do, which is then either one of them or a reason to stop."""
    parts = [file for file in files if file.is_part or file.is_parquet]
    parts = parts or [file for file in files if _TEXT_ENDINGS.intersection(map(str.lower, file.path.suffixes))]
    if not parts:
        raise InputError(
            "It is a folder, and holds no parts of a table. Name a file, or give a pattern such as exports/*.xlsx."
        )
    endings = {ending_of(part.path) for part in parts} - {""}
    alike = {file for file in files if any(ending in file.path.name for ending in endings)}
    whole = require_whole(folder, sorted({*parts, *alike}, key=lambda file: file.path))
    for other in sorted(set(files) - {*parts, *alike}, key=lambda file: file.path):
        if _may_be_a_table(folder, other):
            raise InputError(
                f"{other.path} may hold rows too, but has another format than {whole[0].path}. Save all the parts in "
                "one format, or move it away."
            )
    return whole


def _may_be_a_table(folder: Folder, file: File) -> bool:
    """A .txt file is a table, and no README, if its first two lines have the same number of some separator."""
    endings = set(map(str.lower, file.path.suffixes))
    if ".txt" not in endings:
        return bool(endings & _TABLE_ENDINGS)
    first, second, *_ = [*folder.read(file.path).split(b"\n", 2), b""]
    return any(first.count(mark) == second.count(mark) > 0 for mark in b",;\t|")
