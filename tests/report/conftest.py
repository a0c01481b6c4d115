"""A few whole reports, written once and read by many tests."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.tables import audit, table

HOSTILE = "<b>{{ 7*7 }}</b> $$x$$ (%):"
LONG = "a_very_long_column_name_" * 5


@dataclass(frozen=True)
class Written:
    folder: Path

    @property
    def html(self):
        return (self.folder / "report.html").read_text()

    @property
    def json(self):
        return json.loads((self.folder / "report.json").read_text())

    @property
    def pdf(self):
        return self.folder / "report.pdf"


def faulty_table():
    frame = table()
    frame["refund"] = np.where(frame.y == "yes", frame.a.abs() + 1, np.nan)
    frame.loc[::9, "e"] = -999
    frame.loc[::2, "d"] = np.nan
    frame["same"] = 1
    return frame


def awkward_table():
    """Thirty classes, long names, markup, and Greek, Arabic and Chinese."""
    rng = np.random.default_rng(0)
    names = ["Ελληνικά", "العربية", "中文标签", "_x", "$5 to $10", "W" * 60, *(f"class number {n}" for n in range(24))]
    codes = np.arange(900) % 30
    frame = pd.DataFrame(rng.normal(size=(900, 34)) + rng.normal(size=(30, 34))[codes]).round(3)
    frame.columns = [
        HOSTILE,
        LONG,
        "价格（元）每平方米的平均价格",
        "السعر",
        "Τιμή",
        *(f"{LONG[:40]}{n}" for n in range(29)),
    ]
    frame.loc[::3, LONG] = np.nan
    return frame.assign(y=np.array(names)[codes])


def write(name, folder):
    tuned = {"tuning": {"calls": 9}, "suite": {"algorithms": "default"}}
    if name == "faulty":  # on its second night
        audit(table()).write(folder, ["json"])
        both = {"calls": 9, "space": {"alpha": [1e-4, 1], "learning_rate": [0.01, 1]}}
        report = audit(faulty_table(), tuning=both, model={"costs": {"false_positive": 1, "false_negative": 3}})
    elif name == "awkward":
        report = audit(awkward_table(), title=f"{HOSTILE} {LONG}", report={"paper": "Letter", "author": HOSTILE})
    else:
        report = audit(table(name), **tuned)
    report.write(folder)
    return Written(folder)


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    reports = {}
    return lambda name: reports.get(name) or reports.setdefault(name, write(name, tmp_path_factory.mktemp(name)))


@pytest.fixture(
    params=[
        pytest.param(name, marks=pytest.mark.xdist_group(name))
        for name in ("binary", "regression", "faulty", "awkward")
    ]
)
def each(request, written):
    return written(request.param)
