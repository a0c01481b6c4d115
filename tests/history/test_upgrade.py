"""A history that release 0.1.0 wrote, continued by today's code."""

import json
import shutil
from datetime import datetime
from pathlib import Path

import pytest

from reportgen.history import settings, snapshot
from tests.history.reading import alarms, finding, items, news, reason, status
from tests.history.sloppy import RELEASED_RUNS, sloppy
from tests.report.reading import words

RELEASED = Path(__file__).parent / "released"
LAST_RECORD = json.loads(max(RELEASED.glob("runs/*/record.json")).read_text())
ROWS, CONFIG = RELEASED_RUNS[-1]
TONIGHT = sloppy(ROWS + 20)


@pytest.fixture
def upgraded(night):
    shutil.copytree(RELEASED, night.folder, dirs_exist_ok=True)
    night.today = datetime.fromisoformat(LAST_RECORD["created"])
    return lambda frame, **more: night(night.exported(frame), **CONFIG | more)


def test_an_upgrade_is_no_change_of_the_data(upgraded, night):
    first = upgraded(TONIGHT)
    retyped = {name for name, kind in night.record["kinds"].items() if kind != LAST_RECORD["kinds"][name]}
    assert retyped >= {"jobid", "Wait", "Cover"}
    assert night.record["setup"] != LAST_RECORD["setup"]
    changes = first["changes"]
    assert (alarms(first), changes["new"], changes["resolved"], changes["holdout_redrawn"]) == (set(), [], [], False)
    assert (changes["score"]["moved"], changes["score"]["new_baseline"]) == (False, "upgrade")
    assert ("spelling-variants", "Plan") in news(first, "withdrawn")
    assert news(first, "since_upgrade") == [("spelling-variants", "Sex")]
    assert [line.startswith("Found since the upgrade") for line in changes["news"]] == [True]
    assert "`Wait`" in reason(first, "schema-change") and "`Cover`" in reason(first, "data-drift")
    assert "another version of reportgen" in words(night.report.to_html())
    second = upgraded(sloppy(ROWS + 40))
    assert (alarms(second), second["changes"]["news"], status(second, "score-drop")) == (set(), [], "passed")


def test_following_the_advice_just_after_an_upgrade(upgraded):
    upgraded(TONIGHT)
    assert "data-drift" not in alarms(upgraded(TONIGHT, unify=["Sex"]))


@pytest.mark.parametrize(
    ("broken", "told"),
    [
        (TONIGHT[:200], ("row-loss",)),
        (TONIGHT.drop(columns="Region"), ("schema-change", "Region")),
        (TONIGHT.rename(columns={"Balance": "Owed"}), ("schema-change", "Owed", "Balance")),
        (TONIGHT.assign(Balance=TONIGHT.Plan), ("schema-change", "Balance")),
        (TONIGHT.assign(Plan=TONIGHT.Plan.mask(TONIGHT.Balance > 4500, "Basic")), ("data-drift", "Plan")),
        (TONIGHT.assign(Balance=(TONIGHT.y == "yes") + TONIGHT.Balance / 1e5), ("target-leak", "Balance")),
    ],
    ids=["rows", "dropped", "renamed", "retyped", "levels", "leak"],
)
def test_a_real_fault_on_the_night_of_the_upgrade_is_still_new(upgraded, broken, told):
    assert told in news(upgraded(broken), "new")


def test_what_the_release_stored_and_is_now_withheld_is_not_quoted(upgraded, night):
    names, balance = LAST_RECORD["summaries"]["Patient name"]["levels"], LAST_RECORD["summaries"]["Balance"]
    crowded = TONIGHT["Patient name"].mask(TONIGHT.index % 2 == 0, names[0])
    document = upgraded(TONIGHT.assign(**{"Patient name": crowded, "Balance": TONIGHT.Balance + 700}))
    drifts = items(document, "data-drift")
    assert set(drifts) == {"Patient name", "Balance"}
    assert not {drifts["Balance"]["cut"], *drifts["Balance"]["medians"]} & {balance["median"], *balance["cuts"]}
    told = json.dumps([document, night.record]) + night.report.to_html()
    assert [name for name in names if name in told] == []


def test_an_upgrade_that_names_a_config_anew_is_not_one_more_configuration(night, monkeypatch):
    limit = {"checks": {"thresholds": {"holdout_configs": 2}}}
    for alpha in (0.01, 0.02):
        night(TONIGHT, model={"alpha": alpha}, **limit)
    monkeypatch.setattr(snapshot, "version", lambda package: "99.0")
    monkeypatch.setattr(settings, "_SHAPING_SECTIONS", {"model"})
    document = night(TONIGHT, model={"alpha": 0.02}, **limit)
    assert (document["changes"]["score"]["new_baseline"], document["changes"]["news"]) == ("upgrade", [])
    assert finding(night(TONIGHT, model={"alpha": 0.03}, **limit), "holdout-reuse")["facts"] == {"configurations": 3}
