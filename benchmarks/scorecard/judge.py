"""Audit one case, and say what came of it."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import reportgen
from benchmarks.scorecard.cases import CLEAN, KINDS, Case
from benchmarks.scorecard.faults.kind import Kind
from benchmarks.scorecard.table import TARGET
from reportgen.api import ReportedFinding
from reportgen.errors import InputError


@dataclass(frozen=True)
class Result:
    case: Case
    shape: str
    found: bool
    alarms: list[str]
    """The codes at `warning` or above, "incomplete" if anything crashed, or "refused"."""


def judge(case: Case, settings: dict[str, Any]) -> Result:
    table, columns = case.build()
    shape = f"{table.style}, {table.task}, {len(table)} x {table.frame.shape[1]}"
    with tempfile.TemporaryDirectory() as folder:
        path, own_settings = table.write(Path(folder))
        try:
            report = reportgen.audit(path, TARGET, jobs=1, **(settings | own_settings))
        except InputError:
            return Result(case, shape, False, ["refused"])
    alarms = {finding.code for finding in report.findings if finding.severity != "info"}
    alarms |= {report.verdict} & {"incomplete"}
    found = case.kind != CLEAN and is_found(KINDS[case.kind], columns, report.findings)
    return Result(case, shape, found, sorted(alarms))


def is_found(kind: Kind, columns: list[str], findings: list[ReportedFinding]) -> bool:
    told = [one for one in findings if one.code == kind.code and (kind.note_only or one.severity != "info")]
    named = [any(name in one.columns for one in told) for name in columns]
    return bool(told) and (any(named) if kind.any_column else all(named))
