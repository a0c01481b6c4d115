"""Signs, outside a column's own values, that its zeros are real and not a code for "not known"."""

import numpy as np
import pandas as pd

from reportgen.data.table import Column
from reportgen.sources.names import name_words

_MARKED_ROWS, _TREND_ROWS, _TREND_COLUMNS = 50_000, 5_000, 100
FEW_VALUES = 10
SAME_ROWS = 0.9
"""Of the rows that either column marks, the share that both do."""
RELATED = 0.5
"""The rank correlation from which another column says where a real zero should lie."""
LOW_END = 0.2
"""How far below the middle rank the rows of the zeros lie, on average, in such a column."""
STANDARD_ERRORS = 3
_AMOUNTS = frozenset(
    {"balance", "bal", "saldo", "solde", "debt", "owed", "due", "loan", "mortgage", "savings", "deposit", "deposits"}
    | {"amount", "amt", "spend", "spent", "spending", "purchases", "sales", "revenue", "payment", "paid", "refund"}
    | {"fee", "fees", "fare", "tip", "tax", "discount", "bonus", "claim", "claims", "donation", "overtime", "usage"}
)


def is_an_amount(column: Column) -> bool:
    """Nobody has a blood pressure of zero, but a balance or a fee of zero is an everyday thing."""
    return not _AMOUNTS.isdisjoint(name_words(column.name))


def mean_none(column: Column, features: list[Column]) -> bool:
    """A level of another column marks the same rows, as "no garage" does for a garage's area."""
    zeros = column.values[:_MARKED_ROWS] == 0
    for other in features if zeros.any() else ():
        values = other.values[:_MARKED_ROWS]
        usual = np.sort(values[zeros])[zeros.sum() // 2]
        same_rows = other is not column and _same_rows(values == usual, zeros)
        if same_rows and usual >= 0 and (not other.is_numeric or len(np.unique(values)) <= FEW_VALUES):
            return True
    return False


def shared_with_real_zeros(column: Column, others: list[Column]) -> bool:
    """A column whose own zeros are real is zero in the same rows, as the use of a credit limit is with the balance."""
    zeros = column.values[:_MARKED_ROWS] == 0
    return bool(zeros.any()) and any(_same_rows(other.values[:_MARKED_ROWS] == 0, zeros) for other in others)


def continue_a_trend(column: Column, others: list[Column]) -> bool:
    """Their rows are at the low end of a related column too; a gap would leave them ordinary."""
    values = column.values[:_TREND_ROWS]
    zeros, real = values == 0, values > 0
    if not zeros.any():
        return False
    by_chance = STANDARD_ERRORS / np.sqrt(12 * zeros.sum())  # a rank from 0 to 1 has a variance of 1/12
    for other in others[:_TREND_COLUMNS]:
        rank = pd.Series(other.values[:_TREND_ROWS]).rank(pct=True).fillna(0.5).to_numpy() - 0.5
        link = np.corrcoef(pd.Series(values[real]).rank(), rank[real])[0, 1] if np.ptp(rank[real]) else 0
        if abs(link) >= RELATED and -np.sign(link) * rank[zeros].mean() > max(LOW_END, by_chance):
            return True
    return False


def _same_rows(first: np.ndarray, second: np.ndarray) -> bool:
    return bool((first & second).sum() >= SAME_ROWS * (first | second).sum())
