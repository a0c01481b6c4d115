"""Python's garbage collector, kept from wasting time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

RARELY = (200_000, 20, 20)
"""The imports and WeasyPrint make millions of lasting objects, which frequent collections would scan in vain."""


@contextmanager
def rare_collections() -> Iterator[None]:
    """Processes that are forked meanwhile keep the setting, and the caller gets its own back."""
    before = gc.get_threshold()
    gc.set_threshold(*RARELY)
    try:
        yield
    finally:
        gc.set_threshold(*before)
