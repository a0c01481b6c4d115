"""YAML text in and out, with line numbers and limits."""

import math
import re
import warnings
from io import StringIO
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.representer import SafeRepresenter

from reportgen.errors import InputError

MAX_CONFIG_BYTES = 1_000_000
MAX_CONFIG_VALUES = 100_000
NO_FOLDING = 10_000
"""A width that no line reaches."""

_QUOTED_WORD = re.compile(r"""(?<!\S)(?!'(?:.|\\.|<[a-z ]+>)'(?!\w))['"(]""")
"""Where the parser starts to quote more than one character or its own name for a token, such as '<block end>'."""

KeyPath = tuple[str | int, ...]


class _AsTyped:
    """A number that remembers its spelling, because 007 or 1.10 may be the name of a column or of a class."""

    text: str

    def __str__(self) -> str:
        return self.text


class _IntAsTyped(_AsTyped, int): ...


class _FloatAsTyped(_AsTyped, float): ...


class _AsTypedConstructor(SafeConstructor):
    def construct_object(self, node: Any, deep: bool = False) -> Any:
        if node.tag == "tag:yaml.org,2002:timestamp":
            return node.value  # no key takes a date, but a column or a missing marker may be spelled as one
        value = super().construct_object(node, deep)
        if type(value) not in (int, float) or str(value) == node.value or not math.isfinite(value):
            return value
        number = _IntAsTyped(value) if isinstance(value, int) else _FloatAsTyped(value)
        number.text = node.value
        return number

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        for key, _ in node.value if isinstance(node, MappingNode) else []:
            # As numbers, the keys 1.1 and 1.10 would be one.
            if re.fullmatch(r"0\d+|-?\d+\.\d+0|null", str(key.value), re.IGNORECASE):
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


class _AsTypedRepresenter(SafeRepresenter):
    def represent_data(self, data: Any) -> Any:
        if isinstance(data, _AsTyped):
            return self.represent_scalar(f"tag:yaml.org,2002:{'int' if isinstance(data, int) else 'float'}", data.text)
        return super().represent_data(data)


def parse(text: str, origin: str) -> Any:
    """Plain data only: no tag can import or run code."""
    try:
        yaml = YAML(typ="safe", pure=True)
        yaml.Constructor = _AsTypedConstructor
        with warnings.catch_warnings(action="ignore"):  # they quote the config's lines
            _refuse_huge_expansion(YAML(typ="safe", pure=True).compose(text), origin)
            return yaml.load(text)
    except YAMLError as error:
        raise InputError(_describe(error, origin)) from None
    except RecursionError:
        raise InputError(f"{origin}: the YAML is nested too deeply to be a config.") from None
    except (ValueError, TypeError, KeyError):
        raise InputError(f"{origin}: a value cannot be read. If it is text, put it in quotes.") from None


def line_of(text: str, path: KeyPath) -> int:
    """The line of the key at `path`, or of its nearest ancestor that the text holds."""
    node, line = YAML(typ="safe", pure=True).compose(text), 0
    for step in path:
        if isinstance(node, MappingNode):
            pair = next((pair for pair in node.value if pair[0].value == str(step)), None)
            if pair is None:
                break
            line, node = pair[0].start_mark.line, pair[1]
        elif isinstance(node, SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            line = node.start_mark.line
    return line + 1


def section_text(text: str, key: str) -> str:
    """The lines of a top-level key, found without parsing, for YAML that is broken elsewhere."""
    return "\n".join(re.findall(rf"^{re.escape(key)}:.*(?:\n(?:[ #].*)?$)*", text, re.MULTILINE))


def dump(data: Any, flow: bool | None = None) -> str:
    """YAML as a person would write it: innermost lists and mappings on one line, keys in their own order."""
    yaml, text = YAML(typ="safe", pure=True), StringIO()
    yaml.Representer = _AsTypedRepresenter
    yaml.default_flow_style = flow
    yaml.width = NO_FOLDING
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.dump(data, text)
    return text.getvalue().removesuffix("...\n").strip()


def dump_settings(settings: dict[str, Any]) -> str:
    """Lines to paste into a config: one for each section, and one for each key within it."""
    lines = []
    for section, keys in settings.items():
        if isinstance(keys, dict):
            lines += [f"{section}:", *(line for key, value in keys.items() for line in _key_lines(key, value))]
        else:
            lines.append(f"{section}: {inline(keys)}")
    return "\n".join(lines)


def _key_lines(key: str, value: Any) -> list[str]:
    line = f"  {key}: {inline(value)}"
    if len(line) <= 80 or not isinstance(value, dict):
        return [line]
    return [f"  {key}:", *(f"    {inline(name)}: {inline(inner)}" for name, inner in value.items())]


def inline(value: Any) -> str:
    return dump({"key": value}, flow=True).removeprefix("{key: ").removesuffix("}")


def _refuse_huge_expansion(root: Node | None, origin: str) -> None:
    pending, seen, letters = [root], 0, 0
    while pending:
        node = pending.pop()
        seen += 1
        letters += len(node.value) if isinstance(node, ScalarNode) else 0
        if seen + len(pending) > MAX_CONFIG_VALUES or letters > MAX_CONFIG_BYTES:
            raise InputError(
                f"{origin} expands to over {MAX_CONFIG_VALUES:,} values or 1 MB, the limit for a config. "
                "Remove aliases (*name) that refer to other aliases."
            )
        if isinstance(node, MappingNode):
            pending += [part for pair in node.value for part in pair]
        elif isinstance(node, SequenceNode):
            pending += node.value


def _describe(error: YAMLError, origin: str) -> str:
    mark = getattr(error, "problem_mark", None)
    start = getattr(error, "context_mark", None)
    # The library's own message quotes values, and a config line may hold something private.
    problem = str(getattr(error, "problem", None) or "a character is not allowed").split(" with value ")[0]
    if quote := _QUOTED_WORD.search(problem):
        problem = problem[: quote.start()].rstrip(" ,:")
    if "duplicate key" in problem:
        fix = "Keep one of the two."
    else:
        opened = f" from line {start.line + 1} on" if start and mark and start.line < mark.line else ""
        fix = f"Check the indentation (spaces, not tabs), brackets and quotes{opened}."
    where = f"{origin}, line {mark.line + 1}" if mark else origin
    return f"{where}: this is not valid YAML: {problem}. {fix}"
