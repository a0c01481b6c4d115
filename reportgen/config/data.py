"""The `data` section: where the table is, how to read it, and the roles of its columns."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from reportgen.config.base import Name, Names, OneOrMore, Section
from reportgen.config.locations import Location, SqlSource, TestLocation, Url

ROLE_KEYS = ("target", "time", "group", "id", "weight")
COLUMN_KEYS = (*ROLE_KEYS, "drop", "known", "sensitive", "public", "types", "unify", "keep_case")
"""The keys that name columns. They are matched to the table's names whatever their letter case."""
ALL_COLUMNS = "*"
"""Among markers by column, the key of those that apply to every column."""


class Subgroup(Section):
    column: Name = Field(description="The column whose levels are compared.")
    bins: Annotated[list[float], OneOrMore] | None = Field(
        default=None, min_length=1, description="For numbers, the values at which a new level starts."
    )

    @model_validator(mode="after")
    def _ascending(self) -> Self:
        if self.bins and self.bins != sorted(set(self.bins)):
            raise ValueError("give the `bins` in rising order, each once")
        return self


def _as_subgroup(value: Any) -> Any:
    return {"column": value} if isinstance(value, str | int | float) else value


SubgroupOrName = Annotated[Subgroup, BeforeValidator(_as_subgroup, json_schema_input_type=Subgroup | Name)]


class DataConfig(Section):
    path: Location | None = Field(default=None, description="The table: a file, a folder of parts, a pattern or a URL.")
    sql: SqlSource | None = Field(default=None, description="Instead of `path`: a query to a database.")
    builtin: Literal["breast_cancer", "wine", "diabetes"] | None = Field(
        default=None, description="A table that ships with scikit-learn; its target column is named `target`."
    )
    test_path: TestLocation | None = Field(
        default=None, description="Your own test set; without it the table is split."
    )
    target: Name = Field(description="The column to predict.")
    task: Literal["auto", "binary", "multiclass", "regression"] = Field(
        default="auto", description="The kind of target."
    )
    target_transform: Literal["log"] | None = Field(
        default=None, description="Fit models to the target's logarithm, and report in the target's own unit."
    )
    positive_class: Name = Field(default="auto", description="The class to detect; `auto` takes the rarer one.")
    id: Name | None = Field(default=None, description="The column that names each row.")
    group: Name | None = Field(
        default=None, description="The column that names the person or thing that rows belong to."
    )
    group_pattern: str | None = Field(
        default=None,
        description="A regular expression whose first bracket is the part of `group` that names the group.",
    )
    time: Name | None = Field(default=None, description="The column that says when each row happened.")
    weight: Name | None = Field(default=None, description="The column that says how much each row counts.")
    drop: Names = Field(default=[], description="Columns to leave out.")
    known: Names = Field(default=[], description="Columns that are confirmed to be at hand when a prediction is made.")
    sensitive: Names = Field(default=[], description="Columns whose values appear in no output.")
    public: Names = Field(default=[], description="Columns that only look personal, whose values may be shown.")
    subgroups: Annotated[list[SubgroupOrName], OneOrMore] = Field(
        default=[], description="Columns whose levels are scored apart and compared: names, or `{column, bins}`."
    )
    types: dict[Name, Literal["number", "category", "date", "text", "identifier"]] = Field(
        default={}, description="Overrides of the inferred column types."
    )
    missing: Names | dict[Name, Names] = Field(
        default=[], description="More missing markers, for all columns or by column, where `*` is every column."
    )
    labels: dict[Name, Name] = Field(default={}, description="Target values to rename.")
    unify: Names = Field(
        default=[],
        description="Columns in which short forms (M and Male) and short codes in any case (Aa and aa) are merged.",
    )
    keep_case: Names = Field(default=[], description="Columns in which letter case always tells levels apart.")
    deduplicate: bool = Field(
        default=False, description="Leave out rows that repeat another in every feature and the target."
    )
    max_age_days: float | None = Field(default=None, gt=0, description="Warn if the data is older than this.")
    encoding: str = Field(default="auto", description="The text encoding, such as utf-8, cp1252 or utf-16.")
    header: Literal["auto"] | bool = Field(default="auto", description="Whether the table has a row of column names.")
    columns: Names | None = Field(default=None, description="Names for the columns, in order.")
    skip_lines: int | None = Field(default=None, ge=0, description="How many lines of `path` come before the table.")
    separator: str = Field(default="auto", description="The character between cells, or `tab` or `whitespace`.")
    quote: Literal['"', "'", "none"] = Field(default='"', description="The mark around cells that hold the separator.")
    ragged: Literal["auto", "error", "fill", "skip"] = Field(
        default="auto",
        description="Rows with too few or too many cells: skip a few, stop, fill short ones with gaps, or skip all.",
    )
    decimal: Literal["auto", ".", ","] = Field(default="auto", description="The decimal mark.")
    date_format: str | None = Field(default=None, description="How dates are written, such as %d/%m/%Y.")
    sheet: Name | None = Field(default=None, description="The sheet of a workbook.")

    @property
    def remote_identity(self) -> str | None:
        """What tells one query or URL from another, from night to night. It may be private, so store only its hash."""
        remote = self.sql or self.path
        return remote.lasting_part if isinstance(remote, SqlSource | Url) else None

    def markers_of(self, column: str) -> list[str]:
        """The missing markers for all columns, and then this column's own."""
        if isinstance(self.missing, list):
            return self.missing
        shared = self.missing.get(ALL_COLUMNS, [])
        return shared + [marker for marker in self.missing.get(column, []) if marker not in shared]

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if len(given := [key for key in ("path", "sql", "builtin") if getattr(self, key)]) > 1:
            raise ValueError(f"give either `{given[0]}` or `{given[1]}`, not both")
        if self.group_pattern is not None and not (self.group and _brackets(self.group_pattern)):
            raise ValueError("`group_pattern` needs `group`, and a regular expression with a bracket, such as '^(.+)_'")
        return self


def _brackets(pattern: str) -> int:
    try:
        return re.compile(pattern).groups
    except re.error:
        return 0
