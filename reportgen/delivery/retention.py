"""Deleting old runs, when the user has asked for it."""

from pathlib import Path

from reportgen.delivery.mail.ledger import Ledger
from reportgen.history.brief import briefs_of
from reportgen.history.runs import RECORD, REPORTS, Record, Runs


def retire_old_runs(runs: Runs, series: str, keep: int, bin_folder: Path) -> None:
    """Move all but the last `keep` runs of a series to `bin_folder`.

    A move is one step where a deletion is many, so a kill cannot leave half a run in the history.
    """
    records = [record for record in runs.history().records if record.get("series", "") == series]
    old = [record for record in records[:-keep] if _holds_only_our_files(runs.folder / record["run"])]
    if old:
        _save_undelivered_news(runs.folder.parent, series, old)
    for record in old:
        (runs.folder / record["run"]).rename(bin_folder / record["run"])


def _holds_only_our_files(run: Path) -> bool:
    return {path.name for path in run.iterdir()} <= {RECORD, *REPORTS}


def _save_undelivered_news(directory: Path, series: str, records: list[Record]) -> None:
    ledger = Ledger.read(directory)
    if ledger and series in ledger.series:
        ledger.series[series].keep_owed([*briefs_of(records)])
        ledger.write(directory)
