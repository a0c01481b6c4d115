"""One look for leaks: gather the suspects of every form, and compare them with the columns that are left."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.analyses.data.entities import Entity
from reportgen.analyses.data.leaks import formulas, levels, markers, numbers, pairs
from reportgen.analyses.data.leaks.comparison import beyond_the_others
from reportgen.analyses.data.leaks.honest import without_honest_columns
from reportgen.analyses.data.leaks.leak import Leak, Outcomes, Suspect, leaked
from reportgen.analyses.inflation import regrouped, ungrouped
from reportgen.data.dataset import Dataset
from reportgen.data.table import Column
from reportgen.data.types.vocabulary import meaning
from reportgen.models.sample import Sample

MIN_UNITS = 100
"""With fewer groups than this, one row of each is too little to go by, and all rows are used."""
MAX_FORMULAS = 5
NEIGHBOURS_IN_CLASS, NEIGHBOURS_IN_NUMBER = 0.5, 0.9
"""A column is examined if rows that are neighbours in it differ in the target by at most this share of the usual.

Two bands of a numeric target leave most of its spread, so that limit is the looser.
"""


def find_leaks(
    dataset: Dataset, sample: Sample, entities: Sequence[Entity] = (), known: Collection[str] = ()
) -> list[Leak]:
    """`entities` seem to name a person or thing, the likeliest first. `known` columns are never to blame.

    Some leaks show only once others are gone, so the audit looks again after setting these aside.
    """
    named = {entity.column for entity in entities}
    # A leak is a rule that holds row by row, whatever the rows weigh.
    sample = _comparable(dataset, replace(sample, rows=sample.rows.unweighted()), entities).without(named)
    outcome = Outcomes(sample.rows.y, sample.task.labels)
    columns = [column.take(sample.rows.index) for column in dataset.with_role("feature", "text")]
    times = [column.take(sample.rows.index) for column in dataset.with_role("time")]

    cases = [
        case
        for column in columns
        for case in _cases_against(column, dataset, outcome, column.name in named, len(columns))
        if case
    ]
    suspects = without_honest_columns(cases, sample, outcome)
    # A column that all but fixes the outcome would draw innocent ones into its formula. In a sum it may be one part.
    taken = set(leaked(one.leak for one in cases if outcome.labels or one.strength != "close"))
    # Leaks come in families that vouch for one another, so all are gathered before any is compared with the rest.
    for _ in range(MAX_FORMULAS):
        rest = [one for one in columns if one.name not in taken]
        if not (found := pairs.by_pair(rest, times, outcome) or formulas.by_formula(rest, outcome)):
            break
        taken.update(found.leak.columns)
        suspects = [one for one in suspects if one.leak.columns[0] not in found.leak.columns] + [found]
    leaks = (_sparing(leak, known) for leak in beyond_the_others(suspects, sample))
    return [leak for leak in leaks if leak.columns]


def _comparable(dataset: Dataset, sample: Sample, entities: Sequence[Entity]) -> Sample:
    """Rows on which the other columns cannot seem to know the outcome by recognising a copy or a person."""
    # Series that drift together say little of another period, and would make an honest neighbour look unique.
    if dataset.split.rule in ("time", "blocks"):
        return ungrouped(sample)
    once = sample.rows.once()
    if len(once) < min(MIN_UNITS, len(sample) / 2):
        return sample
    sample = sample.take(once)
    return replace(sample, rows=regrouped(sample.rows, entities[0].groups)) if entities else sample


def _sparing(leak: Leak, known: Collection[str]) -> Leak:
    spared = tuple(name for name in leak.columns if name in known)
    return replace(leak, columns=tuple(name for name in leak.columns if name not in known), beside=leak.beside + spared)


def _cases_against(
    column: Column, dataset: Dataset, outcome: Outcomes, is_entity: bool, tests: int
) -> Iterator[Suspect | None]:
    """Among cases of equal strength, the one that is simplest to tell comes first."""
    is_text, agrees = column.kind == "text", _neighbours_agree(column, outcome)
    has_many_values = agrees and len(np.unique(column.values)) > levels.MAX_STATUSES
    if not is_text:
        yield markers.by_gaps(column, outcome, tests)
    # That a person or a place has one outcome is a matter of groups. Nothing but the name tells them from codes.
    if has_many_values and meaning(column.name) in ("entity", "record", "place"):
        return
    is_ordinary = not (is_text or is_entity)
    if agrees:
        as_number = numbers.by_value(column, outcome) if is_ordinary else None
        yield levels.by_recoding(column, outcome)
        yield levels.by_bands(column, outcome)
        if not (as_number and has_many_values):
            yield levels.by_nesting(column, outcome, dataset.columns[column.name].values[dataset.train.index])
        yield as_number
    if is_ordinary:
        yield from markers.by_one_value(column, outcome, tests)


def _neighbours_agree(column: Column, outcome: Outcomes) -> bool:
    """A quick test that every rule on a whole column passes, and that spares an ordinary column the slower ones."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(~column.gaps))
    ordered = shuffled[np.argsort(column.values[shuffled], kind="stable")]

    def differences(rows: np.ndarray) -> np.ndarray:
        steps = np.diff(outcome.y[rows])
        return steps != 0 if outcome.labels else np.abs(steps)

    if len(ordered) < 2:
        return False
    apart, tied = differences(ordered), column.values[ordered[1:]] == column.values[ordered[:-1]]
    least = min(apart.mean(), apart[tied].mean() if tied.any() else np.inf)
    limit = NEIGHBOURS_IN_CLASS if outcome.labels else NEIGHBOURS_IN_NUMBER
    return bool(least <= limit * differences(shuffled).mean())
