"""Installed away from the checkout, it writes the full report."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from pypdf import PdfReader

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    copy = tmp_path / "checkout"
    for folder in ("reportgen", "templates"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    return copy


def install(source, folder):
    """A new environment with `source` in it, which borrows only the dependencies from this one."""
    venv.create(folder, symlinks=True)
    python = folder / "bin" / "python"
    site = Path(run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))", cwd=folder).strip())
    run(*PIP, "install", *OFFLINE, "--target", site, source, cwd=folder)
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-c", "import reportgen; print(reportgen.__file__)", cwd=folder).startswith(str(site))
    return python, site / "bin" / "reportgen"


def assert_full_report(command, cwd, out):
    run(*command, "run", ROOT / "sample_configs" / "nightly.yaml", "--set", "tuning.calls=9", "--out", out, cwd=cwd)
    assert json.loads((out / "report.json").read_text())["faults"] == []
    assert len(PdfReader(out / "report.pdf").pages) >= 8
    assert (out / "report.html").read_text().count("<figure") >= 12
    assert (out / "report.eml").exists()


def test_from_a_wheel_also_with_a_checkout_as_the_working_directory(checkout, tmp_path):
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, checkout, cwd=tmp_path)
    python, script = install(next(tmp_path.glob("*.whl")), tmp_path / "env")
    assert_full_report([python, script], tmp_path / "env", tmp_path / "elsewhere")
    assert_full_report([python, "-m", "reportgen"], checkout, tmp_path / "inside")


def test_from_a_git_url(checkout, tmp_path):
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=tests", "-c", "user.email=tests@example.org", "commit", "-m", "All"],
    ):
        run("git", *step, cwd=checkout)
    python, script = install(f"git+{checkout.as_uri()}", tmp_path / "env")
    shutil.rmtree(checkout)
    assert_full_report([python, script], tmp_path / "env", tmp_path / "out")
