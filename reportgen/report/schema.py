"""The shape of report.json. docs/report.md explains each key."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SerializeAsAny
from pydantic.json_schema import models_json_schema

from reportgen.analyses.data.correlation import Pair
from reportgen.analyses.model.drivers import Driver
from reportgen.analyses.model.folds import Fold, Spread
from reportgen.analyses.model.scores import Scores
from reportgen.analyses.validation.deciles import Decile
from reportgen.analyses.validation.measurements import ModelIdentity
from reportgen.analyses.validation.periods import Periods
from reportgen.checks.catalogue import CHECKS
from reportgen.checks.finding import CheckResult, Facts, Items, Severity, Verdict
from reportgen.data.dataset import Role
from reportgen.data.subgroups import LevelKind
from reportgen.data.table import Kind
from reportgen.data.target import TaskName
from reportgen.faults import Fault
from reportgen.history.brief import Score
from reportgen.history.snapshot import Flag
from reportgen.models.intervals import Estimate
from reportgen.models.l1.fitting import Settings
from reportgen.sources.source import ReadingNote

FORMAT_VERSION = 1


class Entry(BaseModel):
    model_config = ConfigDict(from_attributes=True, populate_by_name=True, defer_build=True)


class SummaryEntry(Entry):
    verdict_sentence: str
    about: str
    scores: list[Score]
    caveat: str | None
    in_counts: str | None


class FileEntry(Entry):
    name: str
    sha256: str
    rows: int
    notes: list[ReadingNote]
    modified: datetime | None


class ColumnEntry(Entry):
    name: str
    kind: Kind
    role: Role
    missing: int
    distinct: int
    with_target: float | None
    """From 0 to 1, beyond chance, on training rows. Null for the target, and for text whose values never repeat."""


class DatasetEntry(Entry):
    name: str
    rows: int
    columns: int
    target: str
    task: TaskName
    class_counts: dict[str, int] | None
    positive_class: str | None
    sha256: str
    files: list[FileEntry]
    rows_without_target: int
    profile: list[ColumnEntry]


class SetAsideEntry(Entry):
    code: str
    columns: list[str]


class SplitEntry(Entry):
    method: str
    train_rows: int
    test_rows: int
    folds_by: str
    fold_rows: int


class ScoresEntry(Entry):
    train: Scores | None = None
    cv: Scores | None = None
    test: Scores | None = None


class ConfusionEntry(Entry):
    labels: list[str]
    counts: list[list[int]]


class ConfidenceEntry(Entry):
    true_positives: dict[str, float] = Field(validation_alias="confidence")
    those_found: dict[str, float] = Field(validation_alias="confidence_when_right")


class CoefficientEntry(Entry):
    column: str
    kind: str
    level: str | None
    label: str | None = Field(serialization_alias="class")
    value: float


class RivalEntry(Entry):
    name: str = Field(validation_alias="algorithm")
    score: Estimate


class SupportEntry(Entry):
    columns: list[str]
    metric: str
    with_them: float = Field(serialization_alias="with")
    without_them: float = Field(serialization_alias="without")


class RateEntry(Entry):
    label: str | None = Field(serialization_alias="class")
    predicted: float
    observed: Estimate
    ratio: Estimate | None


class CalibrationEntry(Entry):
    rates: list[RateEntry]
    slope: Estimate | None


class StabilityEntry(Entry):
    column: str | None
    psi: Estimate
    shift: str


class ValidationEntry(Entry):
    model: ModelIdentity = Field(validation_alias="identity")
    benchmarks: list[RivalEntry]
    deciles: list[Decile] | None
    score_stability: StabilityEntry | None
    column_stability: list[StabilityEntry] | None
    periods: Periods | None


class ModelEntry(ScoresEntry):
    name: str
    metric: str
    honest: Scores | None
    inflated: Scores | None
    rival: RivalEntry | None
    calibration: CalibrationEntry | None
    baseline: dict[str, float] | None
    threshold: float | None
    folds: list[Fold] | None
    fold_spread: dict[str, Spread] | None
    confusion: ConfusionEntry | None
    mean_probability: ConfidenceEntry | None
    settings: Settings | None
    epochs_run: int | None
    converged: bool | None
    coefficients: list[CoefficientEntry] | None


class CorrelationEntry(Entry):
    strong_count: int
    strong: list[Pair]


class TuningEntry(Entry):
    best: dict[str, float]
    metric: str
    best_score: float
    rows: int
    trials: list[dict[str, bool | float]]


class MemberEntry(Entry):
    name: str
    params: dict[str, Any]
    metric: str
    fitting_rows: float | None
    train: Estimate | None
    test: Estimate | None


class SubgroupEntry(Entry):
    column: str
    level: str
    kind: LevelKind
    rows: int
    scores: Scores
    by_class: dict[str, Scores]


class FindingEntry(Entry):
    code: str
    severity: Severity
    columns: list[str]
    facts: SerializeAsAny[Facts]
    title: str
    message: str
    next_step: str
    config: dict[str, Any]
    cause: str | None


class EndedEntry(Flag):
    facts: dict[str, Any] = Field(default={})
    message: str
    next_step: str = ""


class ScoreChange(Entry):
    before: Estimate | None
    now: Estimate | None
    moved: bool
    new_baseline: Literal["upgrade", "config"] | None


class RowChange(Entry):
    before: int
    now: int


class ChangesEntry(Entry):
    since: datetime
    new: list[FindingEntry]
    resolved: list[EndedEntry]
    accepted: list[EndedEntry]
    since_upgrade: list[FindingEntry]
    withdrawn: list[EndedEntry]
    score: ScoreChange
    rows: RowChange
    holdout_redrawn: bool
    news: list[str]


class Provenance(Entry):
    versions: dict[str, str]
    seed: int
    config: dict[str, Any]
    config_lines: str
    command: str


class Document(Entry):
    """One audit."""

    format_version: int = FORMAT_VERSION
    title: str
    created: datetime
    verdict: Verdict
    summary: SummaryEntry
    dataset: DatasetEntry
    set_aside: list[SetAsideEntry]
    split: SplitEntry
    model: ModelEntry
    validation: ValidationEntry | None
    l1_model: ScoresEntry | None
    rests_on: list[SupportEntry]
    drivers: list[Driver] | None
    subgroups: list[SubgroupEntry]
    correlation: CorrelationEntry | None
    tuning: TuningEntry | None
    suite: list[MemberEntry]
    findings: list[FindingEntry]
    checks: list[CheckResult]
    changes: ChangesEntry | None
    damaged_history: list[str]
    faults: list[Fault]
    provenance: Provenance


def report_schema() -> dict[str, Any]:
    """The JSON Schema of report.json, in which a finding's code fixes the shape of its facts."""
    facts: dict[str, Any] = {code: Items[one.facts] if one.is_itemised else one.facts for code, one in CHECKS.items()}  # type: ignore[name-defined]
    links, schema = models_json_schema([(model, "serialization") for model in (Document, *facts.values())])
    del schema["$defs"]["Facts"]["additionalProperties"]
    schema["$defs"]["FindingEntry"]["oneOf"] = [
        {"properties": {"code": {"const": code}, "facts": links[model, "serialization"]}}
        for code, model in facts.items()
    ]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **links[Document, "serialization"], **schema}
