"""The config lines of a run's findings: what the report prints as one block, and `reportgen apply` reads back."""

from typing import Any, Literal

from pydantic import BaseModel


class FindingLines(BaseModel):
    code: str
    severity: Literal["critical", "warning", "info"]
    is_remedy: bool
    """Whether they belong in the merged block. The lines of a note, and those that make a choice, do not."""
    config: dict[str, Any]


class RunLines(BaseModel):
    """Stored under `lines` in a run's record. Release 0.1.0 stored none."""

    target: str
    findings: list[FindingLines]
