"""A model that the user has already fitted, as an object or as a file."""

import hashlib
import io
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import joblib
from sklearn.exceptions import InconsistentVersionWarning

from reportgen.errors import InputError


@dataclass(frozen=True, eq=False)
class Supplied:
    estimator: Any
    file_name: str | None = None
    sha256: str | None = None
    saved_with: str | None = None
    """The version of scikit-learn that saved it, if that is not the one installed."""

    @classmethod
    def load(cls, path: Path) -> Self:
        """This runs whatever code the file holds. So only a flag or an argument leads here, and never a config."""
        try:
            content = path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read the model {path}: {error.strerror}. Check the path.") from None
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            estimator = _unpickled(content, path.name)
        versions = [one.message for one in caught if isinstance(one.message, InconsistentVersionWarning)]
        saved_with = versions[0].original_sklearn_version if versions else None
        return cls(estimator, path.name, hashlib.sha256(content).hexdigest(), saved_with)


def _unpickled(content: bytes, name: str) -> Any:
    try:
        return joblib.load(io.BytesIO(content))
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"Cannot load the model {name}: {error}. Run the audit where the packages and the classes that it was "
            "saved with can be imported, in the same versions."
        ) from error
    except Exception as error:
        raise InputError(
            f"Cannot load the model {name}. It is damaged, or was not saved with joblib or pickle. If it is in "
            "LightGBM's or XGBoost's own format, load it with that library and save it with joblib.dump."
        ) from error
