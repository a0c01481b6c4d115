"""Turn a table into an audit report that says whether a model trained on it can be trusted."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reportgen.collector import rare_collections

if TYPE_CHECKING:
    from reportgen.api import Report, audit
    from reportgen.errors import DeliveryError, InputError
    from reportgen.models.l1.estimators import L1LogisticRegression, L1Regression

__all__ = ["DeliveryError", "InputError", "L1LogisticRegression", "L1Regression", "Report", "audit"]

_HOMES = {"DeliveryError": "errors", "InputError": "errors", "Report": "api", "audit": "api"}


def __getattr__(name: str) -> Any:
    # On first use, so that `--help` and a config error need not wait for scikit-learn.
    if name not in __all__:
        raise AttributeError(f"module 'reportgen' has no attribute '{name}'")
    with rare_collections():
        return getattr(import_module(f"reportgen.{_HOMES.get(name, 'models.l1.estimators')}"), name)
