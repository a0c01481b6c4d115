"""A column in one small picture: its distribution on the left, and the outcome over the same bins on the right."""

from markupsafe import Markup

from reportgen.analyses.data.shapes import Shape, Shapes
from reportgen.report.figures.look import CLASS_COLOURS, GREY, INK, PALE
from reportgen.report.figures.svg import PLAIN, Axis, Box, Drawing, Point

PANEL, BETWEEN, HEIGHT = 112, 16, 26
GAP_ROOM, GAP_BAR = 14, 8
"""Gaps stand apart, at the right of each panel."""
GAP_COLOUR, UNSHOWN_COLOUR, OUTCOME_COLOUR = GREY, PALE, INK
FEW_BARS = 7
"""So few are separate values, such as 0 and 1, and stand apart."""
MARGIN = 2
"""Room for a dot at either end of the scale."""


def column_picture(shape: Shape, shapes: Shapes, alt: str) -> Markup:
    """Empty if all rows lie in one bin, which would be a picture of nothing."""
    if max(shape.rows) == sum(shape.rows):
        return Markup()
    drawing = Drawing(2 * PANEL + BETWEEN, HEIGHT, alt)
    places = _places(shape)
    _distribution(drawing, shape, places)
    shifted = [(left + PANEL + BETWEEN, right + PANEL + BETWEEN) for left, right in places]
    if len(shape.stretches) > 1:
        (_class_shares if len(shapes.classes) > 1 else _outcome)(drawing, shape, shapes, shifted)
    return drawing.markup()


def _places(shape: Shape) -> list[tuple[float, float]]:
    """The left and the right edge of each bin."""
    *values, unshown, gaps = shape.rows
    x = Axis(0, len(values) + bool(unshown), 0, PANEL - GAP_ROOM * bool(gaps))
    return [(x(place), x(place + 1)) for place in range(len(values) + 1)] + [(PANEL - GAP_BAR, PANEL)]


def _distribution(drawing: Drawing, shape: Shape, places: list[tuple[float, float]]) -> None:
    y = Axis(0, max(shape.rows), HEIGHT, MARGIN)
    tops = [min(y(rows), HEIGHT - 1) if rows else HEIGHT for rows in shape.rows]
    bars: list[Box] = [(left, top, right - 1, HEIGHT) for (left, right), top in zip(places, tops, strict=True)]
    *values, unshown, gaps = shape.rows
    if shape.bins == "ranges" and len(values) > FEW_BARS:
        drawing.steps([(right, top) for (_, right), top in zip(places[: len(values)], tops, strict=False)], PLAIN)
    else:
        drawing.boxes(bars[: len(values)], PLAIN)
    drawing.boxes([bars[-2]] if unshown else [], UNSHOWN_COLOUR)
    drawing.boxes([bars[-1]] if gaps else [], GAP_COLOUR)


def _outcome(drawing: Drawing, shape: Shape, shapes: Shapes, places: list[tuple[float, float]]) -> None:
    y = Axis(shapes.low, shapes.high, HEIGHT - MARGIN, MARGIN)
    level = y(shapes.overall[0])
    line: list[Point] = []
    dots: list[Point] = []
    for stretch in shape.stretches:
        joined = shape.bins == "ranges" and stretch.last < len(places) - 2
        middle = (places[stretch.first][0] + places[stretch.last][1]) / 2
        (line if joined else dots).append((middle, y(stretch.outcome[0])))
    if len(line) == 1:
        dots.append(line.pop())
    stems = [[(x, level), (x, top)] for x, top in dots]
    drawing.strokes([[(PANEL + BETWEEN, level), (drawing.width, level)], *stems], GREY, 0.5)
    drawing.strokes([line], OUTCOME_COLOUR, 1.5)
    drawing.dots(dots, OUTCOME_COLOUR)


def _class_shares(drawing: Drawing, shape: Shape, shapes: Shapes, places: list[tuple[float, float]]) -> None:
    y = Axis(0, shapes.high, HEIGHT, MARGIN)
    for place, colour in enumerate(CLASS_COLOURS[: len(shapes.classes)]):
        boxes: list[Box] = []
        for one in shape.stretches:
            top, bottom = y(sum(one.outcome[: place + 1])), y(sum(one.outcome[:place]))
            if round(top) != round(bottom):
                boxes.append((places[one.first][0], top, places[one.last][1] - 1, bottom))
        drawing.boxes(boxes, colour)
