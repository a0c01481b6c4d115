import json
import os
from datetime import UTC, datetime, timedelta

import pytest

from reportgen import pipeline
from tests.tables import audit

MONDAY = datetime(2030, 3, 4, 2, tzinfo=UTC)
CHEAP = {"suite": {"algorithms": ["constant_dummy"]}, "cross_validation": {"folds": 3}}


class Nights:
    """Audits into one directory, each a day after the last."""

    def __init__(self, folder):
        self.folder, self.file, self.today = folder, folder / "export.csv", MONDAY - timedelta(days=1)

    def __call__(self, data, target="y", days_later=1, **settings):
        self.today += timedelta(days=days_later)
        self.report = audit(data, target, **CHEAP | settings)
        self.report.write(self.folder, ["json"])
        return json.loads((self.folder / "report.json").read_text())

    def exported(self, frame, days_old=0.0):
        """The frame as a file that was written so long before the next run."""
        frame.to_csv(self.file, index=False)
        written = (self.today + timedelta(days=1 - days_old, minutes=-1)).timestamp()
        os.utime(self.file, (written, written))
        return self.file

    @property
    def record(self):
        return json.loads(max(self.folder.glob("runs/*/record.json")).read_text())

    def now(self, zone):
        return self.today


@pytest.fixture
def night(tmp_path, monkeypatch):
    nights = Nights(tmp_path)
    monkeypatch.setattr(pipeline, "datetime", nights)
    return nights
