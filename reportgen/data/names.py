"""The column names that a config uses."""

from collections.abc import Collection, Iterable

from reportgen.config.data import DataConfig
from reportgen.errors import InputError, suggestion


def check_names(config: DataConfig, names: Collection[str], has_header: bool) -> None:
    used: dict[str, Iterable[str | None]] = {
        "target": [config.target],
        "id": [config.id],
        "group": [config.group],
        "time": [config.time],
        "drop": config.drop,
        "sensitive": config.sensitive,
        "public": config.public,
        "unify": config.unify,
        "types": config.types,
        "missing": config.missing if isinstance(config.missing, dict) else [],
    }
    for key, wanted in used.items():
        for name in wanted:
            if name is None or name in names:
                continue
            advice = suggestion(name, names)
            if not has_header and not config.columns:
                advice += (
                    " No header was found, so columns are named by position."
                    " If the first row holds the names, set `data.header: true`."
                )
            raise InputError(f"There is no column named '{name}'. {advice}", key=f"data.{key}")
