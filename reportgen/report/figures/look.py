"""The colours and labels that all figures share, whatever draws them."""

import unicodedata
from typing import Any

from reportgen.report.formatting import number

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
SIDE_COLOURS = {"train": "#0072b2", "cv": "#009e73", "test": "#d55e00"}
SIDE_NAMES = {"train": "Training rows", "cv": "Held-out folds", "test": "Test rows"}
CLASS_COLOURS = ("#56b4e9", "#a8437c", "#e69f00", "#222222", "#009e73", "#0072b2", "#d55e00", "#c9bb1f")
INK, GREY, PALE = "#1d2733", "#66707c", "#c9ced6"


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
    width = letters_wide(name)
    if width <= most:
        return name
    kept = int(len(name) * (most - 1) / width)
    return name[: kept - kept // 2] + "…" + name[len(name) - kept // 2 :]


def letters_wide(text: str) -> float:
    """Roughly, in small Latin letters."""
    return sum(map(_width, text))


def _width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in ("W", "F") or letter in "WM@%":
        return 1.9
    return 1.35 if letter.isupper() or letter in "mw" else 1
