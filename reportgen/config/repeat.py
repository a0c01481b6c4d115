"""Settings as a report may show them, and the command that repeats a run."""

import shlex
from pathlib import Path
from typing import Any

from reportgen.config.yaml_text import inline


def shareable(settings: dict[str, Any], sensitive: list[str]) -> dict[str, Any]:
    """Without a sensitive column's values, or the mail and cluster settings, which name people and hosts."""
    shared = {key: _plain(value) for key, value in settings.items() if key not in ("email", "compute")}
    if isinstance(markers := (shared.get("data") or {}).get("missing"), dict):
        markers.update({name: ["(not shown)"] for name in markers if str(name) in sensitive})
    return shared


def command(source: Path | None, overrides: dict[str, Any], sensitive: list[str]) -> str:
    """Without a source file, the table was a DataFrame, and the command is a Python call."""
    settings = shareable(overrides, sensitive)
    settings.pop("output", None)
    if source is None:
        data = settings.pop("data")
        keywords = [f"{key}={value!r}" for key, value in (data | settings).items()]
        return f"reportgen.audit({', '.join(keywords if data.get('builtin') else ['frame', *keywords])})"
    words = ["reportgen", "run", str(source)]
    for section, keys in settings.items():
        pairs = (
            {f"{section}.{key}": value for key, value in keys.items()} if isinstance(keys, dict) else {section: keys}
        )
        for key, value in pairs.items():
            words += ["--target", str(value)] if key == "data.target" else ["--set", f"{key}={inline(value)}"]
    return shlex.join(words)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return value if isinstance(value, str | int | float | None) else str(value)
