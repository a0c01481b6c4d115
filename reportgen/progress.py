"""Says which stage is running: a live line on a terminal, plain lines elsewhere."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Progress:
    def __init__(self, name: str = "", quiet: bool = True) -> None:
        self.name = name
        self.quiet = quiet
        self.seconds: dict[str, float] = {}

    @contextmanager
    def stage(self, title: str) -> Iterator[None]:
        started = time.perf_counter()
        with self._shown(f"{self.name}: {title}"):
            yield
        self.seconds[title] = round(time.perf_counter() - started, 3)

    @contextmanager
    def _shown(self, text: str) -> Iterator[None]:
        if not self.quiet and sys.stderr.isatty():
            from rich.console import Console
            from rich.text import Text

            console = Console(stderr=True)
            with console.status(Text(text)):
                yield
            console.print(Text.assemble(("✓ ", "green"), text))
            return
        if not self.quiet:
            print(text, file=sys.stderr, flush=True)
        yield
