"""What a run leaves for later runs to compare with: summaries, never rows.

These models are the stored format. A field that is added needs a default, so that old records still open.
"""

import json
import re
from datetime import datetime
from hashlib import sha256
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from reportgen.config.schema import Config
from reportgen.data.dataset import Dataset
from reportgen.data.hashing import cell_hashes
from reportgen.data.privacy import MIN_ROWS_FOR_QUANTILES, Privacy
from reportgen.data.rounding import rounded_quantiles
from reportgen.data.split import block_length
from reportgen.data.table import Column
from reportgen.history.identity import SourceIdentity

MAX_SUMMARIES = 300
_SHARES = np.linspace(0.05, 0.95, 10)
_DATE_IN_NAME = re.compile(r"\d{4}[-_.]?\d\d[-_.]?\d\d([-_.T]?\d\d)*|\d\d[-_.]\d\d[-_.]\d{4}")


class ColumnSummary(BaseModel):
    filled: int
    median: float | None = None
    cuts: list[float] = []
    """For numbers, rounded quantiles; `shares` then holds the share of filled cells up to each."""
    levels: list[str] = []
    """For categories, the levels that may be named; `shares` then holds the share of each."""
    shares: list[float] = []


class Flag(BaseModel):
    code: str
    severity: str
    columns: list[str]


class Headline(BaseModel):
    """The part of a snapshot that is read for every stored run."""

    series: str
    created: datetime
    verdict: str = "incomplete"
    """Known only once the report is written."""
    rows: int
    metric: str
    score: tuple[float, float, float] | None
    """The cross-validated skill with its interval; the honest one, where a fault inflates it."""
    holdout: str | None
    """Names the test set, if its scores were shown."""
    setup: str
    """Names everything in the config that shapes the model."""
    findings: list[Flag] = []


class Snapshot(Headline):
    source: SourceIdentity | None = None
    kinds: dict[str, str]
    split_basis: str
    """Names all that decides a row's side."""
    digest: str
    """Names the rows as a set, so that a later run can tell that it only added rows."""
    summaries: dict[str, ColumnSummary]
    unjudged: list[Flag] = []
    """Flags of the run before that this run could neither confirm nor clear."""

    @property
    def flags(self) -> list[Flag]:
        return self.findings + self.unjudged


def series_of(dataset: Dataset, config: Config) -> str:
    """The start of a series' name. `series.placed_in_series` adds what tells sources of one name apart."""
    name = _DATE_IN_NAME.sub("*", config.data.path.name if config.data.path else dataset.source.name)
    kind = "regression" if dataset.target.task == "regression" else "classes"
    return " | ".join([name + (f" [{config.data.sheet}]" if config.data.sheet else ""), dataset.target.name, kind])


def take_snapshot(dataset: Dataset, config: Config, privacy: Privacy, estimator: str | None, **run: Any) -> Snapshot:
    """`run` holds the fields that are results: created, metric and score."""
    split = dataset.split
    follows = [split.follows, config.data.group_pattern] if split.follows else sorted(c.name for c in dataset.features)
    if split.rule == "blocks":
        follows = [str(block_length(len(dataset)))]
    by_method = {"test_file": [], "time": follows, "random": [config.seed]}.get(split.method, [config.seed, follows])
    basis = _name([split.method, None if split.own_test_file else config.split.test_size, by_method])
    test_set = dataset.test_source.sha256 if dataset.test_source else basis
    shaping = config.model_dump(mode="json", include={"model", "tuning", "cross_validation", "suite"})
    shaping |= config.data.model_dump(
        mode="json", include={"drop", "types", "missing", "labels", "unify", "deduplicate"}
    )
    return Snapshot(
        series=series_of(dataset, config),
        rows=len(dataset),
        holdout=None if config.test_scores == "none" else _name(test_set),
        setup=_name([shaping, re.sub(" at 0x[0-9a-fA-F]+", "", estimator or "")]),
        kinds={name: column.kind for name, column in dataset.columns.items()},
        split_basis=basis,
        digest=digest(dataset, len(dataset)),
        summaries={column.name: summarise(column, privacy) for column in watched(dataset)},
        **run,
    )


def watched(dataset: Dataset) -> list[Column]:
    """The target first. Dates move on by nature, so they are not watched."""
    columns = dataset.with_role("target") + dataset.with_role("feature", "constant", "empty")
    return [column for column in columns if column.kind != "date"][:MAX_SUMMARIES]


def summarise(column: Column, privacy: Privacy) -> ColumnSummary:
    filled = column.values[~column.gaps]
    summary = ColumnSummary(filled=len(filled))
    if column.is_numeric and len(filled) >= MIN_ROWS_FOR_QUANTILES and privacy.shows_values(column):
        summary.median, *cuts = rounded_quantiles(column, [0.5, *_SHARES])
        summary.cuts = sorted(set(cuts))
    else:
        summary.levels = list(privacy.named_levels(column).values())
    summary.shares = shares_like(summary, column).round(4).tolist()
    return summary


def shares_like(summary: ColumnSummary, column: Column) -> np.ndarray:
    """A column measured at another summary's cuts or levels."""
    filled = column.values[~column.gaps]
    if column.levels is None:
        counts = [np.count_nonzero(filled <= cut) for cut in summary.cuts]
    else:
        by_level = dict(zip(column.levels, np.bincount(filled, minlength=len(column.levels)), strict=True))
        counts = [by_level.get(level, 0) for level in summary.levels]
    return np.array(counts) / max(len(filled), 1)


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


def _name(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
