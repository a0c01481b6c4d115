"""The figures of the warnings and critical findings, and where the report shows more about a finding."""

from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from reportgen.checks.finding import Finding
from reportgen.report.figures.charts import CHARTS
from reportgen.report.formatting import column
from reportgen.report.result import Result
from reportgen.report.wording import variables_of

FEW_WARNINGS, COLUMNS_AMONG_MANY = 5, 2
"""A report with more warnings than the first draws only this many columns of each, which keeps it short."""


def figures_of_finding(env: Environment, finding: Finding, result: Result, context: dict[str, Any]) -> Markup:
    """What the macro `figures` in its wording draws."""
    context = context | {"charts": CHARTS, "result": result, "limits": result.config.checks.thresholds}
    variables = variables_of(finding, shared=env.get_template("evidence.j2").make_module(context), **context)
    if "items" in variables:
        is_long = sum(one.severity != "info" for one in result.findings) > FEW_WARNINGS
        drawn = list(zip(variables["items"], finding.evidence, strict=False))
        variables["drawn"] = drawn[:COLUMNS_AMONG_MANY] if is_long else drawn
    else:
        variables["measured"] = finding.evidence
    macro = vars(env.get_template(f"findings/{finding.code}.j2").make_module(variables)).get("figures")
    return Markup(macro() if macro else "").strip()


def is_shown_in(section: Markup, finding: Finding, target: str) -> bool:
    """Sections describe the mended table, and list only some of its columns."""
    names = [column(name) for name in finding.columns if name != target]
    return not finding.set_aside and (not names or any(name in section for name in names))
