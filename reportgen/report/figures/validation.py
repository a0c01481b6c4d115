"""Figures that a validator expects: gains, rates by decile, stability and periods."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from reportgen.analyses.shift.stability import Stability
from reportgen.analyses.validation.deciles import Decile
from reportgen.analyses.validation.periods import Periods
from reportgen.models.intervals import Estimate
from reportgen.models.tasks import Task
from reportgen.report.figures.canvas import guide, panel, percent_axes
from reportgen.report.figures.look import INK, SIDE_COLOURS, short
from reportgen.report.formatting import sentence

OBSERVED, DEVELOPMENT = SIDE_COLOURS["test"], SIDE_COLOURS["train"]
NAMED_PERIODS = 4


def gains(deciles: list[Decile], task: Task) -> Figure:
    figure, axes = panel(
        "Share of rows, highest scores first", "Real cases held" if task.classes else "Share of the total"
    )
    guide(axes, (0, 1), (0, 1))
    rows = [0, *(one.share_of_rows for one in deciles)]
    value, low, high = _spans([Estimate(0, 0, 0), *(one.gains for one in deciles)])
    axes.plot(rows, value, "o-", color=OBSERVED)
    axes.fill_between(rows, low, high, color=OBSERVED, alpha=0.15, linewidth=0)
    percent_axes(axes)
    return figure


def decile_rates(deciles: list[Decile], task: Task, with_predicted: bool) -> Figure:
    figure, axes = panel("Decile, highest scores first", "Rate of real cases" if task.classes else "Mean", left=0.6)
    predicted = [one.mean_score for one in deciles] if with_predicted else None
    _observed_and_predicted(axes, [one.outcome for one in deciles], predicted, task)
    axes.set_xticks(range(len(deciles)), [str(number + 1) for number in range(len(deciles))])
    return figure


def score_shares(score: Stability, task: Task) -> Figure:
    figure, axes = panel("Class called" if task.outputs > 1 else "Band of the score, lowest first", "Share of rows")
    places = np.arange(1, len(score.scored) + 1)
    axes.bar(places - 0.2, score.development, 0.4, color=DEVELOPMENT, label="Development sample")
    axes.bar(places + 0.2, score.scored, 0.4, color=OBSERVED, label="Test rows")
    axes.set(ylim=(0, 1.25 * max(*score.development, *score.scored)), xticks=places[:: len(places) // 12 + 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper center", ncols=2, borderaxespad=0)
    return figure


def period_scores(result: Periods, task: Task, metrics: dict[str, str]) -> Figure:
    figure, axes = panel("", sentence(metrics[task.check_metric]))
    value, low, high = _spans([one.skill for one in result.periods])
    axes.errorbar(range(len(value)), value, (value - low, high - value), fmt="o-", color=OBSERVED, elinewidth=0.6)
    _name_periods(axes, result)
    return figure


def period_rates(result: Periods, task: Task) -> Figure:
    name = "Rate of real cases" if task.has_threshold else "Accuracy" if task.classes else "Mean"
    figure, axes = panel("", name, left=0.6)
    predicted = [one.predicted for one in result.periods]
    _observed_and_predicted(axes, [one.outcome for one in result.periods], predicted if any(predicted) else None, task)
    _name_periods(axes, result)
    return figure


def _spans(estimates: list[Estimate | None]) -> np.ndarray:
    return np.array([(one.value, one.low, one.high) if one else (np.nan,) * 3 for one in estimates]).T


def _observed_and_predicted(axes: Axes, observed: list, predicted: list | None, task: Task) -> None:
    value, low, high = _spans(observed)
    places = range(len(value))
    axes.errorbar(places, value, (value - low, high - value), fmt="o", color=OBSERVED, elinewidth=0.6, label="Observed")
    if predicted:
        axes.plot(places, np.array(predicted, float), "--", color=INK, linewidth=1, label="Predicted")
        axes.legend(loc="best")
    if task.classes:
        axes.set_ylim(bottom=0)
        axes.yaxis.set_major_formatter(PercentFormatter(1))


def _name_periods(axes: Axes, result: Periods) -> None:
    step = -(-len(result.periods) // NAMED_PERIODS)
    places = range(0, len(result.periods), step)
    axes.set_xticks(places, [short(result.periods[place].name.removeprefix("from "), 16) for place in places])
    axes.set_xlim(-0.7, len(result.periods) - 0.3)
