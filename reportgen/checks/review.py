"""Running checks, and turning what they found into one ranked list and a verdict."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from reportgen.checks.advice import beside_config, combined
from reportgen.checks.catalogue import CHECKS
from reportgen.checks.declaration import Check
from reportgen.checks.finding import RANK, CheckResult, Finding, Items, Verdict, dropping
from reportgen.config.repeat import shareable
from reportgen.config.schema import Config
from reportgen.data.dataset import Dataset
from reportgen.data.privacy import Privacy, hidden_in_config
from reportgen.errors import NotAssessed
from reportgen.faults import Fault, Guard

MAX_COLUMNS_FIXED = 50
"""Lines to paste for more columns than this would fill pages."""
MAX_COLUMNS_DRAWN = 4


@dataclass(frozen=True)
class Outcome:
    result: CheckResult
    findings: tuple[Finding, ...] = ()

    def led_by(self, finding: Finding) -> "Outcome":
        """With a finding from an earlier look at the table."""
        result = self.result if self.result.status in ("flagged", "error") else CheckResult(finding.code, "flagged")
        return Outcome(result, (finding, *self.findings))


def run_checks(measurements: object, config: Config, done: Collection[str] = ()) -> dict[str, Outcome]:
    """Run the checks that judge this kind of measurements, apart from those that are `done`."""
    due = [one for one in CHECKS.values() if isinstance(measurements, one.judges) and one.code not in done]
    return {one.code: run_check(one, measurements, config) for one in due}


def as_left_in(outcomes: dict[str, Outcome], measured: object) -> dict[str, Outcome]:
    """For a model that cannot be refitted without the faults that were set aside."""
    return outcomes | {
        code: replace(outcome, findings=tuple(revise(finding, measured) for finding in outcome.findings))
        for code, outcome in outcomes.items()
        if (revise := CHECKS[code].left_in)
    }


def ranked_findings(
    outcomes: dict[str, Outcome], dataset: Dataset, config: Config, privacy: Privacy, guard: Guard
) -> list[Finding]:
    found = [finding for outcome in outcomes.values() for finding in outcome.findings]
    merged = _merged_by_column([_with_cause(finding, found) for finding in found])
    order = sorted(CHECKS, key=lambda code: CHECKS[code].harm)
    merged.sort(key=lambda finding: (-RANK[finding.severity], finding.cause is not None, order.index(finding.code)))
    hidden = hidden_in_config(privacy.hidden, config.data, dataset.source)
    lines = [shareable(beside_config(one.fix, config), config.data, hidden) for one in merged]
    return [
        replace(one, fix=fix, evidence=_evidence(one, privacy, guard)) for one, fix in zip(merged, lines, strict=True)
    ]


def verdict_of(findings: list[Finding], incomplete: bool) -> Verdict:
    verdicts: tuple[Verdict, ...] = ("pass", "review", "fail")
    return "incomplete" if incomplete else verdicts[max((RANK[finding.severity] for finding in findings), default=0)]


def run_check(check: Check, measurements: Any, config: Config) -> Outcome:
    code, mutes = check.code, [mute for mute in config.checks.mute if mute.code == check.code]
    reason = "; ".join(mute.reason for mute in mutes if mute.reason) or None
    if any(not mute.columns for mute in mutes):
        return Outcome(CheckResult(code, "muted", reason))
    try:
        found = check(measurements)
    except NotAssessed as why:
        return Outcome(CheckResult(code, "not_assessed", str(why)))
    except Exception as error:
        return Outcome(CheckResult(code, "error", Fault.of(code, error).error))
    if check.asks_when_known:
        found = _without_known(found, set(config.data.known))
    muted = {name for mute in mutes for name in mute.columns}
    kept = tuple(finding for finding in found if not muted & set(finding.columns))
    if len(kept) == len(found):
        return Outcome(CheckResult(code, "flagged" if kept else "passed"), kept)
    return Outcome(CheckResult(code, "flagged" if kept else "muted", reason), kept)


def _without_known(findings: list[Finding], known: set[str]) -> list[Finding]:
    """The user has answered the question for these columns, so they are neither asked about nor dropped."""
    still_open = [(one, tuple(name for name in one.columns if name not in known)) for one in findings]
    return [replace(one, columns=names, fix=one.fix and dropping(*names)) for one, names in still_open if names]


def _evidence(finding: Finding, privacy: Privacy, guard: Guard) -> Any:
    def measured(evidence: Any) -> Any:
        return guard.attempt(finding.code, evidence, privacy) if callable(evidence) else evidence

    if finding.severity == "info":
        return None
    return list(map(measured, finding.evidence)) if CHECKS[finding.code].is_itemised else measured(finding.evidence)


def _with_cause(finding: Finding, found: list[Finding]) -> Finding:
    if finding.severity == "critical" or finding.stands_alone:
        return finding
    anywhere = CHECKS[finding.code].explained_by
    for code in (*anywhere, *CHECKS[finding.code].explained_in_column_by):
        causes = [other for other in found if other.code == code and other.severity != "info"]
        causes = [other for other in causes if not (other.set_aside and code in anywhere)]  # it is gone from the table
        shared = {name for other in causes for name in other.columns} & {*finding.columns}
        if causes and (code in anywhere or 2 * len(shared) > len(finding.columns)):
            return replace(finding, severity="info", cause=code, fix={})
    return finding


def _merged_by_column(findings: list[Finding]) -> list[Finding]:
    groups: dict[tuple[Any, ...], list[Finding]] = {}
    for position, finding in enumerate(findings):
        key = (
            (finding.code, finding.severity, finding.cause, finding.set_aside)
            if CHECKS[finding.code].is_itemised
            else (position,)
        )
        groups.setdefault(key, []).append(finding)
    merged = []
    for first, *rest in groups.values():
        if CHECKS[first.code].is_itemised:
            fix = reduce(combined, [one.fix for one in (first, *rest)][:MAX_COLUMNS_FIXED])
            columns = tuple(dict.fromkeys(name for one in (first, *rest) for name in one.columns))
            facts: Items = Items(items=[one.facts for one in (first, *rest)])
            evidence = [one.evidence for one in (first, *rest)][:MAX_COLUMNS_DRAWN]
            first = replace(first, columns=columns, facts=facts, fix=fix, evidence=evidence)
        merged.append(first)
    return merged
