"""The index page of a batch."""

import os
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from reportgen.history.runs import REPORTS
from reportgen.report.wording import environment


def index_page(statuses: Sequence[Any], directory: Path) -> bytes:
    """Each status has a name, and either a brief with its run's folder and the paths of its files, or a problem."""
    # Where audits share a directory, the files at its top are those of only one of them.
    writers = Counter(status.run.parent for status in statuses if status.run)
    links = []
    for status in statuses:
        reports = [path for path in status.paths if path.name in REPORTS]
        paths = [status.run / path.name if writers[status.run.parent] > 1 else path for path in reports]
        links.append({path.suffix[1:].upper(): _link(path, directory) for path in paths})
    page = (
        environment()
        .get_template("index.html")
        .render(audits=zip(statuses, links, strict=True), created=datetime.now(UTC))
    )
    return page.encode(errors="replace")


def _link(path: Path, directory: Path) -> str:
    return quote(Path(os.path.relpath(path, directory)).as_posix(), errors="surrogateescape")
