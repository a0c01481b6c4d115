"""What holds for the findings as a whole: quiet, honest estimates, causes, muting and crashes."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from reportgen import InputError
from reportgen.analyses.past import Past
from reportgen.checks.catalogue import CHECKS
from reportgen.report.wording import TEMPLATES
from tests.checks.helpers import check, crashing, noise, passed, the, two_files
from tests.report.reading import content_of
from tests.tables import TASKS, audit, findings, table

LACKING = {"no_subgroups", "no_identifier", "no_time", "no_tuning", "no_scores", "model_is_refitted"}
"""What the clean audits really lack, which alone may keep a check from being assessed."""
LACKING_IN_CLASSES, LACKING_IN_NUMBERS = {"has_classes"}, {"no_classes", "no_probabilities"}


def test_every_code_has_one_check_and_its_words():
    assert {cause for one in CHECKS.values() for cause in one.explained_by + one.explained_in_column_by} <= {*CHECKS}
    assert sorted(path.stem for path in (TEMPLATES / "findings").iterdir()) == sorted(CHECKS)


@pytest.mark.parametrize("task", TASKS)
def test_every_check_stays_quiet_on_a_clean_table(clean, task):
    assert clean[task].verdict == "pass" and not clean[task].findings
    results = content_of(clean[task]).checks
    assert [one.code for one in results] == list(CHECKS)
    assert {one.status for one in results if CHECKS[one.code].judges is Past} == {"not_assessed"}
    others = {(one.status, one.reason) for one in results if CHECKS[one.code].judges is not Past}
    lacking = LACKING | (LACKING_IN_NUMBERS if task == "regression" else LACKING_IN_CLASSES)
    assert others == {("passed", None), *(("not_assessed", reason) for reason in lacking)}


def leaking():
    return table().assign(later=lambda f: (f.y == "yes") + 0.05 * noise(600))


def test_gaps_that_leak_are_told_once():
    report = audit(table().assign(boat=lambda f: pd.Series(noise(600)).where(f.y == "yes")))
    assert [one.code for one in report.findings] == ["target-leak"]


def test_a_new_spelling_is_told_once(tmp_path):
    frame = table()
    frame["region"] = frame.region.str[0]
    frame.loc[450:, "region"] = frame.region.str.upper()
    report = audit(**two_files(frame, tmp_path, 150))
    assert [one.code for one in report.findings if one.severity != "info"] == ["spelling-variants"]


def test_a_cause_in_one_column_hides_nothing_in_another():
    frame = leaking()
    frame.loc[:299, "d"], frame.loc[:47, "e"] = np.nan, -999
    urgent = [one.code for one in audit(frame).findings if one.severity != "info"]
    assert urgent == ["target-leak", "disguised-missing", "missing-values"]


def test_muting_a_code():
    report = audit(leaking(), checks={"mute": [{"code": "target-leak", "reason": "Known at intake."}]})
    assert check(report, "target-leak") == ("muted", "Known at intake.")
    assert report.verdict == "pass" and report.to_dict()["model"]["honest"] is None


def test_muting_a_column():
    frame = table()
    frame.loc[:47, ["d", "e"]] = [-999, 999]
    mute = {"code": "disguised-missing", "columns": ["d"], "reason": "A real reading."}
    report = audit(frame, checks={"mute": [mute]})
    assert the(report, "disguised-missing").columns == ["e"]
    assert check(report, "disguised-missing") == ("flagged", "A real reading.")
    report = audit(frame, checks={"mute": [mute | {"columns": ["d", "e"]}]})
    assert check(report, "disguised-missing")[0] == "muted" and not findings(report, "disguised-missing")


def test_a_threshold_moves_a_severity():
    frame = table(rows=200)
    frame.loc[:39, "e"] = np.nan
    assert the(audit(frame, checks={"thresholds": {"missing_share": 0.1}}), "missing-values").severity == "warning"


@pytest.mark.parametrize("code", ["outliers", "weak-segment"])
def test_a_crash_spoils_only_its_own_check(monkeypatch, code):
    monkeypatch.setitem(CHECKS, code, crashing(code))
    report = audit(leaking())
    document = report.to_dict()
    assert report.verdict == "incomplete" and "a value from the data" not in json.dumps(document)
    assert [entry["code"] for entry in document["checks"] if entry["status"] == "error"] == [code]
    assert "ValueError" in check(report, code)[1]
    assert the(report, "target-leak").severity == "critical" and passed(report, "no-signal")


def test_an_unknown_code_is_refused_with_its_line(tmp_path):
    (tmp_path / "a.yaml").write_text("data: {builtin: wine}\nchecks:\n  mute:\n    - outliers\n    - target-leek\n")
    with pytest.raises(InputError, match=r"line 5: 'target-leek' .* Did you mean 'target-leak'"):
        audit(None, None, config=tmp_path / "a.yaml")


def test_the_l1_models_own_faults_do_not_decide_another_models_verdict():
    stopped_early = {"model": {"learning_rate": 0.01, "epochs": 5}}
    assert audit(table(), **stopped_early).verdict == "review"
    report = audit(table(), estimator=LogisticRegression(), **stopped_early)
    assert report.verdict == "pass" and check(report, "not-converged")[0] == "not_assessed"
