"""The libraries that only some sources need."""

from importlib import import_module
from typing import Any

from reportgen.errors import InputError


def require(module: str, extra: str, what: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"Reading {what} needs {module.partition('.')[0]}. Install it with: pip install 'reportgen[{extra}]'"
        ) from error
