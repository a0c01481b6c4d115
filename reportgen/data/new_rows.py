"""Rows that come after an audit, typed as the audited table was."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from reportgen.config.data import DataConfig
from reportgen.data.dataset import Dataset
from reportgen.data.table import Column
from reportgen.data.types.conventions import Conventions
from reportgen.data.types.identifiers import DistinctRows
from reportgen.data.types.kinds import Typist
from reportgen.errors import InputError
from reportgen.sources.cells import Cells, Habits
from reportgen.sources.frames import read_frame
from reportgen.sources.names import matching_names, plain_spelling


@dataclass(frozen=True, eq=False)
class TableColumns:
    """Some columns of a table, without its rows."""

    columns: dict[str, Column]
    config: DataConfig

    @classmethod
    def of(cls, dataset: Dataset, names: list[str], config: DataConfig) -> Self:
        columns = {name: dataset.columns[name].take(np.arange(0)) for name in names}
        types = {
            name: "date" if column.kind == "date" else "number" if column.is_numeric else "category"
            for name, column in columns.items()
            if column.kind != "empty"
        }
        return cls(columns, config.model_copy(update={"types": types, "test_path": None, "sql": None}))

    def read(self, frame: pd.DataFrame) -> tuple[dict[str, Cells], dict[str, Column]]:
        sheet = read_frame(frame)
        found = dict(zip(sheet.header or [], sheet.columns, strict=True))
        matches = {name: matching_names(name, found) for name in self.columns}
        if lacking := [name for name, match in matches.items() if not match]:
            raise InputError(f"The model needs a column '{lacking[0]}', and this frame has none.")
        cells = {name: found[match[0]] for name, match in matches.items()}
        typist = Typist(self.config, Conventions(self.config, Habits()), DistinctRows([*cells.values()], len(frame)))
        return cells, typist.type_columns(cells)

    def with_known_levels(self, column: Column) -> Column:
        """Under the codes that the table had. A level that it lacked gets the code after its last."""
        if (known := self.columns[column.name].levels) is None:
            return column
        codes = {plain_spelling(level): code for code, level in enumerate(known)}
        codes |= {level: code for code, level in enumerate(known)}
        # pandas reads the code 01 as 1.
        codes = {str(int(level)): code for code, level in enumerate(known) if level.isdecimal()} | codes
        levels = np.empty(0, object) if column.levels is None else column.levels
        by_level = [codes.get(level, codes.get(plain_spelling(level), len(known))) for level in levels]
        values = np.full(len(column.values), -1) if column.levels is None else column.values
        return replace(column, levels=known, values=np.array([*by_level, -1], np.int32)[values])
