"""What every section of the config shares."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationInfo


class Section(BaseModel):
    """Strict, so that `true` is not taken for 1 and an unknown key is an error."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def _as_name(value: Any) -> Any:
    # YAML reads the column name 2024, or the label true, as a number or a boolean.
    return str(value) if isinstance(value, int | float) else value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


def _as_path(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, str | Path):
        raise ValueError("expected a path")
    base = (info.context or {}).get("base", Path())
    return (base / Path(value).expanduser()).absolute()


Name = Annotated[str, BeforeValidator(_as_name)]
OneOrMore = BeforeValidator(_as_list)
Names = Annotated[list[Name], OneOrMore]
RelativePath = Annotated[Path, BeforeValidator(_as_path)]
"""A path that is made absolute from the folder of the YAML file."""
