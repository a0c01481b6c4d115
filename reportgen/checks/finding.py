"""What a check returns. There is no prose here: templates/findings/ words each code."""

from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, SerializeAsAny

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


@dataclass(frozen=True)
class Finding(Generic[AnyFacts]):
    severity: Severity
    facts: AnyFacts
    columns: tuple[str, ...] = ()
    """With `ColumnFacts`, that column by default."""
    fix: dict[str, Any] = field(default_factory=dict)
    """Config keys that follow the advice."""
    stands_alone: bool = False
    """Whether its facts rule out the usual causes."""
    code: str = ""
    """Filled in by its check."""
    cause: str | None = None
    """The code of a finding that probably explains this one. It is then told as a side note."""
    set_aside: bool = False
    """Whether the audit followed its `fix`, so that all else is measured without this fault."""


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
