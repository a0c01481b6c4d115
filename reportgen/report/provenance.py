"""What is needed to repeat a run."""

import platform
from functools import cache
from importlib.metadata import version

from reportgen.config.repeat import shareable
from reportgen.config.yaml_text import dump_settings
from reportgen.report.result import Result
from reportgen.report.schema import Provenance

_PACKAGES = ("reportgen", "numpy", "pandas", "scipy", "scikit-learn", "scikit-optimize", "matplotlib", "weasyprint")


def provenance(result: Result) -> Provenance:
    config, personal = result.config, result.data.personal
    changed = shareable(config.model_dump(mode="json", exclude_defaults=True), config.data, personal)
    return Provenance(
        versions=_versions(),
        seed=config.seed,
        config=shareable(config.model_dump(mode="json"), config.data, personal),
        config_lines=dump_settings({key: value for key, value in changed.items() if value != {} and key != "output"}),
        command=result.command,
    )


@cache
def _versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}}
