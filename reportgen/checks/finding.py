"""What a check returns. There is no prose here: templates/findings/ words each code."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from reportgen.analyses.inflation import Remedy

Severity = Literal["info", "warning", "critical"]
Status = Literal["passed", "flagged", "muted", "not_assessed", "error"]
Verdict = Literal["pass", "review", "fail", "incomplete"]

RANK: dict[str, int] = {"info": 0, "warning": 1, "critical": 2}


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    columns: tuple[str, ...] = ()
    facts: dict[str, Any] = field(default_factory=dict)
    fix: dict[str, Any] = field(default_factory=dict)
    """Config keys that follow the advice."""
    remedy: Remedy | None = field(default=None, compare=False, repr=False)
    cause: str | None = None
    """The code of a finding that probably explains this one. It is then told as a side note."""
    stands_alone: bool = False
    """Whether its facts rule out the usual causes."""


@dataclass(frozen=True)
class CheckResult:
    code: str
    status: Status
    reason: str | None = None
    """A key of templates/checks.j2 if not assessed, the user's words if muted, the fault if it crashed."""


def warn_if(matters: bool | np.bool_) -> Severity:
    return "warning" if matters else "info"
