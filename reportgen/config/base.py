"""What every section of the config shares."""

import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, GetJsonSchemaHandler, ValidationInfo


class Section(BaseModel):
    """Strict, so that `true` is not taken for 1 and an unknown key is an error."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def _as_name(value: Any) -> Any:
    # YAML reads the column name 2024, or the label true, as a number or a boolean.
    return str(value) if isinstance(value, int | float) else value


def _null_as_word(value: Any) -> Any:
    return ["null" if item is None else item for item in value] if isinstance(value, list) else value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


def as_path(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, str | Path) or "\0" in str(value):
        raise ValueError("expected a path")
    base = (info.context or {}).get("base", Path())
    return (base / os.path.expanduser(value)).absolute()  # noqa: PTH111  (Path's version raises on `~$book.xlsx`)


class _OneOrMore(BeforeValidator):
    """One item stands for a list of it, in the JSON Schema too."""

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        several = handler(schema)
        return {"anyOf": [several, several["items"]]}


Name = Annotated[str, BeforeValidator(_as_name, json_schema_input_type=str | float | bool)]
OneOrMore = _OneOrMore(_as_list)
Names = Annotated[list[Name], BeforeValidator(_null_as_word), OneOrMore]
RelativePath = Annotated[Path, BeforeValidator(as_path)]
"""A path that is made absolute from the folder of the YAML file."""
