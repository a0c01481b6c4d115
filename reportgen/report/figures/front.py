"""The picture on page one."""

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from reportgen.analyses.model.standing import Standing
from reportgen.models.intervals import Estimate
from reportgen.models.metrics import METRICS
from reportgen.report.figures.canvas import panel
from reportgen.report.figures.look import GREY, INK, PALE, letters_wide, tick
from reportgen.report.formatting import sentence

LETTER, BOTTOM, LINE = 0.066, 0.38, 0.26
"""In inches."""


def standing(scores: Standing, metrics: dict[str, str], rival_name: str | None, accent: str) -> Figure:
    """No score is written on it, since page one gives each number once."""
    lines = [("This model", scores.audited, accent), ("Guessing", Estimate(*[scores.guessing] * 3), GREY)]
    if scores.rival and rival_name:
        lines.insert(1, (sentence(rival_name.removeprefix("a ").removeprefix("our ")), scores.rival, INK))
    better = "higher" if METRICS[scores.metric].higher_is_better else "lower"
    label = f"{sentence(metrics[scores.metric])} ({better} is better)"
    left = LETTER * max(letters_wide(name) for name, _, _ in lines)
    figure, axes = panel(label, "", height=BOTTOM + LINE * len(lines), left=left, bottom=BOTTOM)
    axes.axvline(scores.guessing, color=GREY, linestyle="--", linewidth=0.6)
    for place, (_, score, colour) in enumerate(lines):
        axes.axhline(place, color=PALE, linewidth=0.4, zorder=0)
        axes.plot([score.low, score.high], [place, place], color=colour, linewidth=1.6, solid_capstyle="butt")
        axes.plot(score.value, place, "o", color=colour, markersize=5, markerfacecolor="white" if place else colour)
    axes.set_yticks(range(len(lines)), [name for name, _, _ in lines], color=INK)
    axes.get_yticklabels()[0].set(color=accent, fontweight="bold")
    axes.tick_params("y", length=0)
    axes.spines["left"].set_visible(False)
    axes.set_ylim(len(lines) - 0.4, -0.5)
    axes.margins(x=0.08)
    if METRICS[scores.metric].format == "percent":
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{tick(round(100 * value, 6))}%"))
    return figure
