"""Who is mailed what, over several nights."""

import errno
import json
import os
import shutil
from pathlib import Path

import pytest

from reportgen.delivery.mail.ledger import MOST_MISSED
from reportgen.delivery.mail.sending import mail_run, resend
from reportgen.errors import InputError
from tests.delivery.runs import files, publish, record

RISK, DATA = BOTH = ["risk@example.org", "data@example.org"]
LEAK = "New: refund gives the outcome away."


@pytest.fixture
def server(smtp_server):
    return smtp_server(security="none")


@pytest.fixture
def night(server, store):
    def run(when="on_change", to=BOTH, send=True, **changes):
        return mail_run(server.config(when=when, to=to), store, publish(store, **changes), send)

    return run


@pytest.mark.parametrize(
    ("when", "expected"),
    [("always", [1, 1, 1, 1, 1]), ("on_change", [1, 0, 1, 0, 1]), ("on_findings", [0, 0, 1, 1, 0])],
)
def test_when_decides_which_nights_are_mailed(night, server, when, expected):
    nights = [
        {"verdict": "pass", "first_run": True},
        {"verdict": "pass"},
        {"verdict": "fail", "news": [LEAK]},
        {"verdict": "incomplete"},
        {"verdict": "pass", "news": ["Resolved."]},
    ]
    for changes, count in zip(nights, expected, strict=True):
        server.received.clear()
        assert night(when, **changes).ok
        assert len(server.received) == count


def test_without_send_there_is_a_preview_and_the_news_stays_owed(night, server, store):
    night(first_run=True)
    delivery = night(send=False, news=[LEAK])
    preview = store.directory / "report.eml"
    assert delivery.ok
    assert str(preview) in delivery.message
    assert LEAK.encode() in preview.read_bytes()
    assert server.connections == 1

    night()
    assert LEAK in server.received[-1].text
    assert not preview.exists()
    assert "No email would be sent" in night(send=False).message
    assert not preview.exists()


@pytest.mark.parametrize("classes", [False, True])
def test_owed_news_does_not_quote_what_is_now_withheld(night, server, classes):
    night(first_run=True)
    news = ["Unreliable where `patient` is “Ada Zq”.", "Only 3% of the rows are “Bo Zq”."]
    night(send=False, news=news)
    night(withheld=["patient"], classes_withheld=classes)
    text = server.received[-1].text
    assert "Ada" not in text and "Unreliable where" in text and ("Bo Zq" in text) != classes


def test_someone_elses_message_is_not_taken_for_our_preview(night, store):
    night()
    (store.directory / "report.eml").write_text("Subject: saved by hand")
    night()
    assert (store.directory / "report.eml").exists()


@pytest.mark.parametrize("keep_runs", [None, 1])
def test_news_reaches_the_one_who_missed_it_and_nobody_twice(night, server, keep_runs):
    night(first_run=True)
    server.script[DATA] = ["550 Mailbox disabled"] * 2
    assert not night(news=[LEAK], keep_runs=keep_runs).ok
    assert not night(keep_runs=keep_runs).ok
    assert night(keep_runs=keep_runs).ok
    assert night(keep_runs=keep_runs).ok
    for address in BOTH:
        assert [LEAK in mail.text and LEAK in mail.html for mail in server.inbox(address)] == [False, True]


def test_those_who_missed_different_things_get_different_messages(night, server):
    server.script[DATA] = ["550 Mailbox disabled"]
    night("always", news=[LEAK])
    night("always")
    assert [(mail.recipients, LEAK in mail.text) for mail in server.received[1:]] == [([RISK], False), ([DATA], True)]


@pytest.mark.parametrize("when", ["on_change", "on_findings"])
@pytest.mark.parametrize("keep_runs", [None, 1])
def test_news_outlives_a_run_that_was_killed_before_it_could_send(night, server, store, when, keep_runs):
    night(when, first_run=True, verdict="pass")
    publish(store, news=[LEAK], verdict="fail", keep_runs=keep_runs)
    server.received.clear()
    night(when, verdict="pass", keep_runs=keep_runs)
    night(when, verdict="pass", keep_runs=keep_runs)
    (mail,) = server.received
    assert LEAK in mail.text


def test_a_first_report_that_never_went_is_still_owed(night, server, store):
    publish(store, first_run=True)
    night(keep_runs=1)
    assert len(server.received) == 1


def test_findings_from_before_email_was_set_up_are_no_reason_to_mail(night, server, store):
    publish(store, verdict="fail", first_run=True)
    night("on_findings", verdict="pass")
    assert not server.received


def test_a_long_backlog_is_cut_to_the_latest(night, server, store):
    for index in range(MOST_MISSED + 2):
        publish(store, news=[f"Change {index}."])
    night()
    text = server.received[0].text
    assert "Change 2." in text
    assert "Change 1." not in text
    assert "not listed here: 2." in text


def test_series_do_not_share_news(night, server, store):
    night(first_run=True)
    publish(store, series="sales", news=[LEAK])
    night("always")
    night(series="sales")
    assert [LEAK in mail.text for mail in server.received] == [False, False, True]


def test_a_run_overtaken_by_a_later_one_does_not_repeat_its_news(night, server, store):
    slow = publish(store, news=[LEAK])
    night()
    assert mail_run(server.config(when="on_change", to=BOTH), store, slow, send=True).ok
    assert len(server.received) == 1


def test_deleting_a_run_from_the_future_does_not_silence_the_mail(night, server, store):
    future = publish(store).rename(store.runs.folder / "29990101T000000.000Z")
    resend(server.config(to=BOTH), store, None)
    shutil.rmtree(future)
    night(news=[LEAK])
    assert LEAK in server.received[-1].text


@pytest.mark.parametrize("content", ["{", "[]", '{"format_version": 2}', '{"series": {"churn": 3}}'])
def test_a_damaged_ledger_is_named_and_set_aside(night, store, content):
    night(first_run=True)
    (store.directory / "mail.json").write_text(content)
    delivery = night(news=[LEAK])
    assert delivery.ok
    assert "mail.json could not be read" in delivery.message
    assert [path.read_text() for path in store.directory.glob("*.damaged")] == [content]


def test_a_full_disk_does_not_hold_back_the_mail(server, store, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    run = publish(store)
    monkeypatch.setattr(os, "fsync", full)
    delivery = mail_run(server.config(), store, run, send=True)
    assert delivery.ok
    assert "No space left" in delivery.message
    assert len(server.received) == 1


def test_resend_sends_the_latest_or_a_named_run_whatever_when_says(night, server, store):
    old = publish(store, "old")
    night(mark="new")
    config = server.config(when="on_change", to=BOTH)
    assert resend(config, store, None).ok
    assert resend(config, store, old.name).ok
    attached = [mail.attachment.get_content() for mail in server.received[1:]]
    assert attached == [files("new")["report.pdf"], files("old")["report.pdf"]]


def test_news_that_was_resent_is_no_longer_owed(night, server, store):
    publish(store, news=[LEAK])
    resend(server.config(to=BOTH), store, None)
    night()
    assert len(server.received) == 1


def test_resend_says_why_it_cannot(server, store):
    with pytest.raises(InputError, match="no run to send"):
        resend(server.config(), store, None)
    assert not store.directory.exists()
    publish(store)
    run = publish(store)
    with pytest.raises(InputError, match=f"no run 'yesterday'.*{run.name}"):
        resend(server.config(), store, "yesterday")
    (run / "report.pdf").unlink()
    (run / "report.html").unlink()
    (run / "report.json").unlink()
    with pytest.raises(InputError, match="Cannot attach"):
        resend(server.config(), store, None)
    (run / "record.json").write_text(json.dumps({"format_version": 1, "series": "churn", "brief": 3}))
    with pytest.raises(InputError, match="damaged"):
        resend(server.config(), store, None)


def test_a_report_of_the_first_release_is_never_mailed(server, store):
    shutil.copytree(Path(__file__).parents[1] / "history" / "released", store.directory, dirs_exist_ok=True)
    old = store.runs.folder / store.runs.names()[-1]
    (old / "report.html").write_text("with personal values")
    with pytest.raises(InputError, match=r"0\.1\.0"):
        resend(server.config(), store, None)
    assert not mail_run(server.config(), store, old, send=True).ok
    assert server.received == []
    publish(store)
    assert resend(server.config(), store, None).ok


@pytest.mark.parametrize(("quoted", "release"), [("Ada Zqley", None), ("call 07700 900123", "0.2.0")])
def test_missed_news_quotes_nothing_that_an_earlier_release_let_through(server, store, quoted, release):
    config, news = server.config(), [f"In `carer`, “{quoted}” rose."]
    mail_run(config, store, publish(store), send=True)
    store.publish(files(""), record(news=news) | {"release": release})
    mail_run(config, store, publish(store), send=True)
    assert "In carer, (not shown) rose." in server.received[-1].text
