"""report.json against its published JSON Schema."""

import json

import pytest
from jsonschema import Draft202012Validator

from reportgen.report.schema import report_schema
from tests.tables import TASKS, audit, table


@pytest.fixture(scope="module")
def validator():
    Draft202012Validator.check_schema(report_schema())
    return Draft202012Validator(report_schema())


def flawed(task):
    frame = table(task, rows=300).assign(same=1, copy=lambda f: f.y)
    frame.loc[:29, "e"] = -999
    return frame


@pytest.mark.parametrize("task", TASKS)
def test_a_first_and_a_second_run_fit_the_schema(validator, task, tmp_path):
    for frame in (flawed(task), flawed(task).drop(columns="copy").assign(a=lambda f: f.a + 3)):
        audit(frame, tuning={"calls": 2}).write(tmp_path, ["json"])
        document = json.loads((tmp_path / "report.json").read_text())
        validator.validate(document)
    assert document["changes"]["new"] and document["changes"]["resolved"]


def test_facts_of_another_code_do_not_fit(validator):
    document = audit(flawed("binary")).to_dict()
    first, second = document["findings"][:2]
    first["facts"] = second["facts"]
    assert not validator.is_valid(document)
