"""The HTML page, which is also what the PDF is printed from."""

from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from jinja2 import TemplateError
from markupsafe import Markup, escape

from reportgen.config.schema import ReportConfig
from reportgen.errors import InputError
from reportgen.faults import Guard
from reportgen.history.snapshot import Flag
from reportgen.report.content import Content
from reportgen.report.formatting import plain
from reportgen.report.front_page import front_page
from reportgen.report.provenance import provenance
from reportgen.report.sections import Section, sections_of
from reportgen.report.wording import WordedFinding, environment, tell

Result = TypeVar("Result")

LOGO_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".svg": "image/svg+xml"}
MAX_LOGO_BYTES = 500_000


@dataclass(frozen=True)
class Written:
    section: Section
    heading: Markup
    body: Markup


class Page:
    """Words a report's content. A part whose wording crashes is left out, and the report is then incomplete."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self.guard = Guard(list(content.faults))
        self._env = environment(content.config.report.templates)
        context = {"target": content.data.target, "task": content.task, "labels": content.data.labels}
        self.told = [
            self._attempt(finding.code, tell, self._env, finding, number, **context)
            or WordedFinding(finding, f"finding-{number}", escape(finding.code), Markup(), Markup())
            for number, finding in enumerate(content.findings, 1)
        ]

    @property
    def content(self) -> Content:
        return replace(self._content, faults=list(self.guard.faults))

    def load_templates(self) -> None:
        """Compiling them is most of the cost of `html`, and can be done while the figures are being drawn."""
        sections = [f"sections/{section.name}.html" for section in sections_of(self._content)]
        for name in (*sections, "report.html", "front.html", "findings.html", "brief.j2", "reading.j2", "checks.j2"):
            with suppress(TemplateError):  # it is met again, and told, when its part is written
                self._env.get_template(name)

    def html(self, figures: dict[str, bytes]) -> str:
        images = {name: _data_uri("image/png", png) for name, png in figures.items()}
        variables = self._variables() | {"figures": images}
        written = [
            one
            for section in sections_of(self._content)
            if (one := self._attempt(section.name, self._write, section, variables))
        ]
        homes = {code: one for one in written for code in one.section.codes}
        variables = self._variables() | {"written": written, "homes": homes, "logo": logo(self._content.config.report)}
        return self._blaming_overrides(self._env.get_template("report.html").render, variables)

    def brief(self) -> dict[str, Any]:
        """Page one as plain text, for the history, the email and the terminal."""
        variables = self._variables()
        words, front, content = vars(variables["brief"]), variables["front"], self.content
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
            "title": content.title,
            "dataset": content.data.source.name,
            "created": content.snapshot.created.isoformat(),
            "verdict": content.verdict,
            **{key: plain(words[key]) for key in ("verdict_label", "verdict_sentence", "about")},
            "scores": [
                {key: plain(words[f"card_{key}"](card)) for key in ("label", "value", "note")} for card in front.cards
            ],
            "caveat": plain(words["caveat"]) or None,
            "in_counts": plain(words["in_counts"]) or None,
            "steps": steps,
            "first_run": content.changes is None,
            "news": [plain(item) for item in words["news"].split("<li>")[1:]],
        }

    def ending(self, flag: Flag, how: str) -> str:
        return plain(vars(self._env.globals["terms"])["ended"](flag, how))

    def reason(self, key: str) -> str:
        return plain(vars(self._env.get_template("checks.j2").module)["reasons"][key])

    def _variables(self) -> dict[str, Any]:
        content = self.content
        variables = vars(content) | vars(content.evidence) | {"title": content.title, "verdict": content.verdict}
        variables |= {"told": self.told, "front": front_page(content, self.told)}
        variables |= {"provenance": provenance(content), "target": content.data.target, "labels": content.data.labels}
        variables["flagged"] = {one.code for one in content.findings}
        variables["passed"] = {check.code for check in content.checks if check.status == "passed"}
        variables["coded"] = {
            name for one in content.findings if one.code == "disguised-missing" for name in one.columns
        }
        variables["warned"] = {one.code for one in content.findings if one.severity != "info"}
        return variables | {"brief": self._blaming_overrides(self._env.get_template("brief.j2").make_module, variables)}

    def _write(self, section: Section, variables: dict[str, Any]) -> Written:
        module = self._env.get_template(f"sections/{section.name}.html").make_module(variables)
        return Written(section, vars(module)["heading"], Markup(module))

    def _attempt(self, part: str, work: Callable[..., Result], *args: Any, **options: Any) -> Result | None:
        return self.guard.attempt(part, self._blaming_overrides, work, *args, **options)

    def _blaming_overrides(self, work: Callable[..., Result], *args: Any, **options: Any) -> Result:
        try:
            return work(*args, **options)
        except TemplateError as error:
            if folder := self._content.config.report.templates:
                raise InputError(f"A template in {folder} failed: {error}.", "report.templates") from None
            raise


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
