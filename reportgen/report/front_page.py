"""What page one shows: which scores, in what counts, and which steps."""

from collections import Counter
from dataclasses import dataclass

from reportgen.analyses.model.scores import Assessment
from reportgen.checks.catalogue import CHECKS
from reportgen.checks.declaration import Harm
from reportgen.models.intervals import Estimate
from reportgen.report.result import Result
from reportgen.report.wording import WordedFinding

MAX_STEPS = 5


@dataclass(frozen=True)
class Card:
    metric: str
    score: Estimate
    baseline: float | None


@dataclass(frozen=True)
class FrontPage:
    cards: list[Card]
    basis: str
    """test or cv"""
    untrusted: bool
    """A critical fault that could not be set aside inflates the scores."""
    counts: dict[str, float] | None
    urgent: list[WordedFinding]
    more_urgent: int
    ideas: list[str]
    """Keys of templates/brief.j2: what the analyses suggest, after the findings that need action."""
    notes: int
    """How many findings are only notes. Their advice is too general for this page."""
    statuses: Counter[str]


def front_page(result: Result, worded: list[WordedFinding]) -> FrontPage:
    model = result.model.audited
    urgent = [one for one in worded if one.finding.severity != "info"]
    critical = [one for one in result.findings if one.severity == "critical"]
    untrusted = any(
        CHECKS[one.code].harm == Harm.LEAK or CHECKS[one.code].sets_aside for one in critical if not one.set_aside
    )
    essential = [] if untrusted else _essential_ideas(result)
    room = max(MAX_STEPS - bool(result.changes) - bool(result.faults) - len(essential), 1)
    ideas = essential + _ideas(result)[: max(room - len(urgent), 0)]
    return FrontPage(
        cards=_cards(result, model) if model else [],
        basis=model.shown_side if model else "cv",
        untrusted=untrusted,
        counts=_counts(model) if model else None,
        urgent=urgent[:room],
        more_urgent=len(urgent[room:]),
        ideas=ideas,
        notes=len(worded) - len(urgent),
        statuses=Counter(check.status for check in result.checks),
    )


def _cards(result: Result, model: Assessment) -> list[Card]:
    scores = model.scores[model.shown_side]
    metrics = [metric for metric in result.task.headline if metric in scores]
    return [Card(metric, scores[metric], model.baseline.get(metric)) for metric in metrics]


def _counts(model: Assessment) -> dict[str, float] | None:
    scores, baseline = model.scores[model.shown_side], model.baseline
    if {"recall", "specificity"} <= scores.keys():
        recall, share = scores["recall"].value, model.shown.rows.mean(model.shown.y)
        if recall:
            return {"found": 100 * recall, "false_alarms": 100 * recall * (1 / scores["precision"].value - 1)}
        return {"found": 0, "false_alarms": 100 * (1 - scores["specificity"].value) * (1 - share) / share}
    if "accuracy" in scores:
        return {"right": 100 * scores["accuracy"].value, "guessing": baseline["accuracy"]}
    return {"error": scores["mae"].value, "guessing": baseline["mae"]} if "mae" in scores else None


def _essential_ideas(result: Result) -> list[str]:
    """These are on page one whatever else is."""
    rival = result.model.rival
    if not result.has_signal:
        return []
    return [idea for idea, holds in (("rests_on", result.rests_on), ("rival", rival and rival.clearly_better)) if holds]


def _ideas(result: Result) -> list[str]:
    measured, model = result.model, result.config.model
    if measured.audited is None or result.verdict not in ("pass", "review"):
        return []
    codes, curve, thresholds = {finding.code for finding in result.findings}, measured.row_curve, measured.thresholds
    applies = {
        "more_rows": curve and curve.trend == "rising" and curve.rows[-1] > result.data.split.train_rows / 2,
        "threshold": thresholds and thresholds.alternative and not (model.sets_threshold or measured.validation),
    }
    covered_by = {"more_rows": "small-sample", "threshold": "class-imbalance"}
    return [idea for idea, holds in applies.items() if holds and covered_by[idea] not in codes]
