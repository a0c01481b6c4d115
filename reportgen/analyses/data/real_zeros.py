"""Signs, in other columns, that a column's zeros are real and not a code for "not known"."""

import numpy as np
import pandas as pd

from reportgen.data.table import Column

_MARKED_ROWS, _TREND_ROWS, _TREND_COLUMNS = 50_000, 5_000, 100
_FEW_VALUES = 10


def mean_none(column: Column, features: list[Column]) -> bool:
    """A level of another column marks the same rows, as "no garage" does for a garage's area."""
    zeros = column.values[:_MARKED_ROWS] == 0
    for other in features if zeros.any() else ():
        values = other.values[:_MARKED_ROWS]
        usual = np.sort(values[zeros])[zeros.sum() // 2]
        marked = values == usual
        same_rows = other is not column and (marked & zeros).sum() >= 0.9 * (marked | zeros).sum()
        if same_rows and usual >= 0 and (not other.is_numeric or len(np.unique(values)) <= _FEW_VALUES):
            return True
    return False


def continue_a_trend(column: Column, others: list[Column]) -> bool:
    """Their rows are at the low end of a related column too; a gap would leave them ordinary."""
    values = column.values[:_TREND_ROWS]
    zeros, real = values == 0, values > 0
    for other in others[:_TREND_COLUMNS] if zeros.any() else ():
        rank = pd.Series(other.values[:_TREND_ROWS]).rank(pct=True).fillna(0.5).to_numpy() - 0.5
        link = np.corrcoef(pd.Series(values[real]).rank(), rank[real])[0, 1]
        if abs(link) >= 0.5 and np.quantile(np.sign(link) * rank[zeros], 0.75) < -0.3:
            return True
    return False
