"""Building the messages. Their words are in `templates/email/`."""

import html
import math
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formataddr, make_msgid
from functools import cache
from itertools import chain, count
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from reportgen.config.email import EmailConfig
from reportgen.delivery.mail.ledger import MOST_MISSED
from reportgen.errors import InputError
from reportgen.history.brief import Brief, RunNews
from reportgen.history.identity import undated
from reportgen.resources import TEMPLATES

MAILER = "reportgen"
ATTACHMENTS = {"report.pdf": "application/pdf", "report.html": "text/html", "report.json": "application/json"}
"""In order of preference; one is attached."""

_POLICY = SMTP.clone(cte_type="7bit", refold_source="none")  # 7 bits suit every server; we fold two headers ourselves

WORST_FIRST = ("fail", "incomplete", "review", "pass")
ATTACHED_SHARE = 0.65
"""Of the size limit. Encoding adds 37% to attachments, and the text needs room too."""
MAX_STEM_LENGTH = 40
MAX_HEADER_LINE = 76  # RFC 2047
MAX_PLAIN_LINE = 998  # RFC 5322


@dataclass(frozen=True)
class MailedAudit:
    """One audit's part in a message."""

    name: str
    brief: Brief
    run: Path
    missed: list[RunNews]
    """The earlier runs with news that these recipients were not sent, oldest first."""
    attachment: str | None = None


def report_message(config: EmailConfig, to: list[str], audits: list[MailedAudit], failed: Sequence[str] = ()) -> bytes:
    """The news and page one in brief, with the report attached. Several audits, or `failed` ones, make a digest."""
    audits = sorted(audits, key=lambda one: (WORST_FIRST.index(one.brief.verdict), not (one.brief.news or one.missed)))
    is_digest = len(audits) > 1 or bool(failed)
    # A digest that would be too large goes without the reports of its least urgent audits, so that its news arrives.
    room = config.smtp.max_bytes * ATTACHED_SHARE if is_digest else math.inf
    attachments: dict[str, tuple[str, bytes]] = {}
    for position, audit in enumerate(audits):
        stored, content = _report_of(audit.run)
        room -= len(content)
        if room >= 0:
            name = _attachment_name(audit.name if is_digest else audit.brief.dataset, audit.brief, stored, attachments)
            attachments[name] = (ATTACHMENTS[stored], content)
            audits[position] = replace(audit, attachment=name)

    facts = {"audits": audits, "failed": failed, "is_digest": is_digest, "most_missed": MOST_MISSED}
    message = _text_message(config, to, "report", facts)
    message.add_alternative(_render("report.html", facts), subtype="html")
    for name, (media_type, content) in attachments.items():
        message.add_attachment(content, *media_type.split("/"), filename=name)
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
    message.set_raw("From", _sender(config))
    message["To"] = ", ".join(to)
    message["Date"] = datetime.now(UTC)
    message["Message-ID"] = make_msgid(domain=config.sender_address.partition("@")[2])
    message["Auto-Submitted"] = "auto-generated"  # spares the sender the out-of-office replies
    message.set_content(_render(f"{kind}.txt", facts))
    return message


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["marked"] = _marked
    return templates


def _marked(sentence: str) -> Markup:
    """Escaped, with the names that a stored sentence has between backticks set as code."""
    text = html.escape(str(sentence))  # even the result of a text template's macro, which claims to be markup
    return Markup(re.sub(r"`([^`]+)`", r'<code style="font-family:Consolas,Menlo,monospace">\1</code>', text))


def _render(template: str, facts: dict[str, Any]) -> str:
    text = _templates().get_template(f"email/{template}").render(facts).replace("`", "")
    # Control characters and unpaired surrogates come with users' data, and no mail can carry them.
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)


def _subject(text: str) -> str:
    """One line, encoded and folded.

    Left to itself, EmailMessage decodes anything like "=?utf-8?q?=0A?=", which lets a title add a header,
    and it loses or doubles spaces when it folds non-ASCII text.
    """
    line = " ".join(text.split())
    charset = "us-ascii" if line.isascii() and "=?" not in line else "utf-8"
    return Header(line, charset, maxlinelen=MAX_HEADER_LINE, header_name="Subject").encode()


def _sender(config: EmailConfig) -> str:
    """EmailMessage drops the quotes of a long name when it folds it, and each comma then starts another address."""
    name, address = config.sender_name, config.sender_address
    if name.isascii():
        return Header(formataddr((name, address)), maxlinelen=MAX_PLAIN_LINE, header_name="From").encode()
    return f"{Header(name, 'utf-8', maxlinelen=MAX_HEADER_LINE, header_name='From').encode()}\n <{address}>"


def _attachment_name(dataset: str, brief: Brief, stored: str, taken: Container[str]) -> str:
    """With the date of the run, and without any that the dataset's name has."""
    stem = re.sub(r"[\W_]+", "-", undated(dataset))[:MAX_STEM_LENGTH].strip("-") or "report"
    stems = chain([stem], (f"{stem}-{number}" for number in count(2)))
    names = (f"{stem}-{brief.created:%Y-%m-%d}{Path(stored).suffix}" for stem in stems)
    return next(name for name in names if name not in taken)


def _report_of(run: Path) -> tuple[str, bytes]:
    name = next((name for name in ATTACHMENTS if (run / name).exists()), "report.pdf")
    try:
        return name, (run / name).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot attach {run / name}: {error.strerror}. Run the audit again.") from error
