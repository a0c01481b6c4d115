"""What a run leaves for later runs to compare with: summaries, never rows.

These models are the stored format. A field that is added needs a default, so that old records still open.
"""

import re
from datetime import datetime
from importlib.metadata import version
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from reportgen.config.schema import Config, Mute
from reportgen.data.dataset import Dataset
from reportgen.data.hashing import cell_hashes
from reportgen.data.privacy import Privacy
from reportgen.history import settings
from reportgen.history.identity import SourceIdentity
from reportgen.history.summaries import ColumnSummary, summaries_of

_DATE_IN_NAME = re.compile(r"\d{4}[-_.]?\d\d[-_.]?\d\d([-_.T]?\d\d)*|\d\d[-_.]\d\d[-_.]\d{4}")


class Flag(BaseModel):
    code: str
    severity: str
    columns: list[str]


class Headline(BaseModel):
    """The part of a snapshot that is read for every stored run."""

    series: str
    created: datetime
    release: str | None = None
    """The version of reportgen that made the run. The first release stored none."""
    verdict: str = "incomplete"
    """Known only once the report is written."""
    rows: int
    repeats_removed: int = 0
    copies: int = 0
    """How many of `rows` repeat an earlier row, beyond chance."""
    metric: str
    score: tuple[float, float, float] | None
    """The cross-validated score with its interval, with any critical faults set aside."""
    holdout: str | None
    """Names the test set, if its scores were shown."""
    setup: str
    model: str | None = None
    """A short name for the content of a fitted model."""
    """Names everything in the config that shapes the score."""
    selection: str | None = None
    """Names everything in the config that decides which rows are read."""
    digest: str
    """Names the rows as a set, so that a later run can tell that it has the same rows, or only added some."""
    checksum: str | None = None
    """Names the source as it was read, whatever the config."""
    source_rows: int | None = None
    changes: list[datetime] = []
    """When the source got each of its latest contents. Each run carries them on, so they outlast the retention."""
    findings: list[Flag] = []

    def scored_like(self, other: "Headline") -> bool:
        """Whether a difference between the two scores can only come from the data."""
        return (self.release, self.setup, self.metric) == (other.release, other.setup, other.metric)


class Snapshot(Headline):
    source: SourceIdentity | None = None
    kinds: dict[str, str]
    readings: dict[str, str] = {}
    """For the columns that the config says how to read, a name for what it says."""
    deduplicated: bool | None = None
    split_basis: str
    """Names all that decides a row's side."""
    summaries: dict[str, ColumnSummary]
    unjudged: list[Flag] = []
    """Flags of the run before that this run could neither confirm nor clear."""

    @property
    def flags(self) -> list[Flag]:
        return self.findings + self.unjudged

    def configured_like(self, other: "Snapshot", column: str) -> bool:
        return self.readings.get(column) == other.readings.get(column)


def series_of(dataset: Dataset, config: Config) -> str:
    """The start of a series' name. `series.placed_in_series` adds what tells sources of one name apart."""
    name = _DATE_IN_NAME.sub("*", config.data.path.name if config.data.path else dataset.source.name)
    kind = "regression" if dataset.target.task == "regression" else "classes"
    return " | ".join([name + (f" [{config.data.sheet}]" if config.data.sheet else ""), dataset.target.name, kind])


def take_snapshot(
    dataset: Dataset, config: Config, privacy: Privacy, estimator: str | None, mutes: list[Mute], **run: Any
) -> Snapshot:
    """`mutes` are those that keep a fault in the score. `run` holds created, metric, score and `split_fields`."""
    secret = {*config.data.sensitive, *privacy.personal}
    copied = dataset.duplicates.identity[dataset.duplicates.copied]
    return Snapshot(
        series=series_of(dataset, config),
        release=version("reportgen"),
        rows=len(dataset),
        repeats_removed=dataset.repeats_removed,
        copies=len(copied) - len(np.unique(copied)),
        setup=settings.setup_name(config, estimator, mutes, secret),
        selection=settings.selection_name(config.data),
        digest=digest(dataset, len(dataset)),
        checksum=settings.short_name(dataset.source.sha256),
        source_rows=dataset.source.rows,
        changes=[min(run["created"], dataset.source.modified or run["created"])],
        kinds={name: column.kind for name, column in dataset.columns.items()},
        readings=settings.reading_names(dataset, config.data, secret),
        deduplicated=config.data.deduplicate,
        summaries=summaries_of(dataset, privacy),
        **run,
    )


def split_fields(dataset: Dataset, config: Config) -> dict[str, Any]:
    """The fields of a snapshot that describe the split of the table that was scored."""
    basis = settings.split_name(dataset, config)
    test_set = dataset.test_source.sha256 if dataset.test_source else basis
    return {"split_basis": basis, "holdout": None if config.test_scores == "none" else settings.short_name(test_set)}


def kind_family(kind: str | None) -> str | None:
    """Inference may move a growing column between these kinds without anything having changed."""
    return "words" if kind in ("category", "boolean", "text", "identifier") else kind


def digest(dataset: Dataset, rows: int) -> str:
    """Of the first rows' features and target, in any order."""
    target = cell_hashes(dataset.columns[dataset.target.name].take(np.arange(rows)))
    return f"{int((dataset.duplicates.identity[:rows] + target).sum()):016x}"


def read_record(model: type[BaseModel], record: dict[str, Any]) -> Any:
    """None if the record is damaged."""
    try:
        return model.model_validate(record)
    except ValidationError:
        return None
