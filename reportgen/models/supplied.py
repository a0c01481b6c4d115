"""A model that the user has already fitted, as an object or as a file."""

import bz2
import hashlib
import io
import lzma
import re
import sys
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

import joblib

from reportgen.errors import InputError
from reportgen.models.failures import contained

_VERSIONS = {
    ("scikit-learn", "sklearn"): rb"_sklearn_version.{1,10}?(\d+\.\d+[a-z\d.]*?)(?:\x94|[qr])",
    ("XGBoost", "xgboost"): rb"version\[#L\0{7}\x03i(.)i(.)i(.)",
}
"""How each library writes its version into a pickle. It is read from the bytes, since loading may fail."""
_ANY_ZLIB_HEADER = 47


@dataclass(frozen=True, eq=False)
class Supplied:
    estimator: Any
    file_name: str | None = None
    sha256: str | None = None
    versions: dict[str, tuple[str, str]] = field(default_factory=dict)
    """By library, the version that saved it and the one installed, where they differ."""

    @classmethod
    def load(cls, path: Path) -> Self:
        """This runs whatever code the file holds. So only a flag or an argument leads here, and never a config."""
        try:
            content = path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read the model {path}: {error.strerror}. Check the path.") from None
        with contained(partial(_cannot_load, path.name, content)):
            estimator = joblib.load(io.BytesIO(content))
        return cls(estimator, path.name, hashlib.sha256(content).hexdigest(), _other_versions(content))

    @property
    def saved_with(self) -> str | None:
        """The version of scikit-learn that saved it, if that is not the one installed."""
        return self.versions["scikit-learn"][0] if "scikit-learn" in self.versions else None

    @property
    def version_note(self) -> str:
        return _version_note(self.versions)


def _other_versions(content: bytes) -> dict[str, tuple[str, str]]:
    for unpack in (partial(zlib.decompress, wbits=_ANY_ZLIB_HEADER), bz2.decompress, lzma.decompress):
        with suppress(zlib.error, lzma.LZMAError, OSError, ValueError):
            content = unpack(content)
    versions = {}
    for (library, module), pattern in _VERSIONS.items():
        if (match := re.search(pattern, content, re.DOTALL)) and module in sys.modules:
            saved = match[1].decode() if module == "sklearn" else ".".join(str(ord(part)) for part in match.groups())
            if saved != (installed := sys.modules[module].__version__):
                versions[library] = saved, installed
    return versions


def _version_note(versions: dict[str, tuple[str, str]]) -> str:
    return "".join(
        f" It was saved with {library} {saved}, and {installed} is installed: audit it with {saved}, or refit it."
        for library, (saved, installed) in versions.items()
    )


def _cannot_load(name: str, content: bytes, error: Exception) -> str:
    note = _version_note(_other_versions(content))
    if isinstance(error, ImportError | AttributeError):
        # Pickle names the class that it lacks only in its message.
        lost = re.match(r"Can't get attribute '([\w.]+)' on <module '([\w.]+)'", str(error))
        needed = f"{lost[2]}.{lost[1]}" if lost else error.name if isinstance(error, ImportError) else None
        cause = f"it needs `{needed}`, which cannot be imported" if needed else f"it fails with {type(error).__name__}"
        advice = " Run the audit where the packages and the classes that it was saved with can be imported."
        return f"Cannot load the model {name}: {cause}.{note or advice}"
    if note:
        return f"Cannot load the model {name}: it fails with {type(error).__name__}.{note}"
    return (
        f"Cannot load the model {name}. It is damaged, or was not saved with joblib or pickle. If it is in a "
        "library's own format, load it with that library and save it with joblib.dump."
    )
