"""Generated tables, and quick ways to audit them."""

import numpy as np
import pandas as pd

import reportgen
from reportgen.analyses.model.drivers import cross_validate
from reportgen.models.experiment import folds_of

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


def audit(data, target="y", **settings):
    """An audit without tuning and with a small suite, unless `settings` say otherwise."""
    return reportgen.audit(data, target, **(QUICK | settings))


def findings(report, code):
    return [finding for finding in report.findings if finding.code == code]


def cross_validated(model, experiment, sample=None, with_drivers=False):
    """On the audit's own folds."""
    sample = sample or experiment.sample
    columns = [(name,) for name in model.columns(sample) if with_drivers]
    return cross_validate(model, sample, folds_of(sample.rows, experiment.config), columns)
