"""Ways to ask a report about one check, and to follow its advice."""

import re
from dataclasses import replace
from functools import wraps

import numpy as np

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.checks.advice import combined
from reportgen.checks.catalogue import CHECKS
from reportgen.faults import Guard
from reportgen.models.contract import Traits
from reportgen.report.wording import environment, tell
from reportgen.workers import fixed_settings
from tests.data.studies import experiment
from tests.tables import QUICK, audit, findings

NOT_PROSE = re.compile(r"\bnan\b|\binf\b|\bNone\b|\bTrue\b|\bFalse\b|\(s\)|[\[\]{}]|np\.| [,.;]|\.\.|  ")


def the(report, code, severity=None):
    """The one finding with this code. Every finding that a test looks at is also checked for being prose."""
    (finding,) = [one for one in findings(report, code) if severity in (None, one.severity)]
    advice = finding.next_step.split("\n\n")[0]
    assert not NOT_PROSE.search(finding.message), finding.message
    assert not NOT_PROSE.search(advice), advice
    assert finding.message.endswith(".") and advice.endswith(".")
    return finding


def judge(code, frame, **settings):
    """The findings of one check of the data, with typed facts, and without the rest of an audit."""
    guard = Guard()
    with fixed_settings():
        found = CHECKS[code](DataMeasurements(experiment(frame, **settings), guard))
    assert guard.faults == []
    return found


def worded(finding):
    names = {"target": "y", "labels": ("no", "yes"), "model": Traits("l1", "l1")}
    return tell(environment(), finding, 1, voice=environment().get_template("voice.j2").make_module(names), **names)


def crashing(code):
    """The check, with a fault that quotes the data."""

    def crash(measurements):
        raise ValueError("a value from the data")

    return replace(CHECKS[code], judge=wraps(CHECKS[code].judge)(crash))


def check(report, code):
    (entry,) = [entry for entry in report._document["checks"] if entry["code"] == code]
    return entry["status"], entry["reason"]


def passed(report, code):
    return check(report, code) == ("passed", None) and not findings(report, code)


def skipped(report, code):
    """Why the check was not assessed."""
    status, reason = check(report, code)
    assert status == "not_assessed"
    return reason


def follow(finding, data, **settings):
    """The audit again, with the finding's config lines pasted in."""
    assert finding.config
    lines = dict(finding.config)
    lines |= lines.pop("data", {})
    return audit(data, **combined(QUICK | settings, lines))


def two_files(frame, folder, test_rows):
    """The arguments of an audit whose test file is the last rows of the frame."""
    frame[:-test_rows].to_csv(folder / "train.csv", index=False)
    frame[-test_rows:].to_csv(folder / "test.csv", index=False)
    return {"data": folder / "train.csv", "test_path": folder / "test.csv"}


def noise(rows, seed=1):
    return np.random.default_rng(seed).normal(size=rows).round(4)


def days(count):
    return (np.datetime64("2022-01-01") + np.arange(count).astype("timedelta64[D]")).astype(str)


def visits(frame, each, seed=2):
    """Rows that are noisy repeats of fewer people, each with an outcome of their own, and who is who."""
    rng = np.random.default_rng(seed)
    person = rng.permutation(len(frame)) // each
    repeated = frame.iloc[person].reset_index(drop=True)
    repeated[list("abcde")] += rng.normal(0, 0.1, (len(frame), 5)).round(4)
    repeated["y"] = frame.y.to_numpy()[::-1][person]
    return repeated, person
