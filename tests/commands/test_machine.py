"""What the machine or the caller can do to an audit: no font, no memory, a crash in printing, other settings."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import sklearn
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from reportgen.config.schema import ComputeConfig
from reportgen.faults import Guard
from reportgen.workers import job_count
from tests.commands.outputs import report
from tests.tables import audit, table

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only a forked process inherits the patch")


@pytest.mark.parametrize("command", ["validate", "run"])
def test_without_a_font_the_command_says_what_to_install(config, tmp_path, command):
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><cachedir>{tmp_path}/cache</cachedir></fontconfig>")
    ran = subprocess.run(
        [sys.executable, "-m", "reportgen", command, config(output={"formats": "pdf"})],
        env=os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")},
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 2
    assert "install fonts-liberation" in ran.stderr
    assert "reading" not in ran.stderr


def segmentation_fault(*_, **__):
    signal.signal(signal.SIGSEGV, signal.SIG_DFL)
    os.kill(os.getpid(), signal.SIGSEGV)


@linux_only
@pytest.mark.parametrize(("crash", "configs"), [(segmentation_fault, 1), (segmentation_fault, 2), (None, 1)])
def test_when_printing_crashes_the_html_takes_the_place_of_the_pdf(cli, config, monkeypatch, crash, configs):
    monkeypatch.setattr("weasyprint.HTML.render", crash)
    paths = [config(name, table(rows=100)) for name in ("audit.yaml", "other.yaml")[:configs]]
    ran = cli("run", *paths, "--format", "pdf")
    assert (ran.code, "'pdf'" in ran.err) == (3, True)
    assert [path.name for path in Path("reports/audit").glob("report.*")] == ["report.html"]


@pytest.mark.parametrize("place", ["pandas.read_csv", "numpy.quantile", "scipy.stats.rankdata", "json.dumps"])
def test_running_out_of_memory_is_not_called_a_fault(cli, config, monkeypatch, place):
    path = config()
    with monkeypatch.context() as patch:
        patch.setattr(place, lambda *_, **__: np.empty(2**60, bool))
        ran = cli("run", path, "--quiet")
    assert (ran.code, ran.out) == (2, "")
    assert "out of memory" in ran.err
    assert "fault" not in ran.err


@pytest.mark.parametrize(
    "error", [MemoryError(), OSError(errno.ENOMEM, "Cannot allocate memory"), RuntimeError("can't start new thread")]
)
def test_a_guarded_part_does_not_hide_a_lack_of_memory(error):
    def work():
        raise error

    with pytest.raises(type(error)):
        Guard().attempt("part", work)


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_callers_settings_change_nothing(tmp_path, jobs):
    frame = table(rows=200)
    theirs = {"transform_output": "pandas", "enable_metadata_routing": True, "assume_finite": True, "working_memory": 1}
    audit(frame, suite={}).write(tmp_path / "plain", ["json"])
    with sklearn.config_context(**theirs), np.errstate(all="raise"):
        audit(frame, suite={}, jobs=jobs).write(tmp_path / "set", ["json"])
        assert sklearn.get_config().items() >= theirs.items()
    for key in ("verdict", "model", "suite", "findings", "faults"):
        assert report(tmp_path / "set")[key] == report(tmp_path / "plain")[key]


def test_a_pipeline_that_relies_on_the_callers_pandas_output_still_gets_it():
    by_name = make_column_transformer(("passthrough", ["a", "b"]))
    theirs = make_pipeline(SimpleImputer(), by_name, LogisticRegression())
    with sklearn.config_context(transform_output="pandas"):
        assert audit(table(rows=150).drop(columns=["region", "plan"]), estimator=theirs).to_dict()["faults"] == []


@linux_only
def test_the_default_number_of_workers_respects_a_cpu_quota(monkeypatch, tmp_path):
    (tmp_path / "cpu.max").write_text("100000 100000")
    quota = {"/sys/fs/cgroup/cpu.max": tmp_path / "cpu.max"}
    real_open, real_exists = open, os.path.exists
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64))
    monkeypatch.setattr("os.path.exists", lambda path: real_exists(quota.get(path, path)))
    monkeypatch.setattr("builtins.open", lambda path, *more, **keys: real_open(quota.get(path, path), *more, **keys))
    assert job_count(ComputeConfig()) == 1
    (tmp_path / "cpu.max").write_text("300000 100000")
    assert job_count(ComputeConfig()) == 3
