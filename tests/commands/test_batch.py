"""Several audits in one command."""

import os
import signal
import sys
from pathlib import Path

import pytest

from reportgen import pipeline
from tests.commands.outputs import numbers, report
from tests.tables import table


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_bad_config_stops_no_other_and_sets_the_exit_code(cli, config, jobs):
    first, second = config("a/audit.yaml"), config("b/audit.yaml", table("regression", rows=200))
    typo, unknown = config("typo.yaml", sede=1), config("unknown.yaml", data={"path": "table.csv", "target": "z"})
    ran = cli("run", first, typo, unknown, second, "--out", "out", "--jobs", jobs, "--quiet")
    assert ran.code == 2
    assert [line.split(": ")[1] for line in ran.err.splitlines()] == ["typo", "unknown"]
    assert report("out/audit-2")["dataset"]["task"] == "regression"
    index = Path("out/index.html").read_text(encoding="utf-8")
    for text in ('href="audit/report.json"', 'href="audit-2/report.json"', "sede"):
        assert text in index
    cli("run", first, "--out", "alone")
    assert numbers("out/audit") == numbers("alone")


def test_data_files_of_one_name_do_not_overwrite_each_other(cli, config):
    config("a/audit.yaml", table(rows=100))
    config("b/audit.yaml", table(rows=150))
    quick = ["--set", "tuning.calls=0", "--set", "suite.algorithms=linear", "--format", "json", "--jobs", 1]
    assert cli("run", "a/table.csv", "b/table.csv", "--target", "y", *quick).code == 0
    assert [report(f"reports/{name}")["dataset"]["rows"] for name in ("table", "table-2")] == [100, 150]
    assert Path("reports/index.html").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only a forked worker inherits the patch")
def test_an_audit_that_kills_its_worker_costs_no_other_its_report(cli, config, monkeypatch):
    prepare, this_process = pipeline.prepare, os.getpid()

    def out_of_memory(config, *more, **options):
        if config.title == "fatal" and os.getpid() != this_process:
            os.kill(os.getpid(), signal.SIGKILL)
        return prepare(config, *more, **options)

    monkeypatch.setattr(pipeline, "prepare", out_of_memory)
    ran = cli("run", config("fatal.yaml", title="fatal"), config(), "--jobs", 2, "--quiet")
    assert (ran.code, len(ran.err.splitlines())) == (2, 1)
    assert "memory" in ran.err
    assert report()["verdict"] != "incomplete"
