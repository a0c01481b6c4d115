"""Building the messages. Their words are in `templates/email/`."""

import re
from datetime import UTC, datetime
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import make_msgid
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from reportgen.config.email import EmailConfig
from reportgen.delivery.mail.ledger import MOST_MISSED
from reportgen.errors import InputError
from reportgen.history.brief import Brief, RunNews
from reportgen.resources import TEMPLATES

MAILER = "reportgen"
ATTACHMENTS = {"report.pdf": "application/pdf", "report.html": "text/html", "report.json": "application/json"}
"""In order of preference; one is attached."""

_POLICY = SMTP.clone(cte_type="7bit", refold_source="none")  # 7 bits suit every server; `_subject` folds itself

_templates = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def report_message(config: EmailConfig, to: list[str], run: Path, brief: Brief, missed: list[RunNews]) -> bytes:
    """Page one in brief and the news of the `missed` runs before it, with the report attached."""
    stored, content = _report_of(run)
    attachment = f"{_file_name(brief.dataset)}-{brief.created:%Y-%m-%d}{Path(stored).suffix}"
    facts = {
        "brief": brief,
        "missed": missed[::-1][:MOST_MISSED],
        "more_missed": len(missed[MOST_MISSED:]),
        "attachment": attachment,
    }
    message = _text_message(config, to, "report", facts)
    message.add_alternative(_render("report.html", facts), subtype="html")
    maintype, subtype = ATTACHMENTS[stored].split("/")
    message.add_attachment(content, maintype, subtype, filename=attachment)
    return message.as_bytes()


def trial_message(config: EmailConfig, to: list[str]) -> bytes:
    return _text_message(config, to, "test", {"config": config}).as_bytes()


def failure_message(config: EmailConfig, dataset: str, problem: str) -> bytes:
    facts = {"dataset": dataset, "problem": problem, "now": datetime.now(UTC)}
    return _text_message(config, config.operator, "failure", facts).as_bytes()


def _text_message(config: EmailConfig, to: list[str], kind: str, facts: dict[str, Any]) -> EmailMessage:
    message = EmailMessage(_POLICY)
    message["X-Mailer"] = MAILER
    message.set_raw("Subject", _subject(_render(f"{kind}_subject.txt", facts)))
    message["From"] = Address(config.sender_name, addr_spec=config.sender_address)
    message["To"] = ", ".join(to)
    message["Date"] = datetime.now(UTC)
    message["Message-ID"] = make_msgid(domain=config.sender_address.partition("@")[2])
    message["Auto-Submitted"] = "auto-generated"  # spares the sender the out-of-office replies
    message.set_content(_render(f"{kind}.txt", facts))
    return message


def _render(template: str, facts: dict[str, Any]) -> str:
    text = _templates.get_template(f"email/{template}").render(facts)
    # Control characters and unpaired surrogates come with users' data, and no mail can carry them.
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)


def _subject(text: str) -> str:
    """One line, encoded and folded.

    Left to itself, EmailMessage decodes anything like "=?utf-8?q?=0A?=", which lets a title add a header,
    and it loses or doubles spaces when it folds non-ASCII text.
    """
    line = " ".join(text.split())
    charset = "us-ascii" if line.isascii() and "=?" not in line else "utf-8"
    return Header(line, charset, maxlinelen=76, header_name="Subject").encode()


def _file_name(dataset: str) -> str:
    return re.sub(r"[\W_]+", "-", dataset)[:40].strip("-") or "report"


def _report_of(run: Path) -> tuple[str, bytes]:
    name = next((name for name in ATTACHMENTS if (run / name).exists()), "report.pdf")
    try:
        return name, (run / name).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot attach {run / name}: {error.strerror}. Run the audit again.") from error
