"""The levels of a subgroup column side by side."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from reportgen.analyses.model.subgroups import LevelScores, SubgroupScores
from reportgen.models.metrics import METRICS
from reportgen.models.tasks import PerTask, Task
from reportgen.report.figures.canvas import DPI, FULL
from reportgen.report.figures.look import INK, PALE, short, tick

PANELS = PerTask(
    classes=("outcome_rate", "selection_rate", "recall", "specificity", "roc_auc", "calibration_gap"),
    many_classes=("accuracy", "balanced_accuracy", "roc_auc", "calibration_gap"),
    numbers=("mean_outcome", "bias", "mae"),
)
AROUND_ZERO = ("calibration_gap", "bias")
LEFT, RIGHT, TOP, BOTTOM, BETWEEN, LINE = 1.15, 0.15, 0.22, 0.24, 0.22, 0.17
"""In inches."""


def levels(subgroup: SubgroupScores, task: Task, names: dict[str, str]) -> Figure:
    judged = subgroup.judged
    metrics = [metric for metric in PANELS[task] if any(metric in one.scores for one in judged)]
    height = TOP + BOTTOM + LINE * len(judged)
    width = (FULL - LEFT - RIGHT + BETWEEN) / len(metrics)
    figure = Figure((FULL, height), dpi=DPI)
    for place, metric in enumerate(metrics):
        left = LEFT + place * width
        axes = figure.add_axes((left / FULL, BOTTOM / height, (width - BETWEEN) / FULL, 1 - (TOP + BOTTOM) / height))
        axes.set_title(names[metric][:1].upper() + names[metric][1:], pad=4, fontsize=7.5)
        _intervals(axes, judged, metric)
    first = figure.axes[0]
    for line, one in enumerate(judged):
        name = short(one.level.name, 18)
        first.text(-0.06, line, name, ha="right", va="center", transform=first.get_yaxis_transform())
    return figure


def _intervals(axes: Axes, judged: list[LevelScores], metric: str) -> None:
    scores = {line: one.scores[metric] for line, one in enumerate(judged) if metric in one.scores}
    lows, highs = [score.low for score in scores.values()], [score.high for score in scores.values()]
    axes.hlines(list(scores), lows, highs, INK, linewidth=0.8)
    axes.plot([score.value for score in scores.values()], list(scores), "o", color=INK)
    if metric in AROUND_ZERO:
        axes.axvline(0, color=PALE, linewidth=0.8, zorder=1)
    axes.set(ylim=(len(judged) - 0.5, -0.5), yticks=[])
    axes.margins(x=0.1)
    axes.xaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5, 10], min_n_ticks=2))
    as_percent = FuncFormatter(lambda value, _: f"{tick(round(100 * value, 6))}%")
    axes.xaxis.set_major_formatter(as_percent if METRICS[metric].format == "percent" else FuncFormatter(tick))
    axes.tick_params(labelsize=6.5)
