import numpy as np

from tests.checks.helpers import judge, skipped, the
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
