"""What is needed to repeat a run."""

import platform
from functools import cache
from importlib.metadata import version

from reportgen.config.repeat import shareable
from reportgen.config.yaml_text import dump_settings
from reportgen.data.privacy import hidden_in_config
from reportgen.report.result import Result
from reportgen.report.schema import Provenance

_PACKAGES = (
    *("reportgen", "numpy", "pandas", "scipy", "scikit-learn", "scikit-optimize", "lightgbm"),
    *("matplotlib", "weasyprint"),
)
_NOT_HIDDEN = (None, "few_values", "many_levels", "rare_levels")
"""The reasons for showing no value that leave a column's settings free to show."""


def provenance(result: Result) -> Provenance:
    config, data = result.config, result.data
    withheld = [one.name for one in data.profile.columns if one.unshown not in _NOT_HIDDEN]
    hidden = hidden_in_config({*config.data.sensitive, *data.personal, *withheld}, config.data, data.source)
    changed = shareable(config.model_dump(mode="json", exclude_defaults=True), config.data, hidden)
    return Provenance(
        versions=_versions(),
        seed=config.seed,
        config=shareable(config.model_dump(mode="json"), config.data, hidden),
        config_lines=dump_settings({key: value for key, value in changed.items() if value != {} and key != "output"}),
        command=result.command,
    )


@cache
def _versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}}
