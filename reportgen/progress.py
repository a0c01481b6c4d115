"""Says which stage is running: a live line on a terminal, plain lines elsewhere."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class Progress:
    def __init__(self, name: str = "", quiet: bool = True) -> None:
        self.name = name
        self.quiet = quiet

    @contextmanager
    def stage(self, title: str) -> Iterator[None]:
        text = f"{self.name}: {title}"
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
