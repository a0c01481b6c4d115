"""Running checks, and turning what they found into one ranked list and a verdict."""

from dataclasses import dataclass, replace
from typing import Any

from reportgen.checks.catalogue import EXPLAINED_BY, EXPLAINED_IN_SAME_COLUMN, ITEMISED, URGENCY, Checks
from reportgen.checks.finding import RANK, CheckResult, Finding, Remedy, Verdict
from reportgen.codes import CODES
from reportgen.config.repeat import shareable
from reportgen.config.schema import Config, Mute
from reportgen.data.dataset import Dataset
from reportgen.errors import NotAssessed
from reportgen.faults import Fault


@dataclass(frozen=True)
class Outcome:
    result: CheckResult
    findings: tuple[Finding, ...] = ()


def run_checks(checks: Checks, mutes: list[Mute], *inputs: Any) -> dict[str, Outcome]:
    return {code: _run(code, checks, [mute for mute in mutes if mute.code == code], inputs) for code in checks}


def ranked_findings(outcomes: dict[str, Outcome], dataset: Dataset, config: Config) -> list[Finding]:
    found = [finding for outcome in outcomes.values() for finding in outcome.findings]
    told = _told_together([_with_cause(finding, found) for finding in found])
    order = [*URGENCY, *CODES]
    told.sort(key=lambda finding: (-RANK[finding.severity], finding.cause is not None, order.index(finding.code)))
    return [replace(finding, fix=_beside_config(finding.fix, dataset, config)) for finding in told]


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


def _run(code: str, checks: Checks, mutes: list[Mute], inputs: tuple[Any, ...]) -> Outcome:
    reason = "; ".join(mute.reason for mute in mutes if mute.reason) or None
    if any(not mute.columns for mute in mutes):
        return Outcome(CheckResult(code, "muted", reason))
    try:
        found = list(checks[code](*inputs))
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
    anywhere = EXPLAINED_BY.get(finding.code, ())
    for code in (*anywhere, *EXPLAINED_IN_SAME_COLUMN.get(finding.code, ())):
        causes = [other for other in found if other.code == code and other.severity != "info"]
        shared = {name for other in causes for name in other.columns} & {*finding.columns}
        if causes and (code in anywhere or 2 * len(shared) > len(finding.columns)):
            return replace(finding, severity="info", cause=code, fix={})
    return finding


def _told_together(findings: list[Finding]) -> list[Finding]:
    groups: dict[tuple[Any, ...], list[Finding]] = {}
    for position, finding in enumerate(findings):
        key = (finding.code, finding.severity, finding.cause) if finding.code in ITEMISED else (position,)
        groups.setdefault(key, []).append(finding)
    told = []
    for first, *rest in groups.values():
        if first.code in ITEMISED:
            fix = first.fix
            for finding in rest[:49]:
                fix = combined(fix, finding.fix)
            items = [{"column": one.columns[0], **one.facts} for one in (first, *rest)]
            columns = tuple(dict.fromkeys(name for one in (first, *rest) for name in one.columns))
            first = replace(first, columns=columns, facts={"items": items}, fix=fix)
        told.append(first)
    return told


def _beside_config(fix: dict[str, Any], dataset: Dataset, config: Config) -> dict[str, Any]:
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
    return shareable(fix | {"data": combined(current, fix["data"])}, config.data.sensitive)
