"""`mail.json`: the last run that each recipient was sent, so that undelivered news is not forgotten."""

import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from reportgen.delivery.files import write_atomically
from reportgen.history.brief import RunNews

LEDGER = "mail.json"
NEVER = ""
"""Stands for the last run of a recipient who has had none; it sorts before every run's name."""
MOST_MISSED = 30
"""How many undelivered runs one message catches up on."""


class Account(BaseModel):
    """What is known of one series."""

    delivered: dict[str, str] = {}
    """For each address, the run up to which nothing is owed."""
    deleted_runs: list[RunNews] = []
    """News that someone was still owed when the retention deleted its run."""

    def keep_owed(self, deleted: list[RunNews]) -> None:
        """Add the news of runs about to be deleted, and forget what everyone has had."""
        everyone_had = min(self.delivered.values(), default=NEVER)
        by_run = {told.run: told for told in [*self.deleted_runs, *deleted]}
        owed = [old for run, old in sorted(by_run.items()) if run > everyone_had and (old.news or old.first_run)]
        self.deleted_runs = owed[-MOST_MISSED:]


class Ledger(BaseModel):
    """Read and written only under the store's lock."""

    format_version: Literal[1]
    series: dict[str, Account] = {}

    @staticmethod
    def read(directory: Path) -> "Ledger | None":
        """None if the file is damaged, not ours, or from a later version."""
        try:
            return Ledger.model_validate(json.loads((directory / LEDGER).read_bytes()))
        except FileNotFoundError:
            return Ledger(format_version=1)
        except (OSError, ValueError, RecursionError):
            return None

    def write(self, directory: Path) -> None:
        write_atomically(directory / LEDGER, json.dumps(self.model_dump(mode="json"), indent=1).encode() + b"\n")
