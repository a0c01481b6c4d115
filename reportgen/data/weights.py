"""The column of `data.weight` becomes a weight for each row."""

import numpy as np

from reportgen.data.table import Table
from reportgen.errors import InputError


def read_weights(table: Table, name: str | None, has_target: np.ndarray) -> np.ndarray:
    """A row without a target is left out anyway, and needs no weight."""
    if name is None:
        return np.ones(len(has_target))
    column = table.columns[name]
    if not column.is_numeric or column.kind == "date":
        raise InputError(
            f"'{name}' is the weight, so it must hold numbers. Correct it, or name another.", "data.weight"
        )
    lacking = "missing or infinite" if column.non_finite else "missing"
    for is_wrong, fault in ((column.gaps, lacking), (column.values < 0, "negative")):
        if len(rows := np.flatnonzero(is_wrong & has_target)):
            source = table.test_source if table.test_source and rows[0] >= table.source.rows else table.source
            raise InputError(
                f"The weight '{name}' is {fault} in {len(rows):,} of the rows, first in row "
                f"{table.lines[rows[0]]:,} of {source.name}. Give every row a weight of 0 or more.",
                "data.weight",
            )
    if not (weight := np.where(has_target, column.values, 0)).any():
        raise InputError(f"The weight '{name}' is 0 in every row. Correct it, or name another.", "data.weight")
    return weight / weight.max()  # only ratios matter, and squares of huge weights would overflow
