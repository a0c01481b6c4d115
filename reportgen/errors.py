"""The errors that users are expected to meet."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Bad config, data or set-up. The message gives the cause and the fix.

    `key` is the dotted config key at fault, if there is one, so that the message can point at its line.
    """

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key


class DeliveryError(Exception):
    """Someone who was due a report did not get it. The message says who and why."""


class NotAssessed(Exception):
    """The check cannot judge this data. The argument is a key of templates/checks.j2."""


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known name that `word` most resembles, whatever its letter case."""
    by_folded = {name.casefold(): name for name in known}
    matches = get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.5)
    return by_folded[matches[0]] if matches else None


def suggestion(word: str, known: Iterable[str], most: int = 12) -> str:
    """A sentence that offers the nearest known name, or else lists the first few."""
    names = list(known)
    if match := nearest(word, names):
        return f"Did you mean '{match}'?"
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return f"Choose from: {', '.join(names[:most])}{rest}."
