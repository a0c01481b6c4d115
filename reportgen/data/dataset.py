"""A table's columns get their roles, and its rows their sides."""

import re
from dataclasses import dataclass, replace
from typing import Literal, cast

import numpy as np

from reportgen.config.data import ROLE_KEYS, DataConfig
from reportgen.config.schema import Config
from reportgen.data.duplicates import Duplicates, find_duplicates
from reportgen.data.hashing import occurrence, row_hashes
from reportgen.data.rows import Rows
from reportgen.data.scores import unusable_scores
from reportgen.data.short_forms import full_forms
from reportgen.data.split import Split, split_for_scoring, split_rows
from reportgen.data.subgroups import check_subgroups
from reportgen.data.table import Column, Source, Table
from reportgen.data.target import Target, customary_positive, read_target, with_positive_class
from reportgen.data.types.levels import sorted_levels
from reportgen.data.weights import read_weights
from reportgen.errors import InputError
from reportgen.sources.cells import Cells
from reportgen.sources.names import plain_spelling

Role = Literal[
    "feature",
    "target",
    "score",
    "id",
    "group",
    "time",
    "weight",
    "dropped",
    "set_aside",
    "identifier",
    "text",
    "constant",
    "empty",
]


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows that have a target."""

    source: Source
    test_source: Source | None
    columns: dict[str, Column]
    roles: dict[str, Role]
    declared: dict[str, Column]
    """The id, group, time and weight columns, under those names."""
    target: Target
    weight: np.ndarray
    duplicates: Duplicates
    split: Split
    train: Rows
    test: Rows
    table_rows: np.ndarray
    """Where each row stood in the table as read."""
    unlabelled: np.ndarray
    """The same for the rows without a target, which are left out."""
    lines: np.ndarray
    """For every row of the table as read, its line in its source."""
    repeats_removed: int
    weightless: int
    """How many rows were left out because their weight is 0."""
    times_as_read: Column | None
    """The time column with all its rows, since the newest ones often have no target yet."""
    cells: dict[str, Cells]
    """The table as read, with all its rows, before it was typed."""
    is_validation: bool
    """Whether a finished model is scored on `test`. Without a test file, `train` then holds the same rows."""
    unscored: np.ndarray
    """The rows that would be test rows, if the columns of scores had a value for them."""
    invalid_scores: np.ndarray
    """The rows that would be test rows, if their scores lay on the scale of the others."""
    withheld: tuple[str, ...] = ()
    """The features that the audit, and not the config, took from the model."""

    def __len__(self) -> int:
        return len(self.target.y)

    @property
    def rows_without_target(self) -> int:
        return len(self.unlabelled)

    @property
    def first_side(self) -> str:
        return "development" if self.is_validation else "training"

    @property
    def rows_to_score(self) -> int:
        return len(self.test) + len(self.unscored) + len(self.invalid_scores)

    def with_role(self, *roles: Role) -> list[Column]:
        return [column for name, column in self.columns.items() if self.roles[name] in roles]

    @property
    def features(self) -> list[Column]:
        return self.with_role("feature")


def build_dataset(table: Table, config: Config, has_fitted_model: bool = False) -> Dataset:
    data, score_names = config.data, config.model.score_columns
    is_validation = has_fitted_model or bool(score_names)
    _refuse_conflicting_roles(data)
    check_subgroups(data, table.columns)
    keep = ~table.columns[data.target].gaps
    from_test_file = np.arange(len(keep)) >= table.source.rows
    _require_target(data.target, keep, from_test_file)
    unlabelled, weight = np.flatnonzero(~keep), read_weights(table, data.weight, keep)
    keep &= weight > 0
    if not all(keep[from_test_file == side].any() for side in np.unique(from_test_file)):
        raise InputError(f"The weight '{data.weight}' is 0 in every row of one of the two files.", "data.weight")

    columns = {name: unify(column) if name in data.unify else column for name, column in table.columns.items()}
    roles = {name: _role(column, data, keep) for name, column in columns.items()}
    roles |= _score_roles(score_names, roles)
    if "feature" not in roles.values() and not is_validation:
        raise InputError(
            "No column is left to learn from: the others are identifiers, free text, constant, empty or set aside. "
            "If one was misjudged, give its type under `data.types`.",
            "data.target",
        )
    # Chance is judged with the copies still in, or those that differ in their outcome would pass for chance.
    features = [columns[name] for name, role in roles.items() if role == "feature"]
    labelled = np.flatnonzero(keep)
    duplicates = find_duplicates(features if keep.all() else [one.take(labelled) for one in features], len(labelled))
    if data.deduplicate:
        keep &= _first_copies(columns, roles, from_test_file)
        duplicates = duplicates.among(keep[labelled])
    if not keep.all():
        columns = {name: column.take(np.flatnonzero(keep)) for name, column in columns.items()}
        from_test_file, weight = from_test_file[keep], weight[keep]

    declared = {role: columns[name] for role in ROLE_KEYS[1:] if (name := getattr(data, role))}
    if data.group_pattern:
        declared["group"] = grouped_by(declared["group"], data.group_pattern)
    target = read_target(columns[data.target], data, from_test_file)
    unscored, invalid = unusable_scores([columns[name] for name in score_names], target, from_test_file)
    if is_validation:
        split = split_for_scoring(target, duplicates, declared, from_test_file, unscored | invalid, config.seed)
    else:
        split = split_rows(target, duplicates, declared, from_test_file, config)
    _require_variation(target, split)
    positive = customary_positive(target) if is_validation and data.positive_class == "auto" else data.positive_class
    target = with_positive_class(target, positive, split.rows(split.train, target, weight))
    return Dataset(
        source=table.source,
        test_source=table.test_source,
        columns=columns,
        roles=roles,
        declared=declared,
        target=target,
        weight=weight,
        duplicates=duplicates,
        split=split,
        train=split.rows(split.train, target, weight),
        test=split.rows(split.test, target, weight),
        table_rows=np.flatnonzero(keep),
        unlabelled=unlabelled,
        lines=table.lines,
        repeats_removed=len(labelled) - len(weight),
        weightless=len(keep) - len(labelled) - len(unlabelled),
        times_as_read=table.columns[data.time] if data.time else None,
        cells=table.cells,
        is_validation=is_validation,
        unscored=np.flatnonzero(unscored),
        invalid_scores=np.flatnonzero(invalid),
    )


def with_columns_withheld(mended: Dataset, given: Dataset) -> Dataset:
    """Tell the columns that the audit took from the model from those that the config did."""
    readable = ("feature", "text")
    taken = [name for name, role in given.roles.items() if role in readable and mended.roles.get(name) not in readable]
    roles: dict[str, Role] = {name: "set_aside" for name in taken if mended.roles.get(name) == "dropped"}
    return replace(mended, roles=mended.roles | roles, withheld=tuple(taken))


def unify(column: Column) -> Column:
    """Merge levels that differ only in case, in spacing or as short forms, under their commonest spelling."""
    if column.levels is None:
        return column
    counts = np.bincount(column.values[~column.gaps], minlength=len(column.levels))
    spellings = list(map(plain_spelling, column.levels))
    full = full_forms({spellings[level] for level in np.flatnonzero(counts)})
    values = [full.get(spelling, spelling) for spelling in spellings]
    commonest = {values[level]: column.levels[level] for level in np.argsort(counts, kind="stable")}
    return _renamed(column, [commonest[value] for value in values])


def grouped_by(column: Column, pattern: str) -> Column:
    """Keep the part of each value that the pattern's first bracket matches, or the whole value if none does."""
    if column.levels is None:
        raise InputError(
            f"`data.group_pattern` works on text, and '{column.name}' holds numbers. "
            "Give it the type text under `data.types`, or remove the pattern.",
            "data.group_pattern",
        )
    matches = map(re.compile(pattern).search, column.levels)
    parts = [(match and match[1]) or level for match, level in zip(matches, column.levels, strict=True)]
    return _renamed(column, parts)


def _renamed(column: Column, names: list[str]) -> Column:
    cells = sorted_levels(Cells.from_codes(column.values, names))
    return replace(column, levels=cells.texts, values=cells.values)


def _role(column: Column, data: DataConfig, keep: np.ndarray) -> Role:
    if role := next((key for key in ROLE_KEYS if getattr(data, key) == column.name), None):
        return cast(Role, role)
    if column.name in data.drop:
        return "dropped"
    gaps = column.gaps[keep]
    if gaps.all():
        return "empty"
    if not gaps.any() and (values := column.values[keep]).min() == values.max():
        return "constant"
    return column.kind if column.kind in ("identifier", "text") else "feature"


def _score_roles(names: list[str], roles: dict[str, Role]) -> dict[str, Role]:
    for name in names:
        if roles[name] in ROLE_KEYS:
            raise InputError(f"'{name}' is `data.{roles[name]}`, so it cannot also hold the scores.", "model.scores")
    return dict.fromkeys(names, "score")


def _first_copies(columns: dict[str, Column], roles: dict[str, Role], from_test_file: np.ndarray) -> np.ndarray:
    """Training rows come first, so a test row that copies one of them goes too."""
    compared = [column for name, column in columns.items() if roles[name] in ("feature", "target", "score", "weight")]
    return occurrence(row_hashes(compared, len(from_test_file))) == 0


def _refuse_conflicting_roles(data: DataConfig) -> None:
    for key in (*ROLE_KEYS[1:], "drop", "sensitive"):
        value = getattr(data, key)
        if data.target in (value if isinstance(value, list) else [value]):
            why = "The report has to show its classes or its scale" if key == "sensitive" else "It has one role only"
            raise InputError(f"'{data.target}' is the target. {why}: remove it from `data.{key}`.", f"data.{key}")
    if data.weight and data.weight in (data.id, data.group, data.time):
        raise InputError(f"'{data.weight}' is the weight. It has one role only: name another column.", "data.weight")


def _require_target(name: str, filled: np.ndarray, from_test_file: np.ndarray) -> None:
    if not filled[~from_test_file].any():
        raise InputError(f"The target '{name}' is empty in every row. Choose another column.", "data.target")
    if from_test_file.any() and not filled[from_test_file].any():
        raise InputError(
            f"The target '{name}' is empty in every row of the test file, so it cannot be scored. "
            "Remove `data.test_path` to split the training file instead.",
            "data.test_path",
        )


def _require_variation(target: Target, split: Split) -> None:
    if np.ptp(target.y[split.train]) == 0:
        raise InputError(
            f"Every training row of this split has the same '{target.name}', so there is nothing to learn. "
            "Use more rows, or another `split.method`.",
            "split.method",
        )
