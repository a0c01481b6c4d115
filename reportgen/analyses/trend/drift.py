"""Each column's distribution beside its stored summaries."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np

from reportgen.analyses.shift.nights import Distance, distances, is_sparse
from reportgen.analyses.trend.baseline import Limit, baseline_runs, selected_alike
from reportgen.config.private_text import is_private
from reportgen.config.schema import Thresholds
from reportgen.data.dataset import Dataset
from reportgen.data.privacy import MAX_LEVELS_TO_NAME, Privacy
from reportgen.data.rounding import rounded
from reportgen.data.table import Column
from reportgen.history.snapshot import Snapshot, digest, kind_family
from reportgen.history.summaries import MIN_ROWS, ColumnSummary, value_counts, watched
from reportgen.sources.gaps import is_gap
from reportgen.sources.names import plain_spelling

TESTS_A_COLUMN = 4
"""Its gaps and its values, in the whole table and in the added rows."""
NAMED_SHARE = 0.95
"""With less of a column in its stored levels, merging the rare spellings into them could pass for drift."""


@dataclass(frozen=True)
class Drift:
    column: str
    distance: Distance
    since: datetime
    added_rows: int | None
    baseline: ColumnSummary
    compared: Column
    """The column, or its added rows."""


@dataclass(frozen=True)
class DriftTests:
    drifts: list[Drift] = field(default_factory=list)
    limits: dict[str, Limit] = field(default_factory=dict)
    compared: list[str] = field(default_factory=list)


def compare_distributions(
    dataset: Dataset, privacy: Privacy, limits: Thresholds, now: Snapshot, recent: list[Snapshot]
) -> DriftTests:
    found, added = DriftTests(), _added_rows(dataset, recent)
    significance = limits.significance / (TESTS_A_COLUMN * len(now.summaries))
    for column in watched(dataset):
        baselines = _baselines(column, now, recent, column.name in privacy.public)
        if isinstance(baselines, str):
            found.limits[column.name] = baselines
            continue
        found.compared.append(column.name)
        if limit := _limit_of(baselines[0][1]):
            found.limits[column.name] = limit
        for run, summary, part in _comparisons(column, baselines, added):
            large = [one for one in distances(summary, run.rows, part) if one.distance >= limits.shift]
            if clear := [one for one in large if one.p_value < significance]:
                plainest = min(clear, key=lambda one: (one.aspect == "mix", one.p_value))
                told = _as_it_may_be_told(plainest, column, privacy)
                added_rows = None if part is column else len(part.values)
                found.drifts.append(Drift(column.name, told, run.created, added_rows, summary, part))
                break
    return found


def _added_rows(dataset: Dataset, recent: list[Snapshot]) -> np.ndarray | None:
    """The last batch of rows, if the table only grows. A quiet night or a rerun still has that batch."""
    shorter = next((run for run in reversed(recent) if run.rows + MIN_ROWS <= len(dataset)), None)
    grew = shorter and digest(dataset, shorter.rows) == shorter.digest
    return np.arange(shorter.rows, len(dataset)) if shorter and grew else None


def _baselines(
    column: Column, now: Snapshot, recent: list[Snapshot], is_public: bool
) -> list[tuple[Snapshot, ColumnSummary]] | Limit:
    """The earlier summaries that were made from like rows, read in a like way; or else why there is none."""
    name = column.name
    if name not in now.summaries:
        return "too_many"
    runs = [run for run in recent if name in run.summaries and kind_family(run.kinds[name]) == kind_family(column.kind)]
    if not runs:
        return "no_summary"
    why: Limit = "reconfigured" if runs[-1].release == now.release else "upgraded"
    runs = [run for run in selected_alike(runs, now) if run.configured_like(now, name) and _has_like_rows(run, now)]
    summaries = {id(run): _as_read_now(run, now, column, is_public) for run in runs}
    runs = baseline_runs([run for run in runs if summaries[id(run)]], "data-drift", name)
    baselines = [(run, summary) for run in runs if (summary := summaries[id(run)])]
    return [baseline for baseline in baselines if baseline[1].describes_values] or baselines or why


def _has_like_rows(run: Snapshot, now: Snapshot) -> bool:
    if run.deduplicated is None:  # the first release did not say, but its count of rows does
        return abs(run.rows - now.rows) <= abs(run.rows - now.rows - now.repeats_removed)
    return run.deduplicated == now.deduplicated or not (run.repeats_removed or now.repeats_removed)


def _as_read_now(run: Snapshot, now: Snapshot, column: Column, is_public: bool) -> ColumnSummary | None:
    """The summary under tonight's spelling of each level, which is merely the commonest one.

    None if another release made it, and may have drawn the lines between levels, and between them and gaps, elsewhere.
    """
    summary, upgraded = run.summaries[column.name], run.release != now.release
    if column.levels is None or not summary.levels:
        return None if upgraded and column.levels is not None else summary
    exact = set(column.levels[np.unique(column.values[~column.gaps])])
    plain = {plain_spelling(level): level for level in exact}
    shares: dict[str, float] = {}
    for old, share in zip(summary.levels, summary.shares, strict=True):
        level = old if old in exact else plain.get(plain_spelling(old), old)
        shares[level] = shares.get(level, 0) + share
    once_gaps = any(map(is_gap, exact - shares.keys()))
    if upgraded and (once_gaps or not exact.issuperset(shares) or sum(shares.values()) < NAMED_SHARE):
        return None
    # An earlier run may have stored a level that is now withheld.
    shares = {level: share for level, share in shares.items() if is_public or not is_private(level)}
    return summary.model_copy(update={"levels": list(shares), "shares": list(shares.values())})


def _comparisons(
    column: Column, baselines: list[tuple[Snapshot, ColumnSummary]], added: np.ndarray | None
) -> Iterator[tuple[Snapshot, ColumnSummary, Column]]:
    """The oldest run shows slow drift. Added rows are tested by themselves, or the old rows would hide them."""
    yield *baselines[0], column
    if added is not None:
        run, summary = baselines[-1]
        if is_sparse(summary):  # a night's rows are those of a few customers, say, and no sample of them all
            summary = summary.model_copy(update={"matches": None})
        yield run, summary, column.take(added)


def _limit_of(summary: ColumnSummary) -> Limit | None:
    if summary.shares:
        return None
    return "hidden_numbers" if summary.magnitude is not None else "unnamed" if summary.matches else "gaps_only"


def _as_it_may_be_told(distance: Distance, column: Column, privacy: Privacy) -> Distance:
    """What an earlier run stored passes today's rules: the column may since be hidden, and 0.1.0 did not round."""
    shown = privacy.shows_values(column)
    if distance.aspect == "levels" and not (shown and len(value_counts(column)) <= MAX_LEVELS_TO_NAME):
        return replace(distance, aspect="mix", level=None)
    if distance.cut is None or distance.medians is None:
        return distance
    if not shown:
        return replace(distance, aspect="mix", cut=None, medians=None)
    cut, old, new = rounded(column, [distance.cut, *distance.medians])
    return replace(distance, cut=cut, medians=(old, new))
