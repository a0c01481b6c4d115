"""The word lists in words.txt."""

import re
from functools import cache
from importlib.resources import files

from reportgen.sources.names import folded


def vocabulary(title: str) -> frozenset[str]:
    return _lists()[title]


@cache
def _lists() -> dict[str, frozenset[str]]:
    text = re.sub(r"(?m)^#.*", "", files(__package__).joinpath("words.txt").read_text(encoding="utf-8"))
    return {title: frozenset(folded(body).split()) for title, body in re.findall(r"\[(.+)\]([^\[]*)", text)}
