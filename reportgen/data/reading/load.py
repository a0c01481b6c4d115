"""From the `data` section of a config to a typed table."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.config.data import DataConfig
from reportgen.data.reading import files, frames, limits, tidy
from reportgen.data.reading.cells import Cells, Sheet
from reportgen.data.reading.conventions import Conventions
from reportgen.data.reading.delimited import read_delimited
from reportgen.data.reading.identifiers import Rows
from reportgen.data.reading.kinds import Typist
from reportgen.data.reading.names import check_names
from reportgen.data.reading.workbook import read_workbook
from reportgen.data.table import ReadingNote, Source, Table
from reportgen.errors import InputError, nearest


@dataclass(frozen=True)
class _Part:
    """The main table or the test table, read and tidied."""

    sheet: Sheet
    columns: dict[str, Cells]
    source: Source


def load_table(config: DataConfig, frame: pd.DataFrame | None = None) -> Table:
    """Read `frame`, else `config.builtin`, else `config.path`; append `config.test_path`; type the columns."""
    main = _read_main(config, frame)
    check_names(config, main.columns, has_header=main.sheet.header is not None)
    columns, sheets, test_source = main.columns, [main.sheet], None
    if config.test_path:
        test = _read_file(config.test_path, config.model_copy(update={"skip_lines": None}), "data.test_path")
        with _reading(test.source.name, "data.test_path"):
            limits.check_shape(main.source.rows + test.source.rows, len(columns))
            matched, notes = _match_columns(main, test, config)
        columns = {name: Cells.join([cells, matched[name]]) for name, cells in columns.items()}
        sheets.append(test.sheet)
        test_source = replace(test.source, notes=(*test.source.notes, *notes))
    rows = Rows([cells for name, cells in main.columns.items() if name != config.target], main.source.rows)
    typist = Typist(config, Conventions(config, sheets), rows)
    typed = typist.type_columns(columns)
    return Table(typed, replace(main.source, notes=(*main.source.notes, *typist.notes)), test_source)


def _read_main(config: DataConfig, frame: pd.DataFrame | None) -> _Part:
    if frame is not None or config.builtin:
        name = "DataFrame" if frame is not None else str(config.builtin)
        with _reading(name, None):
            sheet = frames.read_frame(frame) if frame is not None else frames.read_builtin(name)
            return _tidied(sheet, config, Source(name, frames.sha256_of_sheet(sheet), 0), laid_out=False)
    if config.path is None:
        raise InputError("There is no table to read. Set `data.path` or `data.builtin`.", key="data.path")
    return _read_file(config.path, config, "data.path")


def _read_file(pattern: Path, config: DataConfig, key: str) -> _Part:
    with _reading(pattern.name, key):
        path, notes = files.find_file(pattern)
    with _reading(path.name, key):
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


def _tidied(sheet: Sheet, config: DataConfig, source: Source, laid_out: bool) -> _Part:
    tidy.drop_rows(sheet, laid_out)
    columns = tidy.named_columns(sheet, config)
    return _Part(sheet, columns, replace(source, rows=sheet.rows, notes=tuple(sheet.notes)))


@contextmanager
def _reading(name: str, key: str | None) -> Iterator[None]:
    """Name the file in whatever goes wrong with it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot read {name}. {error}", key=error.key or key) from error
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or "It is damaged or cut short"
        raise InputError(f"Cannot read {name}. {cause}.", key=key) from error


def _match_columns(main: _Part, test: _Part, config: DataConfig) -> tuple[dict[str, Cells], list[ReadingNote]]:
    """The test table's columns under the names of the main one."""
    found = test.columns
    if (main.sheet.header is None or test.sheet.header is None) and not config.columns:
        found = _by_position(main, test)
    matched = {}
    for name in main.columns:
        if name in found:
            matched[name] = found[name]
        elif name in config.drop:
            matched[name] = Cells(np.full(test.source.rows, np.nan))
        else:
            near = nearest(name, (other for other in found if other not in main.columns))
            advice = "A test set needs the target" if name == config.target else "Add it, or list it in `data.drop`"
            raise InputError(f"It has no column '{name}'" + (f", only '{near}'. " if near else ". ") + f"{advice}.")
    extra = [name for name in found if name not in matched]
    return matched, [ReadingNote("extra-columns", {"columns": extra})] if extra else []


def _by_position(main: _Part, test: _Part) -> dict[str, Cells]:
    names = {id(cells): name for name, cells in main.columns.items()}
    if len(test.sheet.columns) == len(main.sheet.columns):
        # Pairing before empty columns are left out allows for one that is empty in the test set alone.
        pairs = zip(main.sheet.columns, test.sheet.columns, strict=True)
        return {names[id(ours)]: theirs for ours, theirs in pairs if id(ours) in names}
    if len(test.columns) != len(main.columns):
        raise InputError(
            f"It has {len(test.columns):,} columns and {main.source.name} has {len(main.columns):,}. "
            "Without a header in both, columns are matched by position."
        )
    return dict(zip(main.columns, test.columns.values(), strict=True))
