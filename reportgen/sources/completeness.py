"""Whether a set of parts is one whole table, as far as their names and their writer's marker files can show."""

import glob
import io
import json
import math
import re
from collections import Counter, defaultdict
from pathlib import PurePosixPath

from reportgen.errors import InputError
from reportgen.sources.extras import require
from reportgen.sources.listing import File, Folder, is_hidden

_TABLE_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}
_WORK_IN_PROGRESS = re.compile(r"[_.].*(?:temp|tmp|staging|inprogress)", re.IGNORECASE)
_JOB_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_HIVE_APPEND = re.compile(r"_copy_\d+$")
"""Hive gives this ending to new rows, not to copies."""
_FEWEST_ROWS_A_PART = 10
_WRITE_AGAIN = "Write or copy the table again."


def require_whole(folder: Folder, parts: list[File]) -> list[File]:
    """The parts that hold the table's current rows."""
    places = {place for part in parts for place in part.path.parents}
    beside = {entry.path: entry for place in sorted(places) for entry in folder.entries(place)}
    _refuse_versioned_table(folder, parts, beside)
    _refuse_unfinished(parts, beside)
    replaced = _replaced_in_commits(folder, parts, beside)
    parts = [part for part in parts if part.path not in replaced]
    _refuse_strangers(parts)
    _refuse_traces_of_lost_parts(folder, parts, beside)
    _refuse_skipped_numbers(folder, parts, beside)
    for part in parts:
        if not part.size:
            raise InputError(
                f"Its part {part.path} is empty, so rows may have been lost. {_WRITE_AGAIN} If that part never had "
                "rows, give a pattern that matches only the others."
            )
    return parts


def _refuse_versioned_table(folder: Folder, parts: list[File], beside: dict[PurePosixPath, File]) -> None:
    for log, kind in _TABLE_LOGS.items():
        is_inside = any(path.match(log) for path in (*beside, *(part.path for part in parts)))
        if is_inside or (parts[0].is_parquet and folder.has_at_or_above(log)):
            raise InputError(
                f"It belongs to a table of {kind}, whose folder also holds rows that have been changed or deleted. "
                "Export its current version to Parquet."
            )


def _refuse_unfinished(parts: list[File], beside: dict[PurePosixPath, File]) -> None:
    for path, entry in beside.items():
        if _WORK_IN_PROGRESS.match(path.name):
            # What an earlier, failed job left behind does no harm once a later one has succeeded.
            success = beside.get(path.with_name("_SUCCESS"))
            is_finished = success and entry.modified and (success.modified or 0) >= entry.modified
        elif path.name.startswith("_started_"):
            is_finished = path.with_name(path.name.replace("_started_", "_committed_")) in beside
        else:
            continue
        if not is_finished:
            raise InputError(
                f"It holds {path}, so its writer is still at work or has failed. Wait, or write the table again."
            )


def _replaced_in_commits(folder: Folder, parts: list[File], beside: dict[PurePosixPath, File]) -> set[PurePosixPath]:
    """Databricks leaves overwritten parts in place, and lists what each job added and removed in a _committed file."""
    commits = [path for path in beside if re.fullmatch(r"_committed_\d+", path.name)]
    added, removed = set[PurePosixPath](), set[PurePosixPath]()
    for path in commits:
        try:
            commit = json.loads(folder.read(path))
            added.update(map(path.with_name, commit.get("added", [])))
            removed.update(map(path.with_name, commit.get("removed", [])))
        except (ValueError, TypeError, AttributeError):
            raise InputError(f"Its list of parts, {path}, is damaged. {_WRITE_AGAIN}") from None
    if lost := added - removed - beside.keys():
        raise _lost(str(min(lost)), "its _committed file lists it")
    places = {path.parent for path in commits}
    if unlisted := {part.path for part in parts if part.path.parent in places} - added - removed:
        raise InputError(f"No _committed file lists its part {min(unlisted)}. Remove that part, or write it again.")
    return removed


def _refuse_strangers(parts: list[File]) -> None:
    """One writer gives all its parts the same depth, partition columns and ending, and none another's name."""
    if not parts:
        raise InputError(f"All its parts have been replaced by others. {_WRITE_AGAIN}")
    layouts = {part.path: (len(part.path.parts), *part.partition, ending_of(part.path)) for part in parts}
    usual = Counter(layouts.values()).most_common(1)[0][0]
    odd = [path for path, layout in layouts.items() if layout != usual]
    if odd:
        raise _stranger(odd[0], next(path for path, layout in layouts.items() if layout == usual))
    stems = {(part.path.parent, part.path.name.removesuffix(ending_of(part.path))): part.path for part in parts}
    for (place, stem), path in stems.items():
        cuts = [mark.start() for mark in re.finditer(r"[\W_]", _HIVE_APPEND.sub("", stem))]
        for piece in (*(stem[:cut] for cut in cuts), *(stem[cut + 1 :] for cut in cuts)):
            if original := stems.get((place, piece)):
                raise _stranger(path, original)


def ending_of(path: PurePosixPath) -> str:
    return "" if any(map(str.isdigit, path.suffix[:2])) else re.sub(r"-\d+-of-\d+", "", path.suffix)


def _refuse_traces_of_lost_parts(folder: Folder, parts: list[File], beside: dict[PurePosixPath, File]) -> None:
    """Hadoop writes a checksum beside each part, and Dask may list them all in a summary."""
    checked = {path.with_name(path.stem[1:]) for path in beside if re.fullmatch(r"\.[^_.].*\.crc", path.name)}
    if (lost := checked - beside.keys()) and checked.issuperset(part.path for part in parts):
        raise _lost(str(min(lost)), "its checksum is still there")
    for path in beside:
        if path.name == "_metadata" and parts[0].is_parquet:
            for listed in sorted(_listed_in_summary(folder, path) - beside.keys()):
                if not folder.matches(glob.escape(str(listed))):
                    raise _lost(str(listed), "the file _metadata lists it")


def _refuse_skipped_numbers(folder: Folder, parts: list[File], beside: dict[PurePosixPath, File]) -> None:
    """Judged on all the files beside the parts, since a pattern may choose only some of them on purpose."""
    has_finished = any(path.name == "_SUCCESS" or path.name.startswith("_committed_") for path in beside)
    series: dict[tuple[PurePosixPath, str, str], list[str]] = defaultdict(list)
    for path, entry in beside.items():
        if not (name := entry.part_name) or not name["number"] or is_hidden(PurePosixPath(path.name)):
            continue
        # A task writes no part to a partition for which it has no rows, and Spark's none at all if it has no rows.
        may_skip = entry.partition or "=" in folder.name or (has_finished and _JOB_ID.search(path.name))
        if name["total"] or not may_skip:
            series[_series_of(path, name)].append(name["number"])
    for key in sorted({_series_of(part.path, name) for part in parts if (name := part.part_name)} & series.keys()):
        total = int(key[-1] or 0)
        if (lost := _first_skipped(series[key], total)) is not None:
            raise _lost(f"number {lost}", f"the names count {total:,} parts" if total else "a later one is there")


def _series_of(path: PurePosixPath, name: re.Match[str]) -> tuple[PurePosixPath, str, str]:
    """What the parts of one series share: their folder, all that comes before the number, and the total."""
    return path.parent, path.name[: name.start("number")], name["total"] or ""


def _first_skipped(digits: list[str], total: int) -> int | None:
    # Programs pad their numbers and count from 0. People count from 1, or name a part by its first row.
    numbers, is_padded = set(map(int, digits)), min(digits, key=int).startswith("0000")
    if total:
        first = int(0 not in numbers and (total in numbers or not is_padded))
        expected = range(first, first + total)
    else:
        step = math.gcd(*numbers) if math.gcd(*numbers) >= _FEWEST_ROWS_A_PART else 1
        expected = range(0 if is_padded else step, max(numbers), step)
    return next((number for number in expected if number not in numbers), None)


def _listed_in_summary(folder: Folder, path: PurePosixPath) -> set[PurePosixPath]:
    parquet = require("pyarrow.parquet", "parquet", "Parquet")
    try:
        summary = parquet.read_metadata(io.BytesIO(folder.read(path)))
    except (ValueError, OSError):
        raise InputError(f"Its list of parts, {path}, is damaged. {_WRITE_AGAIN}") from None
    names = (summary.row_group(group).column(0).file_path for group in range(summary.num_row_groups))
    return {path.parent / name for name in names if name}


def _lost(part: str, evidence: str) -> InputError:
    return InputError(f"Its part {part} is missing, although {evidence}. {_WRITE_AGAIN}")


def _stranger(path: PurePosixPath, other: PurePosixPath) -> InputError:
    return InputError(
        f"{path} may be a copy or an unfinished file, and not a part of the same table as {other}. Move it away, or "
        "give a pattern that matches only the table's parts. If it is one of them, name the files part-1, part-2 and "
        "so on."
    )
