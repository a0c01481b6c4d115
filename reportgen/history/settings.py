"""Short names for parts of a config, by which a later run can tell that they have changed.

Keys at their defaults are left out, so a key that a later release adds changes no name.
"""

import json
import re
from collections.abc import Container
from hashlib import sha256
from typing import Any

from reportgen.config.data import DataConfig
from reportgen.config.schema import Config, Mute
from reportgen.data.dataset import Dataset
from reportgen.data.split import block_length
from reportgen.sources.names import plain_spelling

NAME_LENGTH = 12
_SHAPING_SECTIONS = {"seed", "split", "model", "tuning", "cross_validation", "suite"}
_NOT_SHAPING = {"path", "test_path", "builtin", "sql", "sensitive", "public", "subgroups", "max_age_days"}
"""The keys of `data` that say where the table is and what the report shows of it."""


def setup_name(config: Config, estimator: str | None, mutes: list[Mute], hidden: Container[str]) -> str:
    """All that shapes the score. `mutes` are those that keep a fault from being set aside."""
    sections = config.model_dump(mode="json", include=_SHAPING_SECTIONS, exclude_defaults=True)
    data = config.data.model_dump(mode="json", exclude=_NOT_SHAPING, exclude_defaults=True)
    if isinstance(config.data.missing, dict):
        data["missing"] = {name: _markers(config.data, name, hidden) for name in config.data.missing}
    muted = [[mute.code, mute.columns] for mute in mutes]
    model = re.sub(" at 0x[0-9a-fA-F]+", "", estimator or "")
    return short_name([sections, data, selection_name(config.data), muted, model])


def selection_name(data: DataConfig) -> str:
    """All that decides which rows are read and have an outcome."""
    return short_name([data.test_path is not None, len(_markers(data, data.target, hidden=()))])


def reading_names(dataset: Dataset, data: DataConfig, hidden: Container[str]) -> dict[str, str]:
    """For each column that the config says how to read, a name for what it says."""
    names = {}
    for name in dataset.columns:
        settings = {
            "missing": _markers(data, name, hidden),
            "type": data.types.get(name),
            "unify": name in data.unify,
            "keep_case": name in data.keep_case,
            "decimal": data.decimal != "auto" and data.decimal,
            "date_format": data.date_format,
            "weight": data.weight,
        }
        if given := {key: value for key, value in settings.items() if value}:
            names[name] = short_name(given)
    return names


def split_name(dataset: Dataset, config: Config) -> str:
    """All that decides a row's side."""
    split = dataset.split
    names = sorted(plain_spelling(column.name) for column in dataset.features)  # as the hash of a row spells them
    follows = [plain_spelling(split.follows), config.data.group_pattern] if split.follows else names
    if split.rule == "blocks":
        follows = [str(block_length(len(dataset)))]
    by_method = {"test_file": [], "none": [], "time": follows, "random": [config.seed]}
    basis = by_method.get(split.method, [config.seed, follows])
    return short_name([split.method, None if split.own_test_file else config.split.test_size, basis])


def short_name(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:NAME_LENGTH]


def _markers(data: DataConfig, column: str, hidden: Container[str]) -> list[str]:
    """A hidden column's markers are among its values, and a hash of them could be guessed, so they are only counted."""
    markers = data.markers_of(column)
    return [""] * len(markers) if column in hidden else sorted(markers)
