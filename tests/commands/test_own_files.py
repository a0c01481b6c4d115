"""A file that reportgen did not write, or that somebody has edited, is never replaced."""

import shutil
from pathlib import Path

import pytest
from pypdf import PdfWriter

import reportgen
from reportgen.delivery.ownership import CHECKSUMS
from reportgen.delivery.store import REPLACED, Store
from tests.commands.outputs import files
from tests.tables import audit, table

EMAIL = {"to": "risk@example.org", "from": "audits@example.org", "smtp": {"host": "127.0.0.1", "port": 9}}
REPORTS = ["report.html", "report.pdf", "report.json"]


@pytest.mark.parametrize(
    ("name", "flags"), [*((name, []) for name in [*REPORTS, "report.eml"]), ("mail.json", ["--send"])]
)
def test_the_command_stops_before_any_work_and_names_the_file(cli, config, name, flags):
    Path("site").mkdir()
    Path("site", name).write_text('{"my": "own work"}')
    before = files("site")
    ran = cli("run", config(email=EMAIL), "--out", "site", "--format", "html,pdf,json", *flags)
    assert (ran.code, files("site")) == (2, before)
    assert f"site/{name}" in ran.err
    assert "reading" not in ran.err


def test_validate_a_batch_and_python_stop_too(cli, config):
    Path("reports/audit").mkdir(parents=True)
    for name in ("index.html", "audit/report.json"):
        Path("reports", name).write_text("my own work")
    before = files()
    assert "report.json" in cli("validate", config()).err
    ran = cli("run", config(), config("other.yaml"))
    assert (ran.code, "index.html" in ran.err) == (2, True)
    with pytest.raises(reportgen.InputError, match=r"report\.json"):
        audit(table(rows=100)).write("reports/audit", ["json"])
    assert files() == before


def test_a_file_that_appears_during_the_audit_is_kept(tmp_path):
    (tmp_path / "report.json").write_text("my own work")
    with pytest.raises(reportgen.InputError, match=r"report\.json"):
        Store(tmp_path).publish({"report.json": b"{}"}, {})
    assert (tmp_path / "report.json").read_text() == "my own work"


@pytest.mark.parametrize("name", ["index.html", "audit/report.json", "audit/report.eml"])
def test_our_files_are_replaced_until_they_are_edited(cli, config, name):
    batch = ["run", config(email=EMAIL), config("other.yaml")]
    cli(*batch)
    shutil.rmtree("reports/audit/runs")
    assert cli(*batch).code == 0
    edited = Path("reports", name).read_bytes().replace(b"udit", b"UDIT")
    Path("reports", name).write_bytes(edited)
    assert cli(*batch).code == 2
    assert Path("reports", name).read_bytes() == edited


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    directory = tmp_path_factory.mktemp("written")
    audit(table(rows=100)).write(directory)
    (directory / CHECKSUMS).unlink()
    return directory


@pytest.fixture
def without_checksums(written, tmp_path):
    """As release 0.1.0 left a directory."""
    return Store(shutil.copytree(written, tmp_path / "out"))


def test_without_checksums_or_runs_a_report_is_recognised_and_a_copy_is_kept(without_checksums):
    directory = without_checksums.directory
    shutil.rmtree(directory / "runs")
    before = {(directory / name).read_bytes() for name in REPORTS}
    without_checksums.publish(dict.fromkeys(REPORTS, b"new"), {})
    assert set(files(directory / REPLACED).values()) == before


def test_without_checksums_an_index_and_a_preview_are_recognised(cli, config):
    batch = ["run", config(email=EMAIL), config("other.yaml")]
    cli(*batch)
    for path in Path("reports").rglob(CHECKSUMS):
        path.unlink()
    assert cli(*batch).code == 0


@pytest.mark.parametrize("name", ["report.html", "report.json"])
def test_without_checksums_an_edit_shows_against_the_history(without_checksums, name):
    path = without_checksums.directory / name
    path.write_bytes(path.read_bytes().replace(b"Audit: predicting", b"Our customers"))
    with pytest.raises(reportgen.InputError, match=name):
        without_checksums.check_writable(REPORTS)


@pytest.mark.parametrize("incremental", [False, True])
def test_without_checksums_or_runs_a_pdf_that_was_saved_again_is_the_users(without_checksums, incremental):
    path = without_checksums.directory / "report.pdf"
    shutil.rmtree(without_checksums.runs.folder)
    writer = PdfWriter(path, incremental=True) if incremental else PdfWriter(clone_from=path)
    writer.add_metadata({"/Subject": "Approved"})
    writer.write(path)
    with pytest.raises(reportgen.InputError, match=r"report\.pdf"):
        without_checksums.check_writable(REPORTS)
