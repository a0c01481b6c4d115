"""What a check returns. There is no prose here: templates/findings/ words each code."""

from dataclasses import dataclass, field
from typing import Any, Generic, Literal, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, SerializeAsAny

from reportgen.data.dataset import Dataset

Severity = Literal["info", "warning", "critical"]
Status = Literal["passed", "flagged", "muted", "not_assessed", "error"]
Verdict = Literal["pass", "review", "fail", "incomplete"]

RANK: dict[str, int] = {"info": 0, "warning": 1, "critical": 2}


class Facts(BaseModel):
    """The numbers behind a finding. Each code has one subclass, whose fields its wording and report.json both use."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class ColumnFacts(Facts):
    """Findings with such facts are found and muted column by column, and then told together."""

    column: str


AnyFacts = TypeVar("AnyFacts", bound=Facts, covariant=True)


class Items(Facts, Generic[AnyFacts]):
    """The facts of several columns' findings, told together."""

    items: list[SerializeAsAny[AnyFacts]]


@dataclass(frozen=True, eq=False)
class AffectedRows:
    """Positions in the table as read, which hold whatever the audit sets aside. They serve rows.csv alone."""

    rows: np.ndarray
    same_as: np.ndarray
    """For each, the row that it repeats, or -1."""

    @classmethod
    def of(cls, dataset: Dataset, rows: np.ndarray, same_as: np.ndarray | None = None) -> Self:
        """From a mask of the dataset's rows, or positions among them. They are listed in the table's order."""
        chosen = dataset.table_rows[rows]
        order = np.argsort(chosen)
        return cls(chosen[order], np.full(len(order), -1) if same_as is None else dataset.table_rows[same_as[order]])

    @classmethod
    def in_order(cls, table_rows: np.ndarray) -> Self:
        return cls(table_rows, np.full(len(table_rows), -1))


@dataclass(frozen=True)
class Finding(Generic[AnyFacts]):
    severity: Severity
    facts: AnyFacts
    columns: tuple[str, ...] = ()
    """With `ColumnFacts`, that column by default."""
    fix: dict[str, Any] = field(default_factory=dict)
    """Config keys that follow the advice."""
    rows: AffectedRows | None = field(default=None, compare=False, repr=False)
    evidence: Any = field(default=None, compare=False, repr=False)
    """What its figure shows beyond the facts. A function is called with the audit's final `Privacy`, and only if the
    figure is drawn. Once the findings of several columns are merged, this is a list, for the first of them."""
    stands_alone: bool = False
    """Whether its facts rule out the usual causes."""
    code: str = ""
    """Filled in by its check."""
    cause: str | None = None
    """The code of a finding that probably explains this one. It is then told as a side note."""
    set_aside: bool = False
    """Whether the audit followed its `fix`, so that all else is measured without this fault."""
    fix_is_choice: bool = False
    """Whether `fix` is one of several fair answers, or guesses at what only the user knows, such as a cost."""

    @property
    def has_remedy(self) -> bool:
        """Whether `fix` belongs in the block of lines to paste."""
        return bool(self.fix) and self.severity != "info" and not self.fix_is_choice


@dataclass(frozen=True)
class CheckResult:
    code: str
    status: Status
    reason: str | None = None
    """A key of templates/checks.j2 if not assessed, the user's words if muted, the fault if it crashed."""


def warn_if(matters: bool | np.bool_) -> Severity:
    return "warning" if matters else "info"


def dropping(*columns: str) -> dict[str, Any]:
    return {"data": {"drop": list(columns)}}
