"""The target column becomes classes or numbers."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.config.data import DataConfig
from reportgen.data.personal import Recognition, recognise
from reportgen.data.rows import Rows
from reportgen.data.table import Column
from reportgen.data.types.answers import NO_AND_YES
from reportgen.errors import InputError, nearest, suggestion
from reportgen.sources.cells import spell_number
from reportgen.sources.names import matching_names

TaskName = Literal["binary", "multiclass", "regression"]

MAX_CLASSES = 100
MAX_MAGNITUDE = 1e100
_NO_AND_YES = (("0", "1"), ("-1", "1"), *NO_AND_YES)
_FEWEST_ROWS_A_CLASS, _FEW_CLASSES, _MOST_CLASS_NUMBERS = 3, 10, 30
_WELL_USED = 1 / 3
"""The share of the mean count that the rarest of many class numbers has."""
_LABELS_QUOTED = 12
_LABEL_TOLERANCE = 1e-7
"""Formats round a number differently, and float32 keeps only seven digits of a label such as 0.1."""


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    task: TaskName
    y: np.ndarray
    """Positions in `labels`, or the numbers of a regression."""
    labels: tuple[str, ...] = ()
    """Of two classes, the positive one comes second."""
    personal: Recognition | None = None
    """Why the classes look personal, if they do. `labels` then holds "class 1", "class 2" and so on."""
    withheld_labels: tuple[str, ...] = ()

    @property
    def real_labels(self) -> tuple[str, ...]:
        """The classes as the user's config and models know them. They are for matching, and never for showing."""
        return self.withheld_labels or self.labels


def read_target(column: Column, config: DataConfig, from_test_file: np.ndarray) -> Target:
    """`column` has no gaps."""
    if config.task == "regression" or (config.task == "auto" and _is_quantity(column, from_test_file)):
        return _as_numbers(column)
    distinct, y = np.unique(column.values, return_inverse=True)
    if len(distinct) > MAX_CLASSES + len(config.labels):
        fix = "set `data.task: regression`" if column.is_numeric else "merge classes, or choose another target"
        raise InputError(
            f"The target '{column.name}' has {len(distinct):,} different values, and the limit is {MAX_CLASSES} "
            f"classes. To go on, {fix}.",
            "data.target",
        )
    typed = [spell_number(value) for value in distinct] if column.levels is None else list(column.levels[distinct])
    renames = {find_label(old, typed) or old: new for old, new in config.labels.items()}
    kept = [label for label in typed if label not in renames]
    renamed = [(find_label(renames[label], kept) or renames[label]) if label in renames else label for label in typed]
    labels = tuple(dict.fromkeys(renamed))
    y = np.array([labels.index(label) for label in renamed])[y]
    classes = Column(column.name, "category", y, np.array(labels, object))
    personal = None if column.name in config.public else recognise(classes)
    if personal:
        _check_personal_labels(column.name, y, from_test_file)
    shown = tuple(f"class {number + 1}" for number in range(len(labels))) if personal else labels
    _check_labels(column.name, shown, y, from_test_file, config)
    task: TaskName = "binary" if len(labels) == 2 and config.task != "multiclass" else "multiclass"
    return Target(column.name, task, y, shown, personal, labels if personal else ())


def with_positive_class(target: Target, wanted: str, train: Rows) -> Target:
    """Put the positive class second. Training rows alone say which is rarer, so test labels cannot turn the model."""
    if target.task != "binary":
        if wanted != "auto":
            raise InputError(
                f"`data.positive_class` needs two classes, and '{target.name}' is a {target.task} target. Remove it.",
                "data.positive_class",
            )
        return target
    if wanted == "auto":
        first_is_positive = train.mean(train.y) > 0.5
    elif label := find_label(wanted, target.real_labels):
        first_is_positive = label == target.real_labels[0]
    elif target.personal:
        raise InputError(f"'{target.name}' has no such class. Check its spelling.", "data.positive_class")
    else:
        raise InputError(
            f"'{target.name}' has no class '{wanted}'. {suggestion(wanted, target.labels)}", "data.positive_class"
        )
    if not first_is_positive:
        return target
    return replace(target, y=1 - target.y, labels=target.labels[::-1], withheld_labels=target.withheld_labels[::-1])


def customary_positive(target: Target) -> str:
    """The class that a score stands for by custom, however common it is, such as 1 or yes. Or else "auto"."""
    spelled = {label.casefold(): label for label in target.real_labels} if target.task == "binary" else {}
    return next((spelled[yes] for no, yes in _NO_AND_YES if spelled.keys() == {no, yes}), "auto")


def find_label(wanted: str, labels: list[str] | tuple[str, ...]) -> str | None:
    """The label as typed, or else the only one that is the same word in another case, or the same number."""
    matches = matching_names(wanted, labels) or [label for label in labels if _is_same_number(label, wanted)]
    return matches[0] if len(matches) == 1 else None


def _is_same_number(label: str, wanted: str) -> bool:
    try:
        return math.isclose(float(label), float(wanted), rel_tol=_LABEL_TOLERANCE if "." in label else 0)
    except ValueError:
        return False


def _is_quantity(column: Column, from_test_file: np.ndarray) -> bool:
    if not column.is_numeric:
        return False
    distinct, counts = np.unique(column.values[~from_test_file], return_counts=True)
    if len(distinct) <= 2:
        return False
    if (distinct % 1 != 0).any() or counts.mean() < _FEWEST_ROWS_A_CLASS:
        return True
    # Class numbers are few, or else consecutive and all well used; counts and scores thin out towards their ends.
    is_run = len(distinct) <= _MOST_CLASS_NUMBERS and np.ptp(distinct) == len(distinct) - 1
    return not (len(distinct) <= _FEW_CLASSES or (is_run and counts.min() > counts.mean() * _WELL_USED))


def _as_numbers(column: Column) -> Target:
    if not column.is_numeric:
        raise InputError(
            f"A regression needs numbers, and the target '{column.name}' holds text. "
            "Remove `data.task`, or list its stray words under `data.missing`.",
            "data.task",
        )
    if np.ptp(column.values) == 0:
        raise InputError(
            f"The target '{column.name}' has one value only, so there is nothing to predict.", "data.target"
        )
    if np.abs(column.values).max() > MAX_MAGNITUDE:
        raise InputError(
            f"The target '{column.name}' holds numbers beyond {MAX_MAGNITUDE:g}, too large to square. "
            "Rescale it, or list them under `data.missing`.",
            "data.target",
        )
    if np.ptp(column.values) < 1 / MAX_MAGNITUDE:
        raise InputError(
            f"The target '{column.name}' varies by less than {1 / MAX_MAGNITUDE:g}, too little to square. Rescale it.",
            "data.target",
        )
    return Target(column.name, "regression", column.values)


def _check_personal_labels(name: str, y: np.ndarray, from_test_file: np.ndarray) -> None:
    if np.setdiff1d(y[from_test_file], y[~from_test_file]).size:
        raise InputError(
            f"The test file has labels of '{name}' that no training row has. They look personal, so they are not "
            f"quoted. Map them with `data.labels`, or list '{name}' under `data.public` to see them.",
            "data.test_path",
        )


def _check_labels(
    name: str, labels: tuple[str, ...], y: np.ndarray, from_test_file: np.ndarray, config: DataConfig
) -> None:
    trained, tested = ([labels[code] for code in np.unique(y[side])] for side in (~from_test_file, from_test_file))
    if unknown := [label for label in tested if label not in trained]:
        guesses = ", ".join(f'"{label}": "{_likest(label, trained)}"' for label in unknown[:6])
        raise InputError(
            f"The test file has labels of '{name}' that no training row has: {_quoted(unknown)}. "
            f"Training labels: {_quoted(trained)}. Test labels: {_quoted(tested)}. "
            f"Map them with `data.labels`, such as {{{guesses}}}.",
            "data.test_path",
        )
    if len(labels) == 1:
        raise InputError(
            f"The target '{name}' has a single class, '{labels[0]}', so there is nothing to predict. "
            "Use data with at least two classes, or choose another target.",
            "data.target",
        )
    if config.task == "binary" and len(labels) > 2:
        raise InputError(
            f"`data.task` is binary, but '{name}' has {len(labels)} classes: {_quoted(list(labels))}. "
            "Merge them with `data.labels`, or remove `data.task`.",
            "data.task",
        )


def _likest(label: str, known: list[str]) -> str:
    return nearest(label, known) or known[0]


def _quoted(labels: list[str]) -> str:
    return ", ".join(f"'{label}'" for label in labels[:_LABELS_QUOTED]) + (
        " and more" if len(labels) > _LABELS_QUOTED else ""
    )
