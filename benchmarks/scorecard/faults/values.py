"""Faults in cells and columns."""

import numpy as np
from numpy.random import Generator

from benchmarks.scorecard.clean import Needs
from benchmarks.scorecard.columns import WORDS
from benchmarks.scorecard.faults.kind import REGRESSION, Kind, anywhere, pick
from benchmarks.scorecard.table import TARGET, Table

NUMBER, CATEGORY = Needs(numbers=1, roles=True), Needs(categories=1, roles=True)


def far_code(table: Table, share: float, rng: Generator) -> list[str]:
    name = pick(table.numbers, rng)
    values = table.frame[name]
    codes = [code for code in (-200, -999, -9999, -99, 999, 9999, 99_999) if not values.min() < code < values.max()]
    table.frame.loc[anywhere(table, share, rng), name] = rng.choice(codes)
    return [name]


def code_among_values(table: Table, share: float, rng: Generator) -> list[str]:
    """A code that real values lie on both sides of."""
    name, code = pick(table.numbers, rng), rng.choice([-1, -200, 999])
    spread = table.frame[name].quantile(0.9 if code > 0 else 0.1) - table.frame[name].median()
    table.frame[name] = ((table.frame[name] - table.frame[name].median()) * code / spread).round(3)
    table.frame.loc[anywhere(table, share, rng), name] = code
    return [name]


def minus_one(table: Table, share: float, rng: Generator) -> list[str]:
    name = pick(table.numbers, rng)
    table.frame[name] = table.frame[name].abs()
    table.frame.loc[anywhere(table, share, rng), name] = -1
    return [name]


def zero_code(table: Table, share: float, rng: Generator) -> list[str]:
    """In a measurement that cannot be zero, such as a blood pressure."""
    name = pick(table.numbers, rng)
    z = (table.frame[name] - table.frame[name].mean()) / table.frame[name].std()
    table.frame[name] = (rng.choice([30, 80, 170]) * np.exp(rng.uniform(0.08, 0.3) * z.clip(-4, 4))).round(1)
    table.frame.loc[anywhere(table, share, rng), name] = 0
    return [name]


def code_in_target(table: Table, share: float, rng: Generator) -> list[str]:
    y = table.y
    codes = [code for code in (-200, -999, 9999, -1, 0) if not y.min() - 10 < code < y.max()]
    table.frame.loc[anywhere(table, share, rng), TARGET] = rng.choice(codes)
    return [TARGET]


def spellings(table: Table, share: float, rng: Generator) -> list[str]:
    name, rows = pick(table.categories, rng), anywhere(table, share, rng)
    # Words are merged as they are read, so only codes of one letter are left for the check to ask about.
    table.frame[name] = [chr(ord("a") + code % 26) for code in table.frame[name].factorize()[0]]
    table.frame.loc[rows, name] = table.frame.loc[rows, name].str.upper()
    return [name]


def capped_target(table: Table, share: float, rng: Generator) -> list[str]:
    table.frame[TARGET] = np.minimum(table.y, np.quantile(table.y, 1 - share))
    return [TARGET]


def long_tail(table: Table, spread: float, rng: Generator) -> list[str]:
    table.frame[TARGET] = np.exp(6 + spread * (table.y - table.y.mean()) / table.y.std()).round(2)
    return [TARGET]


def words_among_numbers(table: Table, share: float, rng: Generator) -> list[str]:
    name = pick(table.numbers, rng)
    table.frame[name] = table.frame[name].astype(object)
    table.frame.loc[anywhere(table, share, rng), name] = rng.choice(["error", "see note", "<5", "pending"])
    return [name]


def infinities(table: Table, share: float, rng: Generator) -> list[str]:
    name = pick(table.numbers, rng)
    table.frame.loc[anywhere(table, share, rng), name] = np.inf
    return [name]


def no_outcome(table: Table, share: float, rng: Generator) -> list[str]:
    table.frame[TARGET] = table.frame[TARGET].astype(object)
    table.frame.loc[anywhere(table, share, rng), TARGET] = None
    return [TARGET]


def broken_lines(table: Table, share: float, rng: Generator) -> list[str]:
    table.broken_lines = max(int(share * np.count_nonzero(~table.in_test)), 1)
    return []


def gaps(table: Table, share: float, rng: Generator) -> list[str]:
    name = pick(table.numbers, rng)
    table.frame.loc[anywhere(table, share, rng), name] = np.nan
    return [name]


def wrong_unit(table: Table, factor: float, rng: Generator) -> list[str]:
    name = pick(table.numbers, rng)
    rows = rng.choice(len(table), rng.integers(1, 5), replace=False)
    table.frame.loc[rows, name] = table.frame[name].abs().quantile(rng.uniform(0.5, 0.9, len(rows))).array * factor
    return [name]


def second_name(table: Table, form: str, rng: Generator) -> list[str]:
    name = pick(table.categories if form == "recoded" else table.numbers, rng)
    values = table.frame[name]
    if form == "recoded":
        table.frame["again"] = values.map({word: number for number, word in enumerate(WORDS)})
    else:
        table.frame["again"] = values if form == "equal" else 1.8 * values + 32
    return [name, "again"]


def constant(table: Table, value: object, rng: Generator) -> list[str]:
    table.frame["source"] = value
    return ["source"]


KINDS = [
    Kind("code such as -200 or 999", "disguised-missing", far_code, (0.03, 0.08, 0.3), NUMBER),
    Kind("code among real values", "disguised-missing", code_among_values, (0.05, 0.08, 0.3), NUMBER),
    Kind("code -1", "disguised-missing", minus_one, (0.03, 0.08, 0.3), NUMBER),
    Kind("code 0", "disguised-missing", zero_code, (0.03, 0.08, 0.3), NUMBER),
    Kind("code in the target", "disguised-missing", code_in_target, (0.03, 0.08, 0.2), Needs(REGRESSION)),
    Kind("capped target", "capped-target", capped_target, (0.05, 0.1, 0.25), Needs(REGRESSION, min_rows=500)),
    Kind("long tail", "skewed-target", long_tail, (1.0, 1.5), Needs(REGRESSION, 500, min_signal=1.5), note_only=True),
    Kind("spellings", "spelling-variants", spellings, (0.02, 0.1, 0.4), CATEGORY),
    Kind("words among numbers", "mixed-types", words_among_numbers, (0.01, 0.05, 0.2), NUMBER),
    Kind("infinities", "non-finite", infinities, (0.005, 0.03), NUMBER),
    Kind("broken lines", "malformed-rows", broken_lines, (0.001, 0.004), Needs(min_rows=400)),
    Kind("no outcome", "missing-target", no_outcome, (0.02, 0.1, 0.3), Needs(roles=True)),
    Kind("mostly gaps", "missing-values", gaps, (0.5, 0.7, 0.9), NUMBER),
    Kind("gaps", "missing-values", gaps, (0.05, 0.3), NUMBER, note_only=True),
    Kind("absurd values", "outliers", wrong_unit, (10**6, 10**9), NUMBER),
    Kind("very long tail", "skewed-target", long_tail, (2.0, 2.5), Needs(REGRESSION, 500, min_signal=1.5)),
    Kind("wrong unit", "outliers", wrong_unit, (100, 1000, 100_000), NUMBER, note_only=True),
    Kind(
        "two names",
        "duplicate-column",
        second_name,
        ("equal", "rescaled", "recoded"),
        Needs(numbers=1, categories=1),
        note_only=True,
    ),
    Kind("constant", "constant-column", constant, (1, "web", np.nan), note_only=True),
]
