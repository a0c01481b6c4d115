"""What the messages say, as received."""

import io
import re

import pytest
from markupsafe import Markup
from pypdf import PdfReader, PdfWriter

from reportgen.delivery.mail.sending import mail_run, notify_operator, send_test
from tests.delivery.runs import publish, record


@pytest.fixture
def received(smtp_server, store):
    def send(run):
        server = smtp_server()
        assert mail_run(server.config(**{"from": "Prüfung, Risiko <audits@example.org>"}), store, run, send=True).ok
        return server.received[0]

    return send


def test_the_message_is_page_one_with_the_pdf(received, store):
    pdf, writer = io.BytesIO(), PdfWriter()
    writer.add_blank_page(595, 842)
    writer.write(pdf)
    stored = record(news=["New: age has drifted."])
    mail = received(store.publish({"report.html": b"<p>", "report.pdf": pdf.getvalue()}, stored, None).run)

    assert mail.message["Subject"] == "[Review] Churn audit (customers.csv), 4 Mar - New: age has drifted"
    assert mail.message["From"].addresses[0].display_name == "Prüfung, Risiko"
    assert mail.message["Date"].datetime
    assert mail.message["Message-ID"].endswith("@example.org>")
    brief = stored["brief"]
    said = [brief[key] for key in ("verdict_sentence", "about", "caveat", "in_counts")]
    for part in [*said, *brief["news"], *brief["scores"][0].values(), "Rows repeat.", "Remove the copies."]:
        assert part in mail.text
        assert part in mail.html
    assert mail.attachment.get_filename() == "customers-csv-2030-03-04.pdf"
    assert mail.attachment.get_content_type() == "application/pdf"
    assert mail.attachment.get_content() == pdf.getvalue()
    assert len(PdfReader(io.BytesIO(mail.attachment.get_content())).pages) == 1


@pytest.mark.parametrize(("names", "suffix"), [(["report.json", "report.html"], ".html"), (["report.json"], ".json")])
def test_without_a_pdf_the_next_best_is_attached(received, store, names, suffix):
    mail = received(publish(store, names=names, scores=[], steps=[], caveat=None, in_counts=None))
    assert mail.attachment.get_filename().endswith(suffix)
    assert "None" not in mail.text + mail.html


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Prüfung der Kündigungen — 顧客の解約 😀 über das ganze Jahr hinweg", None),
        ("=?utf-8?q?a=0ABcc:_other@example.org?=", None),
        ("One\r\nBcc: other@example.org\n", "One Bcc: other@example.org"),
        ("a\u2028b\x85c\x00d\n.\ne", "a b c d . e"),
        ("../caf\udce9.csv", "../caf?.csv"),
    ],
)
def test_awkward_text_arrives_on_one_line_and_adds_no_header(received, store, text, shown):
    mail = received(publish(store, title=text, dataset=text))
    assert mail.message["Subject"] == f"[Review] {shown or text}, 4 Mar - Nothing new; still open: Rows repeat"
    assert mail.message.keys() == received(publish(store)).message.keys()
    assert mail.content.isascii()
    assert "/" not in mail.attachment.get_filename()


def test_long_text_keeps_within_the_line_limit_of_smtp(received, store):
    mail = received(publish(store, title="x" * 5000, dataset="顧" * 5000))
    assert max(map(len, mail.content.splitlines())) <= 998


def test_markup_is_escaped_and_a_lone_dot_survives(received, store):
    mail = received(publish(store, title="<script>", news=["<img src=x>"], about="before\n.\n.after"))
    assert "<script>" not in mail.html
    assert "<img" not in mail.html
    assert "&lt;img src=x&gt;" in mail.html
    assert "<img src=x>" in mail.text
    assert "before\r\n.\r\n.after" in mail.text


def test_the_test_message_reaches_the_operator_too(smtp_server):
    server = smtp_server()
    assert send_test(server.config(operator=["ops@example.org", "risk@example.org"])).ok
    assert server.received[0].recipients == ["risk@example.org", "ops@example.org"]


def test_only_the_operator_hears_of_a_failure(smtp_server):
    server = smtp_server()
    assert notify_operator(server.config(), "customers.csv", "The file is empty.") is None
    assert notify_operator(server.config(operator="ops@example.org"), "caf\udce9\n.csv", "The file is empty.").ok
    (mail,) = server.received
    assert mail.recipients == ["ops@example.org"]
    assert mail.message["Subject"] == "[Audit error] caf .csv"
    assert "The file is empty." in mail.text


@pytest.mark.parametrize(
    ("changes", "line"),
    [
        ({"steps": [], "first_run": True}, "First run"),
        ({"first_run": True}, "First run: Rows repeat"),
        ({"steps": []}, "Nothing new"),
        ({"news": ["One.", "Two."], "headlines": ["`age`: median fell", "Two"]}, "age: median fell (and 1 more)"),
    ],
)
def test_the_subject_and_the_first_line_carry_the_news(received, store, changes, line):
    mail = received(publish(store, **changes))
    assert mail.message["Subject"].endswith(f", 4 Mar - {line}")
    assert mail.text.splitlines()[0] == f"{line}."
    assert Markup(mail.html).striptags().startswith(line)


def test_news_that_was_missed_leads_a_quiet_night(received, store):
    publish(store, news=["Rows were lost."], created="2030-03-03T02:00:00+00:00")
    assert received(publish(store)).message["Subject"].endswith("4 Mar - Missed on 3 Mar: Rows were lost")


def test_the_body_has_the_age_and_the_muted_checks_and_no_backtick(received, store):
    mail = received(publish(store, data_age="It is 9 days old.", muted=["Outliers in `age`"], about="A ` and `b` c"))
    for body in (mail.text, Markup(mail.html).striptags()):
        assert "It is 9 days old." in body
        assert "Outliers in age" in body
        assert "`" not in body


def test_the_layout_uses_only_what_outlook_keeps(received, store):
    html = received(publish(store, news=["One."], muted=["Outliers"])).html
    assert not re.search(r"<(div|p|ul|ol|style|link|img)\b|class=", html)
    assert set(re.findall(r"<(\w+)[^>]*padding:", html)) == {"body", "td"}


@pytest.mark.parametrize("dataset", ["customers-2030-03-03.csv", "20300303_customers.csv", "customers 03.03.2030.csv"])
def test_an_attachment_has_one_date(received, store, dataset):
    assert received(publish(store, dataset=dataset)).attachment.get_filename() == "customers-csv-2030-03-04.pdf"
