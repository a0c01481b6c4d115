"""Two columns whose comparison or difference is the target: dates above all."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd

from reportgen.analyses.data.leaks.formulas import MAX_GAP_SHARE, rank_by_partial_effect
from reportgen.analyses.data.leaks.leak import Leak, Outcomes, Suspect
from reportgen.analyses.data.leaks.levels import MAX_WRONG_OF_GUESSING
from reportgen.analyses.data.leaks.numbers import by_value
from reportgen.data.table import Column

MAX_DATES, MAX_NUMBERS = 12, 12
"""Pairs grow with the square of these."""
MAX_WRONG_SHARE = 0.02
"""A comparison has nothing fitted to the rows, so it is proof even with a few exceptions."""
MIN_ROWS = 100
NEARLY_ALWAYS = 0.99
_PLAN = re.compile(r"due|plan|expect|schedul|deadline|promis|estimat", re.IGNORECASE)
_MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_abbr) if name}


def by_pair(columns: list[Column], times: list[Column], outcome: Outcomes) -> Suspect | None:
    """`times` holds the declared time column, if any. It can be one side of a comparison, and is never to blame."""
    found = [*_of_dates(columns, times, outcome), *_of_numbers(columns, outcome)]
    return Suspect(min(found, key=lambda leak: leak.error), "exact") if found else None


def _of_dates(columns: list[Column], times: list[Column], outcome: Outcomes) -> Iterator[Leak]:
    dates = [column for column in columns if column.kind == "date"][:MAX_DATES]
    if not dates:
        return
    for first, second in combinations(dates, 2):
        if leak := _of_difference(first.values - second.values, outcome):
            yield _blaming(leak, first, second)
    fixed = [((column.name,), column.values) for column in times if column.kind == "date"]
    for date, (names, days) in product(dates, [*fixed, *dates_in_parts([*columns, *times])]):
        if leak := _of_difference(date.values - days, outcome):
            yield replace(leak, columns=(date.name,), beside=names)


def _of_difference(days: np.ndarray, outcome: Outcomes) -> Leak | None:
    suspect = by_value(Column("", "number", days), outcome)
    if not suspect or suspect.leak.error > MAX_WRONG_SHARE:
        return None
    return replace(suspect.leak, way="comparison")


def _of_numbers(columns: list[Column], outcome: Outcomes) -> Iterator[Leak]:
    """Whether one number is below, at or above another. A difference that is a numeric target counts as a sum."""
    numbers = [column for column in columns if column.kind == "number" and column.gaps.mean() < MAX_GAP_SHARE]
    if not outcome.labels or len(numbers) < 2 or len(outcome.y) < MIN_ROWS:
        return
    likeliest = rank_by_partial_effect(np.array([column.values for column in numbers]), outcome)[:MAX_NUMBERS]
    classes = len(outcome.labels)
    for first, second in combinations([numbers[i] for i in sorted(likeliest)], 2):
        filled = ~(first.gaps | second.gaps)
        order = (first.values >= second.values).astype(int) + (first.values > second.values)
        counts = np.bincount((order * classes + outcome.y)[filled], minlength=3 * classes).reshape(3, classes)
        rows = int(filled.sum())
        wrong, wrong_by_guessing = rows - int(counts.max(axis=1).sum()), rows - counts.sum(axis=0).max()
        if wrong <= MAX_WRONG_SHARE * rows and wrong < MAX_WRONG_OF_GUESSING * wrong_by_guessing:
            yield _blaming(Leak("comparison", (), rows, wrong=wrong), first, second)


def _blaming(leak: Leak, first: Column, second: Column) -> Leak:
    """Both columns, unless one has to be known before the other: the start of a span, or what its name calls a plan."""
    filled = ~(first.gaps | second.gaps)
    for early, late in ((first, second), (second, first)):
        starts = early.kind == "date" and (early.values <= late.values)[filled].mean() >= NEARLY_ALWAYS
        if starts or (_PLAN.search(early.name) and not _PLAN.search(late.name)):
            return replace(leak, columns=(late.name,), beside=(early.name,))
    return replace(leak, columns=(first.name, second.name))


def dates_in_parts(columns: list[Column]) -> Iterator[tuple[tuple[str, ...], np.ndarray]]:
    """Dates that are spread over columns named for a year, a month and a day, in days since 1970."""
    named = [[one for one in columns if part in one.name.lower()][:3] for part in ("year", "month", "day")]
    for parts in product(*named):
        if len({part.name for part in parts}) < len(parts):
            continue
        year, month, day = map(_as_calendar_number, parts)
        valid = np.isin(year, range(1900, 2200)) & np.isin(month, range(1, 13)) & np.isin(day, range(1, 32))
        if valid.mean() > 1 - MAX_GAP_SHARE:
            months = np.where(valid, 12 * (year - 1970) + month - 1, 0).astype(int).astype("datetime64[M]")
            days = np.where(valid, months.astype("datetime64[D]").astype(float) + day - 1, np.nan)
            yield tuple(part.name for part in parts), days


def _as_calendar_number(column: Column) -> np.ndarray:
    if column.levels is None:
        return column.values
    numbers = pd.Series(column.levels).str[:3].str.lower().map(_MONTHS).to_numpy(float)
    return np.append(numbers, np.nan)[column.values]
