"""Page one in brief: the part of a run's record that an email is made from."""

import re
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ValidationError

from reportgen.config.private_text import is_private
from reportgen.config.repeat import NOT_SHOWN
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
    withheld: list[str] = []
    """The sensitive and personal columns."""
    classes_withheld: bool = False

    def screened(self, earlier: RunNews, by_first_release: bool) -> RunNews:
        """An earlier run's news, without the values that this run withholds and that one may have quoted."""
        no_quotes = self.classes_withheld or by_first_release  # which quoted personal values too
        lines = {
            key: [self._screened(line, no_quotes) for line in getattr(earlier, key)] for key in ("news", "headlines")
        }
        return earlier.model_copy(update=lines)

    def _screened(self, line: str, no_quotes: bool) -> str:
        for column in self.withheld:
            before, name, after = line.partition(f"`{column}`")
            if re.search(r"[“\d]", after):
                return f"{before}{name} {NOT_SHOWN}."
        return re.sub("“.*”", lambda quote: NOT_SHOWN if no_quotes or is_private(quote[0]) else quote[0], line)


def briefs_of(records: list[Record]) -> list[Brief]:
    """The briefs of these records, without those that are damaged."""
    briefs = []
    for record in records:
        try:
            briefs.append(Brief.model_validate({**record["brief"], "run": record["run"]}))
        except (KeyError, TypeError, ValidationError):
            continue
    return briefs
