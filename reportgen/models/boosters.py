"""What LightGBM and XGBoost do differently from scikit-learn. Neither is imported here."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.models.parts import comes_from, first_step

_PLACEHOLDER = re.compile(r"Column_\d+")
"""LightGBM's name for a column of an array."""


@dataclass(frozen=True, eq=False)
class BarePredictor:
    """A native Booster, or anything else whose `predict` gives numbers."""

    model: Any

    @staticmethod
    def of(model: Any, classes: int) -> "BarePredictor":
        return BareClassifier(model, np.arange(classes)) if classes else BarePredictor(model)

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        is_xgboost = comes_from(self.model, "xgboost")
        return np.asarray((self.model.inplace_predict if is_xgboost else self.model.predict)(frame), float)


@dataclass(frozen=True, eq=False)
class BareClassifier(BarePredictor):
    """The same, where those numbers are the probabilities of classes 0, 1 and so on."""

    classes_: np.ndarray

    def predict_proba(self, frame: pd.DataFrame) -> np.ndarray:
        values = super().predict(frame).reshape(len(frame), -1)
        values = np.column_stack([1 - values, values]) if values.shape[1] == 1 else values
        if values.shape[1] != len(self.classes_) or values.min() < 0:
            raise InputError(
                f"The fitted {type(self.model).__name__} does not give a probability for each of the "
                f"{len(self.classes_)} classes. Save its predictions as a column, and name that in `model.scores`."
            )
        return values

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        return self.predict_proba(frame).argmax(axis=1)


def feature_names(estimator: Any) -> list[str] | None:
    """The columns that it was fitted on, if it knows them."""
    first = first_step(estimator)
    names = getattr(first, "feature_names_in_", None)
    if (booster := _booster(first)) is not None:
        names = booster.feature_name() if comes_from(booster, "lightgbm") else booster.feature_names
    if names is None or all(_PLACEHOLDER.fullmatch(name) for name in names):
        return None
    return list(map(str, names))


def feature_count(estimator: Any) -> int | None:
    if (booster := _booster(first_step(estimator))) is None:
        return getattr(estimator, "n_features_in_", None)
    return booster.num_feature() if comes_from(booster, "lightgbm") else booster.num_features()


def with_categories(frame: pd.DataFrame, estimator: Any) -> pd.DataFrame:
    """A booster wants the dtype `category` where it was fitted on one, and a text file cannot say so."""
    if (booster := _booster(first_step(estimator))) is None:
        return frame
    if comes_from(booster, "xgboost"):
        wanted = [label for label, kind in zip(frame, booster.feature_types or [], strict=False) if kind == "c"]
    else:
        wanted = [label for label in frame if frame[label].dtype.kind not in "iufb"]
        if len(wanted) < len(booster.pandas_categorical or []):  # some of its categories are numbers
            described = booster.dump_model(num_iteration=1)["feature_infos"]
            wanted = [label for label in frame if label in wanted or described.get(label, {}).get("values")]
    return frame.astype(dict.fromkeys(wanted, "category"))


def _booster(estimator: Any) -> Any:
    if not (comes_from(estimator, "lightgbm") or comes_from(estimator, "xgboost")):
        return None
    if not hasattr(estimator, "fit"):
        return estimator
    if not estimator.__sklearn_is_fitted__():
        return None
    return estimator.booster_ if comes_from(estimator, "lightgbm") else estimator.get_booster()
