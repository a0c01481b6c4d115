"""What the checks add to the time of a whole audit, with its HTML and PDF."""

import tempfile
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

import reportgen
from benchmarks.scorecard.cases import CLEAN, Case
from benchmarks.scorecard.table import TARGET
from reportgen.checks import review


def timing(seed: int, tables: int) -> str:
    _seconds(Case(seed, CLEAN, 0))  # the first audit also pays for imports and fonts
    seconds = [_seconds(Case(seed, CLEAN, number)) for number in range(tables)]
    shares = [checks / (whole - checks) for checks, whole in seconds]
    checks, whole = (sum(part) / tables for part in zip(*seconds, strict=True))
    return (
        f"On {tables} clean tables the checks take {checks:.2f} s of an audit's {whole:.1f} s of CPU. "
        f"They add {checks / (whole - checks):.1%} to the rest, and at most {max(shares):.1%}."
    )


def _seconds(case: Case) -> tuple[float, float]:
    """The CPU time of the checks, and of the whole audit."""
    run_checks, in_checks = review.run_checks, []

    def timed(*inputs: Any, **options: Any) -> dict[str, review.Outcome]:
        start = time.process_time()
        outcomes = run_checks(*inputs, **options)
        in_checks.append(time.process_time() - start)
        return outcomes

    with tempfile.TemporaryDirectory() as folder, patch.object(review, "run_checks", timed):
        path, settings = case.build()[0].write(Path(folder))
        start = time.process_time()
        reportgen.audit(path, TARGET, jobs=1, **settings).write(Path(folder) / "report")
        return sum(in_checks), time.process_time() - start
