"""The report's sections. Each is one file in templates/sections, whose opening comment declares it in TOML."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from jinja2 import Environment

from reportgen.checks.catalogue import CHECKS
from reportgen.report.result import Result
from reportgen.report.wording import environment
from reportgen.resources import SECTION_FILES


@dataclass(frozen=True)
class ReportSection:
    name: str
    part: str
    """A key of `report_parts` in templates/terms.j2. The sections of a part stand together."""
    place: int
    needs: str = "true"
    """A Jinja expression that is true if the section has something to show."""
    figures: dict[str, str] = field(default_factory=dict)
    """By the name of a function in report/figures, an expression for its arguments. The first is its subject."""

    @property
    def codes(self) -> list[str]:
        """The findings that it can show more about."""
        return [code for code, check in CHECKS.items() if check.section == self.name]


SECTIONS = sorted(
    (
        ReportSection(path.stem, **tomllib.loads(path.read_text("utf-8").partition("-#}")[0][3:]))
        for path in SECTION_FILES
    ),
    key=lambda section: section.place,
)


def sections_of(result: Result) -> list[ReportSection]:
    variables = measurements_of(result, environment())
    return [one for one in SECTIONS if one.name not in result.config.report.omit and evaluate(one.needs, variables)]


def measurements_of(result: Result, env: Environment) -> dict[str, Any]:
    """The variables that a section's declaration and its text share."""
    names = {"model": result.model.traits, "target": result.data.target, "labels": result.data.labels}
    words = {"terms": env.globals["terms"], "voice": env.get_template("voice.j2").make_module(names)}
    return vars(result) | vars(result.model) | vars(result.l1) | names | words


def evaluate(expression: str, variables: dict[str, Any]) -> Any:
    return _compiled(expression)(variables)


@cache
def _compiled(expression: str) -> Any:
    return environment().compile_expression(expression, undefined_to_none=False)
