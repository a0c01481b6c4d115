"""A fault of ours spoils only the part it happened in."""

import errno
import logging
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from reportgen.errors import InputError

Result = TypeVar("Result")

# How libraries word a failed allocation when they do not raise MemoryError.
_NO_MEMORY = ("out of memory", "bad_alloc", "can't start new thread", "failed to map segment")


def is_out_of_memory(error: BaseException) -> bool:
    """A dead worker counts, since killing a process is how the system answers a lack of memory."""
    if isinstance(error, MemoryError | BrokenExecutor) or getattr(error, "errno", None) == errno.ENOMEM:
        return True
    if isinstance(error, InputError):
        return error.__cause__ is not None and is_out_of_memory(error.__cause__)
    return any(words in str(error) for words in _NO_MEMORY)


@contextmanager
def libraries_silenced() -> Iterator[None]:
    """Their warnings, their logs and the tracebacks of their threads may quote a cell, a query or a link."""
    hooks, level = (threading.excepthook, sys.unraisablehook), logging.root.manager.disable
    threading.excepthook, sys.unraisablehook = (lambda _: None), (lambda _: None)
    logging.disable()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        threading.excepthook, sys.unraisablehook = hooks
        logging.disable(level)


class WorkerFault(Exception):
    """Stands for an error on another machine. Its message is that error's type and place."""


@dataclass(frozen=True)
class Fault:
    part: str
    error: str
    """The exception's type and place. Its message could quote the data, so it is left out."""

    @classmethod
    def of(cls, part: str, error: BaseException) -> "Fault":
        """Raises the error again if it is a lack of memory, which is no fault of ours and ends the audit."""
        if is_out_of_memory(error):
            raise error
        if isinstance(error, WorkerFault):
            return cls(part, str(error))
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
