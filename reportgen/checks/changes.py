"""What is new, resolved or moved since the run before. Growth and noise are not news."""

import math
from dataclasses import dataclass

from reportgen.checks.catalogue import ITEMISED
from reportgen.checks.finding import RANK, CheckResult, Finding
from reportgen.checks.over_time import WINDOW
from reportgen.checks.snapshot import Flag, Headline, Snapshot, read_record


@dataclass(frozen=True)
class Changes:
    previous: Headline
    now: Headline
    new: list[Finding]
    resolved: list[Flag]
    score_moved: bool
    rows_lost: bool
    holdout_redrawn: bool


@dataclass(frozen=True)
class Earlier:
    runs: list[Headline]
    recent: list[Snapshot]
    damaged: list[str]


def earlier_runs(records: list[dict], damaged: list[str], now: Snapshot) -> Earlier:
    """The stored runs of this series."""
    runs: list[Headline] = []
    recent: list[Snapshot] = []
    damaged = list(damaged)
    for record in reversed(records):
        if record.get("series", now.series) != now.series:
            continue
        run = read_record(Snapshot if len(recent) < WINDOW else Headline, record)
        if run is None:
            damaged.append(f"runs/{record['run']}/record.json")
        elif not isinstance(run, Snapshot):
            runs.append(run)
        elif 2 * len(run.kinds.keys() & now.kinds.keys()) > min(len(run.kinds), len(now.kinds)):
            runs.append(run)  # with mostly other columns, it was another table under the same name
            recent.append(run)
    return Earlier(runs[::-1], recent[::-1], damaged)


def flags_of(findings: list[Finding]) -> list[Flag]:
    return [
        Flag(code=one.code, severity=one.severity, columns=list(one.columns))
        for one in findings
        if one.severity != "info"
    ]


def compare(previous: Snapshot, now: Snapshot, findings: list[Finding], checks: list[CheckResult]) -> Changes:
    def raised(run: Snapshot, code: str, severity: str) -> set[str | None]:
        flags = [flag for flag in run.findings if flag.code == code and RANK[flag.severity] >= RANK[severity]]
        return {key for flag in flags for key in _keys(flag)}

    new = [
        finding
        for finding in findings
        if finding.severity != "info" and _keys(finding) - raised(previous, finding.code, finding.severity)
    ]
    # A check that could not run, was muted, or now has its finding told under another's, has resolved nothing.
    judged = {check.code for check in checks if check.status in ("passed", "flagged")} - {
        one.code for one in findings if one.cause
    }
    judged |= {check.code for check in checks if check.reason in ("no_identifier", "no_categories", "no_numbers")}
    resolved = [
        flag.model_copy(update={"columns": [name for name in flag.columns if name in gone or None in gone]})
        for flag in previous.findings
        if flag.code in judged and (gone := _keys(flag) - raised(now, flag.code, "warning"))
    ]
    score_moved = False
    if previous.score and now.score and previous.metric == now.metric:
        reach = math.hypot(*((high - low) / 2 for _, low, high in (previous.score, now.score)))
        score_moved = bool(abs(now.score[0] - previous.score[0]) > max(1.3 * reach, 0.01))
    redrawn = None not in (previous.split_basis, now.split_basis) and previous.split_basis != now.split_basis
    return Changes(previous, now, new, resolved, score_moved, now.rows < 0.8 * previous.rows, redrawn)


def _keys(finding: Finding | Flag) -> set[str | None]:
    return set(finding.columns) if finding.code in ITEMISED else {None}
