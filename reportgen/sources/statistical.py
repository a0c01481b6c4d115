"""Reading the files of Stata, SAS and SPSS."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.cells import Sheet
from reportgen.sources.extras import require
from reportgen.sources.frames import read_frame

READERS = {"Stata": "read_dta", "SAS": "read_sas7bdat", "SAS transport": "read_xport", "SPSS": "read_sav"}
_STATA_PARTS_A_YEAR = {"m": 12, "q": 4, "h": 2, "w": 52}
_SAS_DATES = re.compile(r"(?:DT)?(?:MONYY|MMYY|YYM|YYQ|YYWEEK|YEAR|WEEKDAT|WORDDAT|JULIAN)|NLDAT[EM]", re.IGNORECASE)


def read_statistical(path: Path, form: str, encoding: str) -> Sheet:
    pyreadstat = require("pyreadstat", "stats", f"a {form} file")
    read = getattr(pyreadstat, READERS[form])
    options = {} if encoding in ("auto", "utf-8") else {"encoding": encoding}  # most of these files name their own
    try:
        _, described = read(str(path), metadataonly=True, **options)
        limits.check_shape(described.number_rows or 0, described.number_columns)
        frame, described = read(str(path), row_limit=limits.MAX_ROWS + 1, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise InputError(
            f"It is a {form} file that is damaged, or whose text needs `data.encoding`. Export it again, or as CSV."
        ) from error
    for name, shown_as in described.original_variable_types.items():
        if frame[name].dtype.kind in "iuf" and (moments := _as_moments(frame[name], form, shown_as or "")) is not None:
            frame[name] = moments
    for name, labels in described.variable_value_labels.items():
        frame[name] = _labelled(frame[name], labels, form)
    return read_frame(frame)


def _as_moments(column: pd.Series, form: str, shown_as: str) -> np.ndarray | None:
    """pyreadstat knows the formats of days, and leaves those of months, quarters and weeks as numbers."""
    counts = column.to_numpy(dtype=float)
    if form == "Stata" and (unit := re.match(r"%-?t([mqhw])", shown_as)):
        years, parts = np.divmod(counts, _STATA_PARTS_A_YEAR[unit[1]])
        months = 12 * years + (0 if unit[1] == "w" else parts * 12 / _STATA_PARTS_A_YEAR[unit[1]])
        first_days = (np.datetime64("1960-01") + months.astype("timedelta64[M]")).astype("datetime64[s]")
        return first_days + (parts * (7 if unit[1] == "w" else 0)).astype("timedelta64[D]")
    if form.startswith("SAS") and _SAS_DATES.match(shown_as):
        in_seconds = shown_as.upper().startswith(("DT", "NLDATM"))
        return np.datetime64("1960-01-01") + (counts * (1 if in_seconds else 86_400)).astype("timedelta64[s]")
    if form == "SPSS" and shown_as.startswith(("MOYR", "QYR", "WKYR")):
        return np.datetime64("1582-10-14") + counts.astype("timedelta64[s]")
    return None


def _labelled(column: pd.Series, labels: dict[Any, str], form: str) -> pd.Series:
    """A category if every value has a label. An amount that labels only 99 as "refused" stays a number."""
    if not column.dropna().isin(list(labels)).all():
        return column
    if form != "Stata":
        return column.map(labels).astype("category")
    levels = column.dropna().drop_duplicates().sort_values().map(labels).unique()  # by code, as `read_stata` has them
    return column.map(labels).astype(pd.CategoricalDtype(levels, ordered=True))
