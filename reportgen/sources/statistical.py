"""Reading the files of Stata, SAS and SPSS."""

from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.cells import Sheet
from reportgen.sources.extras import require
from reportgen.sources.frames import read_frame

READERS = {"Stata": "read_dta", "SAS": "read_sas7bdat", "SAS transport": "read_xport", "SPSS": "read_sav"}


def read_statistical(path: Path, form: str, encoding: str) -> Sheet:
    pyreadstat = require("pyreadstat", "stats", f"a {form} file")
    read = getattr(pyreadstat, READERS[form])
    options = {} if encoding == "utf-8" else {"encoding": encoding}  # most of these files name their own
    try:
        _, described = read(str(path), metadataonly=True, **options)
        limits.check_shape(described.number_rows or 0, described.number_columns)
        frame, described = read(str(path), row_limit=limits.MAX_ROWS + 1, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise InputError(
            f"It is a {form} file that is damaged, or whose text needs `data.encoding`. Export it again, or as CSV."
        ) from error
    for name, labels in described.variable_value_labels.items():
        frame[name] = _labelled(frame[name], labels)
    return read_frame(frame)


def _labelled(column: pd.Series, labels: dict[Any, str]) -> pd.Series:
    """A category if every value has a label. An amount that labels only 99 as "refused" stays a number."""
    return column.map(labels).astype("category") if column.dropna().isin(list(labels)).all() else column
