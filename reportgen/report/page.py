"""The HTML page, which is also what the PDF is printed from."""

from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

from jinja2 import TemplateError
from markupsafe import Markup, escape

from reportgen.checks.advice import lines_of, merged_lines
from reportgen.checks.finding import CheckResult
from reportgen.config.repeat import NOT_SHOWN
from reportgen.config.schema import ReportConfig
from reportgen.config.yaml_text import dump_settings
from reportgen.errors import InputError
from reportgen.faults import Guard
from reportgen.history.snapshot import Flag
from reportgen.report.column_table import column_table
from reportgen.report.evidence import figures_of_finding, is_shown_in
from reportgen.report.figures.effects import effect_chart
from reportgen.report.formatting import plain
from reportgen.report.front_page import front_page
from reportgen.report.provenance import provenance
from reportgen.report.result import Result
from reportgen.report.sections import ReportSection, measurements_of, sections_of
from reportgen.report.wording import WordedFinding, environment, tell

Value = TypeVar("Value")

LOGO_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".svg": "image/svg+xml"}
MAX_LOGO_BYTES = 500_000


@dataclass(frozen=True)
class Written:
    section: ReportSection
    heading: Markup
    """Its name in the field's own words."""
    gloss: Markup
    """The same in plain words."""
    body: Markup


@dataclass(frozen=True)
class WrittenPart:
    number: int
    name: str
    sections: list[Written]

    @property
    def anchor(self) -> str:
        return self.name if self.name == "findings" else f"part-{self.name}"


class Page:
    """Words a result. A part whose wording crashes is left out, and the report is then incomplete."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self.guard = Guard(list(result.faults))
        self._env = environment(result.config.report.templates)
        shared = self._blaming_overrides(measurements_of, result, self._env)
        self._context = context = {name: shared[name] for name in ("target", "task", "labels", "model", "voice")}
        self.worded = [
            self._attempt(finding.code, tell, self._env, finding, number, self._reported(finding.code), **context)
            or WordedFinding(
                finding, f"finding-{number}", escape(finding.code), Markup(), Markup(), escape(finding.code)
            )
            for number, finding in enumerate(result.findings, 1)
        ]

    @property
    def result(self) -> Result:
        return replace(self._result, faults=list(self.guard.faults))

    def load_templates(self) -> None:
        """Compiling them is most of the cost of `html`, and can be done while the figures are being drawn."""
        sections = [f"sections/{section.name}.html" for section in sections_of(self._result)]
        for name in (*sections, "report.html", "front.html", "findings.html", "brief.j2", "reading.j2", "checks.j2"):
            with suppress(TemplateError):  # it is met again, and told, when its part is written
                self._env.get_template(name)

    def html(self, figures: dict[str, bytes], index_link: str | None = None) -> str:
        """`index_link` leads to the index page of the batch, if the audit is part of one."""
        images = {name: _data_uri("image/png", png) for name, png in figures.items()}
        variables = self._variables() | {"figures": images}
        written = [
            one
            for section in sections_of(self._result)
            if (one := self._attempt(section.name, self._write, section, variables))
        ]
        evidence = self._evidence()
        homes = self._homes(written, evidence)
        variables = self._variables() | {"figures": images, "written": _in_parts(written), "homes": homes}
        variables["evidence"] = evidence
        variables |= {"logo": logo(self._result.config.report), "index_link": index_link}
        remedies = [one for one in lines_of(self._result.findings) if one.is_remedy]
        variables |= {"lines_to_paste": dump_settings(merged_lines(remedies)), "withheld": NOT_SHOWN}
        return _with_tables_framed(self._blaming_overrides(self._env.get_template("report.html").render, variables))

    def brief(self) -> dict[str, Any]:
        """Page one as plain text, for the history, the email and the terminal."""
        variables = self._variables()
        words, front, result = vars(variables["brief"]), variables["front"], self.result
        mail = vars(self._blaming_overrides(self._env.get_template("mail.j2").make_module, variables))
        steps = [
            {"severity": one.finding.severity, "title": plain(one.title), "next_step": plain(one.next_step)}
            for one in front.urgent
        ]
        steps += [
            {
                "severity": "info",
                "title": plain(words["idea_title"](idea)),
                "next_step": plain(words["idea_step"](idea)),
            }
            for idea in front.ideas
        ]
        return {
            "title": result.title,
            "dataset": result.data.source.name,
            "created": result.snapshot.created.isoformat(),
            "verdict": result.verdict,
            **{key: plain(words[key]) for key in ("verdict_label", "verdict_sentence", "about")},
            "scores": [
                {key: plain(words[f"card_{key}"](card)) for key in ("label", "value", "note")} for card in front.cards
            ],
            "caveat": plain(words["caveat"]) or None,
            "in_counts": plain(words["in_counts"]) or None,
            "steps": steps,
            "withheld": [*result.config.data.sensitive, *result.data.personal],
            "classes_withheld": result.data.target in result.data.personal,
            "first_run": result.changes is None,
            "news": [plain(words["news_item"](item)) for item in result.news],
            "headlines": [plain(mail["headline"](item)).rstrip(".") for item in result.news],
            "data_age": plain(mail["data_age"]) or None,
            "muted": [plain(mail["muted"](mute)) for mute in result.config.checks.mute],
        }

    def ending(self, flag: Flag, how: str) -> str:
        return plain(vars(self._env.globals["terms"])["ended"](flag, how))

    def with_reason(self, check: CheckResult) -> CheckResult:
        """With the reason why it was not assessed, or not for every column, in words."""
        words = vars(self._env.get_template("checks.j2").module)
        if limits := self._result.column_limits.get(check.code):
            return replace(check, reason=plain(f"{escape(check.reason or '')} {words['limited'](limits, len(limits))}"))
        return replace(check, reason=plain(words["reasons"][check.reason])) if check.status == "not_assessed" else check

    def _evidence(self) -> dict[str, Markup | None]:
        """The figures of each warning and critical finding, by its anchor."""
        return {
            one.anchor: self._attempt(
                one.finding.code, figures_of_finding, self._env, one.finding, self._result, self._context
            )
            for one in self.worded
            if one.finding.severity != "info"
        }

    def _homes(self, written: list[Written], evidence: dict[str, Markup | None]) -> dict[str, Written]:
        """By a finding's anchor, the section that shows more about it. A warning with nothing to show has none."""
        sections = {code: one for one in written for code in one.section.codes}
        return {
            one.anchor: home
            for one in self.worded
            if (home := sections.get(one.finding.code))
            and (one.finding.severity == "info" or evidence[one.anchor])
            and is_shown_in(home.body, one.finding, self._result.data.target)
        }

    def _reported(self, code: str) -> set[str]:
        flags = [flag for run in self._result.earlier.recent[-1:] for flag in run.flags]
        return {name for flag in flags if flag.code == code for name in flag.columns}

    def _variables(self) -> dict[str, Any]:
        result = self.result
        variables = measurements_of(result, self._env)
        variables |= {
            "title": result.title,
            "verdict": result.verdict,
            "news": result.news,
            "unchanged_since": result.unchanged_since,
        }
        variables |= {"worded": self.worded, "front": front_page(result, self.worded)}
        variables |= {"provenance": provenance(result)}
        variables |= {"set_aside": result.set_aside, "rests_on": result.rests_on}
        variables |= {"column_table": partial(column_table, result, self.worded), "effect_chart": effect_chart}
        standing = [one for one in result.findings if not one.set_aside]
        variables["flagged"] = {one.code for one in standing}
        variables["passed"] = {check.code for check in result.checks if check.status == "passed"}
        variables["coded"] = {name for one in standing if one.code == "disguised-missing" for name in one.columns}
        variables["warned"] = {one.code for one in standing if one.severity != "info"}
        return variables | {"brief": self._blaming_overrides(self._env.get_template("brief.j2").make_module, variables)}

    def _write(self, section: ReportSection, variables: dict[str, Any]) -> Written:
        module = self._env.get_template(f"sections/{section.name}.html").make_module(variables)
        return Written(section, vars(module)["heading"], vars(module).get("gloss", Markup()), Markup(module))

    def _attempt(self, part: str, work: Callable[..., Value], *args: Any, **options: Any) -> Value | None:
        return self.guard.attempt(part, self._blaming_overrides, work, *args, **options)

    def _blaming_overrides(self, work: Callable[..., Value], *args: Any, **options: Any) -> Value:
        try:
            return work(*args, **options)
        except TemplateError as error:
            if folder := self._result.config.report.templates:
                raise InputError(f"A template in {folder} failed: {error}.", "report.templates") from None
            raise


def _in_parts(written: list[Written]) -> list[WrittenPart]:
    """The findings come first. A part without a section is left out."""
    parts = groupby(written, key=lambda one: one.section.part)
    later = [WrittenPart(number, name, list(sections)) for number, (name, sections) in enumerate(parts, 2)]
    return [WrittenPart(1, "findings", []), *later]


def _with_tables_framed(html: str) -> str:
    """A table that is wider than the screen scrolls in its frame, also by keyboard, so that the page does not."""
    return html.replace("<table", '<div class="frame" tabindex="0"><table').replace("</table>", "</table></div>")


def check_branding(config: ReportConfig) -> None:
    """Raise InputError now rather than after the fitting."""
    logo(config)
    if config.templates is None:
        return
    if not config.templates.is_dir():
        raise InputError(f"There is no folder of templates at {config.templates}. Check the path.", "report.templates")
    known = environment().list_templates()
    for name in (name for name in known if (config.templates / name).is_file()):
        try:
            environment(config.templates).get_template(name)
        except TemplateError as error:
            where = f"{config.templates / name}, line {getattr(error, 'lineno', 1)}"
            raise InputError(f"The template {where} is not valid Jinja: {error}", "report.templates") from None


def logo(config: ReportConfig) -> str | None:
    path: Path | None = config.logo
    if path is None:
        return None
    if path.suffix.lower() not in LOGO_TYPES or not path.is_file() or path.stat().st_size > MAX_LOGO_BYTES:
        raise InputError(f"The logo {path} must be an existing PNG, JPEG or SVG file of at most 500 kB.", "report.logo")
    return _data_uri(LOGO_TYPES[path.suffix.lower()], path.read_bytes())


def _data_uri(media_type: str, content: bytes) -> Markup:
    return Markup(f"data:{media_type};base64,{b64encode(content).decode()}")
