"""The charts that a finding's wording can ask for. Each takes its caption first, and writes its own alt text from it.

A `unit` says how to write a value: "percent", "count", "number", "value" (of a column), or the name of a metric. A
chart of nothing is left out.
"""

from collections.abc import Callable, Container, Iterable, Sequence
from math import ceil, floor, isfinite, log10

from markupsafe import Markup, escape

from reportgen.analyses.evidence.distributions import PairedHistogram, PiledHistogram
from reportgen.models.intervals import Estimate
from reportgen.report import formatting
from reportgen.report.figures import svg
from reportgen.report.figures.look import CLASS_COLOURS, GREY, PALE, short, tick
from reportgen.report.figures.svg import PLAIN, STRESSED, Bar, Label, Line, Point

APART = 3
"""The empty bins between a histogram and a pile that lies beyond it."""
MAX_LINE_POINTS = 80
MAX_CELL_LETTERS = 40


def bars(
    caption: str,
    labels: Iterable[str],
    values: Iterable[float | Estimate],
    unit: str,
    stressed: Container[int] = (0,),
    guide: Label | None = None,
    up_to: float = 0,
) -> Markup:
    """The bars at the positions in `stressed` show the fault. `guide` is a dashed line: its value and its words."""
    rows = []
    for place, (label, value) in enumerate(zip(labels, values, strict=True)):
        height, ends = (value.value, (value.low, value.high)) if isinstance(value, Estimate) else (value, None)
        rows.append(Bar(_text(label), height, _written(height, unit), STRESSED if place in stressed else PLAIN, ends))
    alt = _alt(caption, (f"{row.label}: {row.text}" for row in rows))
    return _figure(caption, rows and svg.bars(rows, alt, reach=[up_to], guide=guide and (guide[0], _text(guide[1]))))


def paired_bars(
    caption: str,
    labels: Iterable[str],
    first: Iterable[float],
    second: Iterable[float],
    names: Sequence[str],
    unit: str,
) -> Markup:
    """The second of each pair shows the fault."""
    pairs = [
        (_text(label), (one, _written(one, unit)), (other, _written(other, unit)))
        for label, one, other in zip(labels, first, second, strict=True)
    ]
    before, after = map(_text, names)
    alt = _alt(caption, (f"{label}: {before} {one[1]}, {after} {other[1]}" for label, one, other in pairs))
    return _figure(caption, pairs and svg.paired_bars(pairs, (before, after), alt))


def shares(
    caption: str, labels: Iterable[str], parts: Iterable[float], totals: Iterable[float] | float, names: Sequence[str]
) -> Markup:
    """For each label, a part of a total of rows. `names` are those of the part and of the rest."""
    parts = list(parts)
    wholes = totals if isinstance(totals, Iterable) else [totals] * len(parts)
    rows = [
        (_text(label), [part, total - part], f"{formatting.percent(part / total)} of {formatting.count(total)}")
        for label, part, total in zip(labels, parts, wholes, strict=True)
        if total
    ]
    legend = list(zip(map(_text, names), (STRESSED, PALE), strict=True))
    alt = _alt(caption, (f"{label}: {legend[0][0]} in {text}" for label, _, text in rows))
    return _figure(caption, rows and svg.stacks(rows, legend, alt))


def mixes(caption: str, labels: Iterable[str], counts: Sequence[Sequence[int]], names: Iterable[str]) -> Markup:
    """For each label, how its rows divide among `names`."""
    legend = list(zip(map(_text, names), (STRESSED, PLAIN, *CLASS_COLOURS[1:]), strict=False))[
        : max(map(len, counts), default=0)
    ]
    rows = [(_text(label), row, formatting.plural(sum(row), "row")) for label, row in zip(labels, counts, strict=True)]
    told = (
        f"{label}: {formatting.count(max(row))} of {text} are {legend[row.index(max(row))][0]}"
        for label, row, text in rows
    )
    return _figure(caption, rows and svg.stacks(rows, legend, _alt(caption, told)))


def ranges(
    caption: str,
    labels: Iterable[str],
    ends: Iterable[Sequence[float]],
    unit: str | None,
    stressed: Container[int] = (),
) -> Markup:
    """For each label, a bar from its low end to its high one. Without a unit, no value is written."""
    rows = []
    for place, (label, (low, high)) in enumerate(zip(labels, ends, strict=True)):
        text = " to ".join(dict.fromkeys(_on_axis(end, unit) for end in (low, high))) if unit else ""
        rows.append(Bar(_text(label), low, text, STRESSED if place in stressed else PLAIN, (low, high)))
    alt = _alt(caption, (f"{row.label}: {row.text}" if unit else row.label for row in rows))
    return _figure(caption, rows and svg.spans(rows, alt))


def histogram(caption: str, measured: PiledHistogram) -> Markup:
    """A pile that lies far out stands just apart, so the distance is not to scale."""
    heights: list[float] = []
    starts, stressed, labels, last = [], [], [], len(measured.rows)
    for number in range(-1, last + 2):
        if piles := [pile for pile in measured.piles if pile.bin == number]:
            heights += [0] * APART * (number > last)
            words = formatting.plural(sum(pile.rows for pile in piles), "row")
            values = ", ".join(formatting.cell(pile.value) for pile in piles if pile.value is not None)
            stressed += [(len(heights) + place, "" if place else words) for place in range(len(piles))]
            labels.append((len(heights) + len(piles) / 2, values))
            heights += [pile.rows for pile in piles] + [0] * APART * (number < 0)
        if 0 <= number < last:
            starts.append(len(heights))
            heights.append(measured.rows[number])
    told = [f"a pile of {words}" for _, words in stressed if words] + [f"at {words}" for _, words in labels if words]
    for place, value in measured.ticks:
        number = min(int(place), last - 1)
        labels.append((starts[number] + place - number, _on_axis(value, "number")))
    return _figure(caption, any(heights) and svg.histogram(heights, labels, _alt(caption, told), stressed=stressed))


def paired_histogram(caption: str, measured: PairedHistogram, names: Sequence[str]) -> Markup:
    before, after = map(_text, names)
    labels = [(place, _on_axis(edge, measured.kind)) for place, edge in measured.ticks]
    alt = _alt(caption, [f"{before} above, {after} below"])
    chart = svg.paired_histogram(measured.before, measured.after, (before, after), labels[-1:] + labels[:-1], alt)
    return _figure(caption, any(measured.before + measured.after) and chart)


def columns(caption: str, labels: Iterable[str], values: Sequence[float], unit: str, stressed: int = -1) -> Markup:
    """Upright bars from zero, such as one a night. The stressed one and the tallest have their values written."""
    stressed %= len(values)
    places = [(place + 1 / 2, _text(label)) for place, label in enumerate(labels)]
    alt = _alt(caption, (f"{label}: {_written(value, unit)}" for (_, label), value in zip(places, values, strict=True)))
    words = [(place, _written(values[place], unit)) for place in (stressed, values.index(max(values)))]
    chart = svg.histogram(values, [places[stressed], *places], alt, stressed=words[:1], noted=words[1:])
    return _figure(caption, chart)


def line(
    caption: str, values: Iterable[float], ends: Sequence[str], unit: str | None, stressed: int | None = None
) -> Markup:
    """Evenly spaced values, with words for the two ends of the axis. Without a unit, no value is written."""
    points: list[Point] = [(place, value) for place, value in enumerate(values) if isfinite(value)]
    if not points:
        return Markup()
    thinned = [*points[: -1 : len(points) // MAX_LINE_POINTS + 1], points[-1]]
    heights = sorted(value for _, value in points)
    y_labels = [(height, _written(height, unit) if unit else "") for height in {heights[0], heights[-1]}]
    x_labels = list(zip((points[0][0], points[-1][0]), map(_text, ends), strict=True))
    series = [Line("", thinned), Line("", [] if stressed is None else [points[stressed]], STRESSED, joined=False)]
    told = (
        f"{words}: {_written(y, unit)}"
        for (_, words), (_, y) in zip(x_labels, (points[0], points[-1]), strict=True)
        if unit
    )
    return _figure(caption, svg.lines(series, x_labels, sorted(y_labels), _alt(caption, told)))


def points(caption: str, pairs: Sequence[Point], x_ends: Sequence[float], y_ends: Sequence[float], unit: str) -> Markup:
    """Unlabelled points. `unit` is that of the horizontal axis."""
    x_labels, y_labels = (
        [(end, _on_axis(end, kind)) for end in ends] for ends, kind in ((x_ends, unit), (y_ends, "number"))
    )
    return _figure(caption, pairs and svg.lines([Line("", pairs, STRESSED, False)], x_labels, y_labels, _text(caption)))


def against_diagonal(caption: str, pairs: Sequence[Point], names: Sequence[str]) -> Markup:
    """Shares that ought to be equal. `names` are those of the line and of the diagonal."""
    step = 10 ** floor(log10(highest := max(map(max, pairs))))
    top = step * ceil(highest / step)
    labels = [(share, formatting.percent(share)) for share in (0, top)]
    series = [Line(_text(names[1]), [(0, 0), (top, top)], GREY), Line(_text(names[0]), pairs, STRESSED)]
    alt = _alt(caption, (f"{formatting.percent(y)} at {formatting.percent(x)}" for x, y in pairs))
    return _figure(caption, svg.lines(series, labels, labels, alt))


def table(caption: str, headings: Sequence[str], *cells: Iterable[str]) -> Markup:
    """`cells` are given column by column."""

    def row(tag: str, texts: Iterable[str]) -> str:
        return (
            "<tr>" + "".join(f"<{tag}>{escape(short(_text(one), MAX_CELL_LETTERS))}</{tag}>" for one in texts) + "</tr>"
        )

    body = "".join(row("td", texts) for texts in zip(*cells, strict=True))
    return _figure(
        caption, Markup(f'<table class="text"><thead>{row("th", headings)}</thead><tbody>{body}</tbody></table>')
    )


def _figure(caption: str, chart: object) -> Markup:
    return Markup("<figure><figcaption>{}</figcaption>{}</figure>").format(caption, chart) if chart else Markup()


def _text(words: str) -> str:
    """Worded HTML loses its tags. Anything else is a user's text, and stays as it is."""
    return words.striptags() if isinstance(words, Markup) else str(words)


def _alt(caption: str, parts: Iterable[str]) -> str:
    return f"{_text(caption)}. {'; '.join(parts)}".strip()


def _written(value: float, unit: str) -> str:
    writers: dict[str, Callable[[float], str]] = {
        one: formatting.FILTERS[one] for one in ("percent", "count", "number")
    }
    writers["value"] = formatting.cell
    return writers[unit](value) if unit in writers else formatting.score(value, unit)


def _on_axis(value: float, kind: str) -> str:
    """A value that was rounded for privacy, which must not be rounded again."""
    text = formatting.cell(value, kind)
    return tick(value) if "×" in text else text


_ALL = (bars, paired_bars, shares, mixes, ranges, histogram, paired_histogram, columns, line, points)
CHARTS = {one.__name__: one for one in (*_ALL, against_diagonal, table)}
