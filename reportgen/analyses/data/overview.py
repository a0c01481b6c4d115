"""All that the report tells of the data itself. It holds no rows, so nothing after it can print one."""

from dataclasses import dataclass

from reportgen.analyses.data.correlation import Correlation, Heatmap, heatmap
from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.data.profile import ClassBalance, Distribution, Profile, class_balance, distribution, profile
from reportgen.analyses.data.shapes import Shapes, measure_shapes
from reportgen.data.calendar_parts import NAMES
from reportgen.data.encoding import Term
from reportgen.data.rounding import rounded
from reportgen.data.table import Source
from reportgen.faults import Guard


@dataclass(frozen=True)
class SplitFacts:
    method: str
    rule: str
    train_rows: int
    test_rows: int
    column: str | None
    """The group, time or id column that the split follows."""
    train_units: int
    test_units: int
    duplicates_together: int
    duplicates_spread: int
    test_from: float | None
    """In a split by time, the first moment of the test set, rounded, if it may be shown."""
    time_kind: str | None


@dataclass(frozen=True, eq=False)
class Overview:
    source: Source
    test_source: Source | None
    rows: int
    """As read, in both files."""
    rows_without_target: int
    repeats_removed: int
    weightless: int
    target: str
    labels: tuple[str, ...]
    profile: Profile
    balance: ClassBalance | None
    distribution: Distribution | None
    shapes: Shapes | None
    correlation: Correlation | None
    heatmap: Heatmap | None
    split: SplitFacts
    sample_rows: int
    """The training rows that folds and tuning use."""
    min_level_rows: int
    level_names: dict[str, dict[int, str]]
    target_encoded: list[str]
    with_calendar: list[str]
    """The dates whose month, weekday or hour the models get."""

    def level_of(self, term: Term) -> str | None:
        """The level or calendar value that a term marks, if it may be named."""
        if term.kind in NAMES:
            return NAMES[term.kind][term.level]
        return self.level_names[term.column].get(term.level) if term.kind == "level" else None

    personal: list[str]
    """The columns whose values are withheld because they look personal."""

    @property
    def sampled(self) -> bool:
        return self.sample_rows < self.split.train_rows


def overview(data: DataMeasurements, guard: Guard) -> Overview:
    experiment, privacy, correlation = data.experiment, data.privacy, data.correlation
    dataset, encoder = experiment.dataset, experiment.sample.encoder
    labels, split = dataset.target.labels, dataset.split
    time = dataset.declared["time"] if split.method == "time" else None
    facts = SplitFacts(
        split.method,
        split.rule,
        len(dataset.train) if split.is_divided else 0,
        len(dataset.test),
        split.follows,
        dataset.train.unit_count,
        dataset.test.unit_count,
        int(dataset.duplicates.together.sum()),
        int((dataset.duplicates.copied & dataset.duplicates.in_clump).sum()),
        rounded(time, [time.values[dataset.test.index].min()])[0] if time and privacy.shows_values(time) else None,
        time.kind if time else None,
    )
    columns = profile(dataset, privacy, data.config.data.sensitive)
    shapes = guard.attempt("columns", lambda: measure_shapes(dataset, data.task, data.related_rows, columns))
    picture = None
    if correlation and shapes:
        picture = guard.attempt("correlation", heatmap, dataset, correlation, data.related_rows, shapes.with_target)
    return Overview(
        source=dataset.source,
        test_source=dataset.test_source,
        rows=len(dataset) + dataset.rows_without_target + dataset.repeats_removed,
        rows_without_target=dataset.rows_without_target,
        repeats_removed=dataset.repeats_removed,
        weightless=dataset.weightless,
        target=dataset.target.name,
        labels=labels,
        profile=columns,
        shapes=shapes,
        heatmap=picture,
        balance=class_balance(dataset) if labels else None,
        distribution=None if labels else distribution(dataset),
        correlation=correlation,
        split=facts,
        sample_rows=len(experiment.sample),
        min_level_rows=encoder.min_level_rows,
        target_encoded=list(encoder.level_numbers),
        with_calendar=list(dict.fromkeys(term.column for term in encoder.terms if term.kind in NAMES)),
        level_names={column.name: privacy.named_levels(column) for column in dataset.features},
        personal=list(privacy.personal),
    )
