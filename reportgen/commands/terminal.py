"""Standard output, which may be closed, or unable to show a name. Neither may cost anyone their email."""

import os
import sys


def say(*lines: object) -> None:
    """A column's name may hold control characters, or letters that cron's encoding lacks."""
    for line in lines:
        text = "".join(letter if letter.isprintable() else " " for letter in str(line))
        encoding = sys.stdout.encoding or "utf-8"
        try:
            print(text.encode(encoding, "replace").decode(encoding), flush=True)
        except BrokenPipeError:  # the reader has had enough, as `head` does
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
