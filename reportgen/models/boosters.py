"""What LightGBM, XGBoost and CatBoost do differently from scikit-learn. None of them is imported here."""

import json
from collections.abc import Callable, Hashable
from functools import partial
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from reportgen.models.parts import comes_from
from reportgen.sources.frames import spell

Scale = Literal["probabilities", "margins", "labels", "numbers"]

_SCALES: dict[str, Scale] = {
    **dict.fromkeys(("binary", "cross_entropy", "multiclass"), "probabilities"),
    **dict.fromkeys(("binary:logistic", "reg:logistic", "multi:softprob"), "probabilities"),
    **dict.fromkeys(("Logloss", "CrossEntropy", "MultiClass"), "probabilities"),
    **dict.fromkeys(("binary:logitraw", "multiclassova", "MultiClassOneVsAll", "custom"), "margins"),
    **dict.fromkeys(("binary:hinge", "multi:softmax"), "labels"),
}
"""What a native model predicts, by its objective. Any other is a regression."""
MIN_TREES_WORTH = 3
"""A column's share of the importance, times the trees. With less, its few splits may send every level the same way."""


class Codes(NamedTuple):
    """What is left of a column's levels in a model that does not give them."""

    fewest: int
    """How many levels there were at least."""
    are_checked: bool = False
    """Whether that is their exact number, and the library itself refuses others."""


def booster_of(estimator: Any) -> Any:
    """The native Booster, if this is a fitted model of LightGBM or XGBoost."""
    if not (comes_from(estimator, "lightgbm") or comes_from(estimator, "xgboost")):
        return None
    if not hasattr(estimator, "fit"):
        return estimator
    if not estimator.__sklearn_is_fitted__():
        return None
    return estimator.booster_ if comes_from(estimator, "lightgbm") else estimator.get_booster()


def feature_names(booster: Any) -> list[str] | None:
    return booster.feature_name() if comes_from(booster, "lightgbm") else booster.feature_names


def feature_count(booster: Any) -> int:
    return booster.num_feature() if comes_from(booster, "lightgbm") else booster.num_features()


def native_output(model: Any) -> tuple[Callable[[pd.DataFrame], Any], Scale] | None:
    """How to get the predictions of what `train` returns in each library, and what they are."""
    if comes_from(model, "catboost") and type(model).__name__ == "CatBoost":
        scale = _SCALES.get(model.get_all_params()["loss_function"], "numbers")
        kind = {"prediction_type": "Probability"} if scale == "probabilities" else {}
        return partial(model.predict, **kind), scale
    if booster_of(model) is not model:
        return None
    if comes_from(model, "xgboost"):
        objective = json.loads(model.save_config())["learner"]["objective"]["name"]
        return model.inplace_predict, _SCALES.get(objective, "numbers")
    return model.predict, _SCALES.get(
        model.dump_model(num_iteration=1).get("objective", "custom").split()[0], "numbers"
    )


def gives_margins(estimator: Any) -> bool:
    """Whether `predict_proba` only passes on margins, whatever their range."""
    objective = getattr(estimator, "objective", None)
    return objective == "binary:logitraw" or (comes_from(estimator, "lightgbm") and callable(objective))


def catboost_categories(model: Any, rows: pd.DataFrame) -> list[Hashable]:
    """The categorical columns that clearly matter to it."""
    if not comes_from(model, "catboost") or np.ndim(importances := model.feature_importances_) != 1:
        return []
    matter = importances / 100 * model.tree_count_ >= MIN_TREES_WORTH
    return [rows.columns[position] for position in model.get_cat_feature_indices() if matter[position]]


def lightgbm_levels(booster: Any, rows: pd.DataFrame) -> dict[Hashable, list[Any]]:
    """LightGBM keeps the levels of its `category` columns in their order, but not which columns those were."""
    if not (known := booster.pandas_categorical):
        return {}
    described = booster.dump_model(num_iteration=1)["feature_infos"]
    likeness = [
        _likeness(values, described.get(name), known)
        for name, (_, values) in zip(booster.feature_name(), rows.items(), strict=True)
    ]
    positions, _ = linear_sum_assignment(likeness, maximize=True)
    return dict(zip(rows.columns[positions], known, strict=True))


def _likeness(values: pd.Series, described: dict[str, Any] | None, known: list[list[Any]]) -> list[float]:
    """For each list of levels, the signs that it is this column's. An ordered category is described as numbers."""
    present = {spell(value).strip() for value in values.dropna().unique()}
    is_declared, is_text = bool(described and described["values"]), values.dtype.kind not in "iufb"

    def signs(levels: list[Any]) -> float:
        spelled = {spell(level).strip() for level in levels}
        holds_codes = (
            is_declared or not described or 0 <= described["min_value"] <= described["max_value"] < len(levels)
        )
        return holds_codes * (1 + is_declared + is_text + 2 * len(present & spelled) / len(present | spelled or {""}))

    return list(map(signs, known))


def xgboost_levels(booster: Any, rows: pd.DataFrame) -> dict[Hashable, list[Any] | Codes]:
    """The levels of each `category` column."""
    positions = [position for position, kind in enumerate(booster.feature_types or []) if kind == "c"]
    if not positions:
        return {}
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    model = model.get("gbtree", model)["model"]
    stored = model.get("cats", {}).get("enc")
    return {
        rows.columns[position]: _decoded(stored[position]) if stored else _codes_used(model["trees"], position)
        for position in positions
    }


def _decoded(stored: dict[str, Any]) -> list[Any] | Codes:
    if "offsets" not in stored:
        return list(stored["values"])
    text = np.array(stored["values"]).astype(np.uint8).tobytes()
    if not text.isascii():  # XGBoost cuts such levels at the wrong bytes
        return Codes(len(stored["offsets"]) - 1, are_checked=True)
    return [text[start:end].decode() for start, end in pairwise(stored["offsets"])]


def _codes_used(trees: list[dict[str, Any]], position: int) -> Codes:
    """Before version 3.1, a model holds only the codes that its trees split on."""
    highest = -1
    for tree in trees:
        splits = zip(tree["categories_nodes"], tree["categories_segments"], tree["categories_sizes"], strict=True)
        for node, start, size in splits:
            if tree["split_indices"][node] == position:
                highest = max(highest, *tree["categories"][start : start + size])
    return Codes(highest + 1)
