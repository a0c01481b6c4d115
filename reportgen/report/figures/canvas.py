"""The sizes and the style of the figures that matplotlib draws."""

from collections.abc import Callable
from io import BytesIO
from threading import Lock
from typing import Any

from reportgen.report.figures.fonts import base_families, fallbacks  # first, as it quietens matplotlib's import

# isort: split
import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator
from PIL import Image

from reportgen.report.figures.look import GREY, INK, tick

MARKERS = "o^sDvPXp"
HALF, FULL, HEIGHT = 3.4, 7.0, 2.3
TOP = 0.08
"""In inches."""
DPI = 175
QUICK_COMPRESSION = 4
NARROW_RANGE, TWO_DECADES = 4, 100
"""The ratios of a log axis's ends below which powers of ten alone would give too few ticks."""
SHARE_LIMITS = (-0.02, 1.02)
"""So that a line at 0% or 100% is not cut in half."""

_ONE_AT_A_TIME = Lock()  # styles are global, and a cluster's worker may have several threads
_STYLE: Any = {
    "font.size": 7.5,
    "text.parse_math": False,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.titlesize": 8,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "lines.linewidth": 1.4,
    "lines.markersize": 3.5,
    "legend.fontsize": 7,
    "legend.edgecolor": "none",
    "legend.handlelength": 1.5,
}


def as_png(plot: Callable[..., Figure], *arguments: Any) -> bytes:
    """A raster, since exact values could be read back from a vector image."""
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    with _ONE_AT_A_TIME, matplotlib.rc_context(defaults | _STYLE | {"font.family": base_families()}):
        figure = plot(*arguments)
        texts = [text for axes in figure.axes for text in _user_texts(axes)]
        if extra := fallbacks("".join(text.get_text() for text in texts))[0]:
            for text in texts:
                text.set_fontfamily([*base_families(), *extra])
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")
    png = BytesIO()
    image.save(png, "png", compress_level=QUICK_COMPRESSION)
    return png.getvalue()


def panel(
    x_label: str,
    y_label: str,
    width: float = HALF,
    height: float = HEIGHT,
    left: float = 0.52,
    right: float = 0.12,
    bottom: float = 0.4,
) -> tuple[Figure, Axes]:
    """Margins are set, in inches, since measuring them would draw every figure twice."""
    figure = Figure((width, height), dpi=DPI)
    axes = figure.add_axes((left / width, bottom / height, 1 - (left + right) / width, 1 - (bottom + TOP) / height))
    axes.set(xlabel=x_label, ylabel=y_label)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(tick))
    return figure, axes


def log_scale(axes: Axes, which: str) -> None:
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axes.get_xlim() if which == "x" else axes.get_ylim()
    if high < NARROW_RANGE * low:
        axis.set_major_locator(MaxNLocator(4))
    else:
        steps = (1, 2, 5) if high < TWO_DECADES * low else (1,)
        axis.set_major_locator(matplotlib.ticker.LogLocator(subs=steps, numticks=6))
    axis.set_major_formatter(FuncFormatter(tick))
    axis.set_minor_locator(NullLocator())


def percent_axes(axes: Axes, which: str = "xy") -> None:
    for name in which:
        axes.set(**{f"{name}lim": SHARE_LIMITS})
        getattr(axes, f"{name}axis").set_major_formatter(FuncFormatter(lambda value, _: f"{value:.0%}"))


def guide(axes: Axes, x: Any, y: Any, label: str | None = None) -> None:
    axes.plot(x, y, "--", color=GREY, linewidth=0.8, label=label, zorder=1)


def _user_texts(axes: Axes) -> list[Text]:
    legend = axes.get_legend()
    return [axes.xaxis.label, axes.yaxis.label, *axes.texts, *(legend.get_texts() if legend else [])]
