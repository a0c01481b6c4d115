"""`reportgen run`: its figures, streams and exit codes."""

import shlex
from pathlib import Path

import pytest

from tests.commands.outputs import files, numbers, report
from tests.tables import table

SAMPLES = Path(__file__).parents[2] / "sample_configs"


def test_the_reference_figures(cli):
    assert cli("run", SAMPLES / "reference.yaml", "--out", "out", "--format", "json", "--jobs", 1).code == 0
    model = report("out")["model"]
    assert model["train"]["accuracy"]["value"] == pytest.approx(0.9912, abs=5e-5)
    test = [model["test"][metric]["value"] for metric in ("accuracy", "recall", "specificity", "roc_auc")]
    assert test == pytest.approx([0.9825, 0.9767, 0.9859, 0.9967], abs=5e-5)
    accuracy = model["test"]["accuracy"]
    assert (accuracy["low"], accuracy["high"]) == pytest.approx((0.938, 0.995), abs=5e-4)
    confidence = model["mean_probability"]["true_positives"]
    assert (confidence["train"], confidence["test"]) == pytest.approx((0.9656, 0.9592), abs=5e-5)
    spread = model["fold_spread"]["accuracy"]
    assert (spread["mean"], spread["std"]) == pytest.approx((0.969, 0.025), abs=5e-4)
    assert report("out")["tuning"]["best_score"] >= 0.975


@pytest.mark.parametrize(
    ("name", "task", "method"),
    [
        ("wine", "multiclass", "stratified"),
        ("diabetes", "regression", "stratified"),
        ("by_group", "binary", "group"),
        ("by_time", "binary", "time"),
    ],
)
def test_sample_configs(cli, name, task, method):
    quick = ["--format", "json", "--jobs", 1, "--set", "tuning.calls=2", "--set", "suite.algorithms=linear"]
    assert cli("run", SAMPLES / f"{name}.yaml", "--out", "out", "--fail-on", "critical", *quick).code == 0
    assert (report("out")["dataset"]["task"], report("out")["split"]["method"]) == (task, method)


def test_progress_goes_to_one_stream_and_the_result_to_the_other(cli, config, tmp_path):
    ran = cli("run", config())
    verdict, *paths = ran.out.splitlines()
    assert verdict.startswith(f"audit: {report()['verdict'].upper()}. ")
    assert paths == [str(tmp_path / "reports/audit/report.json")]
    assert "audit: reading the data\n" in ran.err
    assert cli("run", config(), "--quiet").err == ""


def test_the_numbers_do_not_depend_on_the_number_of_jobs(cli, config):
    path = config(tuning={"calls": 9}, suite={"algorithms": ["random_forest", "gradient_boosting", "random_dummy"]})
    for jobs in (1, 3):
        assert cli("run", path, "--jobs", jobs, "--out", jobs).code == 0
    assert numbers("1") == numbers("3")


def test_the_recorded_command_repeats_the_run(cli, config):
    config()
    quick = ["--format", "json", "--jobs", 1]
    flags = ["--set", "tuning.calls=0", "--set", "suite.algorithms=[linear]", "--set", "data.drop=[e, plan]"]
    cli("run", "table.csv", "--target", "y", "--out", "first", *flags, *quick)
    cli(*shlex.split(report("first")["provenance"]["command"])[1:], "--out", "second", *quick)
    assert numbers("first") == numbers("second")


@pytest.mark.parametrize(
    ("worst", "fail_on", "code"),
    [("critical", "never", 0), ("critical", "critical", 1), ("warning", "critical", 0), ("warning", "warning", 1)],
)
def test_fail_on(cli, config, worst, fail_on, code):
    frame = table(rows=300)
    frame = frame.assign(leak=frame.y) if worst == "critical" else frame.assign(y=frame.y.mask(frame.index < 60))
    assert cli("run", config(frame=frame), "--fail-on", fail_on).code == code
    assert report()["findings"][0]["severity"] == worst


def test_bad_input_gets_one_message_and_leaves_the_earlier_report(cli, config):
    path = config()
    cli("run", path)
    before = files()
    table().assign(y="same").to_csv("single.csv", index=False)
    Path("broken.yaml").write_text("data: [")
    for arguments, message in [
        ([path, "--set", "data.path=absent.csv"], "absent.csv"),
        (["absent.yaml"], "Cannot read the config"),
        ([path, "--target", "regoin"], "Did you mean 'region'?"),
        ([path, "--set", "data.path=single.csv"], "a single class"),
        (["broken.yaml"], "broken.yaml, line 1"),
        (["table.csv"], "add --target"),
        (["table.csv", "--set", "data=3"], "'data' should be"),
        ([path, "--format", "docx"], "'pdf'"),
        ([path, "--send"], "no `email` section"),
        ([path, "--set", "suite.algorithms=[{name: linear, params: {c: 1}}]"], "Did you mean 'C'?"),
        ([path, "--set", "suite.algorithms=[{name: nearest_neighbours, params: {n_neighbors: 999}}]"], "`params`"),
    ]:
        ran = cli("run", *arguments, "--quiet", "--out", "reports/audit")
        assert (ran.code, ran.out, len(ran.err.splitlines())) == (2, "", 1)
        assert message in ran.err
        assert files() == before


def test_a_mistake_that_only_the_data_shows_gets_its_line_too(cli, config):
    path = config(data={"path": "table.csv", "target": "y", "drop": ["regoin"]})
    assert f"{path}, line 5: " in cli("run", path).err


def test_a_fault_of_ours_spoils_one_part_and_quotes_no_data(cli, config, monkeypatch):
    monkeypatch.setattr("reportgen.analyses.l1.measurements.map_regions", lambda *_: {}["a private value"])
    ran = cli("run", config())
    assert (ran.code, report()["verdict"]) == (3, "incomplete")
    assert report()["model"]["test"]["roc_auc"]["value"] > 0.7
    assert "KeyError" in ran.err
    assert "private" not in ran.err + str(report())


def test_a_fault_before_any_result_writes_nothing(cli, config, monkeypatch):
    monkeypatch.setattr("reportgen.pipeline.prepare", lambda *_: 1 / 0)
    ran = cli("run", config(), "--quiet")
    assert (ran.code, len(ran.err.splitlines())) == (3, 1)
    assert not Path("reports/audit/report.json").exists()
