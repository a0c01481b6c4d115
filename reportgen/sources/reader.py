"""From a file, a folder, a URL, a query or a frame to tidy columns of cells."""

import hashlib
import lzma
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from reportgen.config.data import DataConfig
from reportgen.config.locations import GivenFrame, Url
from reportgen.errors import InputError
from reportgen.sources import files, frames, limits, statistical, tidy
from reportgen.sources.arrow import parquet_extent, read_feather, read_parquet
from reportgen.sources.cells import Cells, Sheet
from reportgen.sources.delimited import read_delimited
from reportgen.sources.finding import Found, find_local
from reportgen.sources.listing import File, without_partition_values
from reportgen.sources.parts import join_parts
from reportgen.sources.records import read_json_lines
from reportgen.sources.remote import download
from reportgen.sources.source import ReadingNote, Source
from reportgen.sources.sql import read_sql
from reportgen.sources.workbook import read_workbook


@dataclass(frozen=True)
class Extract:
    """The main table or the test table, read and tidied."""

    sheet: Sheet
    columns: dict[str, Cells]
    source: Source


@dataclass(frozen=True)
class _Survey:
    """What a first look at a file shows."""

    path: Path
    form: str
    extent: limits.Extent
    encoding: str = ""
    """Of text files only."""


def read_main(config: DataConfig, frame: pd.DataFrame | None) -> Extract:
    if frame is not None:
        return read_location(GivenFrame(frame), config, None)
    if config.builtin:
        return _extract(frames.read_builtin(config.builtin), config, config.builtin)
    if config.sql:
        with reading(config.sql.table_name, "data.sql"):
            sheet, modified = read_sql(config.sql)
            return _extract(sheet, config, config.sql.table_name, modified=modified)
    if config.path is None:
        raise InputError("There is no table to read. Set `data.path`, `data.sql` or `data.builtin`.", key="data.path")
    return read_location(config.path, config, "data.path")


def read_location(location: Path | Url | GivenFrame, config: DataConfig, key: str | None) -> Extract:
    with ExitStack() as cleanup:
        with reading(str(location) if isinstance(location, Url) else location.name, key, config.sensitive):
            if isinstance(location, GivenFrame):
                return _extract(frames.read_frame(location.frame), config, location.name)
            if isinstance(location, Url):
                folder = Path(cleanup.enter_context(TemporaryDirectory(prefix="reportgen-")))
                found = download(location, folder)
            else:
                folder, found = find_local(location)
        with reading(found.name, key, config.sensitive):
            return _read_found(folder, found, config)


@contextmanager
def reading(name: str, key: str | None, sensitive: Sequence[str] = ()) -> Iterator[None]:
    """Name the file in whatever goes wrong with it, but not the value in a sensitive column's partition folder."""
    try:
        yield
    except InputError as error:
        message = reduce(without_partition_values, sensitive, f"Cannot read {name}. {error}")
        raise InputError(message, key=error.key or key) from (None if sensitive else error)
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or "It is damaged or cut short"
        raise InputError(f"Cannot read {name}. {cause}.", key=key) from error


def _read_found(folder: Path, found: Found, config: DataConfig) -> Extract:
    limits.check_bytes(sum(file.size for file in found.files))
    with ThreadPoolExecutor(1) as pool:
        digests = [pool.submit(files.sha256_of, folder / file.path) for file in found.files]
        if found.in_parts:
            sheet = _read_parts(folder, found.files, config)
            named = [
                (str(file.path.parent), digest.result()) for file, digest in zip(found.files, digests, strict=True)
            ]
            sha256 = hashlib.sha256(ascii(sorted(named)).encode()).hexdigest()
        else:
            survey = _survey(folder / found.files[0].path, config)
            limits.check_together([survey.extent])
            sheet, sha256 = _read_file(survey, config), digests[0].result()
    sheet.notes[:0] = found.notes
    times = [file.modified for file in found.files if file.modified is not None]
    modified = datetime.fromtimestamp(max(times), UTC) if times else None
    return _extract(sheet, config, found.name, sha256, modified)


def _read_parts(folder: Path, parts: list[File], config: DataConfig) -> Sheet:
    """All parts are sized before any is read."""
    surveys: list[_Survey] = []

    def extents() -> Iterator[limits.Extent]:
        for part in parts:
            with reading(f"its part {part.path}", None):
                surveys.append(_survey(folder / part.path, config))
            yield surveys[-1].extent

    def sheets() -> Iterator[tuple[File, Sheet]]:
        for part, survey in zip(parts, surveys, strict=True):
            with reading(f"its part {part.path}", None):
                sheet = _read_file(survey, config)
            yield part, sheet

    limits.check_together(extents())
    return join_parts(sheets())


def _survey(path: Path, config: DataConfig) -> _Survey:
    form = files.format_of(path)
    if form in ("text", "JSON lines"):
        return _Survey(path, form, *files.survey_text(path, config.encoding))
    return _Survey(path, form, parquet_extent(path) if form == "Parquet" else limits.Extent(path.stat().st_size))


def _read_file(survey: _Survey, config: DataConfig) -> Sheet:
    path, form = survey.path, survey.form
    if form in ("Parquet", "Feather"):
        return read_parquet(path) if form == "Parquet" else read_feather(path)
    if form in statistical.READERS:
        return statistical.read_statistical(path, form, config.encoding)
    if form == "workbook":
        sheet = read_workbook(path, config)
    elif form == "JSON lines":
        sheet = read_json_lines(path, survey.encoding)
    else:
        sheet = read_delimited(path, config.model_copy(update={"encoding": survey.encoding}), survey.extent.rows + 1)
    if survey.encoding:
        facts = {"encoding": survey.encoding, "declared": config.encoding != "auto"}
        sheet.notes.insert(0, ReadingNote("encoding", facts))
    if config.skip_lines and form != "JSON lines":
        sheet.notes.insert(0, ReadingNote("skipped-lines", {"lines": config.skip_lines}))
    return sheet


def _extract(
    sheet: Sheet, config: DataConfig, name: str, sha256: str | None = None, modified: datetime | None = None
) -> Extract:
    sha256 = sha256 or frames.sha256_of_sheet(sheet)
    tidy.drop_empty_rows(sheet)
    if not sheet.rows:
        raise InputError("It has no rows of data.")
    columns = tidy.named_columns(sheet, config)
    return Extract(sheet, columns, Source(name, sha256, sheet.rows, tuple(sheet.notes), modified))
