import gc
import json
import os
import signal
from dataclasses import dataclass
from unittest import mock

import pytest

from reportgen.cli import main
from tests.delivery.smtp_server import smtp_server  # noqa: F401
from tests.tables import table

QUICK = {
    "data": {"path": "table.csv", "target": "y"},
    "tuning": {"calls": 0},
    "suite": {"algorithms": ["linear"]},
    "output": {"formats": ["json"]},
    "compute": {"jobs": 1},
}


@dataclass
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Runs the command in this process, in a folder of its own, and undoes what it sets for a process of its own."""
    monkeypatch.chdir(tmp_path)
    thresholds, on_termination = gc.get_threshold(), signal.getsignal(signal.SIGTERM)
    with mock.patch.dict(os.environ):
        yield lambda *arguments: Ran(main(list(map(str, arguments))), *capfd.readouterr())
    gc.set_threshold(*thresholds)
    signal.signal(signal.SIGTERM, on_termination)


@pytest.fixture
def config(tmp_path):
    """Writes the config of a quick audit, and its table beside it."""

    def config(name="audit.yaml", frame=None, **sections):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        (table(rows=300) if frame is None else frame).to_csv(path.with_name("table.csv"), index=False)
        path.write_text(json.dumps(QUICK | sections, indent=1))
        return path

    return config
