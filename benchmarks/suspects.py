"""Flip labels in real tables, and count the flipped rows among our suspects and among as many of cleanlab's.

cleanlab is no dependency: install it beside reportgen in an environment of its own.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from cleanlab.rank import get_label_quality_scores
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import scale

import reportgen

FLIPPED_SHARE, FOLDS = 0.05, 5
MODELS = (LogisticRegression(max_iter=1000), HistGradientBoostingClassifier(random_state=0))
"""cleanlab ranks rows by the predictions that it is given. The first is its default model."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.suspects", description=__doc__)
    parser.add_argument("tables", nargs="+", metavar="CSV:TARGET", help="a file with a header, and its classes")
    parser.add_argument("--seeds", type=int, nargs="+", default=[300, 301, 302], help="one run for each")
    options = parser.parse_args()
    print("| Table | Flipped | Suspects | Flipped among them | cleanlab, logistic | cleanlab, boosting |")
    print("|---|---|---|---|---|---|")
    totals = []
    for path, _, target in (table.rpartition(":") for table in options.tables):
        frame = pd.read_csv(path).dropna(subset=target).reset_index(drop=True)
        totals.append(np.sum([compare(frame, target, seed) for seed in options.seeds], axis=0))
        print(f"| {Path(path).name.split('.')[0]}", *totals[-1], sep=" | ", end=" |\n", flush=True)
    print("| **all**", *np.sum(totals, axis=0), sep=" | ", end=" |\n")


def compare(frame: pd.DataFrame, target: str, seed: int) -> list[int]:
    rng = np.random.default_rng(seed)
    labels, y = np.unique(frame[target], return_inverse=True)
    flipped = rng.choice(len(y), round(FLIPPED_SHARE * len(y)), replace=False)
    y[flipped] = (y[flipped] + rng.integers(1, len(labels), len(flipped))) % len(labels)

    report = reportgen.audit(frame.assign(**{target: labels[y]}), target, jobs=1)
    ours = report.rows.query("code == 'suspect-labels'").line.to_numpy() - 1
    features = [column["name"] for column in report.to_dict()["dataset"]["profile"] if column["role"] == "feature"]
    theirs = [ranked_by_cleanlab(frame[features], y, model)[: len(ours)] if len(ours) else ours for model in MODELS]
    return [len(flipped), len(ours), *(int(np.isin(rows, flipped).sum()) for rows in (ours, *theirs))]


def ranked_by_cleanlab(features: pd.DataFrame, y: np.ndarray, model: object) -> np.ndarray:
    numbers = pd.get_dummies(features, dummy_na=True).astype(float)
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    probabilities = cross_val_predict(
        model, scale(numbers.fillna(numbers.median())), y, cv=folds, method="predict_proba"
    )
    return np.argsort(get_label_quality_scores(y, probabilities), kind="stable")


if __name__ == "__main__":
    main()
