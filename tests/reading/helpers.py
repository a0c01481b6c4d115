"""Short ways to read a table and look at it."""

from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.config.data import DataConfig
from reportgen.data.loading import load_table


def load(source, target="y", **options):
    if isinstance(source, Path):
        return load_table(DataConfig(path=source, target=target, **options))
    return load_table(DataConfig(target=target, **options), pd.DataFrame(source))


def cells(column):
    """The column's numbers or labels, with None for a gap."""
    if column.is_numeric:
        return [None if np.isnan(value) else value for value in column.values.tolist()]
    return [None if code < 0 else column.levels[code] for code in column.values]


def contents(table):
    return {name: cells(column) for name, column in table.columns.items()}


def fingerprint(table):
    return {name: (column.kind, column.values.tobytes(), cells(column)) for name, column in table.columns.items()}


def notes(source):
    return {note.code: note.facts for note in source.notes}


def days(*moments):
    return [(pd.Timestamp(moment) - pd.Timestamp(0)) / pd.Timedelta(days=1) for moment in moments]
