"""The index page of a batch."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from reportgen.report.wording import environment


def index_page(endings: Sequence[Any], directory: Path) -> bytes:
    """Each ending has a name, and either a brief with the paths of its files, or a problem."""
    links = [
        {path.suffix[1:].upper(): quote(Path(os.path.relpath(path, directory)).as_posix()) for path in ending.paths}
        for ending in endings
    ]
    page = (
        environment()
        .get_template("index.html")
        .render(audits=zip(endings, links, strict=True), created=datetime.now(UTC))
    )
    return page.encode(errors="replace")
