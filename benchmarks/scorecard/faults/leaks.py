"""Ways in which the answers reach the model."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.scorecard.clean import Needs, dates
from benchmarks.scorecard.columns import WORDS
from benchmarks.scorecard.faults.kind import CLASSES, REGRESSION, Kind, anywhere, wrong_outcomes
from benchmarks.scorecard.table import TARGET, Table

ANY, SPLIT_BY_US = Needs(roles=True), Needs(min_rows=300, numbers=2, test_file=False)
"""A group shows in its measurements, and it takes some dozens of groups to show that."""


def by_value(table: Table, noise: float, rng: Generator, name: str = "later") -> list[str]:
    """`noise` is in standard deviations of a numeric target, or in steps between classes."""
    y = table.y
    values = y / (y.std() if table.task == "regression" else 2) + rng.normal(0, noise, len(y))
    table.frame[name] = (values, -40 * values, np.exp(values - values.mean()))[rng.integers(3)].round(4)
    return [name]


def by_recoding(table: Table, errors: float, rng: Generator) -> list[str]:
    outcomes, rows = table.frame[TARGET].to_numpy().copy(), anywhere(table, errors, rng)
    outcomes[rows] = wrong_outcomes(table, TARGET, rows, rng)
    code = pd.factorize(outcomes)[0]
    if rng.random() < 0.3:  # several statuses for each class
        code = 2 * code + rng.integers(2, size=len(code))
    table.frame["status"] = rng.permutation(WORDS)[code] if rng.random() < 0.7 else 10 * code + 10
    return ["status"]


def by_bands(table: Table, bands: int, rng: Generator) -> list[str]:
    table.frame["band"] = [f"band {band}" for band in pd.qcut(table.y, bands, labels=False)]
    return ["band"]


def by_missingness(table: Table, rates: tuple[float, float], rng: Generator) -> list[str]:
    """`rates` are how often the column is marked for the one outcome, and for the others."""
    y = table.y
    one = y > np.quantile(y, rng.uniform(0.5, 0.8)) if table.task == "regression" else y == 1
    marked = rng.random(len(y)) < np.where(one, *rates)
    values = rng.normal(50, 10, len(y)).round(1) if rng.random() < 0.6 else rng.choice(WORDS[:4], len(y))
    table.frame["follow_up"] = pd.Series(values).where(marked if rng.random() < 0.7 else ~marked)
    return ["follow_up"]


def by_sum(table: Table, count: int, rng: Generator) -> list[str]:
    """Parts that add up to the target, or to a score whose sign or band is the class."""
    total = table.y.astype(float)
    if table.task != "regression" and rng.random() < 0.5:
        total += rng.uniform(0, 1, len(table))
    parts = rng.normal(0, total.std() * rng.choice([1, 3]), (count - 1, len(table))).round(3)
    names = [f"part_{number}" for number in range(count)]
    table.frame[names] = np.vstack([parts, (total - parts.sum(axis=0)).round(3)]).T
    return names


def by_one_value(table: Table, share: float, rng: Generator) -> list[str]:
    """A flag or an amount that this share of one class has, and no other row."""
    marked = (table.y == 1) & (rng.random(len(table)) < share)
    table.frame["refund"] = marked * (rng.gamma(2, 50, len(table)).round(2) if rng.random() < 0.5 else 1)
    return ["refund"]


def by_nested_codes(table: Table, rows_each: int, rng: Generator) -> list[str]:
    """Many codes in no order, each of one class or of one narrow band of the target."""
    code = np.argsort(np.argsort(table.y, kind="stable")) // rows_each
    if table.task != "regression":
        code = 10 * rng.permutation(code) + table.y
    code = rng.permutation(code.max() + 1)[code]
    table.frame["closure"] = [f"C{one}" for one in code] if rng.random() < 0.7 else code
    return ["closure"]


def by_sum_with_remainder(table: Table, remainder: float, rng: Generator) -> list[str]:
    """`remainder` is in standard deviations of the target."""
    y = table.y
    extra = rng.gamma(2, 0.4 * y.std(), len(y)).round(2)
    table.frame["extra"], table.frame["base"] = extra, (y - extra - rng.normal(0, remainder * y.std(), len(y))).round(2)
    return ["extra", "base"]


def by_two_dates(table: Table, errors: float, rng: Generator) -> list[str]:
    """The class is whether one date precedes another, and a numeric target is the time between them."""
    if table.task == "regression":
        days = 100 * (table.y - table.y.min()) / table.y.std()
    else:
        days = 30 * table.y - rng.integers(1, 30, len(table))
    days[anywhere(table, errors, rng)] = np.median(days)
    first = dates(len(table), rng).astype("datetime64[D]")
    table.frame["due"], table.frame["closed"] = first, first + days.round().astype("timedelta64[D]")
    return ["closed"]


def by_family(table: Table, count: int, rng: Generator) -> list[str]:
    names = [name for number in range(count) for name in by_value(table, 0.04, rng, f"later_{number}")]
    return names + (by_missingness(table, (1.0, 0.0), rng) if rng.random() < 0.5 else [])


def telling_id(table: Table, noise: float, rng: Generator) -> list[str]:
    number = 1000 + np.argsort(np.argsort(table.y + rng.normal(0, noise * table.y.std() + 1e-6, len(table))))
    table.frame.insert(0, "case_id", number if rng.random() < 0.6 else [f"C{n:06d}" for n in number])
    return ["case_id"]


def _repeat_entities(table: Table, rows_each: int, rng: Generator) -> np.ndarray:
    """Make each row a noisy visit of one of fewer entities, whose outcome is largely their own."""
    entity = rng.permutation(len(table)) // rows_each
    table.take(entity)
    noise = rng.choice([0.1, 0.3])
    for name in table.numbers:
        table.frame[name] += rng.normal(0, noise * table.frame[name].std(), len(table)).round(4)
    if table.task == "regression":
        own = rng.normal(size=len(table))[entity] + rng.normal(0, 0.3, len(table))
        table.frame[TARGET] += (own * table.y.std()).round(2)
    else:
        theirs = table.frame[TARGET].to_numpy()[rng.integers(len(table), size=len(table))][entity]
        table.frame[TARGET] = np.where(rng.random(len(table))[entity] < 0.5, theirs, table.frame[TARGET])
    return entity


def groups_by_column(table: Table, rows_each: int, rng: Generator) -> list[str]:
    table.frame["patient"] = [f"P{entity:05d}" for entity in _repeat_entities(table, rows_each, rng)]
    return ["patient"]


def groups_by_integer(table: Table, rows_each: int, rng: Generator) -> list[str]:
    table.frame["subject"] = 100 + _repeat_entities(table, rows_each, rng)
    return ["subject"]


def groups_by_prefix(table: Table, rows_each: int, rng: Generator) -> list[str]:
    entity = pd.Series(_repeat_entities(table, rows_each, rng))
    form = rng.choice(["S{:03d}_{}", "rec-{}-{}", "site_A_P{:04d}_v{}", "{:04d}/{:02d}"])
    table.frame["sample"] = list(map(form.format, entity, entity.groupby(entity).cumcount()))
    return ["sample"]


def shared_groups(table: Table, rows_each: int, rng: Generator) -> list[str]:
    """A declared group, whose members are in both files."""
    in_test = table.in_test
    groups_by_column(table, rows_each, rng)
    table.in_test, table.settings["group"] = in_test, "patient"
    return ["patient"]


KINDS = [
    Kind("leak by value", "target-leak", by_value, (0.15, 0.05, 0.0), ANY),
    Kind("leak by recoding", "target-leak", by_recoding, (0.03, 0.01, 0.0), Needs(CLASSES, roles=True)),
    Kind("leak by bands of the target", "target-leak", by_bands, (10, 20), Needs(REGRESSION, roles=True)),
    Kind("leak by missingness", "target-leak", by_missingness, ((0.6, 0.0), (0.95, 0.02), (1.0, 0.0)), ANY),
    Kind("leak by a sum", "target-leak", by_sum, (4, 3, 2), ANY),
    Kind("leak by one value", "target-leak", by_one_value, (0.4, 0.7, 1.0), Needs(CLASSES, min_rows=500, roles=True)),
    Kind("leak by nested codes", "target-leak", by_nested_codes, (6, 12, 40), ANY),
    Kind("leak by a sum with a remainder", "target-leak", by_sum_with_remainder, (0.1, 0.05), Needs(REGRESSION)),
    Kind("leak by two dates", "target-leak", by_two_dates, (0.005, 0.0), ANY),
    Kind("family of leaks", "target-leak", by_family, (2, 3, 5), ANY),
    Kind("telling identifier", "identifier-leak", telling_id, (1.2, 0.5, 0.0), note_only=True),
    Kind("groups by column", "group-leak", groups_by_column, (3, 6, 15), SPLIT_BY_US),
    Kind("groups by integer", "group-leak", groups_by_integer, (3, 6, 15), SPLIT_BY_US),
    Kind("groups by prefix", "group-leak", groups_by_prefix, (3, 6, 15), SPLIT_BY_US),
    Kind("train groups in test", "group-leak", shared_groups, (3, 6, 15), Needs(numbers=1, test_file=True)),
]
