"""A failed validation becomes one message: which key, what is wrong, and the fix."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from reportgen.config.base import Section
from reportgen.config.private_text import is_private
from reportgen.config.repeat import NAMING_CLASSES, NOT_SHOWN
from reportgen.config.schema import Config
from reportgen.config.yaml_text import KeyPath
from reportgen.errors import nearest, suggestion

_EXPECTED = {
    "model_type": "a group of `key: value` lines",
    "dict_type": "a group of `key: value` lines",
    "list_type": "a list, such as [a, b]",
    "string_type": "text (put it in quotes)",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
}
_KEY = re.compile(r"[\w-]+(?: [^\W\d][\w-]*){0,2}")
_QUOTING_VALUES = (*NAMING_CLASSES, *(("data", key) for key in ("sql", "missing", "subgroups", "group_pattern")))
_BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}


def explain(error: ValidationError, settings: dict[str, Any]) -> tuple[KeyPath, str]:
    problems = [(_key_path(problem, settings), problem) for problem in error.errors()]
    # A misspelt key also makes the right one missing, and the misspelling is the cause.
    path, problem = max(problems, key=lambda item: (item[1]["type"] == "extra_forbidden", len(item[0])))
    key = shown_key(path)
    if problem["type"] in ("extra_forbidden", "invalid_key"):
        return path, f"unknown key '{key}'. {_known_key(path)}"
    if problem["type"] == "missing":
        hint = " with `path` and `target` under it" if key == "data" else ""
        return path, f"'{key}' is required. Add it{hint}."
    alternatives = [other for where, other in problems if where == path]
    if own := next((other for other in alternatives if other["type"] == "value_error"), None):
        return path, f"'{key}': {own['msg'].removeprefix('Value error, ').rstrip('.')}" + (
            "" if own["msg"].endswith("?") else "."
        )
    expected = " or ".join(dict.fromkeys(map(_expectation, alternatives)))
    return path, f"'{key}' should be {expected}{_given(problem['input'], path)}."


def shown_key(path: Sequence[str | int]) -> str:
    """A stray comma makes a key of the rest of a query, and the keys of some mappings are classes."""
    steps = list(map(str, path))
    is_class = [place > 1 and tuple(path[:2]) in NAMING_CLASSES for place in range(len(steps))]
    return ".".join(
        step if _KEY.fullmatch(step) and not (hidden or is_private(step)) else NOT_SHOWN
        for step, hidden in zip(steps, is_class, strict=True)
    )


def keys(section: type[Section] = Config, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every dotted key with its field, parents first."""
    for name, field in section.model_fields.items():
        key = prefix + (field.alias or name)
        yield key, field
        for inner in _sections_in(field.annotation):
            yield from keys(inner, key + ".")


def _sections_in(annotation: Any) -> Iterator[type[Section]]:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)


def _key_path(problem: ErrorDetails, settings: Any) -> KeyPath:
    """Pydantic's location without the names that it gives to the branches of a union."""
    path: list[str | int] = []
    for step in problem["loc"]:
        in_mapping = isinstance(settings, dict) and step in settings
        if in_mapping or (isinstance(settings, list) and isinstance(step, int)):
            path.append(step)
            settings = settings[step]
    if problem["type"] == "missing":
        path.append(problem["loc"][-1])
    return tuple(path)


def _known_key(path: KeyPath) -> str:
    parent = ".".join(step for step in path[:-1] if isinstance(step, str))
    typed = str(path[-1])
    known = [key.rpartition(".") for key, _ in keys()]
    siblings = [name for section, _, name in known if section == parent]
    elsewhere = ["".join(parts) for parts in known if parts[2] == typed]
    if elsewhere and not any(typed in name for name in siblings) and not (parent and nearest(typed, siblings)):
        return f"Did you mean '{elsewhere[0]}'?"
    return suggestion(typed, siblings, most=30)


def _expectation(problem: ErrorDetails) -> str:
    context = problem.get("ctx", {})
    if problem["type"] in ("too_short", "too_long"):
        bound = "least" if problem["type"] == "too_short" else "most"
        return f"a list of at {bound} {context.get('min_length', context.get('max_length'))}"
    for bound, words in _BOUNDS.items():
        if bound in context:
            return f"{words} {context[bound]:,.12g}"
    return _EXPECTED.get(problem["type"]) or problem["msg"].removeprefix("Input should be ").replace(
        "String should match pattern", "text that matches"
    )


def _given(value: Any, path: KeyPath) -> str:
    if value is None:
        return ", but it is empty"
    may_be_private = (
        path[:1] == ("email",) or path[:2] in _QUOTING_VALUES or (isinstance(value, str) and is_private(value))
    )
    if may_be_private or not isinstance(value, str | int | float):
        return ""
    return f", not {str(value).lower() if isinstance(value, bool) else repr(value)[:60]}"
