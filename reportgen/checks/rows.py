"""Checks of rows that are broken, or that repeat."""

from collections.abc import Iterator

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.data.repeats import (
    count_conflicts,
    count_repeats,
    inflation_by_duplicates,
    variance_among_copies,
)
from reportgen.analyses.inflation import Inflation
from reportgen.checks.declaration import Harm, Need, check
from reportgen.checks.finding import AffectedRows, Facts, Finding, warn_if
from reportgen.sources.source import facts_of

MIN_ROWS = 3
"""One or two such rows are an accident that no score feels, however small the table."""
PARTED_SHARE = 0.1
"""Unless this share of the repeats could be parted by a split, there is no inflation to measure."""
CONFLICTING_VARIANCE = 0.1
"""Of a numeric target's variance. Repeated measurements differ a little without contradicting one another."""


class MalformedRows(Facts):
    lines: int
    rows: int
    """Those that were read."""
    file: str
    first_line: int


@check("malformed-rows", "data", harm=Harm.BROKEN_DATA)
def malformed_rows(data: DataMeasurements) -> Iterator[Finding[MalformedRows]]:
    sources = [source for source in (data.dataset.source, data.dataset.test_source) if source]
    ragged = [(source, note) for source in sources if (note := facts_of(source.notes, "ragged-rows"))]
    if not ragged or data.config.data.ragged == "fill":
        return
    source, first = ragged[0]
    facts = MalformedRows(
        lines=sum(note["rows"] for _, note in ragged),
        rows=sum(source.rows for source in sources),
        file=first.get("part", source.name),
        first_line=first["line"],
    )
    # With `ragged: skip`, the user has already decided that such lines can go.
    yield Finding(warn_if(data.config.data.ragged == "auto"), facts)


class DuplicateRows(Facts):
    rows: int
    share: float
    clump: int | None
    clump_outcomes: int
    kept_together: bool
    inflation: Inflation | None


@check("duplicate-rows", "data", harm=Harm.DOUBTFUL_SCORE, explained_by=("train-test-overlap",), needs=(Need.FEATURES,))
def duplicate_rows(data: DataMeasurements) -> Iterator[Finding[DuplicateRows]]:
    dataset, together = data.dataset, data.dataset.duplicates.together.sum()
    if (repeats := count_repeats(dataset)) is None:
        return
    count = len(repeats.rows)
    matters = count >= max(data.limits.duplicate_share * len(dataset), MIN_ROWS)
    can_inflate = matters and together >= PARTED_SHARE * count
    facts = DuplicateRows(
        rows=count,
        share=count / len(dataset),
        clump=repeats.clump,
        clump_outcomes=repeats.clump_outcomes,
        kept_together=dataset.split.rule == "stratified" and bool(together),
        inflation=inflation_by_duplicates(data.experiment) if can_inflate else None,
    )
    rows = AffectedRows.of(dataset, repeats.rows, repeats.originals)
    yield Finding(warn_if(matters), facts, fix={"data": {"deduplicate": True}}, rows=rows)


class ConflictingLabels(Facts):
    sets: int
    rows: int
    outvoted: int
    share: float


@check("conflicting-labels", harm=Harm.DOUBTFUL_SCORE, needs=(Need.FEATURES,))
def conflicting_labels(data: DataMeasurements) -> Iterator[Finding[ConflictingLabels]]:
    dataset = data.dataset
    if conflicts := count_conflicts(dataset):
        share, rows = conflicts.outvoted / len(dataset), AffectedRows.of(dataset, conflicts.rows, conflicts.firsts)
        facts = ConflictingLabels(
            sets=conflicts.sets, rows=len(conflicts.rows), outvoted=conflicts.outvoted, share=share
        )
        # Of a conflicting pair, only one row is outvoted.
        matters = conflicts.outvoted >= max(data.limits.duplicate_share / 2 * len(dataset), MIN_ROWS)
        differ = bool(data.task.classes) or variance_among_copies(dataset) >= CONFLICTING_VARIANCE
        yield Finding(warn_if(matters and differ), facts, (dataset.target.name,), rows=rows)
