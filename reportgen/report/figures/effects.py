"""The effect curves of the leading drivers. They share one scale, so that a steeper curve is a stronger effect."""

import math
from collections.abc import Callable

from markupsafe import Markup

from reportgen.analyses.model.effects import Effect, Effects
from reportgen.report.figures.look import CLASS_COLOURS
from reportgen.report.figures.svg import PLAIN, Bar, Label, Line, bars, lines
from reportgen.report.formatting import cell, percent

GAP_OFFSET = 0.35
"""The point for gaps stands this share of the axis beyond its end, which leaves room for both labels."""
DIGITS = 2
"""The significant digits to which the ends of the scale differ."""


def effect_chart(effect: Effect, effects: Effects, labels: tuple[str, ...], gap_word: str, alt: str) -> Markup:
    heights = [height for curve in effects.curves for point in curve.points for height in point.prediction]
    low, high = min(heights), max(heights)
    words = percent if labels else _numbers_between(low, high)
    if effect.ends is None:
        ranked = sorted(((point.prediction[0], point.at) for point in effect.points), key=lambda one: -one[0])
        colour = _colours(effect.classes, len(labels))[0]
        rows = [Bar(gap_word if level is None else str(level), value, words(value), colour) for value, level in ranked]
        return bars(rows, alt, reach=[low, high])

    along = [(point.at, point.prediction) for point in effect.points if isinstance(point.at, float)]
    start, end = min(effect.ends[0], along[0][0]), max(effect.ends[1], along[-1][0])
    apart = end + GAP_OFFSET * (end - start or abs(end) or 1)
    gaps = [(apart, point.prediction) for point in effect.points if point.at is None]
    series = []
    for place, colour in enumerate(_colours(effect.classes, len(labels))):
        name = labels[effect.classes[place]] if len(effect.classes) > 1 else ""
        series.append(Line(name, [(at, values[place]) for at, values in along], colour, joined=len(along) > 1))
        series.append(Line("", [(at, values[place]) for at, values in gaps], colour, joined=False))
    across: list[Label] = [(at, gap_word) for at, _ in gaps] + [(at, cell(at, effect.kind)) for at in effect.ends]
    return lines(series, across, [(height, words(height)) for height in _ticks(low, high)], alt)


def _ticks(low: float, high: float) -> list[float]:
    """Three round numbers, evenly spaced, that cover the range."""
    unit = 10 ** math.floor(math.log10((high - low) / 2 or abs(high) or 1)) / 2
    first, last = math.floor(low / unit), math.ceil(high / unit)
    if (last - first) % 2:
        first, last = (first - 1, last) if first else (first, last + 1)
    return [float(f"{steps * unit:.12g}") for steps in (first, (first + last) / 2, last)]


def _numbers_between(low: float, high: float) -> Callable[[float], str]:
    decimals = DIGITS - math.floor(math.log10(high - low or abs(high) or 1))
    return lambda value: cell(round(value, decimals))


def _colours(classes: list[int], count: int) -> list[str]:
    """One of many classes keeps its colour from chart to chart, while there are enough colours."""
    if len(classes) < 2:
        return [PLAIN]
    return [CLASS_COLOURS[label if count <= len(CLASS_COLOURS) else place] for place, label in enumerate(classes)]
