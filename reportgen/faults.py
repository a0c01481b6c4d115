"""A fault of ours spoils only the part it happened in."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from reportgen.errors import InputError

Result = TypeVar("Result")


@dataclass(frozen=True)
class Fault:
    part: str
    error: str
    """The exception's type and place. Its message could quote the data, so it is left out."""

    @classmethod
    def of(cls, part: str, error: BaseException) -> "Fault":
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return cls(part, f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}")


@dataclass
class Guard:
    faults: list[Fault] = field(default_factory=list)

    def attempt(self, part: str, work: Callable[..., Result], *needs: Any, **options: Any) -> Result | None:
        """None if the work crashes, or if something that it needs is None because that crashed before."""
        if any(need is None for need in needs):
            return None
        try:
            return work(*needs, **options)
        except InputError:
            raise
        except Exception as error:
            self.faults.append(Fault.of(part, error))
            return None
