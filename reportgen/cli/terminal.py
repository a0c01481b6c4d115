"""What a command leaves on the terminal: lines of output, and an exit code."""

import os
import sys
from enum import IntEnum

from reportgen.errors import InputError
from reportgen.faults import Fault, is_out_of_memory

OUT_OF_MEMORY = (
    "The audit ran out of memory, or one of its workers was killed. "
    "Use fewer --jobs, fewer rows or columns, or a larger machine."
)


class Exit(IntEnum):
    """Where several apply, the highest is returned."""

    OK = 0
    FINDING = 1
    BAD_INPUT = 2
    FAULT = 3
    UNDELIVERED = 4
    INTERRUPTED = 130


class Terminated(KeyboardInterrupt):
    """The command got SIGTERM, which is how a scheduler ends a job that has run out of time."""


def diagnose(error: Exception) -> tuple[Exit, str]:
    """The exit code and the message for an error that ended a command."""
    if is_out_of_memory(error):
        return Exit.BAD_INPUT, OUT_OF_MEMORY
    if isinstance(error, InputError):
        return Exit.BAD_INPUT, str(error)
    return Exit.FAULT, f"a fault in reportgen: {Fault.of('command', error).error}"


def say(*lines: object) -> None:
    """Standard output may be closed, or unable to show a column's name. Neither may cost anyone their email."""
    for line in lines:
        text = "".join(letter if letter.isprintable() else " " for letter in str(line))
        encoding = sys.stdout.encoding or "utf-8"
        try:
            print(text.encode(encoding, "replace").decode(encoding), flush=True)
        except BrokenPipeError:  # the reader has had enough, as `head` does
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
