import numpy as np
import pytest

from tests.checks.helpers import follow, noise, passed, the, two_files, visits
from tests.tables import audit, findings, table

NAMES = {
    "text": lambda person: [f"P{one}" for one in person],
    "integer": lambda person: 100 + person,
    "prefix": lambda person: [f"P{one}_{row}" for row, one in enumerate(person)],
}


@pytest.mark.parametrize(("form", "task"), [("text", "binary"), ("integer", "multiclass"), ("prefix", "regression")])
def test_undeclared_groups_are_priced_and_declaring_them_works(form, task):
    frame, person = visits(table(task), 10)
    frame["who"] = NAMES[form](person)
    report = audit(frame)
    finding = the(report, "group-leak", "critical")
    price = finding.facts["inflation"]
    assert finding.columns == ["who"] and "the rows fall into 60 groups" in finding.message
    assert ("the first part of `who`" in finding.title) == (form == "prefix")
    assert price["with_fault"] > 0.9 and price["without_fault"] < 0.7
    assert "recognising the group" in finding.message and passed(report, "target-leak")
    assert passed(follow(finding, frame), "group-leak")


def test_the_entity_is_named_and_not_what_describes_it():
    frame, person = visits(table(), 6)
    frame = frame.assign(town=[f"town {one % 40}" for one in person], height=140 + person * 7 % 53, who=100 + person)
    assert the(audit(frame), "group-leak").columns == ["who"]


def test_a_category_with_an_ordinary_effect_is_no_group():
    shop = np.arange(600) % 30
    frame = table("regression").assign(shop=[f"shop {one}" for one in shop], y=lambda f: f.y + 8 * noise(30)[shop])
    assert passed(audit(frame), "group-leak")


def test_groups_that_only_the_folds_part(tmp_path):
    frame, person = visits(table(), 6)
    frame = frame.assign(who=NAMES["text"](person)).sort_values("who")
    report = audit(**two_files(frame, tmp_path, 120))
    assert the(report, "group-leak").title == "Rows that share `who` fall in different folds"
    assert the(report, "unseen-category").cause == "group-leak"


def test_declared_groups_in_both_files(tmp_path):
    frame, person = visits(table(), 6)
    files = two_files(frame.assign(who=person), tmp_path, 120) | {"group": "who"}
    finding = the(audit(**files), "group-leak", "critical")
    assert "120 of the 120 test rows belong to a group that is also in training" in finding.message
    assert "split by group" in finding.next_step and passed(follow(finding, **files), "group-leak")


def test_shared_groups_that_do_not_inflate_the_score_are_a_warning(tmp_path):
    files = two_files(table().assign(who=np.arange(600) % 100), tmp_path, 120)
    assert "recognising" not in the(audit(**files, group="who"), "group-leak", "warning").message


def test_a_declared_group_inside_a_larger_one():
    frame, person = visits(table(), 12)
    frame = frame.assign(who=NAMES["text"](person), visit=10 * person + np.arange(600) % 6)
    finding = the(audit(frame, group="visit"), "group-leak", "critical")
    assert finding.columns == ["who"] and finding.config["data"] == {"group": "who"}


def test_two_groupings_that_cut_across_each_other():
    rng = np.random.default_rng(0)
    frame, patient, doctor = table("regression", 1200), rng.integers(400, size=1200), rng.integers(40, size=1200)
    for seed, (name, who) in enumerate(zip("abcd", (patient, patient, doctor, doctor), strict=True)):
        frame[name] = noise(400, seed)[who] + 0.01 * noise(1200, seed)
    frame = frame.assign(patient=NAMES["text"](patient), doctor=NAMES["text"](doctor))
    frame["y"] = noise(400, 8)[patient] + noise(40, 9)[doctor] + 0.1 * noise(1200)
    (finding,) = findings(audit(frame, group="patient"), "group-leak")
    assert finding.columns == ["doctor"] and not finding.config and "cut across" in finding.next_step
