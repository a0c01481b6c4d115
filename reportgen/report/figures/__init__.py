"""Which figures a report has. Each is drawn by a worker, so only a worker imports matplotlib."""

from importlib import import_module
from typing import Any

from reportgen.report.result import Result
from reportgen.report.sections import evaluate, measurements_of, sections_of
from reportgen.report.wording import environment

_ON_PAGE_ONE = {
    "front.standing": "standing, terms.metrics, terms.algorithms[rival.algorithm] if rival and not rival.flattered "
    "else none, config.report.accent"
}


def figures_of(result: Result) -> dict[str, tuple[Any, ...]]:
    """For each figure that has a subject, the function to call and its arguments."""
    found: dict[str, tuple[Any, ...]] = {}
    variables = measurements_of(result, environment(result.config.report.templates))
    for declared in (*(section.figures for section in sections_of(result)), _ON_PAGE_ONE):
        for name, arguments in declared.items():
            subject, *more = evaluate(f"[{arguments}]", variables)
            # A name that ends in a dot stands for one figure of each item.
            each = {f"{name}{n}": one for n, one in enumerate(subject, 1)} if name.endswith(".") else {name: subject}
            found |= {key: (draw, key, one, *more) for key, one in each.items() if one}
    return found


def draw(name: str, *arguments: Any) -> bytes:
    """`name` is a module of this package and a function in it, and then a number if it draws several figures."""
    canvas = import_module(f"{__name__}.canvas")
    module, function, *_ = name.split(".")
    return canvas.as_png(getattr(import_module(f"{__name__}.{module}"), function), *arguments)
