"""Different sources never share a history, and one source keeps its own."""

import json
import re
import shutil
from datetime import datetime
from pathlib import Path

import pytest

from reportgen.history.identity import undated
from tests.commands.outputs import report
from tests.tables import audit, table

QUICK = [
    "--target",
    "y",
    "--format",
    "json",
    "--jobs",
    1,
    "--set",
    "tuning.calls=0",
    "--set",
    "suite.algorithms=linear",
]
KEEP_ONE = ["--set", "output.keep_runs=1"]
ROWS = {"uk": 100, "us": 120}


def save(path, rows=100):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    table(rows=rows, seed=rows).to_csv(path, index=False)
    return path


def rows_before(directory):
    changes = report(directory)["changes"]
    return changes and changes["rows"]["before"]


def stored_rows(directory="."):
    return sorted(json.loads(path.read_text())["rows"] for path in Path(directory).rglob("record.json"))


def as_first_released(directory):
    for path in Path(directory).rglob("record.json"):
        record = json.loads(path.read_text())
        path.write_text(json.dumps(record | {"series": record.pop("source")["table"]} | {"source": None}))


@pytest.mark.parametrize(
    "form",
    [
        *("c-%Y-%m-%d.csv", "c_%Y%m%d_%H%M%S.csv", "%Y-%m-%dT%H:%M:%SZ/c.csv", "%d.%m.%Y/c.csv", "%Y/%m/%d/c.csv"),
        *("c_%Y%m.csv", "%Y-%m/c.csv", "c %B %Y.csv", "c%d%b%Y.csv", "%Y-W%W/c.csv", "%Y/c.csv", "c_%m%d%Y.csv"),
        *("year=%Y/month=%m/day=%d/c.csv", "dt=%Y-%m-%d/c.csv", "%Y/%b/c.csv", "c-%s.csv"),
    ],
)
def test_a_date_does_not_tell_sources_apart(form):
    first, second = (f"/data/{moment:{form}}" for moment in (datetime(2023, 12, 31, 2), datetime(2024, 1, 5, 14, 7, 9)))
    assert undated(first) == undated(second)


@pytest.mark.parametrize(
    "form", ["store_200{}.csv", "site{}/c.csv", "{}/c.csv", "c-1000000{}.csv", "2024-01-05/{}.csv"]
)
def test_another_number_does(form):
    assert undated("/data/" + form.format(1)) != undated("/data/" + form.format(2))


@pytest.mark.parametrize("out", [[], ["--out", "out"]])
@pytest.mark.parametrize("upgraded", [False, True])
def test_one_name_in_two_folders(cli, out, upgraded):
    for country, before in [("uk", None), ("us", None), ("uk", 100), ("us", 120)]:
        ran = cli("run", save(f"{country}/customers.csv", ROWS[country]), *QUICK, *KEEP_ONE, *out)
        directory = Path(ran.out.splitlines()[1]).parent
        assert directory.name == ("out" if out else {"uk": "customers", "us": "customers-2"}[country])
        assert rows_before(directory) == before
        if upgraded and stored_rows() == [100]:
            as_first_released(directory)
    assert stored_rows() == [100, 120]


@pytest.mark.parametrize("out", [[], ["--out", "reports"]])
def test_the_order_of_a_batch_does_not_swap_histories(cli, out):
    paths = [save(f"{country}/customers.csv", rows) for country, rows in ROWS.items()]
    for batch in (paths, paths[::-1]):
        assert cli("run", *batch, *QUICK, *out).code == 0
    assert [stored_rows(f"reports/{name}") for name in ("customers", "customers-2")] == [[100, 100], [120, 120]]


def test_two_configs_share_a_directory_and_each_resends_its_own(cli, config, smtp_server, tmp_path):
    server, output = smtp_server(), {"directory": str(tmp_path / "out"), "formats": "json", "keep_runs": 1}
    uk, us = (
        config(f"{country}/audit.yaml", table(rows=rows), output=output, email=server.email_section())
        for country, rows in ROWS.items()
    )
    cli("run", us)
    assert cli("resend", uk).code == 2
    cli("run", uk, us)
    assert (stored_rows(), rows_before("out")) == ([100, 120], 120)
    links = re.findall(r'href="(.*?)"', Path("index.html").read_text(encoding="utf-8"))
    assert [report(Path(link).parent)["dataset"]["rows"] for link in links] == [100, 120]
    cli("resend", uk)
    assert json.loads(server.received[0].attachment.get_content())["dataset"]["rows"] == 100


@pytest.mark.parametrize(
    ("move", "reports_inside"), [(shutil.move, True), (shutil.move, False), (shutil.copytree, True)]
)
@pytest.mark.parametrize("upgraded", [False, True])
def test_a_moved_project_keeps_its_history(cli, config, move, reports_inside, upgraded):
    out = [] if reports_inside else ["--out", "out"]
    cli("run", config("old/audit.yaml", table(rows=100)), *out)
    if upgraded:
        as_first_released(".")
    move("old", "new")
    cli("run", "new/audit.yaml", *out)
    assert rows_before("new/reports/audit" if reports_inside else "out") == 100


def test_dated_folders_are_one_source(cli):
    for day in ("2024-01-31", "2024-02-01"):
        cli("run", save(f"exports/{day}/customers.csv"), *QUICK)
    assert rows_before("reports/customers") == 100


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"title": "UK"}, {"title": "US"}),
        ({}, {"columns": dict(zip("abcde", "vwxuz", strict=True))}),
    ],
)
def test_two_frames_share_a_directory(tmp_path, first, second):
    for rows, settings, before in [(100, first, None), (120, second, None), (101, first, 100)]:
        frame = table(rows=rows).rename(columns=settings.get("columns", {}))
        audit(frame, title=settings.get("title"), output={"keep_runs": 1}).write(tmp_path, ["json"])
        assert rows_before(tmp_path) == before
    assert stored_rows(tmp_path) == [101, 120]
