"""Checks against earlier runs of the same series.

A run that was itself flagged is no yardstick. So a change stays flagged until it is undone, or until it has lasted
for the whole window and is the new normal.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from reportgen.analyses.statistics import shift_in_counts
from reportgen.checks.finding import Finding, warn_if
from reportgen.config.schema import Thresholds
from reportgen.data.dataset import Dataset
from reportgen.data.privacy import Privacy
from reportgen.data.table import Column
from reportgen.errors import NotAssessed
from reportgen.history.snapshot import ColumnSummary, Headline, Snapshot, digest, shares_like, watched
from reportgen.models.metrics import Z_95

WINDOW = 7
MIN_ROWS = 20


@dataclass(frozen=True, eq=False)
class Past:
    dataset: Dataset
    limits: Thresholds
    privacy: Privacy
    now: Snapshot
    runs: list[Headline]
    """All earlier runs of the series, oldest first."""
    recent: list[Snapshot]
    """The last WINDOW of them, in full."""

    def require_runs(self) -> None:
        if not self.recent:
            raise NotAssessed("first_run")

    def baseline_runs(self, code: str, column: str | None = None) -> list[Snapshot]:
        def flagged(run: Snapshot) -> bool:
            return any(flag.code == code and (column is None or column in flag.columns) for flag in run.flags)

        return [run for run in self.recent if not flagged(run)] or self.recent[-1:]


def schema_change(past: Past) -> Iterator[Finding]:
    past.require_runs()
    for name in {name: None for run in (*past.recent, past.now) for name in run.kinds}:
        old, new = past.baseline_runs("schema-change", name)[-1].kinds.get(name), past.now.kinds.get(name)
        if _family(old) != _family(new):
            change = "removed" if new is None else "added" if old is None else "retyped"
            facts = {"change": change, "before": old, "now": new, "window": WINDOW}
            yield Finding("schema-change", "warning", (name,), facts)


def data_drift(past: Past) -> Iterator[Finding]:
    past.require_runs()
    dataset, columns = past.dataset, watched(past.dataset)
    # The last batch of rows, if the table only grows. A quiet night or a rerun still has that batch.
    shorter = next((run for run in reversed(past.recent) if run.rows + MIN_ROWS <= len(dataset)), None)
    added = (
        np.arange(shorter.rows, len(dataset)) if shorter and digest(dataset, shorter.rows) == shorter.digest else None
    )
    for column in columns:
        runs = [run for run in past.baseline_runs("data-drift", column.name) if column.name in run.summaries]
        runs = [run for run in runs if _family(run.kinds[column.name]) == _family(column.kind)]
        if not runs:
            continue
        # The oldest yardstick shows slow drift. Added rows are tested by themselves, or the old rows would hide them.
        for run, part in [(runs[0], column)] + ([] if added is None else [(runs[-1], column.take(added))]):
            drifts = _drifts(run.summaries[column.name], run.rows, part, past.privacy.shows_values(column))
            facts = min(drifts, key=lambda one: one["p_value"])
            significant = facts["p_value"] * 4 * len(columns) < past.limits.significance
            if significant and facts["distance"] >= past.limits.shift:
                context = {"since": run.created, "added_rows": None if part is column else len(part.values)}
                yield Finding("data-drift", "warning", (column.name,), facts | context)
                break


def score_drop(past: Past) -> Iterator[Finding]:
    past.require_runs()
    scores = [run.score for run in past.baseline_runs("score-drop") if run.score and run.metric == past.now.metric]
    if not scores or past.now.score is None:
        raise NotAssessed("no_earlier_score")
    (usual, usual_low, _), (score, _, high) = sorted(scores)[(len(scores) - 1) // 2], past.now.score
    if usual - score >= max(past.limits.score_gap, 2.6 * np.hypot(usual - usual_low, high - score) / Z_95):
        reconfigured = past.now.setup != past.recent[-1].setup
        facts = {
            "metric": past.now.metric,
            "usual": usual,
            "score": score,
            "runs": len(scores),
            "reconfigured": reconfigured,
        }
        yield Finding("score-drop", "warning", (), facts)


def holdout_reuse(past: Past) -> Iterator[Finding]:
    if past.now.holdout is None:
        raise NotAssessed("test_scores_hidden")
    past.require_runs()
    setups = len({run.setup for run in (*past.runs, past.now) if run.holdout == past.now.holdout})
    if setups > past.limits.holdout_configs:
        # Once the config has settled, the wear is worth knowing but nobody can act on it every night.
        iterating = len({run.setup for run in (*past.recent, past.now)}) > 1
        yield Finding("holdout-reuse", warn_if(iterating), (), {"configurations": setups}, {"test_scores": "none"})


def _family(kind: str | None) -> str | None:
    """Inference may move a growing column between these kinds without anything having changed."""
    return "words" if kind in ("category", "boolean", "text", "identifier") else kind


def _drifts(before: ColumnSummary, rows: int, column: Column, shows_values: bool) -> Iterator[dict[str, Any]]:
    """A column may have been declared sensitive since its summary was stored; then only its gaps are compared."""
    filled, total = int((~column.gaps).sum()), len(column.values)
    distance, p_value = shift_in_counts(
        np.array([before.filled, rows - before.filled]), np.array([filled, total - filled])
    )
    gaps = {"before": 1 - before.filled / rows, "now": 1 - filled / total}
    yield {"aspect": "gaps", "distance": distance, "p_value": p_value if distance >= 0.02 else 1.0, **gaps}
    old, new = np.array(before.shares), shares_like(before, column)
    if not shows_values or min(filled, before.filled) < MIN_ROWS or not len(old) or len(old) != len(new):
        return
    most = int(np.abs(new - old).argmax())
    shares = {"before": old[most], "now": new[most]}
    if before.cuts:
        distance = abs(new[most] - old[most])
        medians = (before.median, float(np.nanmedian(column.values)))
        p_value = float(special.kolmogorov(distance / np.sqrt(1 / filled + 1 / before.filled)))
        yield {"aspect": "numbers", "distance": distance, "p_value": p_value, "cut": before.cuts[most], **shares} | {
            "rose": new[most] < old[most],
            "medians": medians,
        }
    else:
        counts = [
            np.append(side, max(1 - side.sum(), 0)) * size for side, size in ((old, before.filled), (new, filled))
        ]
        distance, p_value = shift_in_counts(*counts)
        yield {"aspect": "levels", "distance": distance, "p_value": p_value, "level": before.levels[most], **shares}
