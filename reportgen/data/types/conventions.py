"""Settling 1,234 and 01/02/2024: by the column's other cells, then by the other columns, or else by asking."""

import numpy as np

from reportgen.config.data import DataConfig
from reportgen.data.types.dates import Dates, order_of
from reportgen.data.types.numbers import Numbers
from reportgen.errors import InputError
from reportgen.sources.cells import Cells, Habits


class Conventions:
    """The decimal marks and the orders of day and month that a table shows."""

    def __init__(self, config: DataConfig, habits: Habits) -> None:
        self.marks = set(habits.decimal_marks)
        self.gap_words = habits.gap_words
        self.orders: set[str] = set()
        self.configured_order = order_of(config.date_format or "")
        self.semicolons = habits.semicolons

    def learn(self, numbers: Numbers | None, dates: Dates | None) -> None:
        self.marks |= numbers.marks if numbers else set()
        self.orders |= dates.orders if dates else set()

    def decimal_for(self, name: str, numbers: Numbers, cells: Cells) -> str:
        marks = set(numbers.marks) or self.marks
        doubtful = np.flatnonzero(numbers.in_doubt)
        if len(marks) == 1:
            return next(iter(marks))
        # 1.234 is a plain decimal unless something speaks for commas, as semicolons between cells do.
        plain = not marks and not self.semicolons and not any("," in text for text in cells.distinct[doubtful])
        if plain or not len(doubtful) or (numbers.commas_group and not marks and not self.semicolons):
            return "."
        row = np.flatnonzero(np.isin(cells.values, doubtful))[0] + 1
        raise InputError(
            f"Column '{name}' has numbers written like 1,234 or 1.234 (the first in data row {row:,}), and nothing "
            "shows whether that mark is a decimal mark or separates thousands. "
            'Set `data.decimal` to the decimal mark: "." or ",".',
            key="data.decimal",
        )

    def order_for(self, name: str, dates: Dates) -> str | None:
        """Which of day and month comes first, or None if it makes no difference."""
        if len(dates.orders) > 1:
            raise InputError(
                f"Column '{name}' has dates with the day first and dates with the month first. Mend the file, or "
                "set `data.date_format` to the right one (%d/%m/%Y or %m/%d/%Y) to take the others as gaps.",
                key="data.date_format",
            )
        if not dates.orders and not dates.in_doubt:
            return None
        configured = {self.configured_order} if self.configured_order else set()
        # No country writes the month first with dots.
        orders = dates.orders or configured or ({"day"} if dates.dotted else self.orders)
        if len(orders) == 1:
            return next(iter(orders))
        raise InputError(
            f"Column '{name}' has dates written like 01/02/2024, and none shows whether the day or the month comes "
            'first. Set `data.date_format` to "%d/%m/%Y" or "%m/%d/%Y".',
            key="data.date_format",
        )
