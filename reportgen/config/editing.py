"""Adding lines to the text of a config, so that its comments, order and quotes stay."""

from io import StringIO
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import CommentMark
from ruamel.yaml.tokens import CommentToken
from ruamel.yaml.util import load_yaml_guess_indent

from reportgen.config.yaml_text import NO_FOLDING, inline, parse
from reportgen.errors import InputError

_COMMENT_AFTER = {CommentedMap: 2, CommentedSeq: 0}
"""Where ruamel keeps the comments that follow an entry."""


def with_lines(text: str, lines: dict[str, Any], origin: str) -> str:
    """The config with these keys set. A list gains what it lacks, and loses nothing."""
    before = parse(text, origin)
    wanted = _added(before, lines) if lines else before
    if wanted == before:
        return text
    try:
        yaml = _round_trip(text)
        document, written = yaml.load(text), StringIO()
        _update(document, before, wanted, is_top=True)
        yaml.dump(document, written)
        if parse(written.getvalue(), origin) == wanted:
            return written.getvalue()
    except YAMLError:
        pass
    raise InputError(
        f"{origin} cannot be rewritten without changing another setting, perhaps one that shares an alias (*name). "
        "It was left as it is. Add the lines from the report by hand."
    )


def _added(before: Any, lines: Any, key: object = None) -> Any:
    if isinstance(lines, dict) and lines and key != "space":  # a search space is one value, and its lists are bounds
        before = before if isinstance(before, dict) else {}
        spelled = {str(name): name for name in before}  # YAML reads the column name 2024 as a number
        names = {spelled.get(name, name): value for name, value in lines.items()}
        return before | {name: _added(before.get(name), value, name) for name, value in names.items()}
    if isinstance(lines, list):
        items = before if isinstance(before, list) else [] if before is None else [before]
        missing = [item for item in lines if str(item) not in map(str, items)]
        return items + missing if missing or before is None else before
    return lines


def _round_trip(text: str) -> YAML:
    yaml = YAML(pure=True)
    yaml.preserve_quotes, yaml.width = True, NO_FOLDING
    yaml.explicit_start = "---" in text.splitlines()
    _, indent, dash = load_yaml_guess_indent(text)
    nested = (line for line in text.splitlines() if line.startswith(" ") and line.lstrip()[:1] not in "#-")
    step = next((len(line) - len(line.lstrip()) for line in nested), None)
    yaml.indent(mapping=step, sequence=None if dash is None else indent, offset=dash)
    return yaml


def _update(node: CommentedMap, before: dict[Any, Any], wanted: dict[Any, Any], is_top: bool = False) -> None:
    """Touches only what differs."""
    for key, value in wanted.items():
        old: Any = before.get(key)
        present = node.get(key)
        if key in before and old == value:
            continue
        if isinstance(present, CommentedMap) and isinstance(value, dict) and old.keys() <= value.keys():
            _update(present, old, value)
        elif isinstance(present, CommentedSeq) and isinstance(value, list) and value[: len(old)] == old:
            for item in value[len(old) :]:
                _append(present, len(present), _as_node(item))
        elif is_top and isinstance(value, dict):
            node[key] = CommentedMap({name: _as_node(one) for name, one in value.items()})
        elif key in node or is_top:
            node[key] = _as_node(value)
        else:
            _append(node, key, _as_node(value))


def _as_node(value: Any) -> Any:
    """On one line, and quoted where it needs to be."""
    yaml = YAML(pure=True)
    yaml.preserve_quotes = True
    return yaml.load(inline([value]))[0]


def _append(node: Any, key: Any, value: Any) -> None:
    """Comment lines below the last entry often head the next section, so the new entry goes above them."""
    below = _take_comments_below(node) if _is_block(node) else ""
    if isinstance(node, CommentedSeq):
        node.append(value)
    else:
        node[key] = value
    if below:
        token = CommentToken("\n" + below, CommentMark(0))
        node.ca.items.setdefault(key, [None] * 4)[_COMMENT_AFTER[type(node)]] = token


def _take_comments_below(node: Any) -> str:
    last = len(node) - 1 if isinstance(node, CommentedSeq) else list(node)[-1]
    if _is_block(node[last]):
        return _take_comments_below(node[last])
    slots, place = node.ca.items.get(last), _COMMENT_AFTER[type(node)]
    if not (slots and slots[place]):
        return ""
    beside, _, below = slots[place].value.partition("\n")
    slots[place] = CommentToken(beside + "\n", slots[place].start_mark) if beside else None
    return below


def _is_block(node: Any) -> bool:
    return isinstance(node, CommentedMap | CommentedSeq) and bool(node) and not node.fa.flow_style()
