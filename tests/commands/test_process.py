"""The command as a process of its own: under cron, on a terminal, interrupted, and without Pango."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tests.tables import table

pty = pytest.importorskip("pty")

COMMAND = [sys.executable, "-m", "reportgen"]


def run(*arguments, **options):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, timeout=300, **options)


def test_as_cron_runs_it(config, tmp_path):
    path = config("configs/audit.yaml", table(rows=100).rename(columns={"a": "größe"}))
    unwritable = path / "home"  # below a file, so that even root cannot write there
    arguments = ["run", path, "--quiet", "--format", "html,pdf", "--jobs", "2"]
    ran = run(*arguments, env={"HOME": str(unwritable)}, cwd=tmp_path, stdin=subprocess.DEVNULL)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert ran.stdout.splitlines()[1:] == [str(path.parent / f"reports/audit/report.{end}") for end in ("html", "pdf")]


def test_a_terminal_gets_a_live_display(config):
    ours, theirs = pty.openpty()
    environment = {"TERM": "xterm", "PYTHONUTF8": "1"}
    command = [*COMMAND, "run", config(), "--jobs", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:  # Linux ends a terminal with an error
            while more := terminal.read(4096):
                shown += more
        assert b"\x1b" not in process.stdout.read()
    assert process.returncode == 0
    assert "✓ audit: fitting and tuning" in re.sub(r"\x1b\[[0-9;]*m", "", shown.decode())
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l"), "the cursor stays hidden"


@pytest.mark.parametrize("stop", ["ctrl-c", "terminate", "kill"])
def test_no_worker_outlives_the_command(config, stop):
    path = config(tuning={"calls": 500, "epochs": 100_000, "space": {"learning_rate": [1e-6, 1e-5]}})
    command = [*COMMAND, "run", path, "--jobs", "2"]
    # As on a terminal: a test run that was started in the background would pass on its ignoring of Ctrl-C.
    foreground = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **foreground) as process:
        try:
            next(line for line in process.stderr if "fitting" in line)
            assert len(psutil.Process(process.pid).children()) >= 2
            if stop == "ctrl-c":
                os.killpg(process.pid, signal.SIGINT)
            else:
                getattr(process, stop)()
            said = process.communicate(timeout=60)[1]  # which ends only when every worker has let go of the pipe
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    if stop != "kill":
        assert (process.returncode, said) == (130, "Stopped. Earlier reports are as they were.\n")
    assert not (path.parent / "reports/audit/report.json").exists()


def test_missing_openmp_is_named(config, tmp_path):
    (tmp_path / "lightgbm.py").write_text("raise OSError('cannot load library')")
    ran = run("run", config(), "--format", "json", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert ran.returncode == 2 and "libgomp1" in ran.stderr and "Traceback" not in ran.stderr


def test_missing_pango_is_told_before_the_data_is_read_and_html_still_works(config, tmp_path):
    (tmp_path / "weasyprint.py").write_text("print('its own advice')\nraise OSError('cannot load library')")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    ran = run("run", config(), "--format", "pdf", "--jobs", "2", env=environment)
    assert (ran.returncode, ran.stdout) == (2, "")
    assert "libpango" in ran.stderr
    assert not re.search("reading|advice|Traceback", ran.stderr)
    assert run("run", config(), "--format", "html", env=environment).returncode == 0


def test_a_config_error_loads_no_numerical_library(config):
    ran = run("run", config(sede=1), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert ran.returncode == 2
    assert "pydantic" in ran.stderr
    assert "numpy" not in ran.stderr
