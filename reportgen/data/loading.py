"""From the `data` section of a config to a typed table."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.config.data import DataConfig
from reportgen.data.names import check_names
from reportgen.data.table import Table
from reportgen.data.types.conventions import Conventions
from reportgen.data.types.identifiers import DistinctRows
from reportgen.data.types.kinds import Typist
from reportgen.errors import InputError, nearest
from reportgen.sources import limits
from reportgen.sources.cells import Cells
from reportgen.sources.reader import Part, read_file, read_main, reading
from reportgen.sources.source import ReadingNote, Source


@dataclass(frozen=True, eq=False)
class RawTable:
    """The cells of `source`, followed by those of `test_source`. Typing leaves them as they are."""

    columns: dict[str, Cells]
    source: Source
    test_source: Source | None
    decimal_marks: frozenset[str]
    """The marks in the columns that the readers have already made floats of."""
    separators: frozenset[str]


def load_table(config: DataConfig, frame: pd.DataFrame | None = None) -> Table:
    return type_table(read_table(config, frame), config)


def read_table(config: DataConfig, frame: pd.DataFrame | None = None) -> RawTable:
    """Read `frame`, else `config.builtin`, else `config.path`, and append `config.test_path`."""
    main = read_main(config, frame)
    check_names(config, main.columns, has_header=main.sheet.header is not None)
    columns, sheets, test_source = main.columns, [main.sheet], None
    if config.test_path:
        test = read_file(config.test_path, config.model_copy(update={"skip_lines": None}), "data.test_path")
        with reading(test.source.name, "data.test_path"):
            limits.check_shape(main.source.rows + test.source.rows, len(columns))
            matched, notes = _match_columns(main, test, config)
        columns = {name: Cells.join([cells, matched[name]]) for name, cells in columns.items()}
        sheets.append(test.sheet)
        test_source = replace(test.source, notes=(*test.source.notes, *notes))
    marks = frozenset(sheet.decimal for sheet in sheets if sheet.decimal)
    separators = frozenset(sheet.separator for sheet in sheets if sheet.separator)
    return RawTable(columns, main.source, test_source, marks, separators)


def type_table(raw: RawTable, config: DataConfig) -> Table:
    """Give each column its kind and its values. The same cells can be typed again under other settings."""
    rows = DistinctRows([cells for name, cells in raw.columns.items() if name != config.target], raw.source.rows)
    typist = Typist(config, Conventions(config, raw.decimal_marks, semicolons=";" in raw.separators), rows)
    typed = typist.type_columns(raw.columns)
    return Table(typed, replace(raw.source, notes=(*raw.source.notes, *typist.notes)), raw.test_source)


def _match_columns(main: Part, test: Part, config: DataConfig) -> tuple[dict[str, Cells], list[ReadingNote]]:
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


def _by_position(main: Part, test: Part) -> dict[str, Cells]:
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
