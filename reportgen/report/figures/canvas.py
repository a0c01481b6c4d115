"""One look for all figures: sizes, colours and type."""

import unicodedata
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

from reportgen.report.formatting import number

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
SIDE_COLOURS = {"train": "#0072b2", "cv": "#009e73", "test": "#d55e00"}
SIDE_NAMES = {"train": "Training rows", "cv": "Held-out folds", "test": "Test rows"}
CLASS_COLOURS = ("#56b4e9", "#a8437c", "#e69f00", "#222222", "#009e73", "#0072b2", "#d55e00", "#c9bb1f")
MARKERS = "o^sDvPXp"
INK, GREY, PALE = "#1d2733", "#66707c", "#c9ced6"

HALF, FULL, HEIGHT = 3.4, 7.0, 2.3
DPI = 175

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
    image.save(png, "png", compress_level=4)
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
    axes = figure.add_axes((left / width, bottom / height, 1 - (left + right) / width, 1 - (bottom + 0.08) / height))
    axes.set(xlabel=x_label, ylabel=y_label)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(tick))
    return figure, axes


def log_scale(axes: Axes, which: str) -> None:
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axes.get_xlim() if which == "x" else axes.get_ylim()
    if high < 4 * low:
        axis.set_major_locator(MaxNLocator(4))
    else:
        axis.set_major_locator(matplotlib.ticker.LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,), numticks=6))
    axis.set_major_formatter(FuncFormatter(tick))
    axis.set_minor_locator(NullLocator())


def percent_axes(axes: Axes, which: str = "xy") -> None:
    for name in which:
        axes.set(**{f"{name}lim": (-0.02, 1.02)})
        getattr(axes, f"{name}axis").set_major_formatter(FuncFormatter(lambda value, _: f"{value:.0%}"))


def guide(axes: Axes, x: Any, y: Any, label: str | None = None) -> None:
    axes.plot(x, y, "--", color=GREY, linewidth=0.8, label=label, zorder=1)


def tick(value: float, _: Any = None) -> str:
    if value and not 1e-5 <= abs(value) < 1e12:
        return f"{value:.3g}"
    for size, suffix in ((1e9, "bn"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= max(size, 1e4):
            return number(value / size, 5) + suffix
    return number(value, 5)


def short(name: str, most: int = 22) -> str:
    """Cut in the middle, as names often differ only at their ends."""
    name = " ".join(name.split())
    width = sum(map(_width, name))
    if width <= most:
        return name
    kept = int(len(name) * (most - 1) / width)
    return name[: kept - kept // 2] + "…" + name[len(name) - kept // 2 :]


def _width(letter: str) -> float:
    """Roughly, in small Latin letters."""
    if unicodedata.east_asian_width(letter) in ("W", "F") or letter in "WM@%":
        return 1.9
    return 1.35 if letter.isupper() or letter in "mw" else 1


def _user_texts(axes: Axes) -> list[Text]:
    legend = axes.get_legend()
    return [axes.xaxis.label, axes.yaxis.label, *axes.texts, *(legend.get_texts() if legend else [])]
