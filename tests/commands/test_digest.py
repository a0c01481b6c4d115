"""Nights of several datasets, mailed to a real server one by one and as a digest."""

import email
import email.policy
import json
import re
from pathlib import Path

import pytest

from tests.tables import table

RISK, SALES = "risk@example.org", "sales@example.org"
READERS = {"churn": [RISK, SALES], "cards": [RISK], "prices": [SALES]}
FALL = "LIMIT_BAL: median fell from 140,000 to 140"


@pytest.fixture
def server(smtp_server):
    return smtp_server(security="none")


@pytest.fixture
def night(cli, config, server):
    """Audits the three datasets. In those that are `broken`, a column has been divided by 1,000."""

    def night(broken=(), absent=(), flags=("--send",), **keys):
        paths = []
        for seed, (name, to) in enumerate(READERS.items()):
            frame = table(rows=400, seed=seed)
            frame["LIMIT_BAL"] = (140_000 + 10_000 * frame.pop("e").round()) / (1000 if name in broken else 1)
            paths.append(config(f"{name}/{name}.yaml", frame, title=name, email=server.email_section(to=to, **keys)))
            if name in absent:
                Path(name, "table.csv").unlink()
        server.received.clear()
        return cli("run", *paths, "--out", "out", *flags)

    return night


def subjects(mails):
    return [mail.message["Subject"] for mail in mails]


def attached(mail):
    return [json.loads(part.get_content())["title"] for part in mail.message.iter_attachments()]


def test_the_subjects_alone_tell_which_night_and_which_dataset(night, server):
    nights = []
    for broken in ([], [], ["cards"]):
        assert night(broken).code == 0
        nights.append([re.sub(r", \d+ \w+ - ", ": ", subject) for subject in subjects(server.received)])
    assert nights == [
        [f"[Pass] {name} (table.csv): First run" for name in READERS],
        [f"[Pass] {name} (table.csv): Nothing new" for name in READERS],
        [
            "[Pass] churn (table.csv): Nothing new",
            f"[Needs review] cards (table.csv): {FALL}",
            "[Pass] prices (table.csv): Nothing new",
        ],
    ]
    assert server.received[1].text.splitlines()[0] == f"{FALL}."


def test_a_digest_is_one_message_for_each_reader_with_their_audits_worst_first(night, server):
    night(digest=True)
    assert night(broken=["cards"], digest=True).code == 0
    (risk,), (sales,) = server.inbox(RISK), server.inbox(SALES)
    assert (attached(risk), attached(sales)) == (["cards", "churn"], ["churn", "prices"])
    assert f" - cards: {FALL}" in risk.message["Subject"]
    assert sales.message["Subject"].endswith(" - Nothing new")
    assert "cards" not in sales.text + sales.html


def test_a_digest_follows_when_and_keeps_the_news_that_did_not_arrive(night, server):
    keys = {"digest": True, "when": "on_change"}
    night(**keys)
    server.script[RISK] = ["550 Mailbox full"]
    assert (night(broken=["cards"], **keys).code, server.received) == (4, [])
    night(broken=["cards"], **keys)
    (mail,) = server.received
    assert (mail.recipients, attached(mail)) == ([RISK], ["cards"])
    assert "Missed on" in mail.message["Subject"]
    night(broken=["cards"], **keys)
    assert server.received == []


def test_a_digest_names_an_audit_that_failed(night, server):
    assert night(absent=["cards"], digest=True).code == 2
    assert ["No report for cards" in subject for subject in subjects(server.received)] == [True, False]


def test_a_digest_that_would_be_too_large_goes_with_fewer_reports(night, server):
    night(digest=True)
    room = 2.5 * Path("out/churn/report.json").stat().st_size
    assert night(broken=["cards"], digest=True, smtp={"max_size_mb": room / 1e6}).code == 0
    assert attached(server.inbox(RISK)[0]) == ["cards"]
    assert "not attached" in server.inbox(RISK)[0].text


def test_without_send_a_digest_is_previewed(night, server):
    night(flags=(), digest=True)
    preview = email.message_from_bytes(Path("out/prices/report.eml").read_bytes(), policy=email.policy.default)
    assert (server.connections, preview["To"]) == (0, SALES)
    assert "2 audits" in preview["Subject"]
