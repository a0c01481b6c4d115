"""A result becomes the bytes of a report, and the record that later runs compare with."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from typing import Any

import pandas as pd

from reportgen.checks.advice import lines_of
from reportgen.faults import Fault
from reportgen.history.brief import Brief
from reportgen.history.lines import RunLines
from reportgen.history.runs import ROWS
from reportgen.progress import Progress
from reportgen.report.document import as_bytes, document
from reportgen.report.figures import figures_of
from reportgen.report.figures.fonts import font_advice
from reportgen.report.page import Page
from reportgen.report.pdf import Printer
from reportgen.report.result import Result
from reportgen.report.rows import as_csv
from reportgen.workers import fixed_settings, start


@dataclass(frozen=True)
class Rendered:
    verdict: str
    severities: set[str]
    """Those of the findings."""
    brief: Brief
    files: dict[str, bytes]
    record: dict[str, Any]
    warnings: list[str]
    """For the terminal."""
    faults: list[Fault]
    """Those of the audit, and those of drawing and wording it."""


@fixed_settings()
def render(
    result: Result,
    formats: Sequence[str],
    workers: Executor,
    printer: Printer,
    progress: Progress,
    rows: Callable[[], pd.DataFrame] | None = None,
    index_link: str | None = None,
) -> Rendered:
    """`rows` makes the table of rows.csv, if that is wanted. `index_link` leads to the index of a batch."""
    files, warnings = {}, []
    with progress.stage("drawing and writing"):
        visual = "html" in formats or "pdf" in formats
        drawing = {name: start(workers, *task) for name, task in figures_of(result).items()} if visual else {}
        page = Page(result)
        listing = rows and page.guard.attempt("rows", lambda: as_csv(rows()))
        if visual:
            page.load_templates()
        figures = {
            name: png for name, future in drawing.items() if (png := page.guard.attempt(name, Future.result, future))
        }
        html = page.html(figures, index_link) if visual else ""
    if "pdf" in formats:
        with progress.stage("printing the PDF"):
            printer.check()
            warnings += font_advice(html)
            if pdf := page.guard.attempt("pdf", printer.print, html):
                files["report.pdf"] = pdf
            else:
                html = page.html(figures, index_link)
                formats = [*formats, "html"]  # in the PDF's place, so that the audit is not lost
    if "html" in formats:
        files = {"report.html": html.encode(errors="replace")} | files
    if "json" in formats:
        files["report.json"] = as_bytes(document(page))
    if listing:
        files[ROWS] = listing

    result, brief = page.result, page.brief()
    warnings += [f"The history file {path} is damaged, and was skipped." for path in result.earlier.damaged]
    warnings += [f"A fault in reportgen spoiled '{fault.part}': {fault.error}." for fault in result.faults]
    record = result.snapshot.model_dump(mode="json", exclude_defaults=True) | {
        "verdict": result.verdict,
        "brief": brief,
        "lines": RunLines(target=result.config.data.target, findings=lines_of(result.findings)).model_dump(mode="json"),
    }
    severities: set[str] = {finding.severity for finding in result.findings}
    return Rendered(result.verdict, severities, Brief.model_validate(brief), files, record, warnings, result.faults)
