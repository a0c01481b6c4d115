"""What page one shows: which scores, in what counts, and which steps."""

from collections import Counter
from dataclasses import dataclass

from reportgen.models.metrics import Estimate
from reportgen.report.content import Content
from reportgen.report.wording import Told

MAX_STEPS = 5


@dataclass(frozen=True)
class Card:
    metric: str
    score: Estimate
    baseline: float | None
    inflated: float | None
    """The score with the faults left in, when `score` is the honest estimate."""


@dataclass(frozen=True)
class FrontPage:
    cards: list[Card]
    basis: str
    """honest, test or cv"""
    untrusted: bool
    """A critical fault inflates the scores."""
    counts: dict[str, float] | None
    urgent: list[Told]
    more_urgent: int
    ideas: list[str]
    """Keys of templates/brief.j2: what the analyses suggest, after the findings that need action."""
    notes: list[Told]
    statuses: Counter[str]


def front_page(content: Content, told: list[Told]) -> FrontPage:
    model, evidence = content.evidence.audited, content.evidence
    cards, counts, basis = [], None, "cv"
    if model:
        basis = "honest" if content.honest else model.shown_side
        reported = model.scores[model.shown_side]
        scores = content.honest or reported
        cards = [
            Card(
                metric,
                scores[metric],
                model.baseline.get(metric),
                reported[metric].value if content.honest and metric in reported else None,
            )
            for metric in content.task.headline
            if metric in scores
        ]
        if {"recall", "specificity"} <= scores.keys():
            share = (model.cv if content.honest else model.shown).y.mean()
            alarms = 100 * (1 - scores["specificity"].value) * (1 - share) / share
            counts = {"found": 100 * scores["recall"].value, "false_alarms": alarms}
        elif "accuracy" in scores:
            counts = {"right": 100 * scores["accuracy"].value, "guessing": 100 * model.baseline["accuracy"]}
        elif "mae" in scores:
            counts = {"error": scores["mae"].value, "guessing": model.baseline["mae"]}

    urgent = [one for one in told if one.finding.severity != "info"]
    codes = {finding.code for finding in content.findings}
    ideas = []
    if model and content.verdict in ("pass", "review"):
        if (
            evidence.challenger
            and evidence.challenger.clearly_better
            and "underfitting" not in {one.finding.code for one in urgent}
        ):
            ideas.append("challenger")
        if (
            evidence.row_curve
            and evidence.row_curve.trend == "rising"
            and not content.data.sampled
            and "small-sample" not in codes
        ):
            ideas.append("more_rows")
        undecided = not content.config.model.costs and content.config.model.threshold == 0.5
        if evidence.thresholds and evidence.thresholds.alternative and undecided and "class-imbalance" not in codes:
            ideas.append("threshold")
        if evidence.drivers and not codes & {"dominant-feature"}:
            ideas.append("drivers")
    room = MAX_STEPS - bool(content.changes) - bool(content.faults)
    ideas = ideas[: max(room - len(urgent), 0)]
    notes = [one for one in told if one.finding.severity == "info" and not one.finding.cause]
    notes = [one for one in notes if not (one.finding.code == "underfitting" and "challenger" in ideas)]
    return FrontPage(
        cards,
        basis,
        any(finding.severity == "critical" and finding.remedy for finding in content.findings),
        counts,
        urgent[:room],
        max(len(urgent) - room, 0),
        ideas,
        notes[: max(room - len(urgent) - len(ideas), 0)],
        Counter(check.status for check in content.checks),
    )
