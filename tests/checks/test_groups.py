"""What entities on both sides of a split cost, and identifiers that follow the outcome."""

import numpy as np
import pytest

from tests.checks.helpers import judge, noise, two_files, visits
from tests.tables import table

NAMES = {
    "text": lambda person: [f"P{one}" for one in person],
    "integer": lambda person: 100 + person,
    "prefix": lambda person: [f"P{one}_{row}" for row, one in enumerate(person)],
}


def judge_files(frame, folder, **settings):
    files = two_files(frame, folder, 120)
    return judge("group-leak", None, path=files["data"], test_path=files["test_path"], **settings)


@pytest.mark.parametrize(("form", "task"), [("text", "binary"), ("integer", "multiclass"), ("prefix", "regression")])
def test_undeclared_groups_inflate_the_score_and_declaring_them_works(form, task):
    frame, person = visits(table(task), 10)
    frame["who"] = NAMES[form](person)
    (finding,) = judge("group-leak", frame)
    facts = finding.facts
    assert (finding.severity, finding.columns, facts.groups) == ("critical", ("who",), 60)
    assert facts.prefix == (form == "prefix")
    assert facts.inflation.with_fault > 0.9 and facts.inflation.without_fault < 0.7
    assert judge("target-leak", frame) == judge("group-leak", frame, **finding.fix["data"]) == []


def test_the_entity_is_named_and_not_what_describes_it():
    frame, person = visits(table(), 6)
    frame = frame.assign(team=[f"team {one % 40}" for one in person], pulse=40 + person * 7 % 53, who=100 + person)
    assert [one.columns for one in judge("group-leak", frame)] == [("who",)]


@pytest.mark.parametrize("levels", [30, 200])
def test_a_category_with_an_ordinary_effect_is_no_group(levels):
    level = np.arange(1200) % levels
    frame = table("regression", 1200).assign(k=NAMES["text"](level), y=lambda f: f.y + 20 * noise(levels)[level])
    assert judge("group-leak", frame) == []


@pytest.mark.parametrize(("repeated", "severity"), [(600, "warning"), (150, "info")])
def test_an_entity_whose_outcome_its_features_explain(repeated, severity):
    person = np.where(np.arange(600) < repeated, np.arange(600) // 3, np.arange(600))
    frame = table("regression").assign(a=noise(600)[person] + 0.3 * noise(600, 2), patient=NAMES["text"](person))
    (finding,) = judge("group-leak", frame.assign(y=frame.a + 0.1 * noise(600, 3)))
    assert finding.severity == severity and not finding.facts.inflates


def test_groups_that_only_the_folds_part(tmp_path):
    frame, person = visits(table(), 6)
    (finding,) = judge_files(frame.assign(who=NAMES["text"](person)).sort_values("who"), tmp_path)
    assert finding.severity == "critical" and finding.facts.shared_rows == 0


def test_declared_groups_in_both_files(tmp_path):
    frame, person = visits(table(), 6)
    (finding,) = judge_files(frame.assign(who=person), tmp_path, group="who")
    assert finding.severity == "critical" and finding.facts.declared and finding.facts.shared_rows == 120
    assert finding.fix == {"split": {"method": "group"}, "data": {"test_path": None}}


def test_shared_groups_that_do_not_inflate_the_score_are_a_warning(tmp_path):
    (finding,) = judge_files(table().assign(who=np.arange(600) % 100), tmp_path, group="who")
    assert finding.severity == "warning" and not finding.facts.inflates


def test_a_declared_group_inside_a_larger_one():
    frame, person = visits(table(), 12)
    frame = frame.assign(who=NAMES["text"](person), visit=10 * person + np.arange(600) % 6)
    (finding,) = judge("group-leak", frame, group="visit")
    assert finding.severity == "critical" and finding.fix == {"data": {"group": "who", "drop": ["visit"]}}


def test_groups_that_cut_across_the_declared_ones_have_no_lines_and_are_not_critical():
    rng = np.random.default_rng(0)
    frame, patient, doctor = table("regression", 1200), rng.integers(400, size=1200), rng.integers(40, size=1200)
    for seed, (name, who) in enumerate(zip("abcd", (patient, patient, doctor, doctor), strict=True)):
        frame[name] = noise(400, seed)[who] + 0.01 * noise(1200, seed)
    frame = frame.assign(patient=NAMES["text"](patient), doctor=NAMES["text"](doctor))
    frame["y"] = noise(400, 8)[patient] + noise(40, 9)[doctor] + 0.1 * noise(1200)
    (finding,) = judge("group-leak", frame, group="patient")
    assert (finding.severity, finding.columns, finding.fix) == ("warning", ("doctor",), {})


@pytest.mark.parametrize("declared", [None, "case_id"])
def test_an_identifier_that_follows_the_outcome_is_a_note(declared):
    frame = table("regression")
    (finding,) = judge("identifier-leak", frame.assign(case_id=frame.y.rank(method="first").astype(int)), id=declared)
    assert finding.severity == "info" and finding.facts.score > 0.9


def test_a_row_number_is_harmless():
    assert judge("identifier-leak", table().assign(case_id=range(600))) == []
