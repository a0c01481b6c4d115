"""Loans whose true risks are known."""

import numpy as np
import pandas as pd
from scipy import special

from tests.tables import audit

FEATURES = ["income", "debt", "purpose"]


def loans(rows=2000, level=-2.5, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 2)).round(3), columns=["income", "debt"])
    frame["purpose"] = rng.choice(["car", "home", "study"], rows)
    frame["risk"] = special.expit(level + frame.debt - 0.8 * frame.income + 0.6 * (frame.purpose == "car"))
    return frame.assign(y=(rng.random(rows) < frame.risk).astype(int))


def scored(frame, scores="risk", model=None, **settings):
    """Without the features unless asked, so that no benchmark is fitted."""
    frame = frame if settings.pop("features", False) else frame.drop(columns=FEATURES, errors="ignore")
    report = audit(frame, model={"scores": scores} | (model or {}), **settings)
    assert report.verdict != "incomplete", report.to_dict()["faults"]
    return report


def values(report):
    return {name: score["value"] for name, score in report.to_dict()["model"]["test"].items()}


def alarms(report):
    return {one.code: one.severity for one in report.findings if one.severity != "info"}
