"""The commands that fit nothing."""

import json
import re
from pathlib import Path

import pytest

from reportgen.checks.catalogue import CHECKS
from reportgen.config.schema import json_schema
from tests.commands.outputs import numbers
from tests.tables import TASKS, table

QUICK = ["--set", "tuning.calls=0", "--set", "suite.algorithms=[linear]"]
JSON = ["--format", "json", "--jobs", 1]


@pytest.mark.parametrize("task", TASKS)
def test_the_config_from_init_gives_the_same_result_as_none(cli, task):
    names = {"a": "a: b # c", "b": "2024", "c": "{{ c }}", "d": "two\nlines", "e": "null", "y": "yes?"}
    table(task, rows=200).replace({"yes": "007", "no": "1.50"}).rename(columns=names).to_csv("my data.csv", index=False)
    assert cli("init", "my data.csv", "--target", "yes?", "--out", "configs/new.yaml", *QUICK).code == 0
    assert cli("run", "my data.csv", "--target", "yes?", "--out", "direct", *QUICK, *JSON).code == 0
    assert cli("run", "configs/new.yaml", *JSON).code == 0
    assert numbers("configs/reports/new") == numbers("direct")

    written = Path("configs/new.yaml")
    written.write_text(re.sub(r"(?m)^  # (types:|  )", r"  \1", written.read_text()))
    assert "7 of 8 columns" in cli("validate", written).out


def test_init_overwrites_nothing(cli, config):
    path = config("table.yaml")
    before = path.read_text()
    assert cli("init", "table.csv", "--target", "y").code == 2
    assert path.read_text() == before


def test_validate_reads_the_data_and_fits_nothing(cli, config, monkeypatch):
    monkeypatch.delattr("reportgen.models.l1.fitting.solve")
    good, bad = config(), config("bad.yaml", data={"path": "table.csv", "target": "z"})
    assert cli("validate", good).code == 0
    ran = cli("validate", bad, good)
    assert ran.code == 2
    assert f"{good}: valid. A binary target, 7 of 8 columns as features, 240 training and 60 test rows." in ran.out
    assert f"{bad}, line 4" in ran.err
    assert not Path("reports").exists()


def test_schema_version_and_usage(cli):
    assert json.loads(cli("schema").out) == json_schema(list(CHECKS))
    assert re.fullmatch(r"reportgen \d\S+\n", cli("--version").out)
    assert (cli().code, cli().out) == (2, "")
