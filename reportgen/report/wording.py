"""The template environment, and findings put into words. Each sentence exists once, in templates/."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import BytecodeCache, Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from reportgen.checks.catalogue import CHECKS
from reportgen.checks.finding import Finding
from reportgen.config.yaml_text import dump_settings, inline
from reportgen.models.metrics import METRICS
from reportgen.report.formatting import FILTERS, TESTS, plain
from reportgen.resources import TEMPLATES

_NO_WORDS = Markup()


class _Sandbox(ImmutableSandboxedEnvironment):
    """A config may name a folder of templates, and a config must not be able to run code or touch files."""

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        plain_object = type(obj).__module__.startswith(("builtins", "jinja2", "markupsafe"))
        our_method = attr == "tolist" or str(getattr(value, "__module__", "")).startswith("reportgen.")
        harmless = plain_object or our_method or not (callable(value) or isinstance(obj, Path))
        return harmless and super().is_safe_attribute(obj, attr, value)


class _CompiledTemplates(FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # a full disk must not cost the report
            super().dump_bytecode(bucket)


@dataclass(frozen=True)
class WordedFinding:
    """A finding with its words, as HTML."""

    finding: Finding
    anchor: str
    title: Markup
    message: Markup
    next_step: Markup
    headline: Markup
    """Its news in one concrete line, for an email's subject. It is the title unless the wording sets a `headline`."""
    config_hint: Markup = _NO_WORDS
    """How the config takes the next step. It is kept off page one, whose readers never see the config."""

    @property
    def lines(self) -> str:
        return dump_settings(self.finding.fix)

    @property
    def keys(self) -> list[str]:
        return list(self._by_key)

    @property
    def settings(self) -> list[str]:
        """Its lines as `--set` takes them."""
        return [f"{key}={inline(value)}" for key, value in self._by_key.items()]

    @property
    def _by_key(self) -> dict[str, Any]:
        by_key: dict[str, Any] = {}
        for name, value in self.finding.fix.items():
            by_key |= {f"{name}.{key}": one for key, one in value.items()} if isinstance(value, dict) else {name: value}
        return by_key

    def as_text(self) -> dict[str, str]:
        advice = plain(f"{self.next_step} {self.config_hint}") + (f"\n\n{self.lines}" if self.lines else "")
        return {
            "title": plain(self.title),
            "message": f"{plain(self.title)}. {plain(self.message)}",
            "next_step": advice,
        }


def environment(overrides: Path | None = None) -> Environment:
    return _our_environment() if overrides is None else _environment(_Sandbox, [overrides, TEMPLATES])


def variables_of(finding: Finding, reported: Container[str] = (), **context: Any) -> dict[str, Any]:
    """`reported` holds the columns that the run before had this finding for, which are no news."""
    facts = dict(finding.facts)
    items = facts.get("items", [])
    return {
        **context,
        **facts,
        "new_items": [item for item in items if item.column not in reported] or items,
        "columns": finding.columns,
        "severity": finding.severity,
        "fix": finding.fix,
    }


def tell(
    env: Environment, finding: Finding, number: int, reported: Container[str] = (), **context: Any
) -> WordedFinding:
    variables = variables_of(finding, reported, **context)
    words = vars(env.get_template(f"findings/{finding.code}.j2").make_module(variables))
    title, message, next_step = (Markup(words[part]).strip() for part in ("title", "message", "next_step"))
    headline, hint = Markup(words.get("headline", title)).strip(), Markup(words.get("config_hint", "")).strip()
    if finding.cause:
        next_step, hint = vars(env.globals["terms"])["follows_from"](finding.cause), _NO_WORDS
    return WordedFinding(finding, f"finding-{number}", title, message, next_step, headline, hint)


@cache
def _our_environment() -> Environment:
    """Compiled templates are kept in the user's own temporary folder, since compiling takes a twentieth of a run."""
    try:
        return _environment(Environment, [TEMPLATES], _CompiledTemplates())
    except (OSError, RuntimeError):  # there is no such folder that only this user can write to
        return _environment(Environment, [TEMPLATES])


def _environment(kind: type[Environment], folders: list[Path], compiled: BytecodeCache | None = None) -> Environment:
    env = kind(
        loader=FileSystemLoader(folders),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        bytecode_cache=compiled,
    )
    env.filters.update(FILTERS)
    env.tests.update(TESTS)
    env.tests["negative"] = lambda value: value < 0
    env.globals["declared_metrics"] = METRICS
    env.globals["metric_labels"] = {name: metric.label for name, metric in METRICS.items()}
    env.globals["check_labels"] = _check_labels()
    env.globals["terms"] = env.get_template("terms.j2").module
    env.globals["parts"] = env.get_template("parts.html").module
    return env


@cache
def _check_labels() -> dict[str, str]:
    """From the first line of each check's wording, which is read as text so that forty templates need no compiling."""
    first_lines = {
        code: (TEMPLATES / "findings" / f"{code}.j2").read_text("utf-8").partition("\n")[0] for code in CHECKS
    }
    return {code: line.split('"')[1] for code, line in first_lines.items()}
