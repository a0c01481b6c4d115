"""Looking inside an estimator, through any pipelines, searches and ensembles that wrap it."""

from collections.abc import Iterator
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.utils import get_tags


def parts_of(value: Any) -> Iterator[Any]:
    """The estimator and all estimators within it, outermost first. A search's candidates count."""
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from parts_of(item)
    elif hasattr(value, "get_params") and not isinstance(value, type):
        yield value
        yield from parts_of(value.get_params(deep=False))


def name_of(estimator: Any) -> str:
    """A pipeline goes by its last step."""
    return name_of(estimator.steps[-1][1]) if hasattr(estimator, "steps") else type(estimator).__name__


def first_step(fitted: Any) -> Any:
    """The part of a fitted model that is handed the frame, as far as wrappers pass it on untouched."""
    if hasattr(fitted := unwrapped(fitted), "steps"):
        return first_step(next(step for _, step in fitted.steps if step not in (None, "passthrough")))
    return fitted


def last_step(fitted: Any) -> Any:
    return last_step(fitted.steps[-1][1]) if hasattr(fitted := unwrapped(fitted), "steps") else fitted


def unwrapped(fitted: Any) -> Any:
    """The model inside any searches, calibrations and thresholds."""
    if isinstance(fitted, FrozenEstimator):
        return unwrapped(fitted.estimator)
    if calibrated := getattr(fitted, "calibrated_classifiers_", None):
        return unwrapped(calibrated[0].estimator)
    thresholded = isinstance(fitted, FixedThresholdClassifier | TunedThresholdClassifierCV)
    keys = ("estimator_",) if thresholded else ("best_estimator_", "regressor_")
    return next((unwrapped(getattr(fitted, key)) for key in keys if hasattr(fitted, key)), fitted)


def comes_from(estimator: Any, package: str) -> bool:
    return any(kind.__module__.partition(".")[0] == package for kind in type(estimator).__mro__)


def held_by(wrapper: Any) -> list[Any]:
    """The models among its attributes. Of an ensemble's members, which are fitted alike, the first stands for all."""
    held = []
    for value in getattr(wrapper, "__dict__", {}).values():
        members = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else [value]
        held += [one for one in members if hasattr(type(one), "predict")][:1]
    return held


def is_scikit_learns(model: Any) -> bool:
    """Whether it is built on scikit-learn's base class, and so keeps to its conventions."""
    return isinstance(model, BaseEstimator) and hasattr(model, "predict")


def is_unfitted(model: Any) -> bool:
    """Only a library's own class can say so, since a user's may keep what it learned anywhere."""
    step = last_step(model)
    package = type(step).__module__.partition(".")[0]
    if package == "catboost":
        return not step.is_fitted()
    if package == "statsmodels":
        return hasattr(step, "fit")
    if package not in ("sklearn", "lightgbm", "xgboost") or not hasattr(step, "fit"):
        return False
    return not any(
        name.endswith("_") or name == "_Booster"
        for part in parts_of(step)
        for name, value in vars(part).items()
        if value is not None
    )


def preprocesses(estimator: Any) -> bool:
    return any(hasattr(part, "steps") for part in parts_of(estimator))


def frozen_learner(estimator: Any) -> Any:
    """A part that has learned from some outcomes and cannot be made to forget them, if there is one."""
    frozen = [part.estimator for part in parts_of(estimator) if isinstance(part, FrozenEstimator)]
    return next((part for part in parts_of(frozen) if _learns_from_outcomes(part)), None)


def splits_by_group(part: Any) -> bool:
    splitter = getattr(part, "cv", None)
    return hasattr(splitter, "get_metadata_routing") and bool(
        splitter.get_metadata_routing().consumes("split", ["groups"])  # type: ignore[union-attr]
    )


def _learns_from_outcomes(part: Any) -> bool:
    return hasattr(part, "predict") or (hasattr(part, "__sklearn_tags__") and get_tags(part).target_tags.required)
