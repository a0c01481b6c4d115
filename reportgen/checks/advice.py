"""The config lines that follow a finding's advice."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

from reportgen.checks.finding import Finding
from reportgen.config.base import Section
from reportgen.config.data import ALL_COLUMNS
from reportgen.config.schema import Config
from reportgen.history.lines import FindingLines


def combined(first: dict[Any, Any], second: dict[Any, Any]) -> dict[Any, Any]:
    """Two sets of config keys as one: mappings merge, lists of columns or markers add up, and else the second wins."""
    result = dict(first)
    for key, value in second.items():
        before = result.get(key)
        if isinstance(before, dict) and isinstance(value, dict) and key != "space":
            value = combined(before, value)
        elif isinstance(before, list) and isinstance(value, list):
            value = before + [item for item in value if item not in before]
        result[key] = value
    return result


def lines_of(findings: Iterable[Finding]) -> list[FindingLines]:
    return [
        FindingLines(code=one.code, severity=one.severity, is_remedy=one.has_remedy, config=one.fix)
        for one in findings
        if one.fix
    ]


def merged_lines(findings: Sequence[FindingLines]) -> dict[str, Any]:
    """As one block. The critical ones come again at the end, so that they win where two set the same key."""
    critical = [one for one in findings if one.severity == "critical"]
    return reduce(combined, [one.config for one in (*findings, *critical)], {})


def beside_config(fix: dict[str, Any], config: Config) -> dict[str, Any]:
    """Pasted lines replace a key, so they repeat what the config already has under it."""
    if "data" not in fix:
        return fix
    current = {key: value for key in fix["data"] if isinstance(value := getattr(config.data, key), list | dict)}
    if isinstance(markers := current.get("missing"), list):
        current["missing"] = {ALL_COLUMNS: markers} if markers else {}
    return fix | {"data": combined(current, fix["data"])}


def applied(fix: dict[str, Any], config: Config) -> Config:
    """The config with these lines pasted in."""

    def updated(section: Section, keys: dict[str, Any]) -> Section:
        return section.model_validate({key: getattr(section, key) for key in section.model_fields_set} | keys)

    lines = beside_config(fix, config)
    return config.model_copy(update={name: updated(getattr(config, name), keys) for name, keys in lines.items()})
