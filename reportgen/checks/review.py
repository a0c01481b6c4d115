"""Running checks, and turning what they found into one ranked list and a verdict."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from reportgen.analyses.model.honest import Remedy
from reportgen.checks.catalogue import CHECKS
from reportgen.checks.declaration import Check
from reportgen.checks.finding import RANK, CheckResult, Finding, Items, Verdict
from reportgen.config.repeat import shareable
from reportgen.config.schema import Config, Mute
from reportgen.data.dataset import Dataset
from reportgen.data.privacy import Privacy
from reportgen.errors import NotAssessed
from reportgen.faults import Fault

MAX_COLUMNS_FIXED = 50
"""Lines to paste for more columns than this would fill pages."""


@dataclass(frozen=True)
class Outcome:
    result: CheckResult
    findings: tuple[Finding, ...] = ()


def run_checks(measurements: object, mutes: list[Mute]) -> dict[str, Outcome]:
    """Run the checks that judge this kind of measurements."""
    due = [one for one in CHECKS.values() if isinstance(measurements, one.needs)]
    return {one.code: _run(one, measurements, [mute for mute in mutes if mute.code == one.code]) for one in due}


def ranked_findings(outcomes: dict[str, Outcome], dataset: Dataset, config: Config, privacy: Privacy) -> list[Finding]:
    found = [finding for outcome in outcomes.values() for finding in outcome.findings]
    merged = _merged_by_column([_with_cause(finding, found) for finding in found])
    order = sorted(CHECKS, key=lambda code: CHECKS[code].harm)
    merged.sort(key=lambda finding: (-RANK[finding.severity], finding.cause is not None, order.index(finding.code)))
    return [replace(finding, fix=_beside_config(finding.fix, dataset, config, privacy)) for finding in merged]


def remedies(outcomes: dict[str, Outcome]) -> list[Remedy]:
    """For the critical faults that inflate the scores."""
    found = [finding for outcome in outcomes.values() for finding in outcome.findings]
    return [finding.remedy for finding in found if finding.remedy and finding.severity == "critical"]


def verdict_of(findings: list[Finding], incomplete: bool) -> Verdict:
    verdicts: tuple[Verdict, ...] = ("pass", "review", "fail")
    return "incomplete" if incomplete else verdicts[max((RANK[finding.severity] for finding in findings), default=0)]


def combined(first: dict[Any, Any], second: dict[Any, Any]) -> dict[Any, Any]:
    """Two sets of config keys as one: mappings merge, lists of columns or markers add up, and else the second wins."""
    result = dict(first)
    for key, value in second.items():
        before = result.get(key)
        if isinstance(before, dict) and isinstance(value, dict) and key != "space":
            value = combined(before, value)
        elif isinstance(before, list) and isinstance(value, list):
            value = before + [item for item in value if item not in before]
        result[key] = value
    return result


def _run(check: Check, measurements: object, mutes: list[Mute]) -> Outcome:
    code, reason = check.code, "; ".join(mute.reason for mute in mutes if mute.reason) or None
    if any(not mute.columns for mute in mutes):
        return Outcome(CheckResult(code, "muted", reason))
    try:
        found = check(measurements)
    except NotAssessed as why:
        return Outcome(CheckResult(code, "not_assessed", str(why)))
    except Exception as error:
        return Outcome(CheckResult(code, "error", Fault.of(code, error).error))
    muted = {name for mute in mutes for name in mute.columns}
    kept = tuple(finding for finding in found if not muted & set(finding.columns))
    if len(kept) == len(found):
        return Outcome(CheckResult(code, "flagged" if kept else "passed"), kept)
    return Outcome(CheckResult(code, "flagged" if kept else "muted", reason), kept)


def _with_cause(finding: Finding, found: list[Finding]) -> Finding:
    if finding.severity == "critical" or finding.stands_alone:
        return finding
    anywhere = CHECKS[finding.code].explained_by
    for code in (*anywhere, *CHECKS[finding.code].explained_in_column_by):
        causes = [other for other in found if other.code == code and other.severity != "info"]
        shared = {name for other in causes for name in other.columns} & {*finding.columns}
        if causes and (code in anywhere or 2 * len(shared) > len(finding.columns)):
            return replace(finding, severity="info", cause=code, fix={})
    return finding


def _merged_by_column(findings: list[Finding]) -> list[Finding]:
    groups: dict[tuple[Any, ...], list[Finding]] = {}
    for position, finding in enumerate(findings):
        key = (finding.code, finding.severity, finding.cause) if CHECKS[finding.code].is_itemised else (position,)
        groups.setdefault(key, []).append(finding)
    merged = []
    for first, *rest in groups.values():
        if CHECKS[first.code].is_itemised:
            fix = reduce(combined, [one.fix for one in (first, *rest)][:MAX_COLUMNS_FIXED])
            columns = tuple(dict.fromkeys(name for one in (first, *rest) for name in one.columns))
            first = replace(first, columns=columns, facts=Items(items=[one.facts for one in (first, *rest)]), fix=fix)
        merged.append(first)
    return merged


def _beside_config(fix: dict[str, Any], dataset: Dataset, config: Config, privacy: Privacy) -> dict[str, Any]:
    """Pasted lines replace a key, so they repeat what the config already has under it."""
    if "data" not in fix:
        return fix
    current = {
        key: getattr(config.data, key) for key in fix["data"] if isinstance(getattr(config.data, key), list | dict)
    }
    if isinstance(markers := current.get("missing"), list):
        current["missing"] = {
            name: markers for name, column in dataset.columns.items() if markers and column.gaps.any()
        }
    return shareable(fix | {"data": combined(current, fix["data"])}, config.data, privacy.personal)
