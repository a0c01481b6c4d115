"""Every key of the config, with its type, default and meaning."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from reportgen.config.base import Name, Names, OneOrMore, RelativePath, Section
from reportgen.config.data import DataConfig
from reportgen.config.email import EmailConfig
from reportgen.resources import SECTION_FILES

Auto = Literal["auto"]
Cost = Annotated[float, Field(gt=0, le=1e15)]
Setting = Annotated[float, Field(ge=1e-12, le=1e6)]
"""A penalty or a step size. Features are standardised, so nothing beyond this range is of use; it would overflow."""
Share = Annotated[float, Field(gt=0, lt=1)]
Epochs = Annotated[int, Field(ge=1, le=1_000_000)]
Parameters = dict[str, bool | int | float | str | None]
Format = Literal["html", "pdf", "json"]
MetricName = Literal[
    "accuracy", "balanced_accuracy", "roc_auc", "average_precision", "f1", "log_loss", "rmse", "mae", "r2"
]
AlgorithmName = Literal[
    "linear",
    "decision_tree",
    "nearest_neighbours",
    "support_vector_machine",
    "random_forest",
    "gradient_boosting",
    "constant_dummy",
    "random_dummy",
    "extra_trees",
]
SectionName: Any = Literal[tuple(path.stem for path in SECTION_FILES)]


def _ascending(bounds: list[float]) -> list[float]:
    if bounds[0] >= bounds[1]:
        raise ValueError("give the lower bound first, then a larger upper bound")
    return bounds


def _shorthand(section: type[Section], key: str, word: Any) -> BeforeValidator:
    """Let a bare `word` stand for a section that holds only `key`."""

    def expand(value: Any) -> Any:
        return {key: value} if isinstance(value, str) else value

    return BeforeValidator(expand, json_schema_input_type=section | word)


Code = Annotated[str, WithJsonSchema({"type": "string", "format": "finding-code"})]
Bounds = Annotated[list[Setting], Field(min_length=2, max_length=2), AfterValidator(_ascending)]


class SplitConfig(Section):
    method: Literal["auto", "stratified", "group", "time", "blocks", "random"] = Field(
        default="auto", description="How to draw the test set; `auto` follows `data.time`, then `data.group`."
    )
    test_size: Share = Field(default=0.2, description="The share of rows held out for the test.")


class Costs(Section):
    false_positive: Cost = Field(description="The cost of a false alarm.")
    false_negative: Cost = Field(description="The cost of a missed case, in the same unit.")


class ModelConfig(Section):
    algorithm: Literal["l1", "best"] | AlgorithmName = Field(
        default="l1", description="The audited model: ours, a suite member, or the best on training folds."
    )
    params: Parameters = Field(default={}, description="The scikit-learn parameters of a named `algorithm`.")
    alpha: float = Field(
        default=0.01, ge=0, le=1e6, description="The L1 strength; tuning replaces it when `tuning.refit` is true."
    )
    learning_rate: Auto | Setting = Field(
        default="auto", description="A plain step size; `auto` takes accelerated steps."
    )
    epochs: Auto | Epochs = Field(default="auto", description="Passes over the data; `auto` runs to convergence.")
    scores: Name | Annotated[dict[Name, Name], Field(min_length=2)] | None = Field(
        default=None,
        description="Audit this column of predictions, and fit nothing; for many classes, {class: column}.",
    )
    threshold: float = Field(
        default=0.5, allow_inf_nan=False, description="The probability, or the score, from which a row is positive."
    )
    costs: Costs | None = Field(default=None, description="Choose the cheapest threshold on training folds instead.")
    init_seed: int | None = Field(
        default=None, ge=0, lt=2**32, description="Start from small random weights, not zeros."
    )

    @property
    def sets_threshold(self) -> bool:
        """Whether the config overrules a model's own way of calling a row positive."""
        return self.costs is not None or "threshold" in self.model_fields_set

    @property
    def score_columns(self) -> list[str]:
        return list(self.scores.values()) if isinstance(self.scores, dict) else [self.scores] if self.scores else []

    @field_validator("threshold")
    @classmethod
    def _threshold_is_a_probability(cls, threshold: float, info: ValidationInfo) -> float:
        if not (0 < threshold < 1 or info.data.get("scores")):
            raise ValueError("give a probability between 0 and 1; only `model.scores` may have a scale of its own")
        return threshold

    @model_validator(mode="after")
    def _params_have_an_algorithm(self) -> Self:
        if self.params and self.algorithm in ("l1", "best"):
            raise ValueError("`params` are for a suite member, so name one under `algorithm`")
        return self


class CrossValidationConfig(Section):
    folds: int = Field(default=10, ge=2, le=50, description="The number of folds.")
    shuffle: bool = Field(default=True, description="False keeps neighbouring rows in the same fold.")
    metric: Auto | MetricName = Field(
        default="auto", description="The leading score; a named one is also what is tuned."
    )


class SearchSpace(Section):
    alpha: Bounds | None = Field(default=None, description="The log-uniform range of the L1 strength.")
    learning_rate: Bounds | None = Field(default=None, description="The log-uniform range of the step size.")

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not self.ranges:
            raise ValueError("give a range for `alpha`, `learning_rate` or both")
        return self

    @property
    def ranges(self) -> dict[str, list[float]]:
        return {name: bounds for name, bounds in self if bounds}


class TuningConfig(Section):
    calls: int = Field(default=30, ge=0, le=500, description="The number of trials; 0 turns tuning off.")
    space: SearchSpace = Field(default=SearchSpace(alpha=[1e-5, 10]), description="What to search.")
    epochs: Auto | Epochs = Field(
        default="auto",
        description="A trial's budget; `auto` is to convergence, or 100 when the learning rate is searched.",
    )
    refit: bool = Field(default=True, description="False makes the search advice: the model keeps its own settings.")

    @property
    def nested(self) -> bool:
        """Whether each fold has to choose its own settings."""
        return self.calls > 0 and self.refit


class Algorithm(Section):
    name: AlgorithmName = Field(description="The algorithm.")
    params: Parameters = Field(default={}, description="Its scikit-learn parameters.")


Member = Annotated[Algorithm, _shorthand(Algorithm, "name", AlgorithmName)]


class SuiteConfig(Section):
    algorithms: Literal["default"] | Annotated[list[Member], Field(min_length=1, max_length=16), OneOrMore] = Field(
        default="default", description="The algorithms to compare: names, or `{name, params}`."
    )


class Mute(Section):
    code: Code = Field(description="The finding code.")
    columns: Names = Field(default=[], description="Mute it for these columns only.")
    reason: str | None = Field(default=None, description="Why; shown in the checklist.")


class Thresholds(Section):
    """How much evidence a warning needs, and the sizes from which a fault matters."""

    significance: Share = Field(
        default=0.002, description="A check's false-alarm rate, shared among the columns it tests."
    )
    missing_share: Share = Field(default=0.4, description="The missing share of a column that makes a warning.")
    correlation: Share = Field(default=0.9, description="The association above which a pair of columns is named.")
    duplicate_share: Share = Field(
        default=0.01, description="The share of repeated or shared rows that makes a warning."
    )
    minority_share: Share = Field(default=0.1, description="A rarer class under this share is imbalance.")
    rare_class_rows: int = Field(default=10, ge=1, description="A class with fewer training rows is rare.")
    min_rows: int = Field(default=100, ge=1, description="Fewer training rows are a small sample.")
    inflation: Share = Field(default=0.03, description="The gain in AUC or R² from a fault that counts as material.")
    shift: Share = Field(default=0.1, description="The distance between two distributions (0 to 1) that matters.")
    score_gap: Share = Field(default=0.03, description="The difference in AUC or R² between two scores that matters.")
    calibration_error: Share = Field(default=0.08, description="The mean gap between predicted and observed rates.")
    holdout_configs: int = Field(default=5, ge=1, description="More configurations than this wear a test set out.")


class ChecksConfig(Section):
    mute: Annotated[list[Annotated[Mute, _shorthand(Mute, "code", Code)]], OneOrMore] = Field(
        default=[], description="Findings to silence: codes, or `{code, columns, reason}`."
    )
    thresholds: Thresholds = Field(default=Thresholds(), description="When a check speaks.")


class OutputConfig(Section):
    directory: RelativePath | None = Field(default=None, description="Where to write; by default `reports/<name>`.")
    formats: Annotated[list[Format], OneOrMore] = Field(
        default=["html", "pdf", "json"], min_length=1, description="The files to write."
    )
    rows: bool = Field(default=False, description="Also write rows.csv, which lists the rows behind the findings.")
    keep_runs: int | None = Field(default=None, ge=1, description="Delete all but this many runs; by default keep all.")


class ReportConfig(Section):
    author: Name | None = Field(default=None, description="Shown on page one.")
    notes: Annotated[str, Field(max_length=600)] | None = Field(default=None, description="Free text for page one.")
    sign_off: Annotated[list[Name], Field(max_length=12), OneOrMore] = Field(
        default=[], description="Roles that get a line to sign the report on."
    )
    logo: RelativePath | None = Field(default=None, description="A PNG, JPEG or SVG file for page one.")
    accent: str = Field(
        default="#1f4e79", pattern=r"^#[0-9a-fA-F]{6}$", description="The colour of headings, as '#rrggbb'."
    )
    paper: Literal["A4", "Letter"] = Field(default="A4", description="The page size of the PDF.")
    omit: Annotated[list[SectionName], OneOrMore] = Field(default=[], description="Sections to leave out.")
    templates: RelativePath | None = Field(
        default=None, description="A folder whose files replace ours of the same name."
    )


class ComputeConfig(Section):
    jobs: Auto | Annotated[int, Field(ge=1, le=256)] = Field(default="auto", description="Worker processes.")
    dask_scheduler: str | None = Field(default=None, description="The address of a Dask scheduler to work on instead.")


class Config(Section):
    """One audit."""

    title: Name | None = Field(default=None, description="The report's title; by default made from the data's name.")
    seed: int = Field(
        default=42, ge=0, lt=2**32, description="Seeds the split, the folds, the search and every sample."
    )
    data: DataConfig
    split: SplitConfig = SplitConfig()
    model: ModelConfig = ModelConfig()
    cross_validation: CrossValidationConfig = CrossValidationConfig()
    tuning: TuningConfig = TuningConfig()
    suite: SuiteConfig = SuiteConfig()
    test_scores: Literal["all", "final_model", "none"] = Field(
        default="final_model", description="Whose test-set numbers may be shown."
    )
    checks: ChecksConfig = ChecksConfig()
    output: OutputConfig = OutputConfig()
    report: ReportConfig = ReportConfig()
    fail_on: Literal["never", "warning", "critical"] = Field(
        default="never", description="The severity that exits with 1."
    )
    email: EmailConfig | None = None
    compute: ComputeConfig = ComputeConfig()


def json_schema(codes: list[str]) -> dict[str, Any]:
    """For editors. It also allows what the loader fills in: an empty section, and the target of a built-in table."""
    text = json.dumps(Config.model_json_schema())
    schema = json.loads(text.replace('"format": "finding-code"', f'"enum": {json.dumps(codes)}'))
    for key, section in schema["properties"].items():
        if "$ref" in section and key not in schema["required"]:
            section["anyOf"] = [{"$ref": section.pop("$ref")}, {"type": "null"}]
    data = schema["$defs"]["DataConfig"]
    data["anyOf"] = [{"required": data.pop("required")}, {"required": ["builtin"]}]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
