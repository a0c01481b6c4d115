"""From the `data` section of a config to a typed table."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.config.data import DataConfig
from reportgen.data.names import resolve_names
from reportgen.data.table import Table
from reportgen.data.types.conventions import Conventions
from reportgen.data.types.identifiers import DistinctRows
from reportgen.data.types.kinds import Typist
from reportgen.errors import InputError, nearest
from reportgen.sources import limits
from reportgen.sources.cells import Cells, Habits
from reportgen.sources.names import matching_names
from reportgen.sources.reader import Extract, read_location, read_main, reading
from reportgen.sources.source import ReadingNote, Source, facts_of

_NO_HEADER = (
    " No header was found, so columns are named by position. If the first row holds the names, set `data.header: true`."
)


@dataclass(frozen=True, eq=False)
class RawTable:
    """The cells of `source`, followed by those of `test_source`. Typing leaves them as they are."""

    columns: dict[str, Cells]
    source: Source
    test_source: Source | None
    lines: np.ndarray
    habits: Habits


def load_table(config: DataConfig, frame: pd.DataFrame | None = None) -> Table:
    return type_table(read_table(config, frame), config)


def read_table(config: DataConfig, frame: pd.DataFrame | None = None) -> RawTable:
    """Read `frame`, else `config.builtin`, else `config.path`, and append `config.test_path`."""
    main = read_main(config, frame)
    config = _resolve_names(config, main)
    raw = RawTable(main.columns, main.source, None, main.sheet.row_lines, main.sheet.habits)
    if config.test_path is None:
        return raw
    test = read_location(config.test_path, config.model_copy(update={"skip_lines": None}), "data.test_path")
    with reading(test.source.name, "data.test_path"):
        limits.check_shape(main.source.rows + test.source.rows, len(raw.columns))
        matched, notes = _match_columns(main, test, config)
    return RawTable(
        columns={name: cells.followed_by(matched[name]) for name, cells in raw.columns.items()},
        source=raw.source,
        test_source=replace(test.source, notes=(*test.source.notes, *notes)),
        lines=np.concatenate([raw.lines, test.sheet.row_lines]),
        habits=raw.habits.together_with(test.sheet.habits),
    )


def type_table(raw: RawTable, config: DataConfig) -> Table:
    """Give each column its kind and its values. The same cells can be typed again under other settings."""
    config = resolve_names(config, raw.columns)
    rows = DistinctRows([cells for name, cells in raw.columns.items() if name != config.target], raw.source.rows)
    typist = Typist(config, Conventions(config, raw.habits), rows)
    typed = typist.type_columns(raw.columns)
    source = replace(raw.source, notes=(*raw.source.notes, *typist.notes))
    return Table(typed, source, raw.test_source, raw.lines, raw.columns)


def _resolve_names(config: DataConfig, main: Extract) -> DataConfig:
    try:
        return resolve_names(config, main.columns)
    except InputError as error:
        hints = _NO_HEADER if main.sheet.header is None and not config.columns else ""
        raise InputError(f"{error}{hints}{_encoding_hint(main)}", error.key) from None


def _encoding_hint(extract: Extract) -> str:
    """A name with an accent is not found if the encoding was misjudged."""
    encoding = facts_of(extract.source.notes, "encoding").get("encoding")
    return f" The file was read as {encoding} (`data.encoding`)." if encoding else ""


def _match_columns(main: Extract, test: Extract, config: DataConfig) -> tuple[dict[str, Cells], list[ReadingNote]]:
    """The test table's columns under the names of the main one."""
    found = test.columns
    if (main.sheet.header is None or test.sheet.header is None) and not config.columns:
        found = _by_position(main, test)
    spare = {name: cells for name, cells in found.items() if name not in main.columns}
    matched = {}
    for name in main.columns:
        if name in found:
            matched[name] = found[name]
        elif len(alike := matching_names(name, spare)) == 1:
            matched[name] = spare.pop(alike[0])
        elif name in config.drop:
            matched[name] = Cells(np.full(test.source.rows, np.nan))
        else:
            near = nearest(name, spare)
            role = {config.target: "target", config.weight: "weight"}.get(name)
            advice = f"A test set needs the {role}" if role else "Add it, or list it in `data.drop`"
            raise InputError(
                f"It has no column '{name}'"
                + (f", only '{near}'. " if near else ". ")
                + f"{advice}.{_encoding_hint(test)}"
            )
    return matched, [ReadingNote("extra-columns", {"columns": list(spare)})] if spare else []


def _by_position(main: Extract, test: Extract) -> dict[str, Cells]:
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
