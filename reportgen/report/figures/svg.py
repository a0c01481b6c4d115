"""Small charts as inline SVG, which costs a hundredth of a matplotlib figure to draw and keeps its labels as text.

Every position is rounded to a whole pixel, so that no exact value can be read back from a chart. Shapes of one colour
share one element, which keeps the page small. Labels are HTML laid over the shapes, because WeasyPrint sets SVG text
letter by letter, which is slow and reverses Arabic and Hebrew.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from markupsafe import Markup, escape

from reportgen.report.figures.look import GREY, INK, PALE, SIDE_COLOURS, letters_wide, short

Point = tuple[float, float]
Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""
Label = tuple[float, str]
"""A value on an axis, and its words."""
Anchor = Literal["start", "middle", "end"]

PLAIN, STRESSED = SIDE_COLOURS["train"], SIDE_COLOURS["test"]
WIDTH = 320
"""In pixels: half of a printed page, and all of a phone's screen."""
FONT_SIZE, LETTER_WIDTH, LINE_HEIGHT, GAP = 10, 5.4, 14, 4
BAR_HEIGHT, PLOT_HEIGHT, DOT_SIZE = 10, 64, 4
THICK = 2
"""Round ends do not show on a thinner line, and thousands of them would add to the page."""
MAX_LABEL_LETTERS = 26
LEAST_SHARE = 0.015
"""Of a stacked bar: about two pixels."""


class Drawing:
    """Shapes and labels in pixels from the top left. It shrinks to fit a narrower place."""

    def __init__(self, width: int, height: int, alt: str) -> None:
        self.width, self.height = width, height
        self._parts = [f"<title>{escape(alt)}</title>"]
        self._labels: list[str] = []

    def boxes(self, boxes: Iterable[Box], colour: str) -> None:
        corners = (map(round, box) for box in boxes)
        if path := "".join(f"M{left} {top}H{right}V{bottom}H{left}" for left, top, right, bottom in corners):
            self._parts.append(f'<path d="{path}" fill="{colour}"/>')

    def steps(self, corners: Iterable[Point], colour: str) -> None:
        """Bars that touch, from the left edge and standing on the bottom, each given by its top right corner."""
        path = "".join(f"V{round(top)}H{round(right)}" for right, top in corners)
        self._parts.append(f'<path d="M0 {self.height}{path}V{self.height}" fill="{colour}"/>')

    def strokes(self, runs: Iterable[Sequence[Point]], colour: str, width: float = 1, dashed: bool = False) -> None:
        """A line through each run of points."""
        if path := "".join("M" + " ".join(f"{round(x)} {round(y)}" for x, y in run) for run in runs if run):
            rounded = ' stroke-linecap="round" stroke-linejoin="round"' if width >= THICK else ""
            style = ' stroke-dasharray="3 2"' if dashed else rounded
            self._parts.append(f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"{style}/>')

    def dots(self, points: Iterable[Point], colour: str, size: float = DOT_SIZE) -> None:
        if path := "".join(f"M{round(x)} {round(y)}h.1" for x, y in points):
            self._parts.append(f'<path d="{path}" stroke="{colour}" stroke-width="{size}" stroke-linecap="round"/>')

    def text(self, x: float, y: float, words: str, anchor: Anchor = "start", colour: str = INK) -> None:
        """`y` is the middle of the letters."""
        if not words:
            return
        x, reach = round(x), round(min(x, self.width - x))
        left, right = {"start": (x, self.width), "middle": (x - reach, x + reach), "end": (0, x)}[anchor]
        across = f"left:{left / self.width:.1%};width:{(right - left) / self.width:.1%}"
        align = {"start": "left", "middle": "center", "end": "right"}[anchor]
        style = f"top:{round(y - FONT_SIZE / 2) / self.height:.1%};{across};text-align:{align};color:{colour}"
        self._labels.append(f'<span style="{style}">{escape(words)}</span>')

    def labels_along(self, y: float, labels: Iterable[Label]) -> None:
        """Centred on their places where the edges allow. One that would touch an earlier one is left out."""
        taken: list[tuple[float, float]] = []
        for x, words in labels:
            half = width_of(words) / 2
            x = min(max(x, half), self.width - half)
            if all(abs(x - other) >= half + reach + GAP for other, reach in taken):
                taken.append((x, half))
                self.text(x, y, words, "middle", GREY)

    def legend(self, entries: Sequence[tuple[str, str]]) -> None:
        """Names and their colours, in the top line."""
        x, most = 0.0, int(self.width / LETTER_WIDTH / len(entries)) - GAP
        for name, colour in entries:
            self.dots([(x + GAP, LINE_HEIGHT / 2)], colour, 2 * GAP)
            self.text(x + 3 * GAP, LINE_HEIGHT / 2, short(name, most))
            x += width_of(short(name, most)) + 5 * GAP

    def markup(self) -> Markup:
        size = f'viewBox="0 0 {self.width} {self.height}" width="{self.width}" height="{self.height}"'
        shapes = f'<svg role="img" {size}>{"".join(self._parts)}</svg>'
        if not self._labels:
            return Markup(shapes)
        scale = f"width:{self.width}px;--letter:{100 * FONT_SIZE / self.width:.2f}cqw"
        return Markup(f'<div class="chart" style="{scale}">{shapes}{" ".join(self._labels)}</div>')


@dataclass(frozen=True)
class Axis:
    """Puts values from `low` to `high` at pixels from `start` to `end`, and values beyond them at the ends."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return self.start + min(max(share, 0), 1) * (self.end - self.start)


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str
    """The value in words, such as "98% of 486 rows"."""
    colour: str = PLAIN
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Line:
    name: str
    """For the legend; empty for none."""
    points: Sequence[Point]
    colour: str = PLAIN
    joined: bool = True
    """Otherwise the points are dots."""


def width_of(words: str) -> float:
    return LETTER_WIDTH * letters_wide(words)


def bars(
    rows: Sequence[Bar],
    alt: str,
    *,
    reach: Sequence[float] = (),
    guide: Label | None = None,
    legend: Sequence[tuple[str, str]] = (),
    width: int = WIDTH,
) -> Markup:
    """Horizontal bars from zero. The axis also covers the values in `reach`, and `guide` is a dashed line across."""
    top = LINE_HEIGHT + GAP if legend else 0
    bottom = top + LINE_HEIGHT * len(rows)
    drawing = Drawing(width, bottom + (LINE_HEIGHT if guide else 0), alt)
    labels = [short(row.label, MAX_LABEL_LETTERS * width // WIDTH) for row in rows]
    left, right = max(map(width_of, labels)) + GAP, width - max(width_of(row.text) for row in rows) - GAP
    values = [0, *reach, *(guide or ())[:1], *(end for row in rows for end in (row.value, *(row.interval or ())))]
    x = Axis(min(values), max(values) if any(values) else 1, left, right)
    placed = [(row, top + LINE_HEIGHT * (number + 0.5)) for number, row in enumerate(rows)]
    half = BAR_HEIGHT / 2
    for colour in dict.fromkeys(row.colour for row in rows):
        drawing.boxes([(x(0), y - half, x(row.value), y + half) for row, y in placed if row.colour == colour], colour)
    drawing.strokes([[(x(0), top), (x(0), bottom)]], GREY)
    drawing.strokes([[(x(end), y) for end in row.interval or ()] for row, y in placed], INK)
    for label, (row, y) in zip(labels, placed, strict=True):
        drawing.text(left - GAP, y, label, "end")
        drawing.text(x(max(0, row.value, *(row.interval or ()), *(guide or ())[:1])) + GAP, y, row.text)
    if guide:
        drawing.strokes([[(x(guide[0]), top), (x(guide[0]), bottom)]], INK, dashed=True)
        drawing.labels_along(bottom + LINE_HEIGHT / 2, [(x(guide[0]), guide[1])])
    if legend:
        drawing.legend(legend)
    return drawing.markup()


def paired_bars(
    pairs: Sequence[tuple[str, Label, Label]],
    names: tuple[str, str],
    alt: str,
    *,
    colours: tuple[str, str] = (PLAIN, STRESSED),
    width: int = WIDTH,
) -> Markup:
    """Two bars for each label, such as before and after, each as its value and its words."""
    rows = [
        bar for label, first, second in pairs for bar in (Bar(label, *first, colours[0]), Bar("", *second, colours[1]))
    ]
    return bars(rows, alt, legend=list(zip(names, colours, strict=True)), width=width)


def histogram(
    heights: Sequence[float],
    labels: Sequence[Label],
    alt: str,
    *,
    stressed: Sequence[Label] = (),
    noted: Sequence[Label] = (),
    width: int = WIDTH,
) -> Markup:
    """Upright bars, of which the first stands from 0 to 1. `stressed` and `noted` give bars with words to go above."""
    floor = LINE_HEIGHT + PLOT_HEIGHT
    drawing = Drawing(width, floor + LINE_HEIGHT, alt)
    x, y = Axis(0, len(heights), 0, width), Axis(0, max(heights) or 1, floor, LINE_HEIGHT)
    boxes = {n: (x(n), min(y(height), floor - 1), x(n + 1) - 1, floor) for n, height in enumerate(heights) if height}
    marked = dict(stressed)
    drawing.strokes(
        [[(x(n + 0.5), LINE_HEIGHT), (x(n + 0.5), y(heights[int(n)]))] for n in marked], STRESSED, dashed=True
    )
    drawing.boxes([box for n, box in boxes.items() if n not in marked], PLAIN)
    drawing.boxes([box for n, box in boxes.items() if n in marked], STRESSED)
    drawing.strokes([[(0, floor), (width, floor)]], GREY)
    drawing.labels_along(LINE_HEIGHT / 2, [(x(n + 0.5), words) for n, words in (*stressed, *noted)])
    drawing.labels_along(floor + GAP + FONT_SIZE / 2, [(x(place), words) for place, words in labels])
    return drawing.markup()


def lines(
    series: Sequence[Line], x_labels: Sequence[Label], y_labels: Sequence[Label], alt: str, *, width: int = WIDTH
) -> Markup:
    """The axes cover the points and the labels. Each label of the upright axis has a rule across."""
    legend = [(line.name, line.colour) for line in series if line.name]
    top = LINE_HEIGHT * bool(legend) + LINE_HEIGHT // 2
    floor = top + PLOT_HEIGHT
    drawing = Drawing(width, floor + GAP + LINE_HEIGHT, alt)
    points = [point for line in series for point in line.points]
    xs, ys = [place for place, _ in (*points, *x_labels)], [y for _, y in points] + [value for value, _ in y_labels]
    left = max((width_of(words) for _, words in y_labels), default=0) + GAP
    x, y = Axis(min(xs), max(xs), left + GAP, width - GAP), Axis(min(ys), max(ys), floor, top)
    drawing.strokes([[(left, y(value)), (width, y(value))] for value, _ in y_labels], PALE)
    for value, words in y_labels:
        drawing.text(left - GAP, y(value), words, "end", GREY)
    for line in series:
        run = [(x(across), y(up)) for across, up in line.points]
        if line.joined:
            drawing.strokes([run], line.colour, DOT_SIZE / 2)
        else:
            drawing.dots(run, line.colour)
    drawing.labels_along(floor + GAP + LINE_HEIGHT / 2, [(x(place), words) for place, words in x_labels])
    if legend:
        drawing.legend(legend)
    return drawing.markup()


def stacks(
    rows: Sequence[tuple[str, Sequence[float], str]], legend: Sequence[tuple[str, str]], alt: str, *, width: int = WIDTH
) -> Markup:
    """Bars of one length, each a label, its parts in the order of the legend, and its words. No part vanishes."""
    drawing, x, middles = _labelled_rows([(row[0], row[2]) for row in rows], 0, 1, LINE_HEIGHT + GAP, alt, width)
    shares = [[max(part / sum(row[1]), LEAST_SHARE) if part else 0 for part in row[1]] for row in rows]
    edges = [[x(edge / sum(parts)) for edge in accumulate(parts, initial=0)] for parts in shares]
    half = BAR_HEIGHT / 2
    for part, (_, colour) in enumerate(legend):
        boxes = [(row[part], y - half, row[part + 1], y + half) for row, y in zip(edges, middles, strict=True)]
        drawing.boxes([box for box in boxes if box[0] < box[2]], colour)
    drawing.legend(legend)
    return drawing.markup()


def spans(rows: Sequence[Bar], alt: str, *, width: int = WIDTH) -> Markup:
    """Each bar covers its interval, on one axis that need not reach zero."""
    ends = [end for row in rows for end in row.interval or ()]
    drawing, x, middles = _labelled_rows([(row.label, row.text) for row in rows], min(ends), max(ends), 0, alt, width)
    drawing.strokes([[(x.start, y), (x.end, y)] for y in middles], PALE)
    for row, y in zip(rows, middles, strict=True):
        left, right = map(x, row.interval or ())
        drawing.boxes([(left - 1, y - BAR_HEIGHT / 2, right + 1, y + BAR_HEIGHT / 2)], row.colour)
    return drawing.markup()


def paired_histogram(
    first: Sequence[float], second: Sequence[float], names: tuple[str, str], labels: Sequence[Label], alt: str
) -> Markup:
    """Two histograms on one axis, the first above the second."""
    top, panel = LINE_HEIGHT + GAP, PLOT_HEIGHT // 2
    floors = (top + panel, top + 2 * panel + GAP)
    drawing, x = Drawing(WIDTH, floors[1] + LINE_HEIGHT, alt), Axis(0, len(first), 0, WIDTH)
    for heights, floor, colour in zip((first, second), floors, (PLAIN, STRESSED), strict=True):
        y = Axis(0, max(*first, *second) or 1, floor, floor - panel)
        boxes = [(x(n), min(y(height), floor - 1), x(n + 1) - 1, floor) for n, height in enumerate(heights) if height]
        drawing.boxes(boxes, colour)
    drawing.strokes([[(0, floor), (WIDTH, floor)] for floor in floors], GREY)
    drawing.labels_along(floors[1] + GAP + FONT_SIZE / 2, [(x(place), words) for place, words in labels])
    drawing.legend(list(zip(names, (PLAIN, STRESSED), strict=True)))
    return drawing.markup()


def _labelled_rows(
    words: Sequence[tuple[str, str]], low: float, high: float, top: int, alt: str, width: int
) -> tuple[Drawing, Axis, list[float]]:
    """A drawing with words at the left and the right of each row, the axis between them, and each row's middle."""
    drawing = Drawing(width, top + LINE_HEIGHT * len(words), alt)
    labels = [short(label, MAX_LABEL_LETTERS * width // WIDTH) for label, _ in words]
    left, right = max(map(width_of, labels)) + GAP, width - max(width_of(text) for _, text in words) - GAP
    middles = [top + LINE_HEIGHT * (number + 0.5) for number in range(len(words))]
    for label, (_, text), y in zip(labels, words, middles, strict=True):
        drawing.text(left - GAP, y, label, "end")
        drawing.text(right + GAP, y, text)
    return drawing, Axis(low, high, left, right), middles
