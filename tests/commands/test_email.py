"""Mail from the command line, through a real server."""

import os
import signal
import subprocess
import sys
from contextlib import redirect_stdout
from io import BytesIO
from pathlib import Path

import pytest
from pypdf import PdfReader

from tests.commands.outputs import report

READER, OPERATOR = "risk@example.org", "ops@example.org"


@pytest.fixture
def server(smtp_server):
    return smtp_server(login=True)


@pytest.fixture
def mailed(config, server):
    return lambda *name, **sections: config(*name, email=server.email_section(operator=OPERATOR), **sections)


def test_the_pdf_arrives_and_opens(cli, mailed, server):
    assert cli("run", mailed(title="Spring audit"), "--send", "--format", "pdf").code == 0
    (mail,) = server.received
    assert (mail.recipients, mail.encrypted, mail.logged_in) == ([READER], True, True)
    pdf = mail.attachment.get_content()
    assert pdf == Path("reports/audit/report.pdf").read_bytes()
    assert "Spring audit" in PdfReader(BytesIO(pdf)).pages[0].extract_text()


def test_without_send_there_is_only_a_preview(cli, mailed, server):
    assert cli("run", mailed()).code == 0
    assert cli("run", mailed(sede=1)).code == 2
    assert server.connections == 0
    assert Path("reports/audit/report.eml").exists()


def test_refused_mail_is_exit_4_and_can_be_sent_again(cli, mailed, server):
    server.script[READER] = ["550 No such user"]
    ran = cli("run", mailed(), "--send")
    assert (ran.code, server.received) == (4, [])
    assert READER in ran.err
    assert report()["verdict"] != "incomplete"
    assert cli("resend", mailed()).code == 0
    assert len(server.inbox(READER)) == 1


@pytest.mark.parametrize("output", ["closed", "no longer read"])
def test_mail_goes_out_whatever_becomes_of_standard_output(cli, mailed, server, output):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe, redirect_stdout(None if output == "closed" else pipe):
        assert cli("run", mailed(), "--send").code == 0
    assert len(server.inbox(READER)) == 1


def test_a_test_message(cli, mailed, server):
    assert cli("test-email", mailed()).code == 0
    assert [mail.recipients for mail in server.received] == [[READER, OPERATOR]]


@pytest.mark.parametrize("in_batch", [False, True])
@pytest.mark.parametrize(
    ("mistake", "told"), [({"data": {"path": "absent.csv", "target": "y"}}, "absent.csv"), ({"sede": 1}, "'sede'")]
)
def test_the_operator_hears_of_a_failed_run(cli, config, mailed, server, mistake, told, in_batch):
    others = [config("other.yaml")] if in_batch else []
    assert cli("run", mailed(**mistake), *others, "--send").code == 2
    (mail,) = server.received
    assert mail.recipients == [OPERATOR]
    assert told in mail.text


def test_a_missing_password_is_told_before_the_data_is_read(cli, mailed, server, monkeypatch):
    (variable,) = server.environment
    monkeypatch.delenv(variable)
    ran = cli("run", mailed(), "--send")
    assert ran.code == 2
    assert variable in ran.err
    assert "reading" not in ran.err


@pytest.mark.parametrize("configs", [1, 2])
def test_the_operator_hears_of_a_run_that_a_scheduler_ends(mailed, server, configs):
    endless = {"calls": 500, "epochs": 100_000, "space": {"learning_rate": [1e-6, 1e-5]}}
    paths = [mailed(f"audit{number}.yaml", tuning=endless) for number in range(configs)]
    command = [sys.executable, "-m", "reportgen", "run", *paths, "--send", "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        next(line for line in process.stderr if "fitting" in line or "audit 1 of" in line)
        process.terminate()
        os.killpg(process.pid, signal.SIGTERM)  # as `timeout` and systemd do, to the workers too
        process.communicate(timeout=60)
    assert process.returncode == 130
    told = [mail.message["Subject"] for mail in server.inbox(OPERATOR) if "SIGTERM" in mail.text]
    assert told == [f"[Audit error] {path.stem}" for path in paths]
