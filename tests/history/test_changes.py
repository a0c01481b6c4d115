"""What a run says of the runs before it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reportgen.checks.catalogue import CHECKS
from reportgen.delivery.mail.ledger import Ledger
from reportgen.delivery.store import Store
from reportgen.history.brief import briefs_of
from tests.checks.helpers import crashing
from tests.history.reading import OVER_TIME, alarms, finding, items, news, reason, status
from tests.report.reading import words
from tests.tables import audit, table

STORED = Path(__file__).parent / "stored"
WHOLE = table(rows=1000)
FIRST = WHOLE[:800]


def test_a_first_run_has_no_changes_and_assesses_nothing_over_time(night):
    document = night(FIRST)
    assert document["changes"] is None
    assert {status(document, code) for code in OVER_TIME} == {"not_assessed"}


def test_growth_and_reordering_are_not_news(night):
    night(FIRST)
    for frame in (WHOLE[:850], WHOLE[:900], WHOLE.sample(frac=1, random_state=0)):
        document = night(frame)
        assert document["changes"]["news"] == []
        assert status(document, "data-drift") == status(document, "score-drop") == "passed"


@pytest.mark.parametrize(
    ("spoiled", "code", "column", "sentence"),
    [
        (FIRST.assign(e=(FIRST.y == "yes") + FIRST.e / 50), "target-leak", "e", "`e` gives the outcome away"),
        (FIRST.drop(columns="e"), "schema-change", "e", "`e` has gone from the table"),
        (FIRST.assign(f=FIRST.e.to_numpy()[::-1]), "schema-change", "f", "`f` is new in the table"),
        (FIRST.assign(e=np.where(FIRST.e > 0, "high", "low")), "schema-change", "e", "from number to category"),
        (FIRST.assign(e=FIRST.e + 0.6), "data-drift", "e", "and that has risen to"),
        (FIRST.assign(e=FIRST.e.mask(FIRST.index % 4 == 0)), "data-drift", "e", "`e` was missing in 0% of the rows"),
        (FIRST.assign(plan=FIRST.plan.mask(FIRST.e > 0, "plus")), "data-drift", "plan", "`plan` was “"),
    ],
    ids=["leak", "dropped", "added", "retyped", "moved", "gaps", "levels"],
)
def test_a_fault_is_new_once_stays_flagged_and_is_resolved_when_it_goes(night, spoiled, code, column, sentence):
    night(FIRST)
    appeared, stayed, gone = night(spoiled), night(spoiled), night(FIRST)
    assert (code, column) in news(appeared, "new")
    assert sentence in finding(appeared, code)["message"]
    assert finding(stayed, code)
    assert stayed["changes"]["news"] == []
    assert (code, column) in news(gone, "resolved")
    assert all(one["message"].startswith("Resolved:") for one in gone["changes"]["resolved"])
    assert news(gone, "new") == []


def test_a_lasting_change_becomes_the_new_normal(night):
    small = FIRST[:200]
    night(small)
    nights = [night(small.drop(columns="e")) for _ in range(9)]
    assert [bool(finding(document, "schema-change")) for document in nights] == [True] * 7 + [False] * 2
    assert (news(nights[7], "resolved"), news(nights[7], "accepted")) == ([], [("schema-change", "e")])


def test_drift_in_the_added_rows_is_not_hidden_by_the_old_ones(night):
    night(FIRST)
    added = WHOLE[800:850]
    document = night(pd.concat([FIRST, added.assign(e=added.e + 2)]))
    assert news(document, "new") == [("data-drift", "e")]
    assert "in the last 50 rows added" in finding(document, "data-drift")["message"]


def test_a_rerun_does_not_resolve_drift_in_the_last_batch(night):
    night(FIRST)
    grown = pd.concat([FIRST, WHOLE[800:850].assign(e=WHOLE.e[800:850] + 2)])
    assert finding(night(grown), "data-drift")
    assert night(grown)["changes"]["news"] == []


def test_a_column_that_has_since_become_sensitive_is_not_quoted_from_the_history(night):
    night(FIRST)
    assert "plus" not in json.dumps(night(FIRST.assign(plan=FIRST.plan.mask(FIRST.e > 0, "plus")), sensitive=["plan"]))


def test_a_crashed_check_neither_resolves_its_finding_nor_makes_it_new_again(night, monkeypatch):
    gappy = FIRST.assign(e=FIRST.e.mask(FIRST.index % 2 == 0))
    night(gappy)
    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="ValueError"):
        patch.setitem(CHECKS, "missing-values", crashing("missing-values"))
        assert news(night(gappy), "resolved") == []
    assert news(night(gappy), "new") == []


def test_a_real_drop_in_score_is_told(night):
    before = night(FIRST)["model"]["cv"]["roc_auc"]["value"]
    shuffled = np.random.default_rng(0).permutation(FIRST.y)
    document = night(FIRST.assign(y=FIRST.y.where(FIRST.index % 2 == 0, shuffled)))
    assert ("score-drop",) in news(document, "new")
    assert f"against a usual {before:.3f}" in finding(document, "score-drop")["message"]
    assert document["changes"]["score"]["moved"]


def test_following_the_advice_starts_a_new_baseline_for_the_score(night):
    strong = FIRST.assign(calls=np.random.default_rng(0).poisson(0.4 + 3 * (FIRST.y == "yes")))
    before = night(strong)["model"]["cv"]["roc_auc"]["value"]
    first, second = (night(strong, drop=["calls"]) for _ in range(2))
    assert first["model"]["cv"]["roc_auc"]["value"] < before - 0.1
    assert alarms(first) == alarms(second) == set()
    assert (first["changes"]["score"]["moved"], first["changes"]["score"]["new_baseline"]) == (False, "config")
    assert (status(first, "score-drop"), status(second, "score-drop")) == ("not_assessed", "passed")
    assert f"was {before:.3f}" not in words(night.report.to_html())


def test_settings_that_leave_the_score_alone_keep_its_baseline(night):
    night(FIRST)
    document = night(FIRST, sensitive=["e"], max_age_days=30, report={"author": "Risk"}, checks={"mute": ["outliers"]})
    assert document["changes"]["score"]["new_baseline"] is None


@pytest.mark.parametrize(
    ("frame", "settings", "code"),
    [
        (FIRST.assign(e=FIRST.e.mask(FIRST.index % 4 == 0, -999)), {"missing": {"e": [-999]}}, "data-drift"),
        (FIRST.assign(e=FIRST.index % 5), {"types": {"e": "category"}}, "schema-change"),
        (pd.concat([FIRST, *[FIRST[FIRST.e > 1]] * 4]), {"deduplicate": True}, "data-drift"),
    ],
    ids=["missing", "types", "deduplicate"],
)
def test_reading_a_column_in_another_way_is_no_change_of_the_data(night, frame, settings, code):
    night(frame)
    first, second = night(frame, **settings), night(frame, **settings)
    assert alarms(first) == alarms(second) == set()
    assert "config" in reason(first, code)
    assert (status(second, code), reason(second, code)) == ("passed", "")


def test_a_column_that_is_set_aside_is_still_watched_and_dropping_it_moves_nothing(night):
    leaky = FIRST.assign(later=(FIRST.y == "yes") + FIRST.e.to_numpy()[::-1] / 50)
    assert night(leaky)["set_aside"]
    assert list(items(night(leaky.assign(later=100 * leaky.later)), "data-drift")) == ["later"]
    followed = night(leaky, drop=["later"])
    assert alarms(followed) == set()
    assert ("target-leak", "later") in news(followed, "resolved")
    assert not followed["changes"]["holdout_redrawn"]


def test_many_configurations_wear_out_a_test_set_and_hiding_its_scores_helps(night):
    small = FIRST[:200]
    assert not any(finding(night(small, model={"alpha": 0.01}), "holdout-reuse") for _ in range(6))
    worn = [finding(night(small, model={"alpha": step / 1000}), "holdout-reuse") for step in range(1, 6)]
    assert [bool(one) for one in worn] == [False] * 4 + [True]
    assert not finding(night(small, **worn[-1]["config"]), "holdout-reuse")
    assert not finding(night(small, seed=1), "holdout-reuse")


def test_a_redrawn_holdout_is_told_and_an_id_prevents_it(night):
    named = FIRST.assign(key=[f"K{number}" for number in FIRST.index])
    night(named, id="key")
    assert not night(named, id="key", drop=["e"])["changes"]["holdout_redrawn"]
    night(named)
    assert "drawn anew" in night(named, drop=["e"])["changes"]["news"][0]


def test_another_target_or_table_is_not_compared(night, tmp_path):
    night(FIRST)
    assert night(FIRST, "plan")["changes"] is None
    assert night(table(seed=1).add_prefix("x").rename(columns={"xy": "y"}))["changes"] is None
    for name in ("sales.csv", "stock.csv", "sales-2024-01-01.csv", "sales-2024-01-02.csv"):
        FIRST[:200].to_csv(tmp_path / name, index=False)
        assert (night(tmp_path / name)["changes"] is not None) == name.endswith("02.csv")


def test_a_muted_finding_is_not_called_resolved(night):
    gappy = FIRST.assign(e=FIRST.e.mask(FIRST.index % 2 == 0))
    assert finding(night(gappy), "missing-values")["severity"] == "warning"
    assert news(night(gappy, checks={"mute": ["missing-values"]}), "resolved") == []
    both = gappy.assign(d=gappy.d.mask(gappy.index % 2 == 1))
    night(both)
    assert news(night(both, checks={"mute": [{"code": "missing-values", "columns": ["d"]}]}), "resolved") == []


@pytest.mark.parametrize("damage", ["{", '{"format_version": 1, "rows": "many"}'])
def test_a_damaged_record_is_named_and_skipped(night, tmp_path, damage):
    night(FIRST[:300])
    night(FIRST[:320])
    record = max(tmp_path.glob("runs/*/record.json"))
    record.write_text(damage)
    with pytest.warns(UserWarning, match=record.parent.name):
        document = night(FIRST[:340])
    assert document["changes"]["rows"] == {"before": 300, "now": 340}
    assert document["damaged_history"] == [f"runs/{record.parent.name}/record.json"]


@pytest.mark.parametrize("version", sorted(path.name for path in STORED.iterdir()))
def test_a_history_of_each_released_format_opens_whole(tmp_path, version):
    """Each holds three nights of `table()`: as it is, without `e`, and with `d` raised by 1. Two were mailed."""
    shutil.copytree(STORED / version, tmp_path, dirs_exist_ok=True)
    assert [bool(brief.news) for brief in briefs_of(Store(tmp_path).history().records)] == [False, True, True]
    (account,) = Ledger.read(tmp_path).series.values()
    assert set(account.delivered.values()) == {sorted((tmp_path / "runs").iterdir())[1].name}
    report = audit(table().assign(c=table().c + 1))
    report.write(tmp_path, ["html"])
    document = report.to_dict()
    assert document["damaged_history"] == []
    assert news(document, "new") == [("data-drift", "c")]
    assert news(document, "resolved") == [("data-drift", "d")]
    assert "There have been 4 runs since" in words((tmp_path / "report.html").read_text())
