import subprocess
import sys

import pytest

from reportgen.delivery.files import write_atomically
from reportgen.delivery.store import Store
from reportgen.errors import InputError
from tests.delivery.runs import contents, files, marks, publish, record


def test_a_run_is_stored_and_becomes_the_latest(store):
    publish(store, "a")
    published = store.publish(files("b"), record("b"), None)

    assert {path.name: path.read_bytes() for path in published.paths} == files("b")
    assert contents(published.run).keys() == {*files("b"), "record.json"}
    assert Store(store.directory).history().records[-1] == record("b") | {"run": published.run.name}
    assert marks(store) == ["a", "b"]


def test_editing_the_latest_report_leaves_the_history_alone(store):
    run = publish(store, "a")
    (store.directory / "report.html").write_text("edited")
    assert (run / "report.html").read_bytes() == files("a")["report.html"]


def test_runs_stay_in_order_when_the_clock_is_set_back(store):
    publish(store, "a").rename(store.runs.folder / "29990101T000000.999Z")
    publish(store, "b")
    publish(store, "c")
    assert marks(store) == ["a", "b", "c"]


def test_looking_makes_nothing(tmp_path):
    store = Store(tmp_path / "a" / "b")
    store.check_writable()
    assert store.history().records == store.history().damaged == []
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("directory", ["file", "file/below", "dangling", "x" * 300, "runs_taken", "report_taken"])
def test_an_unusable_directory_is_refused_early(tmp_path, directory):
    (tmp_path / "file").touch()
    (tmp_path / "dangling").symlink_to(tmp_path / "unmounted")
    write_atomically(tmp_path / "runs_taken/runs", b"")
    (tmp_path / "report_taken/report.pdf").mkdir(parents=True)
    with pytest.raises(InputError, match="Cannot write to"):
        Store(tmp_path / directory).check_writable()


@pytest.mark.parametrize(
    "content",
    [None, b"", b'{"format_version": 1', b"[1]", b"\xff\xfe", b"{}", b'{"format_version": 2}', b"[" * 10**5],
    ids=["absent", "empty", "cut", "list", "binary", "unversioned", "newer", "deep"],
)
def test_a_damaged_record_is_named_skipped_and_kept(store, content):
    damaged = publish(store, "a")
    assert marks(store) == ["a"]
    (damaged / "record.json").unlink()
    if content is not None:
        (damaged / "record.json").write_bytes(content)
    before = contents(damaged)

    publish(store, "b", keep_runs=1)

    assert marks(store) == ["b"]
    assert store.history().damaged == [f"runs/{damaged.name}/record.json"]
    assert contents(damaged) == before


def test_a_stale_format_goes_when_the_history_has_it(store):
    old = publish(store, "a")
    publish(store, "b", names=["report.html"])
    assert [path.name for path in store.directory.glob("report.*")] == ["report.html"]
    assert (old / "report.pdf").exists()


def test_a_stale_format_stays_with_a_warning_when_it_is_the_only_copy(store):
    publish(store, "a")
    (store.directory / "report.pdf").write_bytes(b"signed and annotated")
    (warning,) = store.publish(files("b", ["report.html"]), record("b"), None).warnings
    assert "report.pdf" in warning
    assert (store.directory / "report.pdf").read_bytes() == b"signed and annotated"


def test_retention_keeps_the_last_runs_of_its_own_series(store):
    publish(store, "other", series="sales")
    for mark in "abcd":
        publish(store, mark, keep_runs=2)
    assert marks(store) == ["other", "c", "d"]


def test_retention_spares_files_that_are_not_ours(store):
    theirs = [publish(store, "a") / "notes.txt", store.runs.folder / "99999999T999999.999Z/x", store.directory / "x"]
    for path in theirs:
        write_atomically(path, b"theirs")
    publish(store, "b", keep_runs=1)
    assert all(path.exists() for path in theirs)
    assert not store.history().damaged


def test_files_are_as_readable_as_any_other(store, tmp_path):
    (tmp_path / "plain").touch()
    write_atomically(tmp_path / "index.html", b"")
    written = [tmp_path / "index.html", publish(store) / "record.json", store.directory / "report.pdf"]
    assert {path.stat().st_mode for path in written} == {(tmp_path / "plain").stat().st_mode}


def test_delivery_needs_no_numerical_library():
    code = "import sys, reportgen.delivery.mail.sending; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
