"""What is new, resolved or moved since the run before. Growth and noise are not news."""

import math
from dataclasses import dataclass
from typing import Literal

from reportgen.analyses.past import Past
from reportgen.analyses.trend.baseline import NOT_COMPARED, WINDOW, Limit
from reportgen.analyses.trend.size import ROWS_KEPT
from reportgen.checks.catalogue import CHECKS
from reportgen.checks.finding import RANK, CheckResult, Finding, Verdict
from reportgen.config.schema import Mute
from reportgen.history.renames import renames
from reportgen.history.snapshot import Flag, Headline, Snapshot

MOVE_MARGINS, LEAST_MOVE = 1.3, 0.01
"""A score has moved from this many joint half intervals, which noise reaches on one night in a hundred."""
_BY_COLUMN = {code for code, check in CHECKS.items() if check.is_itemised or check.news_by_column}
"""Other findings name no column, or one that chance may swap for its neighbour."""
_ABOUT_CHANGE = {code for code, check in CHECKS.items() if check.judges is Past}
_NEVER_NORMAL = {"stale-data"}
_NOTHING_LEFT_TO_CHECK = ("no_identifier", "no_categories", "no_numbers", "time_split")

ColumnLimits = dict[str, dict[str, Limit]]
"""For a check's code, the columns that it could not compare in full, and why."""


@dataclass(frozen=True)
class News:
    """One thing to tell of a run. Whether there is any decides who gets mail."""

    kind: Literal["new", "since_upgrade", "resolved", "accepted", "score", "model", "holdout", "incomplete", "complete"]
    subject: Finding | Flag | None = None


@dataclass(frozen=True)
class Changes:
    previous: Headline
    now: Headline
    new: list[Finding]
    resolved: list[Flag]
    accepted: list[Flag]
    """Changes that were not undone, but have lasted so long that they are the new normal."""
    since_upgrade: list[Finding]
    withdrawn: list[Flag]
    """Findings that came, and findings that went, with an upgrade and without a sign that the data changed."""
    holdout_redrawn: bool

    @property
    def new_baseline(self) -> Literal["upgrade", "config"] | None:
        """Why the two scores cannot be compared."""
        if self.previous.release != self.now.release:
            return "upgrade"
        return None if self.previous.scored_like(self.now) else "config"

    @property
    def score_moved(self) -> bool:
        before, now = self.previous.score, self.now.score
        if self.new_baseline or not (before and now):
            return False
        reach = math.hypot(*((high - low) / 2 for _, low, high in (before, now)))
        return abs(now[0] - before[0]) > max(MOVE_MARGINS * reach, LEAST_MOVE)

    def news(self, verdict: Verdict) -> list[News]:
        was_incomplete, is_incomplete = self.previous.verdict == "incomplete", verdict == "incomplete"
        moves = {
            News("score"): self.score_moved,
            News("model"): len({self.previous.model, self.now.model} - {None}) > 1,
            News("holdout"): self.holdout_redrawn,
            News("incomplete" if is_incomplete else "complete"): is_incomplete != was_incomplete,
        }
        return [
            *(News("new", finding) for finding in self.new),
            *(News("since_upgrade", finding) for finding in self.since_upgrade),
            *(News("resolved", flag) for flag in self.resolved),
            *(News("accepted", flag) for flag in self.accepted),
            *(move for move, happened in moves.items() if happened),
        ]


def with_flags(now: Snapshot, findings: list[Finding], checks: list[CheckResult], recent: list[Snapshot]) -> Snapshot:
    """A check that crashed, or whose finding is told under another's, leaves its earlier flags standing."""
    flags = [
        Flag(code=one.code, severity=one.severity, columns=list(one.columns))
        for one in findings
        if one.severity != "info"
    ]
    paused = {one.code for one in checks if one.status == "error" or one.reason == "crashed_before"}
    paused |= {one.code for one in findings if one.cause} - {flag.code for flag in flags}
    standing = [flag for run in recent[-1:] for flag in run.flags if flag.code in paused]
    return now.model_copy(update={"findings": flags, "unjudged": standing})


def compare(
    recent: list[Snapshot],
    now: Snapshot,
    findings: list[Finding],
    checks: list[CheckResult],
    mutes: list[Mute],
    limits: ColumnLimits,
) -> Changes:
    previous = _under_new_names(recent[-1], now)
    new = [one for one in findings if one.severity != "info" and _keys(one) - _raised(previous, one.code, one.severity)]
    judged = {one.code for one in checks if one.status in ("passed", "flagged") or one.reason in _NOTHING_LEFT_TO_CHECK}
    resolved, accepted = [], []
    for flag in (flag for flag in previous.flags if flag.code in judged):
        muted = {name for mute in mutes if mute.code == flag.code for name in mute.columns}
        untested = {name for name, why in limits.get(flag.code, {}).items() if why in NOT_COMPARED}
        gone = _keys(flag) - _raised(now, flag.code) - muted - untested
        normal = {key for key in gone if _became_normal(flag.code, key, recent, now)}
        resolved += _narrowed(flag, gone - normal)
        accepted += _narrowed(flag, normal)
    upgraded = previous.release != now.release
    # Another release has other checks. A finding then counts as a change only in a column that is seen to have changed.
    told: list[Finding | Flag] = [*new, *resolved]
    changed = {name for one in told if one.code in _ABOUT_CHANGE for name in one.columns}

    def in_the_data(one: Finding | Flag) -> bool:
        return not upgraded or one.code in _ABOUT_CHANGE or not changed.isdisjoint(one.columns)

    return Changes(
        previous,
        now,
        new=list(filter(in_the_data, new)),
        resolved=list(filter(in_the_data, resolved)),
        accepted=accepted,
        since_upgrade=[finding for finding in new if not in_the_data(finding)],
        withdrawn=[flag for flag in resolved if not in_the_data(flag)],
        holdout_redrawn=not upgraded and previous.split_basis != now.split_basis,
    )


def _under_new_names(previous: Snapshot, now: Snapshot) -> Snapshot:
    """A fault in a renamed column is neither resolved nor new."""
    names = renames(previous, now)

    def renamed(flag: Flag) -> Flag:
        columns = [names.get(name, name) for name in flag.columns]
        return flag if flag.code in _ABOUT_CHANGE else flag.model_copy(update={"columns": columns})

    return previous.model_copy(update={"findings": list(map(renamed, previous.flags)), "unjudged": []})


def _became_normal(code: str, key: str | None, recent: list[Snapshot], now: Snapshot) -> bool:
    if code not in _ABOUT_CHANGE - _NEVER_NORMAL or (code == "row-loss" and ROWS_KEPT * now.rows > recent[-1].rows):
        return False
    return len(recent) == WINDOW and all(key in _raised(run, code) for run in recent)


def _keys(finding: Finding | Flag) -> set[str | None]:
    return set(finding.columns) if finding.code in _BY_COLUMN else {None}


def _raised(run: Snapshot, code: str, severity: str = "warning") -> set[str | None]:
    flags = [flag for flag in run.flags if flag.code == code and RANK[flag.severity] >= RANK[severity]]
    return {key for flag in flags for key in _keys(flag)}


def _narrowed(flag: Flag, keys: set[str | None]) -> list[Flag]:
    columns = [name for name in flag.columns if name in keys or None in keys]
    return [flag.model_copy(update={"columns": columns})] if keys else []
