"""Faults of a finished model, which is audited as a column of scores or as the fitted model."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import special
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.scorecard.clean import Needs, dates
from benchmarks.scorecard.faults.kind import Kind, anywhere
from benchmarks.scorecard.table import TARGET, Table

SPOILT = {
    "a third": lambda risk: risk / 3,
    "triple odds": lambda risk: special.expit(special.logit(risk) + 1.1),
    "too extreme": lambda risk: special.expit(3 * special.logit(risk)),
    "inverted": lambda risk: 1 - risk,
}


def on_numbers(table: Table, *steps: object) -> Pipeline:
    return make_pipeline(make_column_transformer((SimpleImputer(), table.numbers)), *steps)


def add_honest_scores(table: Table) -> None:
    model = on_numbers(table, StandardScaler(), LogisticRegression())
    table.frame["score"] = cross_val_predict(model, table.frame, table.y, method="predict_proba")[:, 1]
    positive = str(table.frame[TARGET].value_counts().index[1])
    table.settings |= {"model": {"scores": "score"}, "positive_class": positive}


def spoilt_scores(table: Table, way: str, rng: Generator) -> list[str]:
    add_honest_scores(table)
    table.frame["score"] = SPOILT[way](table.frame["score"])
    return []


def unscored_rows(table: Table, share: float, rng: Generator) -> list[str]:
    add_honest_scores(table)
    table.frame.loc[anywhere(table, share, rng), "score"] = np.nan
    return ["score"]


def stray_scores(table: Table, code: int, rng: Generator) -> list[str]:
    """Three rows hold the code that a scoring service writes when it fails."""
    add_honest_scores(table)
    table.frame.loc[rng.choice(table.frame.index, 3, replace=False), "score"] = code
    return ["score"]


def riskier_applicants(table: Table, share: float, rng: Generator) -> list[str]:
    """The test file keeps only this share of its rows: those with the highest scores."""
    add_honest_scores(table)
    table.take(np.flatnonzero(~table.in_test | (table.frame.score > table.frame.score.quantile(1 - share))))
    return []


def ageing_scores(table: Table, share: float, rng: Generator) -> list[str]:
    """In the latest rows, the scores no longer belong to their rows."""
    add_honest_scores(table)
    table.frame["day"], table.settings["time"] = np.sort(dates(len(table), rng)), "day"
    late = np.arange(round((1 - share) * len(table)), len(table))
    table.frame.loc[late, "score"] = rng.permutation(table.frame.score.to_numpy()[late])
    return ["day"]


def scored_on_its_own_rows(table: Table, form: str, rng: Generator) -> list[str]:
    forest = RandomForestRegressor if table.task == "regression" else RandomForestClassifier
    features = table.frame.drop(columns=TARGET)
    model = on_numbers(table, forest(30, random_state=0)).fit(features, table.frame[TARGET])
    if form == "fitted":
        table.settings["fitted"] = model
    elif table.task == "regression":
        table.frame["score"], table.settings["model"] = model.predict(features), {"scores": "score"}
    else:
        scores = pd.DataFrame(model.predict_proba(features), features.index).add_prefix("score_")
        table.frame = table.frame.join(scores)
        table.settings["model"] = {"scores": dict(zip(map(str, model.classes_), scores, strict=True))}
    return []


SCORED = Needs(("binary",), 1000, 5000, min_signal=1.5, test_file=False, numbers=3)
KINDS = [
    Kind("scores that misstate the risk", "miscalibration", spoilt_scores, tuple(SPOILT)[:3], SCORED),
    Kind("rows without a score", "missing-scores", unscored_rows, (0.03, 0.1, 0.3), SCORED),
    Kind("a code among the scores", "invalid-scores", stray_scores, (-1, 999), SCORED),
    Kind("riskier applicants", "score-shift", riskier_applicants, (0.7, 0.5), replace(SCORED, test_file=True)),
    Kind("ageing scores", "score-decay", ageing_scores, (0.25, 0.35), SCORED),
    Kind("inverted scores", "no-signal", spoilt_scores, ("inverted",), SCORED),
    Kind(
        "a model scored on its own rows",
        "seen-rows",
        scored_on_its_own_rows,
        ("fitted", "scores"),
        Needs(min_rows=300, max_rows=2500, test_file=False, numbers=3),
    ),
]
