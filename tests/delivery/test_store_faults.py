"""Kills, full disks and runs that overlap."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from reportgen.delivery import store as store_module
from reportgen.delivery.files import write_atomically
from reportgen.delivery.ownership import CHECKSUMS
from reportgen.delivery.store import LOCK, Store
from reportgen.errors import InputError
from tests.delivery.runs import contents, files, marks, publish


def writer(store, *arguments, **options):
    command = [sys.executable, "-B", "-m", "tests.delivery.writer", store.directory, *map(str, arguments)]
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], text=True, **options)


def assert_history_whole(store):
    history = store.history()
    assert not history.damaged
    for record in history.records:
        stored = contents(store.runs.folder / record["run"])
        del stored["record.json"]
        assert stored in (files(record["mark"]), files(record["mark"], ["report.html", "report.json"]))


def latest(store):
    return {path.name: path.read_bytes() for path in store.directory.glob("report.*")}


def test_a_kill_at_any_step_loses_nothing(store, tmp_path):
    publish(store, "a")
    publish(store, "b")
    histories = set()
    for step in count(1):
        copy = Store(shutil.copytree(store.directory, tmp_path / str(step)))
        exit_code = writer(copy, "c", "kill", step).wait()
        if exit_code == 0:
            break
        assert exit_code == -signal.SIGKILL
        histories.add("".join(marks(copy)))
        assert_history_whole(copy)
        assert {"report.html", "report.json"} <= latest(copy).keys()
        assert all(content in (files("b")[name], files("c")[name]) for name, content in latest(copy).items())

        publish(copy, "d")
        assert latest(copy) == files("d")
        assert {path.name for path in copy.directory.iterdir()} <= {LOCK, CHECKSUMS, "runs", *files("d")}
    # Kills fell before the run was stored, after it, and after the retention.
    assert histories == {"ab", "abc", "bc"}


def fill_disk_at(monkeypatch, step):
    steps = count(1)

    def sync(descriptor):
        if next(steps) >= step:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", sync)


@pytest.mark.parametrize("step", range(1, 9))  # the record, two copies of three reports, and the checksums
def test_a_full_disk_changes_nothing(store, monkeypatch, step):
    publish(store, "a")
    before = contents(store.directory)
    fill_disk_at(monkeypatch, step)
    with pytest.raises(InputError, match="No space left on device"):
        publish(store, "b", keep_runs=1)
    assert contents(store.directory) == before


def test_a_write_that_the_system_cuts_short_changes_nothing(store):
    publish(store, "a")
    before = contents(store.directory)
    _, errors = writer(store, "b", "limit", 700, stderr=subprocess.PIPE).communicate()
    assert "InputError: Cannot write to" in errors
    assert contents(store.directory) == before


def test_an_atomic_write_to_a_full_disk_changes_nothing(tmp_path, monkeypatch):
    write_atomically(tmp_path / "index.html", b"old")
    fill_disk_at(monkeypatch, 1)
    with pytest.raises(InputError, match="No space left on device"):
        write_atomically(tmp_path / "index.html", b"new")
    assert contents(tmp_path) == {"index.html": b"old"}


def test_two_at_once_take_turns(store):
    writers = [writer(store, mark, "repeat", 20, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for mark in "ab"]
    for child in writers:
        with child.stdout:
            child.stdout.readline()
    for child in writers:
        child.stdin.close()
    assert [child.wait() for child in writers] == [0, 0]
    assert len(set(marks(store))) == 40
    assert_history_whole(store)
    assert latest(store) == files(marks(store)[-1])


def test_a_run_does_not_wait_for_ever(store, monkeypatch):
    monkeypatch.setattr(store_module, "LOCK_WAIT_SECONDS", 0)
    with store.locked(), pytest.raises(InputError, match="Another run"):
        publish(Store(store.directory))
