"""Generated tables, and quick ways to audit them."""

from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import pandas as pd

import reportgen
from reportgen.analyses.model import comparison
from reportgen.analyses.model.reliance import measure_reliance
from reportgen.analyses.model.suite import MAX_TRAIN_ROWS

QUICK = {"tuning": {"calls": 0}, "suite": {"algorithms": ["linear", "nearest_neighbours"]}, "jobs": 1}
TASKS = ("binary", "multiclass", "regression")


def table(task="binary", rows=600, seed=0):
    """A table without faults: five numbers and two categories that predict `y` moderately well."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 5)).round(4), columns=["a", "b", "c", "d", "e"])
    frame["region"] = rng.choice(["north", "south", "east", "west"], rows)
    frame["plan"] = rng.choice(["basic", "plus"], rows)
    signal = frame.a - 0.9 * frame.b + 0.8 * frame.c + 0.7 * (frame.region == "north")
    if task == "regression":
        frame["y"] = (50 + 10 * (signal + rng.normal(size=rows))).round(2)
    elif task == "multiclass":
        scores = np.column_stack([signal, frame.d - frame.a, np.zeros(rows)]) + rng.gumbel(size=(rows, 3))
        frame["y"] = np.array(["red", "green", "blue"])[scores.argmax(axis=1)]
    else:
        frame["y"] = np.where(signal - 0.7 > rng.logistic(size=rows), "yes", "no")
    return frame


def recording(task="binary", rows=600, seed=0):
    """Five sensors and an outcome that all wander by themselves, so that only a row's neighbours tell its outcome."""
    steps = np.random.default_rng(seed).normal(size=(rows + 200, 6))
    wandering = pd.DataFrame(steps).ewm(span=60).mean().ewm(span=5).mean()[200:].round(5)
    frame = wandering.set_axis([*"abcde", "y"], axis=1).reset_index(drop=True)
    return frame if task == "regression" else frame.assign(y=np.where(frame.y > frame.y.median(), "yes", "no"))


def audit(data, target="y", rests_on=False, **settings):
    """An audit without tuning and with a small suite, unless `settings` say otherwise.

    What the score rests on takes twenty fits of boosting, which is most of a small audit's time, so it is measured only
    for the tests that ask for it.
    """
    settings = QUICK | settings
    spared = not rests_on and settings["jobs"] == 1 and "compute" not in settings
    with patch.object(comparison, "measure_reliance", unless_small) if spared else nullcontext():
        return reportgen.audit(data, target, **settings)


def unless_small(model, sample, *others, **options):
    """On a large table the same fits also give the best rival."""
    return measure_reliance(model, sample, *others, **options) if len(sample) > MAX_TRAIN_ROWS else None


def findings(report, code):
    return [finding for finding in report.findings if finding.code == code]
