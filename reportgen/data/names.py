"""The column names that a config uses, matched to the table's own."""

from collections.abc import Collection
from typing import Any

from reportgen.config.data import ALL_COLUMNS, COLUMN_KEYS, DataConfig, Subgroup
from reportgen.config.schema import Config
from reportgen.errors import InputError, suggestion
from reportgen.sources.names import matching_names


def with_table_names(config: Config, names: Collection[str]) -> Config:
    """The config with every column spelled as in the table, so that later steps can compare names exactly."""
    mutes = [
        # A muted column may be one that the table has lost, so it need not be found.
        mute.model_copy(update={"columns": [(matching_names(name, names) or [name])[0] for name in mute.columns]})
        for mute in config.checks.mute
    ]
    checks = config.checks.model_copy(update={"mute": mutes}) if mutes else config.checks
    model = config.model
    if model.scores:
        columns = _resolved(model.score_columns, names, "model.scores")
        scores = dict(zip(model.scores, columns, strict=True)) if isinstance(model.scores, dict) else columns[0]
        model = model.model_copy(update={"scores": scores})
    return config.model_copy(update={"data": resolve_names(config.data, names), "checks": checks, "model": model})


def resolve_names(config: DataConfig, names: Collection[str]) -> DataConfig:
    keys = [key for key in (*COLUMN_KEYS, "subgroups") if getattr(config, key)]
    if isinstance(config.missing, dict):
        keys.append("missing")
    return config.model_copy(update={key: _resolved(getattr(config, key), names, f"data.{key}") for key in keys})


def _resolved(value: Any, names: Collection[str], key: str) -> Any:
    if isinstance(value, list):
        return [_resolved(item, names, key) for item in value]
    if isinstance(value, dict):
        return {_resolved(name, names, key): setting for name, setting in value.items()}
    if isinstance(value, Subgroup):
        return value.model_copy(update={"column": _resolved(value.column, names, key)})
    if key == "data.missing" and value == ALL_COLUMNS:
        return value
    matches = matching_names(value, names)
    if not matches:
        raise InputError(f"There is no column named '{value}'. {suggestion(value, names)}", key=key)
    if len(matches) > 1:
        raise InputError(f"'{value}' could be '{matches[0]}' or '{matches[1]}'. Write it as the table does.", key=key)
    return matches[0]
