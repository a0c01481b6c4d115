"""A declared subgroup column, cut into levels that are large enough to judge and safe to name."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from reportgen.config.data import DataConfig, Subgroup
from reportgen.config.private_text import is_private
from reportgen.data.hashing import factorize
from reportgen.data.rounding import rounded_quantiles
from reportgen.data.rows import Rows
from reportgen.data.table import Column
from reportgen.errors import InputError
from reportgen.sources.cells import spell_number

LevelKind = Literal["named", "withheld", "missing", "pooled"]

MIN_ROWS, MIN_UNITS = 30, 10
"""A rate among fewer rows says next to nothing, and many rows of a few people would describe those people."""
MAX_LEVELS = 50
FEW_VALUES = 12
"""Numbers with no more values than this are codes or grades. Others are cut at their quartiles."""
QUARTILES = (0.25, 0.5, 0.75)
MISSING, POOLED = "(missing)", "(smaller levels)"


@dataclass(frozen=True)
class Level:
    name: str
    kind: LevelKind
    rows: int
    can_be_judged: bool
    """False for a pool that is itself too small."""


def check_subgroups(config: DataConfig, columns: dict[str, Column]) -> None:
    names = [subgroup.column for subgroup in config.subgroups]
    for subgroup in config.subgroups:
        name, column = subgroup.column, columns[subgroup.column]
        if name == config.target:
            problem = "is the target, so its levels cannot be compared for their outcomes. Remove it"
        elif names.count(name) > 1:
            problem = "is listed twice. Keep one"
        elif subgroup.bins and not (column.is_numeric and column.kind != "date"):
            problem = "does not hold numbers, so it cannot be cut into `bins`. Remove them, or set `data.types`"
        else:
            continue
        raise InputError(f"The subgroup column '{name}' {problem}.", "data.subgroups")


def split_into_levels(subgroup: Subgroup, column: Column, rows: Rows, named: bool) -> tuple[list[Level], np.ndarray]:
    """The levels among `rows`, and each row's position in that list."""
    codes, names = _coded(column, subgroup.bins)
    gaps = len(names)
    codes = np.where(column.gaps, gaps, codes)[rows.index]
    sizes = np.bincount(codes, minlength=gaps + 1)
    large = (sizes >= MIN_ROWS) & (_units_by_code(codes, rows, gaps + 1) >= MIN_UNITS)
    by_size = [code for code in np.argsort(-sizes, kind="stable")[:MAX_LEVELS] if large[code]]
    # The order of withheld levels must not give their names away.
    kept = sorted(by_size) if named else sorted(by_size, key=lambda code: code == gaps)

    def level(position: int, code: int) -> Level:
        if code == gaps:
            return Level(MISSING, "missing", int(sizes[code]), True)
        if named and not (column.levels is not None and is_private(str(names[code]))):
            return Level(str(names[code]), "named", int(sizes[code]), True)
        return Level(f"level {position + 1}", "withheld", int(sizes[code]), True)

    levels = [level(position, code) for position, code in enumerate(kept)]
    positions = np.full(gaps + 1, len(kept))
    positions[kept] = np.arange(len(kept))
    if len(pool := rows.take(positions[codes] == len(kept))):
        levels.append(Level(POOLED, "pooled", len(pool), len(pool) >= MIN_ROWS and pool.unit_count >= MIN_UNITS))
    return levels, positions[codes]


def _coded(column: Column, bins: list[float] | None) -> tuple[np.ndarray, list[str] | np.ndarray]:
    """Each filled row's code, and the name of each code."""
    if column.levels is not None:
        return column.values, column.levels
    values = column.values
    if column.kind == "date":
        values = np.floor(np.nan_to_num(values)).astype("datetime64[D]").astype("datetime64[Y]").astype(int) + 1970
    if bins:
        cuts = [spell_number(cut) for cut in bins]
        between = [f"{low} to under {high}" for low, high in pairwise(cuts)]
        return np.searchsorted(bins, values, side="right"), [f"under {cuts[0]}", *between, f"{cuts[-1]} and over"]
    distinct = np.unique(values[~column.gaps])
    if len(distinct) <= FEW_VALUES or column.kind != "number":
        return np.searchsorted(distinct, values), [spell_number(value) for value in distinct]
    # A quartile ends its level, so that where most amounts are zero, the zeros stand apart.
    quartiles = sorted(set(rounded_quantiles(column, QUARTILES)))
    cuts = [spell_number(cut) for cut in quartiles]
    between = [f"over {low} to {high}" for low, high in pairwise(cuts)]
    return np.searchsorted(quartiles, values), [f"up to {cuts[0]}", *between, f"over {cuts[-1]}"]


def _units_by_code(codes: np.ndarray, rows: Rows, count: int) -> np.ndarray:
    pair = factorize(factorize(rows.unit).astype(np.int64) * count + codes)
    code_of_pair = np.empty(pair.max() + 1, int)
    code_of_pair[pair] = codes
    return np.bincount(code_of_pair, minlength=count)
