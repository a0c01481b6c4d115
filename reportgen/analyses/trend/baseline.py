"""Which earlier runs a check compares with, and what it says of the columns that it could not compare."""

from itertools import takewhile
from typing import Literal, TypeVar

from reportgen.history.snapshot import Headline, Snapshot

WINDOW = 7
"""A week of nightly runs. A change that has lasted for all of them is the new normal."""

Limit = Literal["no_summary", "too_many", "reconfigured", "upgraded", "gaps_only", "unnamed", "hidden_numbers"]
"""Why a column was not compared, or not in full. Each is worded in templates/checks.j2."""

NOT_COMPARED: tuple[Limit, ...] = ("no_summary", "too_many", "reconfigured", "upgraded")


Run = TypeVar("Run", bound=Headline)


def selected_alike(runs: list[Run], now: Headline) -> list[Run]:
    """The runs since the config last changed which rows are read. The first release did not store that."""
    return list(takewhile(lambda run: run.selection in (now.selection, None), reversed(runs)))[::-1]


def baseline_runs(recent: list[Snapshot], code: str, column: str | None = None) -> list[Snapshot]:
    """Runs with this warning are left out, so a change stays flagged until it is undone or fills the window."""

    def flagged(run: Snapshot) -> bool:
        return any(flag.code == code and (column is None or column in flag.columns) for flag in run.flags)

    return [run for run in recent if not flagged(run)] or recent[-1:]
