"""Which stored runs an audit continues. Comparisons, retention and email each keep within one series."""

import json
from enum import IntEnum
from glob import glob
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.config.loading import Job
from reportgen.history.identity import SourceIdentity, undated
from reportgen.history.runs import History, Record

if TYPE_CHECKING:
    from reportgen.history.snapshot import Snapshot

SUFFIX_LENGTH = 8


class Kinship(IntEnum):
    """How surely a stored run was made by a given job."""

    NONE = 0
    POSSIBLE = 1
    SAME_DATA = 2
    SAME_CONFIG = 3


def placed_in_series(now: "Snapshot", job: Job, history: History) -> "Snapshot":
    """The snapshot with its source, in the series of that source's earlier runs, or else in a new one."""
    source = SourceIdentity.of(job, history.directory, table=now.series)
    latest = _latest_of_each_series(history)
    tests = (_continues, _under_other_names)
    earlier = (record for continues in tests for record in latest if continues(source, now, record, history))
    suffix = sha256(ascii((source, list(now.kinds))).encode()).hexdigest()[:SUFFIX_LENGTH]
    series = next((record["series"] for record in earlier), f"{now.series} | {suffix}")
    return now.model_copy(update={"series": series, "source": source})


def closest_run(job: Job, history: History) -> tuple[Kinship, str]:
    """Of the runs that `job` most surely made, the latest. It is known before the data is read."""
    source = SourceIdentity.of(job, history.directory)
    runs = [(_kinship(source, record, history), record["run"]) for record in _latest_of_each_series(history)]
    return max(runs, default=(Kinship.NONE, ""))


def _latest_of_each_series(history: History) -> list[Record]:
    """Newest first."""
    latest = {record["series"]: record for record in history.records if isinstance(record.get("series"), str)}
    return sorted(latest.values(), key=lambda record: record["run"], reverse=True)


def _kinship(source: SourceIdentity, record: Record, history: History) -> Kinship:
    earlier = SourceIdentity.stored_in(record)
    if earlier is None:
        return Kinship.NONE if _reports_another_file(source, record, history) else Kinship.POSSIBLE
    if source.config and source.config.continues(earlier.config):
        return Kinship.SAME_CONFIG
    if source.data and source.data.continues(earlier.data):
        return Kinship.SAME_DATA
    return Kinship.NONE if earlier.data or earlier.config else Kinship.POSSIBLE


def _continues(source: SourceIdentity, now: "Snapshot", record: Record, history: History) -> bool:
    earlier = SourceIdentity.stored_in(record)
    is_frame = now.series.startswith("DataFrame | ")
    if earlier is None:  # release 0.1.0 stored no source, and named a series after its table
        if undated(record["series"]).casefold() != undated(now.series).casefold():
            return False
        return share_columns(record, now.kinds) if is_frame else not _reports_another_file(source, record, history)
    if source.data:
        return source.data.continues(earlier.data) and _subject(source) == _subject(earlier)
    if undated(source.table).casefold() != undated(earlier.table).casefold():
        return False
    return not is_frame or _is_same_frame(source, earlier, now, record)


def _subject(source: SourceIdentity) -> tuple[str | None, list[str]]:
    """The sheet, the target and its kind."""
    return source.sheet, source.table.casefold().split(" | ")[-2:]


def _is_same_frame(source: SourceIdentity, earlier: SourceIdentity, now: "Snapshot", record: Record) -> bool:
    """A frame has no location. It is known by its rows, or by its title and config, or failing those by its columns."""
    if record.get("digest") == now.digest and share_columns(record, now.kinds):
        return True
    if undated(source.title or "") != undated(earlier.title or ""):
        return False
    if source.config and earlier.config:
        return source.config.continues(earlier.config)
    return bool(source.title) or share_columns(record, now.kinds)


def share_columns(record: Record, columns: dict[str, str]) -> bool:
    """More than half of them."""
    kinds = record.get("kinds")
    return isinstance(kinds, dict) and 2 * len(kinds.keys() & columns.keys()) > min(len(kinds), len(columns))


def _under_other_names(source: SourceIdentity, now: "Snapshot", record: Record, history: History) -> bool:
    """Whether the run is of this source before its target was renamed, or of this frame before its columns were."""
    from reportgen.history.renames import as_named_in  # it loads NumPy, which the commands start without

    earlier = as_named_in(record, now)
    return bool(earlier and _continues(source.model_copy(update={"table": earlier.series}), earlier, record, history))


def _reports_another_file(source: SourceIdentity, record: Record, history: History) -> bool:
    """For a run without a stored source: whether its report.json names a file that still lies beside this one."""
    try:
        report = json.loads((history.directory / "runs" / record["run"] / "report.json").read_bytes())
        path = Path(report["provenance"]["config"]["data"]["path"]).resolve()
    except (OSError, ValueError, KeyError, TypeError):
        return False
    if source.data is None or undated(path.as_posix()) in map(undated, source.data.paths):
        return False
    # A file outside the folder that holds both the data and the history is that of a project that has been copied.
    data = Path(source.data.paths[0]).resolve()
    project = next((folder for folder in data.parents if history.directory.resolve().is_relative_to(folder)), data)
    still_there = path.exists() or bool(glob(str(path)))  # noqa: PTH207  (the whole path is the pattern)
    return still_there and path.is_relative_to(project)
