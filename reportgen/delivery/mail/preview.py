"""`report.eml`: the message that `--send` would have sent."""

from contextlib import suppress
from pathlib import Path

from reportgen.delivery.files import write_atomically
from reportgen.delivery.mail.message import MAILER

PREVIEW = "report.eml"


def write_preview(directory: Path, message: bytes) -> Path:
    write_atomically(directory / PREVIEW, message)
    return directory / PREVIEW


def remove_preview(directory: Path) -> None:
    """An earlier run's preview would be taken for this run's. A message that is not ours stays."""
    with suppress(OSError):
        if (directory / PREVIEW).read_bytes().startswith(f"X-Mailer: {MAILER}\r\n".encode()):
            (directory / PREVIEW).unlink()
