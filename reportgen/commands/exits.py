"""Exit codes."""

from collections.abc import Iterable
from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    FINDING = 1
    BAD_INPUT = 2
    FAULT = 3
    UNDELIVERED = 4
    INTERRUPTED = 130


def worst(codes: Iterable[Exit]) -> Exit:
    return max(codes, default=Exit.OK)
