"""Settings as a report may show them, and the command that repeats a run."""

import shlex
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.config.data import DataConfig
from reportgen.config.locations import Url, is_url
from reportgen.config.yaml_text import inline

NOT_SHOWN = "(not shown)"
_NAMING_CLASSES = (("data", "positive_class"), ("data", "labels"), ("model", "scores"))


def shareable(settings: dict[str, Any], data: DataConfig, personal: Collection[str]) -> dict[str, Any]:
    """Without values of sensitive or personal columns, or the mail and cluster settings, which name people."""
    shared = {key: _plain(value) for key, value in settings.items() if key not in ("email", "compute")}
    for key in ("path", "test_path"):
        if is_url(location := (shared.get("data") or {}).get(key)):
            shared["data"][key] = str(Url(str(location)))
    withheld = {name.strip().casefold() for name in (*data.sensitive, *personal)}
    if isinstance(markers := (shared.get("data") or {}).get("missing"), dict):
        markers.update({name: [NOT_SHOWN] for name in markers if str(name).strip().casefold() in withheld})
    for section, key in _NAMING_CLASSES if data.target.strip().casefold() in withheld else ():
        if (shared.get(section) or {}).get(key) not in (None, "auto", {}):
            shared[section][key] = NOT_SHOWN
    return shared


@dataclass(frozen=True)
class RepeatCommand:
    """It is put into words only once the table is read, when it is known which columns look personal."""

    source: Path | Url | None
    overrides: dict[str, Any]
    suffix: str = ""
    model_file: Path | None = None

    def text(self, data: DataConfig, personal: Collection[str]) -> str:
        return _command(self.source, shareable(self.overrides, data, personal), self.model_file) + self.suffix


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
