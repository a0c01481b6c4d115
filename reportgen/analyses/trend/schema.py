"""Columns that have come, gone, been renamed or changed their type."""

from dataclasses import dataclass, field
from typing import Literal

from reportgen.analyses.trend.baseline import Limit, baseline_runs
from reportgen.data.dataset import Dataset
from reportgen.data.table import Column
from reportgen.history.renames import bare_name, renames
from reportgen.history.snapshot import Snapshot, kind_family


@dataclass(frozen=True)
class ColumnChange:
    column: str
    change: Literal["removed", "added", "retyped", "renamed"]
    before: str | None
    now: str | None
    old_name: str | None = None


@dataclass(frozen=True)
class SchemaComparison:
    changes: list[ColumnChange] = field(default_factory=list)
    limits: dict[str, Limit] = field(default_factory=dict)


def compare_schemas(dataset: Dataset, now: Snapshot, recent: list[Snapshot]) -> SchemaComparison:
    found = SchemaComparison()
    names = {name: None for run in (*recent, now) for name in run.kinds}
    baselines = {name: baseline_runs(recent, "schema-change", name)[-1] for name in names}
    renamed, respelled = _renamed(baselines, now)
    explained = {*renamed.values(), *respelled}
    for name, run in baselines.items():
        old, new = run.kinds.get(name), now.kinds.get(name)
        if name in renamed:
            found.changes.append(ColumnChange(name, "renamed", run.kinds[renamed[name]], new, renamed[name]))
        elif name in explained or kind_family(old) == kind_family(new):
            continue
        elif not (old and new):
            found.changes.append(ColumnChange(name, "removed" if old else "added", old, new))
        elif run.release != now.release and not _retyped_in_any_release(run, dataset.columns[name]):
            found.limits[name] = "upgraded"
        elif not run.configured_like(now, name):
            found.limits[name] = "reconfigured"
        else:
            found.changes.append(ColumnChange(name, "retyped", old, new))
    return found


def _renamed(baselines: dict[str, Snapshot], now: Snapshot) -> tuple[dict[str, str], set[str]]:
    """Old names by new ones, and the names on both sides that another release merely spelled in another way."""
    renamed, respelled = {}, set()
    for run in {id(run): run for run in baselines.values()}.values():
        for old, new in renames(run, now).items():
            if baselines[old] is not run or baselines[new] is not run:
                continue
            if run.release != now.release and bare_name(old) == bare_name(new):
                respelled |= {old, new}
            else:
                renamed[new] = old
    return renamed, respelled


def _retyped_in_any_release(before: Snapshot, column: Column) -> bool:
    """Releases may type the same cells differently, but none takes words for numbers, or a spread of them for gaps."""
    summary = before.summaries.get(column.name)
    if column.kind == "empty":
        return summary is not None and len(summary.shares) > 1
    has_digits = column.levels is None or any(character.isdigit() for level in column.levels for character in level)
    return before.kinds[column.name] == "number" and not has_digits
