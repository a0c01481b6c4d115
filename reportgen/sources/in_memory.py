"""What Python callers hand over becomes one pandas frame: any frame, or features with their target apart."""

import sys
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.sources.arrow import pandas_from_arrow


def as_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if (polars := sys.modules.get("polars")) and isinstance(data, polars.LazyFrame):
        data = data.collect()
    if hasattr(data, "__arrow_c_stream__") and (hasattr(data, "schema") or hasattr(data, "columns")):
        return pandas_from_arrow(data)
    raise InputError(
        f"The data must be a DataFrame or a path, not this {type(data).__name__}. "
        "With the outcomes apart, as in audit(X, y), it must be a DataFrame or a dense array."
    )


def holds_values(target: Any) -> bool:
    """Whether `target` is the outcomes themselves, as in audit(X, y), and not the name of their column."""
    return hasattr(target, "__len__") and not isinstance(target, str | bytes)


def with_target(features: Any, outcomes: Any, name: str | None = None) -> tuple[pd.DataFrame, str]:
    """The features and the outcomes side by side, paired by position as in scikit-learn, and the target's name."""
    if isinstance(features, list) or (isinstance(features, np.ndarray) and features.ndim <= 2):
        features = pd.DataFrame(features).rename(columns=lambda at: f"column_{at + 1}" if isinstance(at, int) else at)
    features, column = as_frame(features), _as_column(outcomes)
    if len(column) != len(features):
        raise InputError(f"X has {len(features):,} rows and y has {len(column):,}. They must have the same rows.")
    is_pandas = isinstance(outcomes, pd.Series | pd.DataFrame)
    if is_pandas and not column.index.equals(features.index) and column.index.isin(features.index).all():
        raise InputError(
            "X and y have the same index in different orders. Give y.loc[X.index] to pair them by index, or "
            "y.to_numpy() to pair them by position."
        )
    name = name or (column.name if isinstance(column.name, str) and column.name else "target")
    column = column.set_axis(features.index)
    if name in features and not features[name].equals(column):
        raise InputError(f"X has a column '{name}' that differs from y. Rename one of them.")
    return features.assign(**{name: column}), name


def _as_column(outcomes: Any) -> pd.Series:
    if hasattr(outcomes, "to_frame"):
        outcomes = outcomes.to_frame(outcomes.name or "target")
    elif hasattr(outcomes, "to_pandas"):
        outcomes = outcomes.to_pandas()
    frame = as_frame(outcomes) if hasattr(outcomes, "columns") else pd.DataFrame(outcomes)
    if frame.shape[1] != 1:
        raise InputError(f"y has {frame.shape[1]:,} columns, and an audit has one target.")
    return frame.iloc[:, 0]
