"""Seven weeks of nightly runs on a growing table, with a planted fault for every check against earlier runs.

python -m benchmarks.nightly [SEED ...]
"""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import numpy as np

import reportgen
from benchmarks.tables import mixed_table
from reportgen.config.loading import from_settings
from reportgen.pipeline import prepare

NIGHTS, FIRST_ROWS, ROWS_A_NIGHT = 49, 2000, 40
FIRST_NIGHT = datetime(2030, 3, 4, 2, tzinfo=UTC)
SETTINGS = {"title": "Customers", "id": "customer", "sensitive": ["size_10"], "suite": {"algorithms": ["linear"]}}
DEAD_FROM, TUNED_FROM, TUNED_NIGHTS = 31, 37, 5


@dataclass(frozen=True)
class Fault:
    code: str
    column: str | None
    nights: range
    plant: Callable = lambda table: table
    delay: int = 0
    """The nights that must pass before it can be known."""
    ending: str = "resolved"

    def among(self, findings):
        return any(one["code"] == self.code and self.column in (None, *one["columns"]) for one in findings)


def rows_on(night):
    return FIRST_ROWS + night * ROWS_A_NIGHT


def leaking(table):
    return table.assign(size_3=(table.outcome == "yes") + table.size_3 / 20)


def mislabelled(table):
    return table.assign(outcome=table.outcome.where(table.index % 2 == 0, table.outcome.to_numpy()[::-1]))


def renamed(table):
    unnamed_by_config = table.columns.drop(["customer", "size_10", "outcome"])
    return table.rename(columns={name: f"v{place}" for place, name in enumerate(unnamed_by_config)})


FAULTS = [
    Fault("target-leak", "size_3", range(3, 5), leaking),
    Fault("schema-change", "size_8", range(7, 9), lambda table: table.drop(columns="size_8")),
    Fault("data-drift", "size_6", range(11, 13), lambda t: t.assign(size_6=t.size_6 + 0.6 * t.size_6.std())),
    Fault("score-drop", None, range(15, 17), mislabelled),
    Fault("row-loss", None, range(19, 21), lambda table: table[: len(table) // 10]),
    Fault("schema-change", "size_1", range(23, 25), renamed),
    Fault("data-drift", "size_10", range(27, 29), lambda table: table.assign(size_10=100 * table.size_10)),
    Fault("stale-data", None, range(DEAD_FROM, DEAD_FROM + 5), lambda table: table[: rows_on(DEAD_FROM - 1)], delay=3),
    # The sixth configuration is the one too many, and the warning ends when the config has stood for seven runs.
    Fault(
        "holdout-reuse", None, range(TUNED_FROM + TUNED_NIGHTS - 1, TUNED_FROM + TUNED_NIGHTS + 6), ending="accepted"
    ),
]


def report_of(night, table, directory):
    changes_of_config = int(np.clip(night - TUNED_FROM + 1, 0, TUNED_NIGHTS))
    with patch("reportgen.pipeline.datetime") as clock:
        clock.now.return_value = FIRST_NIGHT + timedelta(days=night)
        report = reportgen.audit(table, "outcome", tuning={"calls": 10 + changes_of_config}, jobs=1, **SETTINGS)
    report.write(directory, ["json"])
    return report.to_dict()


def held_out(table, **data):
    config = from_settings({"data": {"target": "outcome", **data}}).config
    return set(prepare(config, table).experiment.dataset.test.index)


def most_moved(whole, **data):
    sides = [held_out(whole[: rows_on(night)], **data) for night in range(NIGHTS)]
    kept = [{row for row in rows if row < rows_on(night)} for night, rows in enumerate(sides[1:])]
    return max(len(before ^ after) / len(before) for before, after in zip(sides, kept, strict=False))


def weeks(seed):
    whole = mixed_table(rows_on(NIGHTS), 12, seed=seed)
    whole.insert(0, "customer", [f"C{number:06}" for number in np.random.default_rng(seed).permutation(len(whole))])
    false_news, told, stayed, resolved = [], 0, 0, 0
    with tempfile.TemporaryDirectory() as directory:
        for night in range(NIGHTS):
            fault = next((one for one in FAULTS if night in one.nights), None)
            ended = next((one for one in FAULTS if night == one.nights.stop), None)
            table = whole[: rows_on(night)]
            report = report_of(night, fault.plant(table) if fault else table, directory)
            if (changes := report["changes"]) is None:
                continue
            if fault and night == fault.nights.start + fault.delay:
                told += fault.among(changes["new"])
            elif ended:
                resolved += ended.among(changes[ended.ending])
                false_news += [(night, one["title"]) for one in changes["new"]]
            else:
                false_news += [(night, line) for line in changes["news"]]
            stayed += bool(fault and night == fault.nights[-1] and fault.among(report["findings"]))
    cells = [seed, false_news or 0, *(f"{count} of {len(FAULTS)}" for count in (told, stayed, resolved))]
    cells += [f"{most_moved(whole, **data):.1%}" for data in ({"id": "customer"}, {})]
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main():
    print("| Seed | False news | Told on time | Still flagged | Told as ended | Most moved, with an id | Without |")
    print("|---" * 7 + "|")
    for seed in map(int, sys.argv[1:] or "123"):
        weeks(seed)


if __name__ == "__main__":
    main()
