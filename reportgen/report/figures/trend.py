"""Figures of the runs so far."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reportgen.history.snapshot import Headline
from reportgen.report.figures.canvas import panel
from reportgen.report.figures.look import CLASS_COLOURS, INK, SIDE_COLOURS
from reportgen.report.formatting import sentence

MAX_RUNS = 90


def score(runs: list[Headline], metrics: dict[str, str]) -> Figure:
    runs = runs[-MAX_RUNS:]
    figure, axes = panel("Run", sentence(metrics[runs[-1].metric]))
    value, low, high = np.array([run.score or (np.nan,) * 3 for run in runs]).T
    starts = [place for place in range(1, len(runs)) if not runs[place].scored_like(runs[place - 1])]
    for places in np.split(np.arange(len(runs)), starts):
        # Each band reaches half way to the next run, so that a baseline of one run has a band too.
        edges = np.append(places, places[-1] + 1) - 0.5
        lower, upper = (np.append(bound[places], bound[places[-1]]) for bound in (low, high))
        axes.fill_between(edges, lower, upper, step="post", color=SIDE_COLOURS["cv"], alpha=0.15, linewidth=0)
        axes.plot(places, value[places], "o-", color=SIDE_COLOURS["cv"], markersize=2.5)
    for start in starts:
        axes.axvline(start - 0.5, color=INK, linestyle=":", linewidth=0.8)
    _date_ticks(axes, runs)
    return figure


def rows_and_findings(runs: list[Headline]) -> Figure:
    runs = runs[-MAX_RUNS:]
    figure, axes = panel("Run", "Findings that need action (bars)", left=0.4, right=0.55)
    edges = np.arange(len(runs) + 1) - 0.5
    critical = [sum(flag.severity == "critical" for flag in run.findings) for run in runs]
    total = [len(run.findings) for run in runs]
    axes.stairs(total, edges, fill=True, color=CLASS_COLOURS[2], label="Warning")
    axes.stairs(critical, edges, fill=True, color="#a11d1d", label="Critical")
    axes.set_ylim(0, 2 * max(*total, 1))
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.legend(loc="upper left", ncols=2, borderpad=0)
    _date_ticks(axes, runs)
    rows = axes.twinx()
    rows.plot([run.rows for run in runs], "o-", color=INK, markersize=2.5)
    rows.set(ylabel="Rows (line)", ylim=(0, 1.2 * max(run.rows for run in runs)))
    rows.yaxis.set_major_formatter(axes.yaxis.get_major_formatter())
    rows.yaxis.set_major_locator(MaxNLocator(5))
    return figure


def _date_ticks(axes: Axes, runs: list[Headline]) -> None:
    places = np.unique(np.linspace(0, len(runs) - 1, 4).astype(int))
    one_day = runs[0].created.date() == runs[-1].created.date()
    axes.set_xticks(places, [f"{runs[i].created:%H:%M}" if one_day else f"{runs[i].created:%d %b}" for i in places])
    axes.set_xlim(-0.5, len(runs) - 0.5)
