"""Looking inside an estimator, through any pipelines, searches and ensembles that wrap it."""

from collections.abc import Iterator
from typing import Any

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
    if hasattr(fitted, "steps"):
        return first_step(next(step for _, step in fitted.steps if step not in (None, "passthrough")))
    if isinstance(fitted, FrozenEstimator):
        return first_step(fitted.estimator)
    if calibrated := getattr(fitted, "calibrated_classifiers_", None):
        return first_step(calibrated[0].estimator)
    thresholded = isinstance(fitted, FixedThresholdClassifier | TunedThresholdClassifierCV)
    keys = ("estimator_",) if thresholded else ("best_estimator_", "regressor_")
    return next((first_step(getattr(fitted, key)) for key in keys if hasattr(fitted, key)), fitted)


def comes_from(estimator: Any, package: str) -> bool:
    return any(kind.__module__.partition(".")[0] == package for kind in type(estimator).__mro__)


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
