"""What is needed to repeat a run."""

import platform
from functools import cache
from importlib.metadata import version
from typing import Any

from reportgen.config.schema import Config
from reportgen.config.yaml_text import dump_settings
from reportgen.report.content import Content

_PACKAGES = ("reportgen", "numpy", "pandas", "scipy", "scikit-learn", "scikit-optimize", "matplotlib", "weasyprint")


def provenance(content: Content) -> dict[str, Any]:
    config = content.config
    changed = _shareable(config, exclude_defaults=True)
    return {
        "versions": _versions(),
        "seed": config.seed,
        "config": _shareable(config),
        "config_lines": dump_settings({key: value for key, value in changed.items() if value and key != "output"}),
        "command": content.command,
    }


def _shareable(config: Config, exclude_defaults: bool = False) -> dict[str, Any]:
    """Without mail and cluster settings, which name people and hosts and change no result."""
    settings = config.model_dump(mode="json", exclude={"email", "compute"}, exclude_defaults=exclude_defaults)
    if isinstance(markers := settings["data"].get("missing"), dict):
        markers.update({name: ["(not shown)"] for name in markers.keys() & set(config.data.sensitive)})
    return settings


@cache
def _versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}}
