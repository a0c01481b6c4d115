"""Which of the table's columns a fitted model takes."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.data import originals
from reportgen.data.dataset import Dataset
from reportgen.errors import InputError, nearest
from reportgen.models import boosters, parts, regressions
from reportgen.sources.names import clean_name, matching_names

_PLACEHOLDERS = {"lightgbm": r"Column_\d+", "catboost": r"\d+", "statsmodels": r"x\d+"}
"""What each library calls the columns of an array."""
_READABLE = ("feature", "text", "constant", "empty")


@dataclass(frozen=True)
class ColumnChoice:
    names: dict[Hashable, str]
    """The model's name for each column that it takes, with the table's, in the model's order."""
    by_name: bool


def column_choices(model: Any, dataset: Dataset) -> list[ColumnChoice]:
    """The likeliest first. There are several only if the model keeps neither names nor their number."""
    first = parts.first_step(model)
    if (wanted := _names_kept(first)) is not None and not _are_placeholders(first, wanted, dataset):
        return [ColumnChoice(_named(wanted, dataset), by_name=True)]
    offers = [
        [name for name, role in dataset.roles.items() if role in roles]
        for roles in (_READABLE, (*_READABLE, "identifier"))
    ]
    if regressions.lost_names(first):  # its design matrix held nothing but numbers
        offers.append([name for name in offers[0] if dataset.columns[name].kind == "number"])
    if count := len(wanted or []) or _count_kept(first) or getattr(model, "n_features_in_", None):
        if (names := next((one for one in offers if len(one) == count), None)) is None:
            raise InputError(
                f"The model takes {count:,} columns and does not know their names, while the table offers "
                f"{len(offers[0]):,}. Keep just its columns, in its order, and list the others in `data.drop`."
            )
        return [_in_order(names, dataset)]
    # A wrapper may hand its rows straight to a model inside it, or pick from them by name.
    inner = [_names_kept(parts.first_step(one)) for one in parts.held_by(model)]
    found = [_found(names, dataset) for names in inner if names]
    everything = [name for name in dataset.columns if name != dataset.target.name]
    return [
        *(ColumnChoice(names, by_name=True) for names in found if all(names.values())),
        *(_in_order(names, dataset) for names in (offers[0], everything)),
    ]


def _names_kept(step: Any) -> list[str] | None:
    if (booster := boosters.booster_of(step)) is not None:
        return boosters.feature_names(booster)
    if regressions.is_results(step):
        return regressions.feature_names(step)
    for attribute in ("feature_names_in_", "feature_names_", "feature_name_", "feature_names"):
        if np.ndim(names := getattr(step, attribute, None)) == 1 and len(names):  # type: ignore[arg-type]
            return list(map(str, names))  # type: ignore[arg-type]
    return None


def _count_kept(step: Any) -> int | None:
    booster = boosters.booster_of(step)
    return getattr(step, "n_features_in_", None) if booster is None else boosters.feature_count(booster)


def _are_placeholders(step: Any, names: list[str], dataset: Dataset) -> bool:
    pattern = next((one for package, one in _PLACEHOLDERS.items() if parts.comes_from(step, package)), None)
    if pattern is None or not all(re.fullmatch(pattern, name) for name in names):
        return False
    was_array = regressions.is_results(step) and isinstance(step.model.data.orig_exog, np.ndarray)
    return was_array or regressions.lost_names(step) or not set(names) <= dataset.columns.keys()


def _found(wanted: list[str], dataset: Dataset) -> dict[Hashable, str]:
    """An empty name for a column that the table lacks."""
    spellings = {spelling: name for name in dataset.columns for spelling in _spellings(name)}
    spellings |= {name: name for name in dataset.columns}
    matches = {
        label: matching_names(label, spellings) or matching_names(clean_name(label), spellings) for label in wanted
    }
    return {label: spellings[match[0]] if match else "" for label, match in matches.items()}


def _spellings(name: str) -> list[str]:
    """What pandas calls a column without a name or with a repeated one, and what LightGBM makes of spaces."""
    if unnamed := re.fullmatch(r"column_(\d+)", name):
        name = f"Unnamed: {int(unnamed[1]) - 1}"
    elif repeated := re.fullmatch(r"(.*) \((\d+)\)", name):
        return [f"{repeated[1]}.{int(repeated[2]) - 1}", name.replace(" ", "_")]
    return [name, *(padded.replace(" ", "_") for padded in (name, f" {name}", f"{name} ", f" {name} "))]


def _named(wanted: list[str], dataset: Dataset) -> dict[Hashable, str]:
    found = _found(wanted, dataset)
    if lacking := [str(label) for label, name in found.items() if not name]:
        near = nearest(lacking[0], dataset.columns.keys() - found.values())
        # The name of a one-hot column quotes a level.
        source = next((name for name in dataset.columns if re.match(rf"{re.escape(name)}[_=\[]", lacking[0])), None)
        raise InputError(
            "The model was fitted on a column "
            + (
                f"that the table lacks, which seems to be derived from '{source}'"
                if source
                else f"'{lacking[0]}' that the table lacks"
            )
            + (f", and on {len(lacking) - 1:,} more" if lacking[1:] else "")
            + (f". Is it '{near}'?" if near and not source else ".")
            + " Audit the table that the model is given, or make its preparation part of the model."
        )
    return found


def _in_order(names: list[str], dataset: Dataset) -> ColumnChoice:
    return ColumnChoice({originals.label_of(dataset, name): name for name in names}, by_name=False)
