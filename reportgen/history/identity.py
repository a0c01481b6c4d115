"""What tells one source from another. A moved project, or another date in a name, is still the same source."""

import os
import re
from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel, ValidationError

from reportgen.config.loading import Job
from reportgen.history.runs import Record
from reportgen.sources.months import ENGLISH_MONTHS

_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_MONTH_NAME = f"(?:{'|'.join(name[:length] for name in ENGLISH_MONTHS for length in (None, 4, 3))})"
_GAP = r"[-_./ ]"
_TIME = r"(?:[-_.T /]?[0-2]\d(?:[-_.:h]?[0-5]\d){0,2}(?:\.\d+)?(?:Z|\+\d\d:?\d\d)?)?"
_DATES = (
    rf"{_YEAR}{_GAP}?{_MONTH}{_GAP}?{_DAY}{_TIME}",  # 2024-01-31, 20240131T0200, 2024/01/31
    rf"{_YEAR}{_GAP}\d\d?{_GAP}\d\d?",  # 2024-1-5
    rf"\d\d?[-_.]\d\d?[-_.]{_YEAR}{_TIME}|(?:{_DAY}{_MONTH}|{_MONTH}{_DAY}){_YEAR}",  # 31.01.2024, 01312024
    rf"(?:\d\d?[-_. ]?|(?<![a-z])){_MONTH_NAME}[-_. ]?(?:\d\d?[-_., ]+)?{_YEAR}",  # 31Jan2024, January 2024
    rf"{_YEAR}{_GAP}?{_MONTH_NAME}(?![a-z])(?:{_GAP}?\d\d?)?",  # 2024-Jan-31
    rf"{_YEAR}{_GAP}?(?:{_MONTH}|w[0-5]?\d|q[1-4])|(?:{_MONTH}[-_.]|q[1-4][-_. ]?){_YEAR}",  # 2024-01, Q1 2024
    rf"(?<=/){_YEAR}(?=/)",  # a year counts only as a whole folder: store_2001 is a name
    r"(?:(?<=year=)|(?<=month=)|(?<=day=)|(?<=hour=))\d+",  # the folders of a data lake
    r"1[5-9]\d{8}(?:\d{3})?",  # seconds or milliseconds since 1970
)
_DATE = re.compile(rf"(?<!\d)(?:{'|'.join(_DATES)})(?!\d)", re.IGNORECASE)


def undated(name: str) -> str:
    """With `*` for each date, as in a pattern that matches the exports of all nights."""
    return re.sub(r"\*(/\*(?=/))+", "*", _DATE.sub("*", name))


class FileLocation(BaseModel):
    paths: list[str]
    """As given, with links resolved, and from the output directory. One of them outlasts most moves."""
    project: str
    """The config's folder, or else the working directory."""
    path_in_project: str

    @classmethod
    def of(cls, path: Path, project: Path, directory: Path) -> "FileLocation":
        paths = [Path(os.path.normpath(path.absolute())).as_posix(), path.resolve().as_posix()]
        paths.append(_relative(path.resolve(), directory.resolve()))
        return cls(
            paths=list(dict.fromkeys(map(_storable, paths))),
            project=_storable(str(project)),
            path_in_project=_storable(_relative(path, project)),
        )

    def continues(self, earlier: "FileLocation | None") -> bool:
        if earlier is None:
            return False
        if {*map(undated, self.paths)} & {*map(undated, earlier.paths)}:
            return True
        # The project has moved away from its output directory, unless the earlier project is still there.
        return undated(self.path_in_project) == undated(earlier.path_in_project) and not Path(earlier.project).exists()


class SourceIdentity(BaseModel):
    """Stored with each run."""

    data: FileLocation | None = None
    config: FileLocation | None = None
    sheet: str | None = None
    title: str | None = None
    table: str = ""
    """The table's name, its target and the kind of target."""

    @classmethod
    def of(cls, job: Job, directory: Path, table: str = "") -> "SourceIdentity":
        data, config = (
            FileLocation.of(path, job.project, directory) if isinstance(path, Path) else None
            for path in (job.config.data.path, job.config_file)
        )
        if remote := job.config.data.remote_identity:
            digest = sha256(ascii(undated(remote.replace(str(job.project), ""))).encode()).hexdigest()
            data = FileLocation(paths=[digest], project="", path_in_project=digest)
        return cls(data=data, config=config, sheet=job.config.data.sheet, title=job.config.title, table=table)

    @classmethod
    def stored_in(cls, record: Record) -> "SourceIdentity | None":
        try:
            return cls.model_validate(record.get("source"))
        except ValidationError:
            return None


def _relative(path: Path, start: Path) -> str:
    on_one_drive = path.absolute().drive == start.drive
    return Path(os.path.relpath(path, start) if on_one_drive else path).as_posix()


def _storable(text: str) -> str:
    """A file's name can hold what UTF-8 cannot."""
    return text.encode(errors="backslashreplace").decode()
