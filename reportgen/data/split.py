"""Which rows train and which test. A row keeps its side as the table grows or is reordered."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import train_test_split

from reportgen.config.schema import Config
from reportgen.data.duplicates import Duplicates
from reportgen.data.hashing import cell_hashes, factorize, mix, occurrence
from reportgen.data.rows import Rows, first_share
from reportgen.data.table import Column
from reportgen.data.target import Target
from reportgen.errors import InputError

Rule = Literal["stratified", "group", "time", "blocks", "random"]

MIN_TRAIN_ROWS, MIN_TEST_ROWS, MIN_GROUPS = 8, 2, 4
MIN_BLOCKS, MIN_CLASS_BLOCKS = 20, 5
"""Fewer blocks would leave too few to fold and to test on; many more would be too short to part the neighbours."""


@dataclass(frozen=True, eq=False)
class Split:
    rule: Rule
    """The rule of the folds and intervals, and of the test set unless that came as a file."""
    train: np.ndarray
    test: np.ndarray
    unit: np.ndarray
    own_test_file: bool
    follows: str | None
    """The declared column that decides a row's side, if one does."""

    is_divided: bool = True
    """False where a finished model is scored on every row."""

    @property
    def method(self) -> str:
        return "test_file" if self.own_test_file else self.rule if self.is_divided else "none"

    def rows(self, index: np.ndarray, target: Target, weight: np.ndarray) -> Rows:
        return Rows(
            index, target.y[index], self.unit[index], _strata(target)[index], weight[index], self.rule == "time"
        )


def split_rows(
    target: Target, duplicates: Duplicates, roles: dict[str, Column], from_test_file: np.ndarray, config: Config
) -> Split:
    """`roles` holds the declared id, group and time columns under those names."""
    rule = _rule(config, roles)
    own_file = bool(from_test_file.any())
    followed = None if rule == "blocks" else roles.get(_role_of(rule))
    follows = followed.name if followed else None
    # Among duplicates, the label decides who counts as the first, so that row order does not.
    label = mix(target.y.astype(float).view(np.uint64)) if rule == "stratified" else np.uint64(0)
    separate = _numbered(duplicates.identity, label, from_test_file)
    if rule == "blocks":
        unit = mix(_blocks_of_files(_strata(target), from_test_file), config.seed)
    else:
        unit = mix(_units(rule, duplicates, roles, separate), config.seed)
    if rule == "random":
        order = np.arange(len(unit))
    elif rule == "time":
        order = np.lexsort((target.y, duplicates.identity, roles["time"].values))
    else:
        order = np.lexsort((target.y, duplicates.identity, unit))

    if own_file:
        is_test = from_test_file
    elif rule == "random":
        _require_rows(int(len(unit) * (1 - config.split.test_size)), len(unit) * config.split.test_size, config)
        train, test = train_test_split(order, test_size=config.split.test_size, random_state=config.seed)
        return Split(rule, train, test, unit, own_file, follows)
    elif rule == "time":
        is_test = _latest(roles["time"], config.split.test_size)
    else:
        is_test = _by_hash(unit, target, config.split.test_size)

    if not config.cross_validation.shuffle and rule != "time":
        order = np.arange(len(unit))
    train, test = order[~is_test[order]], order[is_test[order]]
    _require_rows(len(train), len(test), config)
    return Split(rule, train, test, unit, own_file, follows)


def split_for_scoring(
    target: Target,
    duplicates: Duplicates,
    roles: dict[str, Column],
    from_test_file: np.ndarray,
    unscored: np.ndarray,
    seed: int,
) -> Split:
    """For a finished model, no row is kept back. Units still serve the intervals, and the folds of the benchmarks."""
    rule: Rule = "group" if "group" in roles else "stratified"
    label, own_file = mix(target.y.astype(float).view(np.uint64)), bool(from_test_file.any())
    unit = mix(_units(rule, duplicates, roles, _numbered(duplicates.identity, label, from_test_file)), seed)
    order = np.argsort(unit, kind="stable")
    train, test = order[~from_test_file[order]], order[((from_test_file | (not own_file)) & ~unscored)[order]]
    if (rows := min(len(train), len(test))) < MIN_TRAIN_ROWS:
        raise InputError(
            f"An audit needs at least {MIN_TRAIN_ROWS} rows, and there are {rows}. Use more rows.",
            "data.path",
        )
    followed = roles.get(_role_of(rule))
    return Split(rule, train, test, unit, own_file, followed.name if followed else None, is_divided=own_file)


def block_length(rows: int) -> int:
    """A power of two, so that a file keeps its blocks while rows are appended, until it has doubled."""
    return 1 << max((rows // MIN_BLOCKS).bit_length() - 1, 0)


def blocks(stratum: np.ndarray) -> np.ndarray:
    """Numbers for contiguous stretches of rows. In a file sorted by class, each class is cut into several."""
    position, length = np.arange(len(stratum)), block_length(len(stratum))
    if not is_sorted_by_class(stratum):
        return position // length
    lengths = np.clip(np.bincount(stratum) // MIN_CLASS_BLOCKS, 1, length)
    return stratum * len(stratum) + occurrence(stratum) // lengths[stratum]


def is_sorted_by_class(stratum: np.ndarray) -> bool:
    return bool(0 < np.count_nonzero(np.diff(stratum)) < np.count_nonzero(np.bincount(stratum)))


def _blocks_of_files(stratum: np.ndarray, from_test_file: np.ndarray) -> np.ndarray:
    """Each file is cut by itself: even numbers for the main one, and odd ones for a test file."""
    return np.concatenate([2 * blocks(stratum[~from_test_file]), 2 * blocks(stratum[from_test_file]) + 1])


def _role_of(rule: Rule) -> str:
    return rule if rule in ("group", "time") else "id"


def _strata(target: Target) -> np.ndarray:
    return target.y if target.labels else np.zeros(len(target.y), int)


def _rule(config: Config, roles: dict[str, Column]) -> Rule:
    method = config.split.method
    if method == "auto":
        return "time" if "time" in roles else "group" if "group" in roles else "stratified"
    if method in ("group", "time") and method not in roles:
        raise InputError(f"A split by {method} needs its column: set `data.{method}`.", "split.method")
    return method


def _numbered(identity: np.ndarray, label: np.ndarray | np.uint64, from_test_file: np.ndarray) -> np.ndarray:
    """An identity for each single row: its features and its number among the rows with those features."""
    if factorize(identity).max() + 1 == len(identity):
        return identity
    # Dealing duplicates out in a shuffled order of labels spreads each label evenly and ignores the order of rows.
    key = identity + from_test_file.astype(np.uint64)
    turn = mix(key + label, occurrence(key + label))
    order = np.argsort(turn, kind="stable")
    number = np.empty(len(identity), int)
    number[order] = occurrence(key[order])
    return np.where(number == 0, identity, mix(identity, number))


def _units(rule: Rule, duplicates: Duplicates, roles: dict[str, Column], separate: np.ndarray) -> np.ndarray:
    if rule == "time":
        return cell_hashes(roles["time"])
    by_features = np.where(duplicates.together, duplicates.identity, separate)
    role = _role_of(rule)
    named = roles.get(role)
    if named is None:
        return by_features
    by_name = np.where(named.gaps, by_features, cell_hashes(named))
    if (count := len(np.unique(by_name[~named.gaps]))) < MIN_GROUPS:
        raise InputError(
            f"A split by {role} needs at least {MIN_GROUPS} different values, and '{named.name}' has {count}. "
            f"Choose a column that names each person or thing, or remove `data.{role}`.",
            f"data.{role}",
        )
    return _joined(by_name, by_features) if role == "id" and duplicates.together.any() else by_name


def _joined(by_name: np.ndarray, by_features: np.ndarray) -> np.ndarray:
    """Rows that share an id or are duplicates form one unit, under the least of their ids."""
    name, features = factorize(by_name), factorize(by_features) + len(by_name)
    links = coo_array((np.ones(len(name)), (name, features)), shape=(2 * len(name),) * 2)
    component = connected_components(links, directed=False)[1][name]
    least = np.full(component.max() + 1, np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(least, component, by_name)
    return least[component]


def _by_hash(unit: np.ndarray, target: Target, share: float) -> np.ndarray:
    is_test = first_share(unit, _strata(target), share)
    if 0.5 * share < is_test.mean() < 2 * share:
        return is_test
    # Each class has too few units to stratify. A unit that would swamp the test set stays out of it.
    number = factorize(unit)
    size = np.bincount(number)[number]
    small = size <= max(2 * share * len(unit), size.min())
    is_test[:] = False
    is_test[small] = first_share(unit[small], np.zeros(small.sum(), int), share / small.mean(), at_least=1)
    return is_test


def _latest(time: Column, share: float) -> np.ndarray:
    if undated := int(time.gaps.sum()):
        raise InputError(
            f"A split by time needs a time in every row, and '{time.name}' has none in {undated:,}. "
            "Fill in or remove those rows, or set `split.method: stratified`.",
            "data.time",
        )
    moments, counts = np.unique(time.values, return_counts=True)
    if len(moments) < 3:
        raise InputError(
            f"A split by time needs at least 3 different times, and '{time.name}' has {len(moments)}. "
            "Choose another column, or remove `data.time`.",
            "data.time",
        )
    share_from = np.cumsum(counts[::-1])[::-1] / counts.sum()
    return time.values >= moments[2:][np.abs(share_from[2:] - share).argmin()]


def _require_rows(train: int, test: float, config: Config) -> None:
    if train < MIN_TRAIN_ROWS or np.ceil(test) < MIN_TEST_ROWS:
        raise InputError(
            f"An audit needs at least {MIN_TRAIN_ROWS} training rows and {MIN_TEST_ROWS} test rows, and this split "
            f"leaves {train:,} and {np.ceil(test):,.0f}. Use more rows"
            + ("." if config.data.test_path else ", or change `split.test_size`."),
            "data.path",
        )
