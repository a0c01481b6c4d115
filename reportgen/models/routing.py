"""Getting the rows' weights to the models and scorers inside a user's estimator."""

from inspect import signature
from typing import Any

from sklearn.metrics import get_scorer

from reportgen.models.parts import comes_from, parts_of


def weight_parameter(estimator: Any) -> str | None:
    """The keyword of `fit` that takes the rows' weights to every model inside. None if some model cannot take them."""
    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        return (inner := weight_parameter(last)) and f"{name}__{inner}"
    members = [one for _, one in getattr(estimator, "estimators", ()) if one != "drop"]
    held = [one for key in ("estimator", "regressor") if (one := getattr(estimator, key, None)) is not None]
    inside, takes = set(map(weight_parameter, members + held)), signature(estimator.fit).parameters
    if "sample_weight" in takes or members:
        return "sample_weight" if inside <= {"sample_weight"} else None
    passes_on = any(one.kind == one.VAR_KEYWORD for one in takes.values())
    return inside.pop() if inside and passes_on else None


def needs_routing(estimator: Any) -> bool:
    """A search scores its candidates without the weights, and a threshold refuses them, unless they are routed."""
    wrappers = (part for part in parts_of(estimator) if hasattr(part, "estimator") and comes_from(part, "sklearn"))
    return any(hasattr(part, "predict") and not _takes_weights(part, "fit") for part in wrappers)


def request_weights(estimator: Any) -> None:
    """Under scikit-learn's metadata routing: for models and their scorers, and not for preprocessing."""
    for part in parts_of(estimator):
        for method in ("fit", "score"):
            if _takes_weights(part, method) and hasattr(part, setter := f"set_{method}_request"):
                getattr(part, setter)(sample_weight=hasattr(part, "predict"))
        if hasattr(part, "cv") and getattr(part, "scoring", None):
            part.scoring = _weighted(part.scoring)


def _weighted(scoring: Any) -> Any:
    if isinstance(scoring, dict | list | tuple | set):
        return {name: _weighted(scoring[name] if isinstance(scoring, dict) else name) for name in scoring}
    scorer = get_scorer(scoring)
    return scorer.set_score_request(sample_weight=True) if hasattr(scorer, "set_score_request") else scorer


def _takes_weights(part: Any, method: str) -> bool:
    return hasattr(part, method) and "sample_weight" in signature(getattr(part, method)).parameters
