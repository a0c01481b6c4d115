"""Figures of how the model learns and decides."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from reportgen.analyses.l1.loss import LossCurve
from reportgen.analyses.l1.regions import Regions
from reportgen.analyses.model.learning import RowCurve
from reportgen.report.figures.canvas import FULL, MARKERS, log_scale, panel
from reportgen.report.figures.look import CLASS_COLOURS, GREY, INK, SIDE_COLOURS, short, tick
from reportgen.report.formatting import sentence


def regions(plane: Regions, labels: tuple[str, ...], target: str) -> Figure:
    first, second = (f"component ({share:.0%} of the spread)" for share in plane.explained)
    figure, axes = panel(f"First {first}", f"Second {second}", FULL, 2.6, right=1.6)
    size = 9 if len(plane.y) < 600 else 5
    if labels:
        _class_regions(axes, plane, labels, size)
    else:
        low, high = np.quantile(plane.y, [0.02, 0.98])
        _background(axes, plane, plane.answers, cmap="cividis", vmin=low, vmax=high, alpha=0.4)
        x, y = plane.points.T
        dots = axes.scatter(x, y, size, plane.y, cmap="cividis", vmin=low, vmax=high, edgecolors=INK, linewidths=0.25)
        scale = figure.add_axes((0.79, 0.16, 0.015, 0.8))
        figure.colorbar(dots, cax=scale, label=short(target, 36), format=FuncFormatter(tick))
    axes.set(xlim=plane.extent[:2], ylim=plane.extent[2:])
    return figure


def loss(curve: LossCurve) -> Figure:
    figure, axes = panel("Epoch", "Loss (log scale)", left=0.58)
    axes.plot(curve.epochs, np.maximum(curve.train, 1e-6), color=SIDE_COLOURS["train"], label="Fitting rows")
    axes.plot(curve.epochs, np.maximum(curve.validation, 1e-6), "--", color=SIDE_COLOURS["cv"], label="Validation rows")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    log_scale(axes, "y")
    axes.legend(loc="upper right")
    return figure


def rows(curve: RowCurve, metrics: dict[str, str]) -> Figure:
    figure, axes = panel("Training rows", sentence(metrics[curve.metric]))
    value, low, high = np.array([(score.value, score.low, score.high) for score in curve.validation]).T
    axes.plot(curve.rows, curve.train, "o-", color=SIDE_COLOURS["train"], label="Fitting rows")
    axes.plot(curve.rows, value, "s--", color=SIDE_COLOURS["cv"], label="Validation rows")
    axes.fill_between(curve.rows, low, high, color=SIDE_COLOURS["cv"], alpha=0.15, linewidth=0)
    bottom, top = max(low.min(), min(-0.5, value[-1] - 0.1)), np.nanmax([*curve.train, *high])
    span = max(top - bottom, 0.02)
    axes.set(xlim=(0, None), ylim=(top - 1.3 * span, top + 0.04 * span))
    axes.legend(loc="lower right")
    return figure


def _class_regions(axes: Axes, plane: Regions, labels: tuple[str, ...], size: int) -> None:
    """The commonest classes get a colour and a mark of their own."""
    named = np.sort(np.argsort(-np.bincount(plane.y, minlength=len(labels)), kind="stable")[: len(CLASS_COLOURS)])
    colours = np.tile(to_rgb(GREY), (len(labels), 1))
    colours[named] = [to_rgb(colour) for colour in CLASS_COLOURS[: len(named)]]
    _background(axes, plane, (0.8 + 0.2 * colours)[plane.answers])
    groups = [
        (plane.y == code, colours[code], mark, short(labels[code])) for code, mark in zip(named, MARKERS, strict=False)
    ]
    if len(labels) > len(named):
        groups.append((~np.isin(plane.y, named), to_rgb(GREY), ".", "Other classes"))
    x, y = plane.points.T
    dots = [
        axes.scatter(x[rows], y[rows], size, color=colour, marker=mark, linewidths=0)
        for rows, colour, mark, _ in groups
    ]
    axes.legend(dots, [name for *_, name in groups], loc="upper left", bbox_to_anchor=(1.01, 1), markerscale=1.8)


def _background(axes: Axes, plane: Regions, image: np.ndarray, **style: Any) -> None:
    axes.imshow(image, origin="lower", extent=plane.extent, aspect="auto", interpolation="nearest", **style)
