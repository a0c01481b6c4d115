"""Figures of the errors on held-out rows."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from reportgen.analyses.model.calibration import Calibration
from reportgen.analyses.model.errors import ClassErrors, Residuals
from reportgen.analyses.model.threshold import Tradeoffs
from reportgen.report.figures.canvas import guide, panel, percent_axes
from reportgen.report.figures.look import CLASS_COLOURS, PALE, SIDE_COLOURS, SIDE_NAMES, short

NAMED_CURVES = 5


def calibration(result: Calibration) -> Figure:
    figure, axes = panel("Predicted probability", "Share that came true")
    guide(axes, (0, 1), (0, 1), "As predicted")
    for (side, curve), style in zip(result.curves.items(), ("o-", "s"), strict=False):
        value, low, high = np.array([(rate.value, rate.low, rate.high) for rate in curve.observed]).T
        telling = (high - low < 0.55) | (high - low == (high - low).min())  # a bin of three rows shows nothing
        value, bars = value[telling], ((value - low)[telling], (high - value)[telling])
        axes.errorbar(
            np.array(curve.predicted)[telling],
            value,
            bars,
            fmt=style,
            color=SIDE_COLOURS[side],
            elinewidth=0.6,
            label=SIDE_NAMES[side],
        )
    percent_axes(axes)
    if all(curve.is_rare for curve in result.curves.values()):
        ends = [
            (*curve.predicted, *(end for rate in curve.observed for end in (rate.low, rate.high)))
            for curve in result.curves.values()
        ]
        bottom, top = min(map(min, ends)), max(map(max, ends))
        limits = bottom - (top - bottom) / 30, top + (top - bottom) / 30
        axes.set(xlim=limits, ylim=limits)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="best")
    return figure


def roc(errors: ClassErrors, side: str) -> Figure:
    figure, axes = panel("False alarms among the other rows", "Real cases found")
    guide(axes, (0, 1), (0, 1))
    _curves(axes, errors, "roc", side, legend=True)
    return figure


def precision_recall(errors: ClassErrors, side: str) -> Figure:
    figure, axes = panel("Real cases found (recall)", "Alarms that are right (precision)")
    if len(errors.labels) == 2:
        guide(axes, (0, 1), [errors.classes[0].rows / errors.rows] * 2)
    _curves(axes, errors, "precision_recall", side, legend=False)
    return figure


def predicted(result: Residuals, side: str) -> Figure:
    figure, axes = panel("Predicted", "Actual", left=0.6)
    axes.scatter(result.predicted, result.actual, 6, SIDE_COLOURS[side], alpha=0.5, linewidths=0)
    ends = result.actual.min(), result.actual.max()
    guide(axes, ends, ends)
    return figure


def residuals(result: Residuals, side: str) -> Figure:
    figure, axes = panel("Predicted", "Actual minus predicted", left=0.6)
    axes.scatter(result.predicted, result.actual - result.predicted, 6, SIDE_COLOURS[side], alpha=0.5, linewidths=0)
    guide(axes, (result.predicted.min(), result.predicted.max()), (0, 0))
    return figure


def threshold(result: Tradeoffs) -> Figure:
    figure, axes = panel("Threshold", "Share")
    levels = [point.threshold for point in result.curve]
    precision = np.array([point.precision for point in result.curve], float)
    axes.plot(levels, [point.recall for point in result.curve], color=CLASS_COLOURS[1], label="Real cases found")
    axes.plot(levels, precision, "-.", color=CLASS_COLOURS[3], linewidth=1.1, label="Alarms that are right")
    guide(axes, [result.current.threshold] * 2, (0, 1), "In use")
    percent_axes(axes, "y")
    axes.set(xlim=(0, 1) if result.of_probabilities else None, ylim=(-0.02, 1.17), yticks=np.linspace(0, 1, 6))
    axes.legend(loc="upper center", ncols=3, borderpad=0, borderaxespad=0, columnspacing=0.9, handletextpad=0.4)
    return figure


def _curves(axes: Axes, errors: ClassErrors, which: str, side: str, legend: bool) -> None:
    """Of many classes, the hardest to tell apart get a colour and a name."""
    lines, names = [], []
    for rank, result in enumerate(sorted(errors.classes, key=lambda result: result.auc)):
        if rank >= NAMED_CURVES:
            axes.plot(*getattr(result, which), color=PALE, linewidth=0.7, zorder=1)
            continue
        # A class keeps the colour that it has in the other figures, while there are enough to go round.
        place = errors.labels.index(result.label) if len(errors.labels) <= len(CLASS_COLOURS) else rank
        colour = SIDE_COLOURS[side] if len(errors.labels) == 2 else CLASS_COLOURS[place]
        lines += axes.plot(*getattr(result, which), color=colour, linewidth=1.4 if len(errors.labels) == 2 else 1.1)
        names.append(f"{short(result.label, 16)} (AUC {result.auc:.3f})")
    percent_axes(axes)
    if legend:
        axes.legend(lines, names, loc="lower right")
