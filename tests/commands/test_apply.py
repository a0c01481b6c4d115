"""`reportgen apply` adds the last report's lines to a config."""

import json
import stat
import sys
from pathlib import Path

import numpy as np
import pytest
from markupsafe import Markup

from reportgen.config.yaml_text import parse
from tests.commands.outputs import report
from tests.tables import table

CONFIG = """\
# The nightly audit.
data:
  path: table.csv  # exported at two
  target: y
  drop: [d]  # agreed with finance

# Quick, for a test.
tuning: {calls: 0}
suite: {algorithms: [linear]}
output: {formats: [json]}
compute: {jobs: 1}
"""


@pytest.fixture
def faulty(cli):
    """The config of a table with a leak, a code for "missing" and a constant column."""
    frame = table(rows=400).assign(same=1)
    frame["refund"] = np.where(frame.y == "yes", frame.a.abs() + 1, np.nan)
    frame.loc[::9, "e"] = -999
    frame.to_csv("table.csv", index=False)
    path = Path("audit.yaml")
    path.write_text(CONFIG)
    return path


def settings(path):
    return parse(path.read_text(encoding="utf-8-sig"), "config")


def store_lines(config):
    (record,) = Path("reports/audit/runs").glob("*/record.json")
    findings = [{"code": "target-leak", "severity": "critical", "is_remedy": True, "config": config}]
    lines = {"lines": {"target": "y", "findings": findings} if config else None}
    record.write_text(json.dumps(json.loads(record.read_text()) | lines))


def test_it_applies_the_block_that_the_report_prints_and_the_next_run_passes(cli, faulty):
    cli("run", faulty, "--format", "html,json")
    html = Path("reports/audit/report.html").read_text(encoding="utf-8")
    findings = html[html.index('<section id="findings"') :].partition("</section>")[0]
    (block,) = (Markup(piece.partition("</pre>")[0]).unescape() for piece in findings.split("<pre>")[1:])
    assert parse(block, "block") == {"data": {"drop": ["d", "refund"], "missing": {"e": [-999]}}}

    ran = cli("apply", faulty)
    assert ran.code == 0
    changed = "  drop: [d, refund]  # agreed with finance\n  missing: {e: [-999]}\n"
    assert faulty.read_text() == CONFIG.replace("  drop: [d]  # agreed with finance\n", changed)
    assert "+  missing: {e: [-999]}" in ran.out
    assert "Left for you to decide: constant-column" in ran.out
    assert "has these lines already" in cli("apply", faulty).out
    cli("run", faulty)
    assert report()["verdict"] == "pass"


def test_a_config_from_init_keeps_every_line(cli, faulty):
    cli("init", "table.csv", "--target", "y", "--set", "tuning.calls=0", "--set", "suite.algorithms=linear")
    before = Path("table.yaml").read_text().splitlines()
    cli("run", "table.yaml", "--format", "json", "--jobs", 1)
    assert cli("apply", "table.yaml").code == 0
    added = ["  drop: [refund]", "  missing: {e: [-999]}"]
    last_key = next(place for place, line in enumerate(before, 1) if "positive_class" in line)
    assert Path("table.yaml").read_text().splitlines() == [*before[:last_key], *added, *before[last_key:]]


def test_the_user_can_look_first_and_choose_among_the_findings(cli, faulty):
    cli("run", faulty)
    assert "+  drop: [d, refund]" in cli("apply", faulty, "--dry-run").out
    assert "Did you mean 'target-leak'" in cli("apply", faulty, "--skip", "target-leek").err
    assert faulty.read_text() == CONFIG
    cli("apply", faulty, "--skip", "target-leak", "--include", "constant-column")
    assert settings(faulty)["data"]["drop"] == ["d", "same"]


def test_costs_are_a_choice_and_are_never_applied_unasked(cli, faulty):
    frame = table(rows=3000)
    frame.assign(y=np.where(frame.a + frame.d > 2.7, "yes", "no")).to_csv("table.csv", index=False)
    cli("run", faulty)
    (finding,) = (one for one in report()["findings"] if one["code"] == "class-imbalance")
    assert finding["severity"] == "warning" and "costs" in finding["config"]["model"]
    cli("apply", faulty)
    assert "model" not in settings(faulty)
    cli("apply", faulty, "--include", "class-imbalance")
    assert settings(faulty)["model"] == finding["config"]["model"]


@pytest.mark.parametrize(
    ("own", "kept"), [("", None), ("missing: {e: [-5]}", {"e": [-5]}), ("missing: [none]", ["none"])]
)
def test_a_placeholder_is_never_applied_and_the_hidden_column_keeps_its_codes(cli, faulty, own, kept):
    faulty.write_text(CONFIG.replace("target: y\n", f"target: y\n  sensitive: [e]\n  {own}\n"))
    cli("run", faulty)
    store_lines({"data": {"drop": ["refund"], "missing": {"e": ["(not shown)"]}}})
    ran = cli("apply", faulty)
    assert (ran.code, "'e' are withheld" in ran.err) == (0, True)
    assert settings(faulty)["data"].get("missing") == kept
    assert settings(faulty)["data"]["drop"] == ["d", "refund"]


def test_a_marker_for_all_columns_still_reaches_a_column_that_arrives_later(cli, faulty):
    faulty.write_text(CONFIG.replace("target: y\n", "target: y\n  missing: [-77]\n"))
    cli("run", faulty)
    (printed,) = (one["config"] for one in report()["findings"] if one["code"] == "disguised-missing")
    assert printed == {"data": {"missing": {"*": ["-77"], "e": [-999]}}}
    cli("apply", faulty)
    assert settings(faulty)["data"]["missing"] == {"*": [-77], "e": [-999]}
    frame = table(rows=400)
    frame.assign(late=frame.a.mask(frame.index < 3, -77), e=frame.e.mask(frame.index < 2, -77), refund=1).to_csv(
        "table.csv"
    )
    cli("run", faulty)
    missing = {one["name"]: one["missing"] for one in report()["dataset"]["profile"]}
    assert (missing["late"], missing["e"]) == (3, 2)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ({"data": {"drop": ["gone"]}}, "would not run"),
        ({"split": {"test_size": 7}}, "would not run"),
        (None, "stored no lines"),
    ],
)
def test_lines_that_would_break_the_config_change_nothing(cli, faulty, lines, message):
    cli("run", faulty)
    store_lines(lines)
    ran = cli("apply", faulty)
    assert (ran.code, message in ran.err, faulty.read_text()) == (2, True, CONFIG)


def test_it_needs_a_config_and_a_report_of_that_config(cli, faulty):
    assert "not a config" in cli("apply", "table.csv").err
    assert "Run it first" in cli("apply", faulty).err
    cli("run", faulty, "--target", "plan")
    assert "about 'plan'" in cli("apply", faulty).err
    assert faulty.read_text() == CONFIG


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and Unix permissions")
def test_the_file_keeps_its_line_endings_its_mark_its_permissions_and_its_link(cli, faulty):
    real = faulty.rename("real.txt")
    real.write_bytes(CONFIG.replace("\n", "\r\n").encode("utf-8-sig"))
    real.chmod(0o600)
    faulty.symlink_to(real)
    cli("run", faulty)
    assert cli("apply", faulty).code == 0
    saved = real.read_bytes()
    assert b"refund" in saved and saved.startswith(b"\xef\xbb\xbf#") and saved.count(b"\n") == saved.count(b"\r\n")
    assert faulty.is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o600
