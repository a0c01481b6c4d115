"""What is new, resolved or moved since the run before. Growth and noise are not news."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from reportgen.analyses.past import WINDOW, Past
from reportgen.checks.catalogue import CHECKS
from reportgen.checks.finding import RANK, CheckResult, Finding, Verdict
from reportgen.config.schema import Mute
from reportgen.history.snapshot import Flag, Headline, Snapshot, read_record

MOVE_MARGINS, LEAST_MOVE = 1.3, 0.01
"""A score has moved from this many joint half intervals, which noise reaches on one night in a hundred."""
ROWS_KEPT = 0.8
_BY_COLUMN = {code for code, check in CHECKS.items() if check.is_itemised or check.news_by_column}
"""Other findings name no column, or one that chance may swap for its neighbour."""
_ABOUT_CHANGE = {code for code, check in CHECKS.items() if check.needs is Past}
_NOTHING_LEFT_TO_CHECK = ("no_identifier", "no_categories", "no_numbers", "time_split")


@dataclass(frozen=True)
class News:
    """One thing to tell of a run. Whether there is any decides who gets mail."""

    kind: Literal["new", "resolved", "accepted", "score", "rows", "holdout", "incomplete", "complete"]
    subject: Finding | Flag | None = None


@dataclass(frozen=True)
class Changes:
    previous: Headline
    now: Headline
    new: list[Finding]
    resolved: list[Flag]
    accepted: list[Flag]
    """Changes that were not undone, but have lasted so long that they are the new normal."""
    score_moved: bool
    rows_lost: bool
    holdout_redrawn: bool

    def news(self, verdict: Verdict) -> list[News]:
        was_incomplete, is_incomplete = self.previous.verdict == "incomplete", verdict == "incomplete"
        moves = {
            News("score"): self.score_moved,
            News("rows"): self.rows_lost,
            News("holdout"): self.holdout_redrawn,
            News("incomplete" if is_incomplete else "complete"): is_incomplete != was_incomplete,
        }
        return [
            *(News("new", finding) for finding in self.new),
            *(News("resolved", flag) for flag in self.resolved),
            *(News("accepted", flag) for flag in self.accepted),
            *(move for move, happened in moves.items() if happened),
        ]


@dataclass(frozen=True)
class Earlier:
    runs: list[Headline]
    recent: list[Snapshot]
    damaged: list[str]


def earlier_runs(records: list[dict[str, Any]], damaged: list[str], now: Snapshot) -> Earlier:
    """The stored runs of this series."""
    runs: list[Headline] = []
    recent: list[Snapshot] = []
    damaged = list(damaged)
    for record in reversed(records):
        if _is_another_table(record, now):
            continue
        if (run := read_record(Snapshot if len(recent) < WINDOW else Headline, record)) is None:
            damaged.append(f"runs/{record['run']}/record.json")
            continue
        runs.append(run)
        if isinstance(run, Snapshot):
            recent.append(run)
    return Earlier(runs[::-1], recent[::-1], damaged)


def with_flags(now: Snapshot, findings: list[Finding], checks: list[CheckResult], earlier: Earlier) -> Snapshot:
    """A check that crashed, or whose finding is told under another's, leaves its earlier flags standing."""
    flags = [
        Flag(code=one.code, severity=one.severity, columns=list(one.columns))
        for one in findings
        if one.severity != "info"
    ]
    paused = {one.code for one in checks if one.status == "error" or one.reason == "crashed_before"}
    paused |= {one.code for one in findings if one.cause} - {flag.code for flag in flags}
    standing = [flag for run in earlier.recent[-1:] for flag in run.flags if flag.code in paused]
    return now.model_copy(update={"findings": flags, "unjudged": standing})


def compare(
    recent: list[Snapshot], now: Snapshot, findings: list[Finding], checks: list[CheckResult], mutes: list[Mute]
) -> Changes:
    previous = recent[-1]
    new = [one for one in findings if one.severity != "info" and _keys(one) - _raised(previous, one.code, one.severity)]
    judged = {one.code for one in checks if one.status in ("passed", "flagged") or one.reason in _NOTHING_LEFT_TO_CHECK}
    resolved, accepted = [], []
    for flag in (flag for flag in previous.flags if flag.code in judged):
        muted = {name for mute in mutes if mute.code == flag.code for name in mute.columns}
        gone = _keys(flag) - _raised(now, flag.code) - muted
        lasted = len(recent) == WINDOW and flag.code in _ABOUT_CHANGE
        normal = {key for key in gone if lasted and all(key in _raised(run, flag.code) for run in recent)}
        resolved += _narrowed(flag, gone - normal)
        accepted += _narrowed(flag, normal)
    score_moved = False
    if previous.score and now.score and previous.metric == now.metric:
        reach = math.hypot(*((high - low) / 2 for _, low, high in (previous.score, now.score)))
        score_moved = abs(now.score[0] - previous.score[0]) > max(MOVE_MARGINS * reach, LEAST_MOVE)
    rows_lost, redrawn = now.rows < ROWS_KEPT * previous.rows, previous.split_basis != now.split_basis
    return Changes(previous, now, new, resolved, accepted, score_moved, rows_lost, redrawn)


def _is_another_table(record: dict[str, Any], now: Snapshot) -> bool:
    """Of another series, or with mostly other columns under the same name."""
    if record.get("series", now.series) != now.series:
        return True
    kinds = record.get("kinds")
    return isinstance(kinds, dict) and 2 * len(kinds.keys() & now.kinds.keys()) <= min(len(kinds), len(now.kinds))


def _keys(finding: Finding | Flag) -> set[str | None]:
    return set(finding.columns) if finding.code in _BY_COLUMN else {None}


def _raised(run: Snapshot, code: str, severity: str = "warning") -> set[str | None]:
    flags = [flag for flag in run.flags if flag.code == code and RANK[flag.severity] >= RANK[severity]]
    return {key for flag in flags for key in _keys(flag)}


def _narrowed(flag: Flag, keys: set[str | None]) -> list[Flag]:
    columns = [name for name in flag.columns if name in keys or None in keys]
    return [flag.model_copy(update={"columns": columns})] if keys else []
