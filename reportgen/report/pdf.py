"""The PDF, printed from the HTML page. WeasyPrint is used here and nowhere else."""

import io
import logging
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from reportgen.errors import InputError
from reportgen.workers import Inline, can_fork, local_pool

AFTER_PAGE_ONE = "<nav"
SMALLER_TYPE = (0.97, 0.9, 0.83, 0.76, 0.68, 0.6)
"""In rem. Page one is set in the first of these that fits, if long names and much news overfill it."""

NO_PANGO = """A PDF needs the Pango library, which is not installed. To install it:
  Debian or Ubuntu:  sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-liberation
  Fedora:            sudo dnf install pango liberation-sans-fonts
  macOS:             brew install pango
  Windows:           in MSYS2, pacman -S mingw-w64-x86_64-pango
Or do without the PDF: --format html,json"""

NO_FONT = """A PDF needs a font, and none is installed. To install one:
  Debian or Ubuntu:  sudo apt-get install fonts-liberation
  Fedora:            sudo dnf install liberation-sans-fonts
  Alpine:            apk add font-liberation
Or do without the PDF: --format html,json"""

SCREEN_ONLY = re.compile(r"<!--screen-->.*?<!--/screen-->", re.DOTALL)
"""Long parts that are not printed. Hiding them by a style is not enough, as WeasyPrint would still read them all."""
TRAILING_SPACE = re.compile(r"\s+(?=</(?:p|li|td|figcaption)>)")
"""Where a line fits and the space after it does not, WeasyPrint breaks the line after its first word."""


class PrinterCrash(Exception):
    """The printing process died, as it does when Pango meets a segmentation fault."""


class Printer:
    def __init__(self, process: Executor, wanted: bool) -> None:
        self._process = process
        self._support = process.submit(require_pdf_support) if wanted else None

    def warm_up(self) -> None:
        """Load the fonts while the audit is busy with other things."""
        if self._support and not isinstance(self._process, Inline):
            self._process.submit(print_pdf, "<p>Warm up</p>")

    def check(self) -> None:
        """Raise InputError if a PDF is wanted and this machine cannot print one."""
        if self._support:
            self._support.result()

    def print(self, html: str) -> bytes:
        try:
            return self._process.submit(print_pdf, TRAILING_SPACE.sub("", SCREEN_ONLY.sub("", html))).result()
        except BrokenExecutor:
            raise PrinterCrash from None


@contextmanager
def open_printer(formats: Sequence[str]) -> Iterator[Printer]:
    """Printing has a process of its own where the system allows, so that a crash in it costs only the PDF."""
    wanted = "pdf" in formats
    with local_pool(1) if wanted and can_fork() else Inline() as process:
        yield Printer(process, wanted)


def load_weasyprint() -> None:
    for name in ("weasyprint", "fontTools"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):  # it prints advice of its own
            import weasyprint  # noqa: F401
    except OSError:
        raise InputError(NO_PANGO) from None


def require_pdf_support() -> None:
    load_weasyprint()
    from weasyprint.text.ffi import ffi, fontconfig

    # Pango crashes the process when it is asked to set text without any font, so Fontconfig is asked instead.
    settings = ffi.gc(fontconfig.FcInitLoadConfigAndFonts(), fontconfig.FcConfigDestroy)
    fonts = fontconfig.FcConfigGetFonts(settings, fontconfig.FcSetSystem)
    if not (fonts and fonts.nfont):
        raise InputError(NO_FONT)


def print_pdf(html: str) -> bytes:
    require_pdf_support()
    document = _laid_out(html)
    front, contents, _ = html.partition(AFTER_PAGE_ONE)
    if contents and not any("contents" in page.anchors for page in document.pages[:2]):
        sizes = (size for size in SMALLER_TYPE if len(_laid_out(front, size).pages) == 1)
        document = _laid_out(html, next(sizes, SMALLER_TYPE[-1]))
    return document.write_pdf(pdf_tags=True)


def _laid_out(html: str, page_one_size: float | None = None) -> Any:
    from weasyprint import CSS, HTML
    from weasyprint.urls import URLFetcher

    styles = [CSS(string=f".front {{ font-size: {page_one_size}rem !important }}")] if page_one_size else []
    # The page holds all it needs, so nothing may be fetched: no URL, and no local file.
    page = HTML(string=html, url_fetcher=URLFetcher(allowed_protocols={"data"}))
    return page.render(stylesheets=styles, pdf_tags=True)
