"""Figures of the tuning and of the suite of algorithms."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from reportgen.analyses.model.suite import Point, Suite
from reportgen.models.l1.tuning import Tuning
from reportgen.models.metrics import METRICS
from reportgen.report.figures.canvas import DPI, FULL, guide, log_scale, panel
from reportgen.report.figures.look import CLASS_COLOURS, GREY, INK, SIDE_COLOURS, tick
from reportgen.report.formatting import sentence

_AXES = {"alpha": "Penalty (alpha)", "learning_rate": "Learning rate"}
_HIGHLIGHT = CLASS_COLOURS[1]


def convergence(tuning: Tuning, metrics: dict[str, str]) -> Figure:
    figure, axes = panel("Trial", sentence(metrics[tuning.metric]), left=0.6)
    numbers = np.arange(1, len(tuning.trials) + 1)
    axes.scatter(numbers, [trial.score for trial in tuning.trials], 9, GREY, linewidths=0, label="Each trial")
    axes.step(numbers, tuning.best_so_far, where="post", color=SIDE_COLOURS["cv"], label="Best so far")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    _score_limits(axes, tuning)
    axes.legend(loc="center right")
    return figure


def objective(tuning: Tuning, metrics: dict[str, str]) -> Figure:
    surface, names = tuning.surface, list(tuning.ranges)
    assert surface is not None
    score = sentence(metrics[tuning.metric])
    places = np.array([[*trial.settings.values(), trial.score] for trial in tuning.trials])
    if len(names) == 1:
        figure, axes = panel(_AXES[names[0]], score, left=0.6)
        axes.fill_between(surface.axes[0], surface.low, surface.high, color=SIDE_COLOURS["cv"], alpha=0.15, linewidth=0)
        axes.plot(surface.axes[0], surface.expected, color=SIDE_COLOURS["cv"])
        _score_limits(axes, tuning)
    else:
        figure, axes = panel(_AXES[names[0]], _AXES[names[1]], left=0.65, right=0.68)
        colours = "cividis" if METRICS[tuning.metric].higher_is_better else "cividis_r"
        expected = np.clip(surface.expected.T, *_score_range(tuning))
        filled = axes.contourf(*surface.axes, expected, 10, cmap=colours)
        scale = figure.add_axes((0.815, 0.175, 0.025, 0.79))
        figure.colorbar(filled, cax=scale, label=score, format=FuncFormatter(tick), ticks=MaxNLocator(4))
        log_scale(axes, "y")
    axes.scatter(
        places[:, 0], places[:, 1], 11, INK, edgecolors="white", linewidths=0.4, zorder=3, clip_on=len(names) == 1
    )
    axes.scatter(
        places[tuning.best_index, 0],
        places[tuning.best_index, 1],
        110,
        _HIGHLIGHT,
        marker="*",
        edgecolors="white",
        linewidths=0.5,
        zorder=4,
        clip_on=False,
    )
    log_scale(axes, "x")
    return figure


def scatter(suite: Suite) -> Figure:
    """No numbers, no names, and limits that fit the points: nobody should pick an algorithm by its test score."""
    figure = Figure((FULL, 3.1), dpi=DPI)
    panels = (
        (suite.refit, "Refitted within each set", "Score within training rows", "Score within test rows"),
        (suite.transfer, "Fitted on train, scored on test", "Score on held-out training rows", "Score on test rows"),
    )
    for left, (points, title, x_label, y_label) in zip((0.085, 0.565), panels, strict=True):
        axes = figure.add_axes((left, 0.085, 2.58 / FULL, 2.58 / 3.1))
        axes.set(xticks=[], yticks=[], title=title)
        axes.set_xlabel(x_label + " →", color=SIDE_COLOURS["train"])
        axes.set_ylabel(y_label + " →", color=SIDE_COLOURS["test"])
        if points:
            _points(axes, points)
        else:
            axes.text(0.5, 0.5, "Too few test rows to refit", ha="center", color=GREY, transform=axes.transAxes)
    return figure


def _points(axes: Axes, points: list[Point]) -> None:
    for far, marker, colour, name in ((False, "o", INK, "Near the diagonal"), (True, "D", _HIGHLIGHT, "Far from it")):
        if chosen := [point for point in points if point.far == far]:
            x, y = (
                np.array([(s.value, s.value - s.low, s.high - s.value) for s in side]).T
                for side in zip(*((p.train, p.test) for p in chosen), strict=True)
            )
            axes.errorbar(x[0], y[0], y[1:], x[1:], marker, color=colour, elinewidth=0.6, markersize=4, label=name)
    sides = [side for point in points for side in (point.train, point.test)]
    low, high = min(side.value for side in sides), max(side.value for side in sides)
    reach = max(high - low, 0.05)
    low = max(min(side.low for side in sides), low - 0.4 * reach) - 0.07 * reach
    high = min(max(side.high for side in sides), high + 0.4 * reach) + 0.04 * reach
    guide(axes, (low, high), (low, high))
    axes.set(xlim=(low, high), ylim=(low, high))
    axes.legend(loc="upper left")


def _score_range(tuning: Tuning) -> tuple[float, float]:
    """A trial that diverged would flatten all the others."""
    scores = np.array([trial.score for trial in tuning.trials])
    best = tuning.best.score
    distances = np.abs(scores - best)
    worst = scores[np.where(distances <= max(3 * np.quantile(distances, 0.85), 1e-12), distances, -1).argmax()]
    pad = 0.06 * max(abs(worst - best), 0.01 * abs(best), 1e-9)
    return min(best, worst) - pad, max(best, worst) + pad


def _score_limits(axes: Axes, tuning: Tuning) -> None:
    axes.set_ylim(*_score_range(tuning))
