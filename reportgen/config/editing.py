"""Adding lines to the text of a config. The text is edited in place, so all the rest stays as it was typed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.nodes import CollectionNode, MappingNode, Node, SequenceNode
from ruamel.yaml.tokens import FlowEntryToken, ValueToken

from reportgen.config.data import ALL_COLUMNS
from reportgen.config.yaml_text import dump_settings, inline, parse
from reportgen.errors import InputError

INDENT = "  "


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def with_lines(text: str, lines: dict[str, Any], origin: str) -> str:
    """The config with these keys set. A list gains what it lacks, and loses nothing."""
    ended = text.removesuffix("\n") + "\n"
    before = parse(ended, origin)
    wanted = _added(before, lines) if lines else before
    if wanted == before:
        return text
    edited = _Editor(ended).edited(before, wanted)
    with suppress(InputError):
        if parse(edited, origin) == wanted:
            return edited
    raise InputError(
        f"{origin} cannot be rewritten without changing another setting, perhaps one that shares an alias (*name). "
        "It was left as it is. Add the lines from the report by hand."
    )


def _added(before: Any, lines: Any, key: object = None) -> Any:
    if isinstance(lines, dict) and lines and key != "space":  # a search space is one value, and its lists are bounds
        if not isinstance(before, dict):
            before = {ALL_COLUMNS: before} if key == "missing" and before not in (None, []) else {}
        spelled = {str(name): name for name in before}  # YAML reads the column name 2024 as a number
        names = {spelled.get(name, name): value for name, value in lines.items()}
        return before | {name: _added(before.get(name), value, name) for name, value in names.items()}
    if isinstance(lines, list):
        items = before if isinstance(before, list) else [] if before is None else [before]
        missing = [item for item in lines if str(item) not in map(str, items)]
        return items + missing if missing or before is None else before
    return lines


class _Editor:
    """The parser's nodes and tokens say where each value stands. What lies between tokens is spaces and comments."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._root = YAML(typ="safe", pure=True).compose(text)
        tokens = YAML(typ="safe", pure=True).scan(text)
        self._tokens = [token for token in tokens if token.start_mark.index < token.end_mark.index]

    def edited(self, before: dict[Any, Any], wanted: dict[Any, Any]) -> str:
        splices = sorted(self._in_mapping(self._root, before, wanted), key=lambda splice: splice.start)
        text = self._text
        for start, end, new in reversed(splices):
            text = text[:start] + new + text[end:]
        return text

    def _in_mapping(self, node: MappingNode, before: dict[Any, Any], wanted: dict[Any, Any]) -> Iterator[Splice]:
        pairs, new = {key.value: (key, value) for key, value in node.value}, {}
        for name, value in wanted.items():
            if name in before and before[name] == value:
                continue
            if str(name) in pairs:
                yield from self._in_value(*pairs[str(name)], before[name], value)
            else:
                new[name] = value
        if new and node is self._root and not node.flow_style:
            yield from self._appended(node, dump_settings(new).split("\n"))
        elif new:
            yield from self._appended(node, _entries(new))

    def _in_value(self, key: Node, node: Node, before: Any, wanted: Any) -> Iterator[Splice]:
        if isinstance(node, MappingNode) and isinstance(wanted, dict) and before.keys() <= wanted.keys():
            yield from self._in_mapping(node, before, wanted)
        elif isinstance(node, SequenceNode) and isinstance(wanted, list) and wanted[: len(before)] == before:
            dash = "" if node.flow_style else "- "
            yield from self._appended(node, [dash + inline(item) for item in wanted[len(before) :]])
        elif isinstance(node, SequenceNode) and isinstance(wanted, dict) and wanted.get(ALL_COLUMNS) == before:
            by_column = {name: markers for name, markers in wanted.items() if name != ALL_COLUMNS}
            yield from self._under_all_columns(key, node, _entries(by_column))
        else:
            yield self._replaced(key, node, wanted)

    def _appended(self, node: CollectionNode, entries: list[str]) -> Iterator[Splice]:
        """Comment lines below the last entry often head the next section, so the new entries go above them."""
        if not node.flow_style:
            first = node.value[0][0].start_mark.column if isinstance(node, MappingNode) else self._dash_column(node)
            yield self._lines_after(self._end_of(node), first, entries)
            return
        last = self._last_token(node.end_mark.index - 1)
        end, comma = last.end_mark.index, "," if node.value and not isinstance(last, FlowEntryToken) else ""
        if last.end_mark.line == node.end_mark.line or not node.value:
            yield Splice(end, end, comma + (" " if node.value else "") + ", ".join(entries))
        else:  # the bracket closes on a later line, and a comment on this one is about the last entry
            line = self._text[end - last.end_mark.column : end]
            yield Splice(end, end, comma)
            yield self._lines_after(end, len(line) - len(line.lstrip()) or len(INDENT), [", ".join(entries)])

    def _under_all_columns(self, key: Node, node: SequenceNode, entries: list[str]) -> Iterator[Splice]:
        """A list of markers becomes the first entry of a mapping."""
        start, end, heading = node.start_mark.index, self._end_of(node), f"{inline(ALL_COLUMNS)}:"
        if node.flow_style:
            yield Splice(start, start, f"{{{heading} ")
            yield Splice(end, end, f", {', '.join(entries)}}}")
            return
        column = key.start_mark.column + len(INDENT)
        yield (top := self._lines_after(key.end_mark.index, column, [heading]))
        yield Splice(top.end, end, re.sub(r"\n(?=.)", "\n" + INDENT, self._text[top.end : end]))
        yield self._lines_after(end, column, entries)

    def _replaced(self, key: Node, node: Node, value: Any) -> Splice:
        """Comments within the old value go above the new one."""
        colon = next(token for token in self._tokens if token.start_mark.index >= key.end_mark.index)
        if not isinstance(colon, ValueToken):  # as in {drop}
            return Splice(key.end_mark.index, key.end_mark.index, f": {inline(value)}")
        start = colon.end_mark.index
        end = start if node.value == "" and not node.style else max(start, self._end_of(node))  # type: ignore[attr-defined]
        inside = [token for token in self._tokens if start <= token.end_mark.index <= end]
        gaps = (self._text[one.end_mark.index : other.start_mark.index] for one, other in pairwise(inside))
        comments = [comment for gap in gaps for comment in re.findall("#.*", gap)]
        line_break = "\n" + " " * key.start_mark.column + INDENT
        return Splice(start, end, " " + line_break.join([*comments, inline(value)]))

    def _lines_after(self, position: int, column: int, lines: list[str]) -> Splice:
        end = self._text.index("\n", position - 1)  # a block of text (|) ends after its last line break
        return Splice(end, end, "".join(f"\n{' ' * column}{line}" for line in lines))

    def _dash_column(self, node: Node) -> int:
        return self._last_token(node.value[0].start_mark.index).start_mark.column

    def _end_of(self, node: Node) -> int:
        """Without the comments that follow a block, which the parser counts in."""
        return self._last_token(node.end_mark.index).end_mark.index

    def _last_token(self, limit: int) -> Any:
        return next(token for token in reversed(self._tokens) if token.end_mark.index <= limit)


def _entries(mapping: dict[Any, Any]) -> list[str]:
    return [f"{inline(name)}: {inline(value)}" for name, value in mapping.items()]
