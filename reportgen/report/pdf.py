"""The PDF, printed from the HTML page. WeasyPrint is used here and nowhere else."""

import io
import logging
from contextlib import redirect_stderr, redirect_stdout

from reportgen.errors import InputError

NO_PANGO = """A PDF needs the Pango library, which is not installed. To install it:
  Debian or Ubuntu:  sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
  Fedora:            sudo dnf install pango
  macOS:             brew install pango
  Windows:           in MSYS2, pacman -S mingw-w64-x86_64-pango
Or do without the PDF: --format html,json"""


def require_pango() -> None:
    for name in ("weasyprint", "fontTools"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):  # it prints advice of its own
            import weasyprint  # noqa: F401
    except OSError:
        raise InputError(NO_PANGO) from None


def print_pdf(html: str) -> bytes:
    require_pango()
    from weasyprint import HTML
    from weasyprint.urls import URLFetcher

    # The page holds all it needs, so nothing may be fetched: no URL, and no local file.
    return HTML(string=html, url_fetcher=URLFetcher(allowed_protocols={"data"})).write_pdf(pdf_tags=True)
