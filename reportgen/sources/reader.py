"""From a file or a frame to tidy columns of cells."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from reportgen.config.data import DataConfig
from reportgen.errors import InputError
from reportgen.sources import files, frames, limits, tidy
from reportgen.sources.cells import Cells, Sheet
from reportgen.sources.delimited import read_delimited
from reportgen.sources.source import ReadingNote, Source
from reportgen.sources.workbook import read_workbook


@dataclass(frozen=True)
class Part:
    """The main table or the test table, read and tidied."""

    sheet: Sheet
    columns: dict[str, Cells]
    source: Source


def read_main(config: DataConfig, frame: pd.DataFrame | None) -> Part:
    if frame is not None or config.builtin:
        name = "DataFrame" if frame is not None else str(config.builtin)
        with reading(name, None):
            sheet = frames.read_frame(frame) if frame is not None else frames.read_builtin(name)
            return _tidied(sheet, config, Source(name, frames.sha256_of_sheet(sheet), 0), laid_out=False)
    if config.path is None:
        raise InputError("There is no table to read. Set `data.path` or `data.builtin`.", key="data.path")
    return read_file(config.path, config, "data.path")


def read_file(pattern: Path, config: DataConfig, key: str) -> Part:
    with reading(pattern.name, key):
        path, notes = files.find_file(pattern)
    with reading(path.name, key):
        status = path.stat()
        limits.check_bytes(status.st_size)
        form = files.format_of(path)
        with ThreadPoolExecutor(1) as pool:
            sha256 = pool.submit(files.sha256_of, path)
            if form == "parquet":
                sheet = frames.read_parquet(path)
            else:
                sheet = (read_workbook if form == "workbook" else read_delimited)(path, config)
        if form != "parquet" and config.skip_lines:
            notes.append(ReadingNote("skipped-lines", {"lines": config.skip_lines}))
        sheet.notes[:0] = notes
        source = Source(path.name, sha256.result(), 0, modified=datetime.fromtimestamp(status.st_mtime, UTC))
        return _tidied(sheet, config, source, laid_out=form != "parquet")


def _tidied(sheet: Sheet, config: DataConfig, source: Source, laid_out: bool) -> Part:
    tidy.drop_rows(sheet, laid_out)
    columns = tidy.named_columns(sheet, config)
    return Part(sheet, columns, replace(source, rows=sheet.rows, notes=tuple(sheet.notes)))


@contextmanager
def reading(name: str, key: str | None) -> Iterator[None]:
    """Name the file in whatever goes wrong with it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot read {name}. {error}", key=error.key or key) from error
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or "It is damaged or cut short"
        raise InputError(f"Cannot read {name}. {cause}.", key=key) from error
