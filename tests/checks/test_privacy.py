"""Reports get emailed, so findings give counts where a value could point to a person."""

import json
import re

import numpy as np
import pytest

from tests.checks.helpers import noise, the, two_files, visits
from tests.tables import audit, table


def told(report):
    return json.dumps(report.to_dict()["findings"], ensure_ascii=False).lower()


def test_numbers_of_a_sensitive_column(tmp_path):
    frame = table().assign(salary=(70_000 + 500 * noise(600)).round())
    frame.loc[450:, "salary"] += 800
    frame.loc[:39, "salary"], frame.loc[40, "salary"] = -7777, 98_765_432
    report = audit(**two_files(frame, tmp_path, 150), sensitive=["salary"])
    assert "`salary` is one odd value in 40 rows" in the(report, "disguised-missing").message
    assert "`salary` has 1 such value." in the(report, "outliers").message
    assert the(report, "feature-shift").facts["items"][0]["quantiles"] is None
    assert not [value for value in ("7777", "98765432", "98,765,432", "70,") if value in told(report)]


@pytest.mark.parametrize("sensitive", [[], ["faith"]])
def test_levels_of_a_sensitive_column(tmp_path, sensitive):
    frame = table().assign(faith=np.tile(["zzz", "Zzz", "quill"], 200), plan="basic")
    frame.loc[500:, "faith"] = "umber"
    report = audit(**two_files(frame, tmp_path, 150), sensitive=sensitive)
    assert {"spelling-variants", "unseen-category", "feature-shift"} <= {one.code for one in report.findings}
    assert any(level in told(report) for level in ("zzz", "quill", "umber”")) == (not sensitive)


def test_identifiers_free_text_and_rare_levels(tmp_path):
    frame = table()
    frame["customer_id"] = [f"ZQ{rank:04.0f}" for rank in frame.y.rank(method="first")]
    frame["remark"] = [f"zq rang about order {n} and left a message" for n in range(600)]
    frame.loc[594:, "region"], frame.loc[:3, "plan"] = "zq island", ["Zq", "ZQ", "Zq", "Zq"]
    report = audit(**two_files(frame, tmp_path, 150))
    expected = {"identifier-leak", "identifier-column", "unseen-category", "spelling-variants"}
    assert expected <= {one.code for one in report.findings} and "zq" not in told(report)


@pytest.mark.parametrize("name", ["zq{}".format, lambda person: 86_400 + person])
def test_a_suspected_group(tmp_path, name):
    frame, person = visits(table(), 20)
    frame = frame.assign(who=[name(one) for one in person]).sort_values("who")
    report = audit(**two_files(frame, tmp_path, 120))
    assert the(report, "group-leak").columns == ["who"]
    assert not re.search(r"zq|\b86,?4\d\d\b", json.dumps(report.to_dict()))
