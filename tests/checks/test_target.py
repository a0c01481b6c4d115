import numpy as np
import pytest

from tests.checks.helpers import follow, judge, noise, skipped, the
from tests.tables import audit, table


def capped():
    frame = table("regression")
    return frame.assign(y=frame.y.clip(upper=75))


def test_a_pile_at_a_limit_is_a_warning_without_lines():
    (finding,) = judge("capped-target", capped())
    assert (finding.severity, finding.columns, finding.fix) == ("warning", ("y",), {})
    assert [(cap.end, cap.value) for cap in finding.facts.caps] == [("top", 75)]
    assert not judge("capped-target", table("regression"))


def test_a_missing_value_code_is_no_cap():
    frame = table("regression")
    frame.loc[:39, "y"] = 9999
    assert not judge("capped-target", frame)


def long_tailed(spread):
    frame = table("regression", rows=1500)
    return frame.assign(y=np.exp(6 + spread * (frame.a - 0.7 * frame.b + 0.3 * noise(1500))).round(2))


@pytest.mark.parametrize(("spread", "severity"), [(0.5, "info"), (1.3, "warning")])
def test_a_long_tail_is_a_warning_only_where_the_fit_is_poor(spread, severity):
    (finding,) = judge("skewed-target", long_tailed(spread))
    assert (finding.severity, finding.fix) == (severity, {"data": {"target_transform": "log"}})
    assert not judge("skewed-target", table("regression"))


def test_the_lines_for_a_long_tail_lift_the_fit():
    frame = long_tailed(1.3)
    before = audit(frame)
    finding = the(before, "skewed-target")
    after = follow(finding, frame)
    plain, logged = (report.to_dict()["model"]["cv"]["r2"]["value"] for report in (before, after))
    assert logged > plain + 0.2 and "already fitted" in skipped(after, "skewed-target")
    assert f"with R² {finding.facts['plain']['r2']:.3f}" in finding.message


def test_a_stray_class_is_rare_and_no_imbalance():
    frame = table().assign(y=lambda frame: np.where(frame.y == "yes", 1, 2))
    frame.loc[0, "y"] = 0
    assert not judge("class-imbalance", frame)
    (finding,) = judge("rare-class", frame)
    assert [one.label for one in finding.facts.classes] == ["0"] and not finding.fix


def test_the_wording_of_a_cap(clean):
    finding = the(audit(capped()), "capped-target")
    rows = finding.facts["caps"][0]["rows"]
    assert finding.title == "`y` piles up at 75" and f"{rows} training rows" in finding.message
    assert "its highest value, 75" in finding.message
    assert skipped(clean["binary"], "capped-target") == "The target is not a quantity."
