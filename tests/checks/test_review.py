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
from tests.checks.helpers import check, crashing, follow, noise, passed, the, two_files, visits
from tests.tables import TASKS, audit, findings, table

NEED_MORE = {
    "identifier-leak",
    "time-overlap",
    "tuning-at-bound",
    *(code for code, one in CHECKS.items() if one.needs is Past),
}
NEED_CLASSES = {"class-imbalance", "rare-class", "miscalibration"}


def test_every_code_has_one_check_and_its_words():
    assert {cause for one in CHECKS.values() for cause in one.explained_by + one.explained_in_column_by} <= {*CHECKS}
    assert sorted(path.stem for path in (TEMPLATES / "findings").iterdir()) == sorted(CHECKS)


@pytest.mark.parametrize("task", TASKS)
def test_every_check_stays_quiet_on_a_clean_table(clean, task):
    not_assessed = NEED_MORE | (NEED_CLASSES if task == "regression" else set())
    assert clean[task].verdict == "pass" and not clean[task].findings
    for code in CHECKS:
        assert check(clean[task], code)[0] == ("not_assessed" if code in not_assessed else "passed"), code


def leaking():
    return table().assign(later=lambda f: (f.y == "yes") + 0.05 * noise(600))


def test_page_one_gives_the_score_that_the_advice_leads_to():
    report = audit(leaking())
    document, mended = report.to_dict(), follow(the(report, "target-leak"), leaking()).to_dict()
    honest = document["model"]["honest"]["roc_auc"]["value"]
    assert document["model"]["cv"]["roc_auc"]["value"] > 0.99 and mended["model"]["honest"] is None
    assert honest == pytest.approx(mended["model"]["cv"]["roc_auc"]["value"], abs=0.03)
    summary = document["summary"]
    assert "cannot be trusted" in summary["verdict_sentence"] and "honest estimates" in summary["caveat"]
    assert f"{honest:.3f}" in str(summary["scores"]) and "fault left in: 1.000 (misleading)" in str(summary["scores"])


def test_the_honest_estimate_keeps_groups_together():
    frame, person = visits(table(), 10)
    model = audit(frame.assign(who=[f"P{one}" for one in person])).to_dict()["model"]
    assert model["honest"]["roc_auc"]["value"] < 0.7 < 0.9 < model["cv"]["roc_auc"]["value"]


def test_the_honest_estimate_leaves_out_coded_outcomes():
    frame = table("regression")
    frame.loc[:59, ["y", "e"]] = -200
    model = audit(frame).to_dict()["model"]
    assert model["cv"]["r2"]["value"] > 0.95 and 0.6 < model["honest"]["r2"]["value"] < 0.8


def test_gaps_that_leak_are_told_once():
    frame = table().assign(boat=lambda f: pd.Series(noise(600)).where(f.y == "yes"))
    report = audit(frame)
    assert [one.code for one in report.findings if one.severity != "info"] == ["target-leak"]
    side_note = the(report, "missing-values")
    assert side_note.cause == "target-leak" and "side effect" in side_note.next_step and not side_note.config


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


def test_the_honest_estimate_uses_the_threshold_that_the_costs_call_for():
    frame = table().assign(refund=lambda f: (f.y == "yes") + f.e / 50)
    costs = {"costs": {"false_positive": 1, "false_negative": 10}}
    assert audit(frame).to_dict()["model"]["honest"]["recall"]["value"] < 0.8
    assert audit(frame, model=costs).to_dict()["model"]["honest"]["recall"]["value"] > 0.9


def test_an_unknown_code_is_refused_with_its_line(tmp_path):
    (tmp_path / "a.yaml").write_text("data: {builtin: wine}\nchecks:\n  mute:\n    - outliers\n    - target-leek\n")
    with pytest.raises(InputError, match=r"line 5: 'target-leek' .* Did you mean 'target-leak'"):
        audit(None, None, config=tmp_path / "a.yaml")


def test_the_l1_models_own_faults_do_not_decide_another_models_verdict():
    stopped_early = {"model": {"learning_rate": 0.01, "epochs": 5}}
    assert audit(table(), **stopped_early).verdict == "review"
    report = audit(table(), estimator=LogisticRegression(), **stopped_early)
    assert report.verdict == "pass" and check(report, "not-converged")[0] == "not_assessed"
