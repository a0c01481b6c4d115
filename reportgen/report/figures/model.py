"""Figures of how the model learns and decides."""

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from reportgen.analyses.learning import LossCurve, RowCurve
from reportgen.analyses.regions import Regions
from reportgen.report.figures.canvas import (
    CLASS_COLOURS,
    FULL,
    GREY,
    MARKERS,
    SIDE_COLOURS,
    log_scale,
    panel,
    short,
    tick,
)
from reportgen.report.formatting import sentence


def regions(plane: Regions, labels: tuple[str, ...], target: str) -> Figure:
    first, second = (
        f"{name} component ({share:.0%} of the spread)"
        for name, share in zip(("First", "Second"), plane.explained, strict=True)
    )
    figure, axes = panel(first, second, FULL, 2.6, right=1.6)
    where = {"origin": "lower", "extent": plane.extent, "aspect": "auto", "interpolation": "nearest"}
    size = 9 if len(plane.y) < 600 else 5
    if not labels:
        low, high = np.quantile(plane.y, [0.02, 0.98])
        axes.imshow(plane.answers, cmap="cividis", vmin=low, vmax=high, alpha=0.55, **where)  # type: ignore[arg-type]
        dots = axes.scatter(
            *plane.points.T, size, plane.y, cmap="cividis", vmin=low, vmax=high, edgecolors="white", linewidths=0.2
        )
        scale = figure.add_axes((0.79, 0.16, 0.015, 0.8))
        figure.colorbar(dots, cax=scale, label=short(target, 36), format=FuncFormatter(tick))
    else:
        counts = np.bincount(plane.y, minlength=len(labels))
        named = np.sort(np.argsort(-counts, kind="stable")[: len(CLASS_COLOURS)])
        colours = np.tile(to_rgb(GREY), (len(labels), 1))
        colours[named] = [to_rgb(colour) for colour in CLASS_COLOURS[: len(named)]]
        axes.imshow((0.8 + 0.2 * colours)[plane.answers], **where)  # type: ignore[arg-type]
        groups = [
            (plane.y == code, colours[code], marker, short(labels[code]))
            for code, marker in zip(named, MARKERS, strict=False)
        ]
        if len(labels) > len(named):
            groups.append((~np.isin(plane.y, named), to_rgb(GREY), ".", "Other classes"))
        dots = [
            axes.scatter(*plane.points[rows].T, size, color=colour, marker=marker, linewidths=0)
            for rows, colour, marker, _ in groups
        ]  # type: ignore[assignment]
        axes.legend(dots, [group[-1] for group in groups], loc="upper left", bbox_to_anchor=(1.01, 1), markerscale=1.8)  # type: ignore[arg-type]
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
