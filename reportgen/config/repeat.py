"""Settings as a report may show them, and the command that repeats a run."""

import re
import shlex
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.config.data import ALL_COLUMNS, DataConfig
from reportgen.config.locations import Url, is_url
from reportgen.config.private_text import is_private
from reportgen.config.queries import plain_start
from reportgen.config.yaml_text import inline

NOT_SHOWN = "(not shown)"
NAMING_CLASSES = (("data", "positive_class"), ("data", "labels"), ("model", "scores"))
_PATTERN_SYNTAX = re.compile(r"\\[dDwWsSbB]|A-Z|a-z|0-9|\{[\d,]+\}")
"""The letters and digits of a regular expression that spell no value."""


def shareable(settings: dict[str, Any], data: DataConfig, hidden: Collection[str]) -> dict[str, Any]:
    """Without the values of `hidden` columns, the private parts of the source, or the mail and cluster settings.

    ALL_COLUMNS among `hidden` withholds the markers that apply to every column.
    """
    shared = {key: _plain(value) for key, value in settings.items() if key not in ("email", "compute")}
    withheld = set(map(_folded, (*_declared_hidden(data), *hidden)))
    if isinstance(section := shared.get("data"), dict):
        _withhold_source(section)
        _withhold_values(section, withheld)
    for name, key in NAMING_CLASSES:
        classes = (shared.get(name) or {}).get(key)
        if classes not in (None, "auto", {}) and (_folded(data.target) in withheld or _names_private_class(classes)):
            shared[name][key] = NOT_SHOWN
    return shared


def _withhold_source(data: dict[str, Any]) -> None:
    sql = data.get("sql") or {}
    for section, key in ((data, "path"), (data, "test_path"), (sql, "url")):
        if is_url(location := section.get(key)):
            section[key] = str(Url(str(location)))
    if (query := sql.get("query")) and (start := plain_start(query)) != query:
        sql["query"] = f"{start.rstrip()} {NOT_SHOWN}".lstrip()


def _withhold_values(data: dict[str, Any], withheld: set[str]) -> None:
    def shown(column: str, markers: Any) -> Any:
        if _folded(column) in withheld and markers != []:
            return [NOT_SHOWN]
        return [NOT_SHOWN if isinstance(one, str) and is_private(one) else one for one in _listed(markers)]

    if isinstance(markers := data.get("missing"), dict):
        data["missing"] = {column: shown(column, own) for column, own in markers.items()}
    elif markers is not None:
        data["missing"] = shown(ALL_COLUMNS, markers)
    for subgroup in _listed(data.get("subgroups")):
        if isinstance(subgroup, dict) and subgroup.get("bins") is not None and _folded(subgroup["column"]) in withheld:
            subgroup["bins"] = NOT_SHOWN
    if any(map(str.isalnum, _PATTERN_SYNTAX.sub("", data.get("group_pattern") or ""))):  # the group is always hidden
        data["group_pattern"] = NOT_SHOWN


def _names_private_class(classes: Any) -> bool:
    names = [*classes, *classes.values()] if isinstance(classes, dict) else [classes]
    return any(is_private(str(name)) for name in names)


def _declared_hidden(data: DataConfig) -> list[str]:
    return [*data.sensitive, *data.drop, *filter(None, (data.id, data.group))]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _folded(column: object) -> str:
    return str(column).strip().casefold()


@dataclass(frozen=True)
class RepeatCommand:
    """It is put into words only once the table is read, when it is known which columns are hidden."""

    source: Path | Url | None
    overrides: dict[str, Any]
    suffix: str = ""
    model_file: Path | None = None

    def text(self, data: DataConfig, hidden: Collection[str]) -> str:
        # Any hidden column may hold a marker that was given for all of them.
        hidden = [*hidden, ALL_COLUMNS] if hidden or _declared_hidden(data) else []
        return _command(self.source, shareable(self.overrides, data, hidden), self.model_file) + self.suffix


def _command(source: Path | Url | None, settings: dict[str, Any], model_file: Path | None) -> str:
    """Without a source file, the table was a DataFrame, and the command is a Python call."""
    settings.pop("output", None)
    if source is None:
        data = settings.pop("data")
        keywords = [f"{key}={value!r}" for key, value in (data | settings).items()]
        has_frame = not (data.get("builtin") or data.get("sql"))
        keywords += [f"fitted={str(model_file)!r}"] if model_file else []
        return f"reportgen.audit({', '.join(['frame', *keywords] if has_frame else keywords)})"
    words = ["reportgen", "run", str(source)]
    for section, keys in settings.items():
        pairs = (
            {f"{section}.{key}": value for key, value in keys.items()} if isinstance(keys, dict) else {section: keys}
        )
        for key, value in pairs.items():
            words += ["--target", str(value)] if key == "data.target" else ["--set", f"{key}={inline(value)}"]
    return shlex.join(words + (["--model", str(model_file)] if model_file else []))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return value if isinstance(value, str | int | float | None) else str(value)
