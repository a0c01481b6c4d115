"""Page one in brief: the part of a run's record that an email is made from."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ValidationError

from reportgen.history.runs import Record


class Score(BaseModel):
    label: str
    value: str
    note: str


class Step(BaseModel):
    severity: Literal["critical", "warning", "info"]
    title: str
    next_step: str


class RunNews(BaseModel):
    """What is still worth telling about a run once there is a later one."""

    run: str = ""
    """The name of its folder, once it is stored."""
    created: datetime
    verdict: Literal["pass", "review", "fail", "incomplete"]
    verdict_label: str
    first_run: bool
    news: list[str]
    headlines: list[str] = []
    """The same news in concrete words, a line each, the most urgent first. Release 0.1.0 stored none."""


class Brief(RunNews):
    title: str
    dataset: str
    verdict_sentence: str
    about: str
    scores: list[Score]
    caveat: str | None
    in_counts: str | None
    steps: list[Step]
    data_age: str | None = None
    muted: list[str] = []


def briefs_of(records: list[Record]) -> list[Brief]:
    """The briefs of these records, without those that are damaged."""
    briefs = []
    for record in records:
        try:
            briefs.append(Brief.model_validate({**record["brief"], "run": record["run"]}))
        except (KeyError, TypeError, ValidationError):
            continue
    return briefs
