"""Sources that are too old, or have stopped changing."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from reportgen.analyses.trend.age import change_times
from reportgen.checks.catalogue import CHECKS
from reportgen.config.yaml_text import parse
from reportgen.errors import NotAssessed
from reportgen.history.snapshot import Headline
from tests.history.conftest import MONDAY
from tests.history.reading import finding, news, status
from tests.tables import table

FRAME = table(rows=200)
BLANK = {"series": "", "metric": "", "score": None, "holdout": None, "setup": "", "rows": 1}


def flagged_nights(calendar, keep_runs=1000):
    """In the calendar, which starts on a Monday, x is a night with new content."""
    runs, flagged, days = [], [], calendar.replace(" ", "")
    for day in range(len(days)):
        now = Headline(created=MONDAY + timedelta(days=day), digest=str(days[: day + 1].count("x")), **BLANK)
        now.changes = change_times([*runs, now])
        runs = [*runs, now][-keep_runs:]
        past = SimpleNamespace(now=now, config=SimpleNamespace(data=SimpleNamespace(max_age_days=None)))
        try:
            flagged += [day] * len(list(CHECKS["stale-data"].judge(past)))
        except NotAssessed:
            continue
    return flagged


def dated(days_old):
    return FRAME.assign(day=pd.date_range(end=MONDAY.date() - timedelta(days=days_old), periods=len(FRAME)))


@pytest.mark.parametrize("keep_runs", [1, 1000])
@pytest.mark.parametrize(
    ("calendar", "flagged"),
    [
        ("x...... ....... .......", []),
        ("xx..... ..x.... .......", []),
        ("xxxxx.. xxxxx.. xxxxx.. x", []),
        (".xxxxx. .xxxxx. .xxxxx. .x", []),
        ("xxxxx.. xxxx... .xxxx..", []),
        ("xxxxxxx xxxxx.. ...x", [15, 16]),
        ("xxxxx.. ....... .......", list(range(10, 21))),
        ("x...... " * 4 + "......." * 2 + "..", [43]),
        ("xxx.... ....... " * 4, [*range(20, 28)][2:]),
    ],
    ids=["static", "corrected", "weekdays", "a day behind", "Easter", "daily", "dead", "weekly", "bursts"],
)
def test_which_nights_a_source_has_stopped(calendar, flagged, keep_runs):
    assert flagged_nights(calendar, keep_runs) == flagged


def test_a_source_that_stops_is_told_and_resolved_however_long_it_took(night):
    for rows in range(196, 200):
        night(FRAME[:rows])
    stopped = night(FRAME[:199], days_later=7)
    assert news(stopped, "new") == [("stale-data",)]
    assert night.record["brief"]["headlines"] == ["The data has not changed for 7 days"]
    assert "usually changed every working day" in finding(stopped, "stale-data")["message"]
    assert all(finding(night(FRAME[:199]), "stale-data") for _ in range(7))
    assert news(night(FRAME), "resolved") == [("stale-data",)]


def test_an_old_file_is_a_warning_on_a_first_run_and_only_with_a_limit(night):
    found = finding(night(night.exported(FRAME, days_old=9), max_age_days=2), "stale-data")
    assert (found["severity"], found["facts"]["evidence"]) == ("warning", "file")
    assert found["title"] == "The data is 9 days old"
    assert night(night.file)["verdict"] == "pass"
    assert status(night(night.file, max_age_days=30), "stale-data") == "passed"


def test_a_dead_export_that_is_written_anew_each_night(night):
    def export(seed):
        return night.exported(FRAME.sample(frac=1, random_state=seed).assign(exported=f"night {seed}"))

    nights = [night(export(seed), max_age_days=2.5, output={"keep_runs": 1}) for seed in range(4)]
    assert [status(one, "stale-data") for one in nights] == ["passed"] * 3 + ["flagged"]
    assert finding(nights[-1], "stale-data")["facts"]["evidence"] == "content"
    assert night.record["brief"]["data_age"].startswith("The rows have been the same for 3 days")


def test_a_source_without_a_time_of_its_own_goes_by_its_newest_row(night):
    found = finding(night(dated(9), time="day", max_age_days=2), "stale-data")
    assert (found["severity"], found["facts"]["evidence"], found["facts"]["age_days"]) == ("warning", "newest_row", 9)


def test_a_dead_table_in_a_live_database(night):
    database = night.folder / "warehouse.db"
    with closing(sqlite3.connect(database)) as connection:
        dated(9).to_sql("loans", connection, index=False)
    os.utime(database, (MONDAY.timestamp(),) * 2)
    sql = {"url": f"sqlite:///{database}", "query": "select * from loans"}
    found = finding(night(None, sql=sql, time="day", max_age_days=2), "stale-data")
    assert (found["severity"], found["facts"]["evidence"]) == ("warning", "newest_row")


def test_the_newest_rows_count_before_they_have_an_outcome(night):
    assert status(night(dated(1).assign(y=FRAME.y[:170]), time="day", max_age_days=1), "stale-data") == "passed"


def test_a_hidden_time_is_not_told(night):
    found = finding(night(dated(9), time="day", max_age_days=2, sensitive=["day"]), "stale-data")
    assert (found["facts"]["age_days"], found["title"]) == (None, "The newest row is over 2 days old")


def test_old_rows_in_a_fresh_file_are_a_note(night):
    assert finding(night(night.exported(dated(90)), time="day", max_age_days=2), "stale-data")["severity"] == "info"


def test_an_age_that_nothing_shows_is_not_passed(night):
    assert status(night(FRAME, max_age_days=2), "stale-data") == "not_assessed"


@pytest.mark.skipif(sys.platform != "linux", reason="the recipe runs on Ubuntu")
def test_the_github_recipe_finds_an_old_file_in_a_fresh_checkout(night):
    page = (Path(__file__).parents[2] / "docs" / "nightly.md").read_text()
    steps = parse(re.search(r"(?s)```yaml\n(name: Nightly.*?)```", page)[1], "recipe")["jobs"]["audit"]["steps"]
    commit = "git init -q && git add . && git -c user.name=test -c user.email=test@example.org commit -qm data"
    committed = {"GIT_COMMITTER_DATE": (MONDAY - timedelta(days=9)).isoformat()}
    file = night.exported(FRAME)
    subprocess.run(
        ["bash", "-ec", f"{commit}\n{steps[1]['run']}"], cwd=file.parent, env=os.environ | committed, check=True
    )
    assert steps[0]["with"] == {"fetch-depth": 0}
    assert finding(night(file, max_age_days=2), "stale-data")["title"] == "The data is 9 days old"
