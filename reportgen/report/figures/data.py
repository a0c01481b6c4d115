"""Figures of the data."""

from functools import cache

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Rectangle
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from reportgen.analyses.data.correlation import Heatmap
from reportgen.analyses.data.profile import ClassBalance, Distribution
from reportgen.report.figures.canvas import DPI, FULL, panel
from reportgen.report.figures.look import INK, SIDE_COLOURS, SIDE_NAMES, short

MAX_CLASSES = 14


def heatmap(correlation: Heatmap) -> Figure:
    """The lower triangle, with each column's name beside its row and above its column. The last row is the target."""
    names, size = [short(name, 22) for name in correlation.names], len(correlation.names) - 1
    cell = max(min(0.4, 3.4 / size), 0.158)
    side, height = size * cell, max(size * cell + 0.25, 0.9)
    figure = Figure((FULL, height), dpi=DPI)
    axes = figure.add_axes(((FULL - side) / 2 / FULL, 0.05 / height, side / FULL, side / height))
    values = np.ma.masked_where(np.triu(np.ones((size, size), bool), 1), correlation.matrix[1:, :-1])
    palette = sns.blend_palette(["#b35806", "#f1c690", "#f6f6f6", "#b2abd2", "#542788"], as_cmap=True)
    bare = {"cbar": False, "xticklabels": False, "yticklabels": False}  # ticks cost more than the plain texts below
    sns.heatmap(
        values.data, mask=np.ma.getmaskarray(values), cmap=palette, vmin=-1, vmax=1, linewidths=0.4, ax=axes, **bare
    )
    mesh = axes.collections[0]
    axes.set_axis_off()
    font = 7.5 if size < 20 else 6.5
    for position in range(size):
        weight = "bold" if position == size - 1 else "normal"
        axes.text(-0.2, position + 0.5, names[position + 1], ha="right", va="center", fontsize=font, weight=weight)
        axes.text(position + 0.25, position - 0.12, names[position], ha="left", va="bottom", fontsize=font)
    axes.add_patch(Rectangle((0, size - 1), size, 1, fill=False, edgecolor=INK, linewidth=0.8, clip_on=False))
    _annotate(axes, values, points=min(7.5, cell * 72 * 0.47))
    scale = figure.add_axes((0.78, 1 - 0.2 / height, 0.19, 0.08 / height))
    figure.colorbar(mesh, cax=scale, orientation="horizontal", ticks=[-1, 0, 1]).outline.set_visible(False)
    return figure


def balance(counts: ClassBalance, first_side: str) -> Figure:
    order = np.argsort(-(counts.train + counts.test), kind="stable")
    if len(order) > MAX_CLASSES:  # the commonest and the rarest
        order = np.r_[order[: MAX_CLASSES // 2], order[-MAX_CLASSES // 2 :]]
    names = [short(counts.labels[code], 18) for code in order]
    left = min(0.2 + 0.075 * max(map(len, names)), 1.15)
    figure, axes = panel("Rows", "", height=max(1.35, 0.65 + 0.17 * len(order)), left=left)
    train, test, rows = counts.train[order], counts.test[order], np.arange(len(order))
    axes.barh(rows, train, 0.68, color=SIDE_COLOURS["train"], label=first_side if train.any() else None)
    axes.barh(rows, test, 0.68, left=train, color=SIDE_COLOURS["test"], label=SIDE_NAMES["test"])
    for row, name, total in zip(rows.tolist(), names, train + test, strict=True):
        axes.text(-0.02, row, name, ha="right", va="center", transform=axes.get_yaxis_transform())
        axes.text(total, row, f" {total:,}", va="center")
    axes.set(yticks=[], xlim=(0, 1.25 * (train + test).max()), ylim=(len(order) - 0.5, -1.3 - 0.03 * len(order)))
    axes.legend(loc="upper left", ncols=2, borderpad=0, borderaxespad=0.2, columnspacing=1)
    return figure


def histogram(shape: Distribution, target: str, first_side: str) -> Figure:
    figure, axes = panel(short(target, 50), "Share of rows")
    if shape.train.any():
        axes.stairs(shape.train, shape.edges, fill=True, color=SIDE_COLOURS["train"], alpha=0.75, label=first_side)
    axes.stairs(shape.test, shape.edges, color=SIDE_COLOURS["test"], linewidth=1.2, label=SIDE_NAMES["test"])
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:.0%}")
    axes.set_ylim(0, 1.2 * max(shape.train.max(), shape.test.max()))
    axes.legend(loc="upper right", ncols=2, borderpad=0)
    return figure


def _annotate(axes: Axes, values: np.ma.MaskedArray, points: float) -> None:
    """As one collection of outlines, which draws many times faster than a text for each cell."""
    rows, columns = np.nonzero(~np.ma.getmaskarray(values))
    shown = values.data[rows, columns]
    labels = [f"{round(float(value), 2) + 0.0:.2f}".replace("0.", ".").replace("1.00", "1") for value in shown]
    outlines = PathCollection(
        list(map(_outline, labels)),
        offsets=np.column_stack([columns, rows]) + 0.5,
        offset_transform=axes.transData,
        facecolors=np.where(np.abs(shown) > 0.66, "white", INK).tolist(),
        linewidths=0,
    )
    outlines.set_transform(Affine2D().scale(points * axes.figure.dpi / 72 / 10))
    axes.add_collection(outlines, autolim=False)


def _outline(text: str) -> Path:
    glyphs, advance = [], 0.0
    for letter in text:
        glyphs.append(_glyph(letter).transformed(Affine2D().translate(advance, -3.5)))
        advance += {".": 2.8, "-": 3.3}.get(letter, 5.7)
    joined = Path.make_compound_path(*glyphs)
    return Path(np.asarray(joined.vertices) - (advance / 2, 0), joined.codes)


@cache
def _glyph(letter: str) -> Path:
    outline = TextPath((0, 0), letter, size=10, prop=FontProperties())
    return Path(outline.vertices, outline.codes)
