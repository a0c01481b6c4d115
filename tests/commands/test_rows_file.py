"""rows.csv on disk and in the mail, and mailing from Python."""

import csv
import re
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from reportgen.report.rows import as_csv, as_text
from tests.tables import table

FOLDER = Path("reports/audit")
ROWS = FOLDER / "rows.csv"
WITH_ROWS = {"formats": ["json"], "rows": True}
DATA = {"path": "table.csv", "target": "y", "id": "ref"}
PICTURE = re.compile(rb"data:image/png;base64,[\w+/=\s]+")
"""Its encoded pixels spell any three letters by chance."""


def with_ids():
    return table(rows=300).assign(ref=[f"Zq{number:04}é" for number in range(300)])


@pytest.mark.parametrize(
    "cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "007", "1E5", "3-4", "MAR1", "1234567890123456", "1.10"]
)
def test_what_a_spreadsheet_would_change_gets_an_apostrophe(cell):
    assert as_text(cell).startswith("'") and as_text(cell).replace("'", "") == cell


@pytest.mark.parametrize("cell", ["yes", "12345", "0", "C-0012", "E12", "may", "loans.csv", "worst-error", ">50K"])
def test_other_text_is_left_alone(cell):
    assert as_text(cell) == cell


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text('=+-@;,\t\r\n" a1', min_size=1, max_size=6))
def test_no_cell_starts_a_formula_whatever_the_separator(cell):
    text = as_csv(pd.DataFrame({"line": [2], "id": [cell], "prediction": [1.5]})).decode("utf-8-sig")
    for separator in ",;\t":
        cells = [one for row in csv.reader(text.splitlines(keepends=True), delimiter=separator) for one in row]
        assert [one for one in cells if re.match(r"\s*[=+\-@]", one)] == []


def test_a_negative_prediction_stays_a_number():
    assert as_csv(pd.DataFrame({"prediction": [-1.5]})).endswith(b"\n-1.5\r\n")


def test_the_file_is_written_on_request_and_is_neither_stored_nor_mailed(cli, config, smtp_server):
    server = smtp_server()
    path = config(frame=with_ids(), data=DATA, output=WITH_ROWS, email=server.email_section())
    assert cli("run", path, "--send", "--format", "html,json").code == 0
    written, expected = pd.read_csv(ROWS), reportgen.audit(config=path).rows
    assert list(written.id) == list(expected.id) == list(with_ids().ref[written.line - 2])
    assert list(written.score) == pytest.approx(list(expected.score))
    texts = {one: PICTURE.sub(b"", one.read_bytes()) for one in FOLDER.rglob("*") if one.is_file()}
    assert [one for one, text in texts.items() if b"Zq0" in text] == [ROWS]
    (mail,) = server.received
    assert "rows.csv" not in [part.get_filename() for part in mail.message.walk()]


def test_a_stale_list_is_removed_unless_it_was_edited(cli, config):
    assert cli("run", config(output=WITH_ROWS)).code == 0
    assert cli("run", config(output=WITH_ROWS)).code == 0
    listing = ROWS.read_bytes()
    assert cli("run", config()).code == 0
    assert not ROWS.exists()

    ROWS.write_bytes(listing + b"checked\n")
    assert "rows.csv is not from this run" in cli("run", config()).err
    assert ROWS.read_bytes() == listing + b"checked\n"


def test_a_users_own_file_is_left_alone(cli, config):
    FOLDER.mkdir(parents=True)
    ROWS.write_text("mine")
    refused = cli("run", config(output=WITH_ROWS))
    assert refused.code == 2 and "rows.csv" in refused.err and not (FOLDER / "runs").exists()
    ran = cli("run", config())
    assert ran.code == 0 and "rows.csv" not in ran.err
    assert ROWS.read_text() == "mine"


def test_python_mails_the_report_that_it_wrote(cli, config, smtp_server):
    server = smtp_server(login=True)
    report = reportgen.audit(config=config(email=server.email_section(), output=WITH_ROWS))
    assert Path("out/rows.csv") in report.write("out", ["pdf"])
    assert server.connections == 0
    assert "risk@example.org" in report.send()
    (mail,) = server.received
    assert (mail.encrypted, mail.logged_in) == (True, True)
    assert mail.attachment.get_content() == Path("out/report.pdf").read_bytes()


def test_python_writes_before_it_mails_and_raises_if_the_mail_is_refused(cli, config, smtp_server):
    server = smtp_server()
    server.script["risk@example.org"] = ["550 No such user"]
    report = reportgen.audit(config=config(email=server.email_section()))
    with pytest.raises(reportgen.DeliveryError, match=r"risk@example\.org"):
        report.send()
    assert (FOLDER / "report.json").exists() and server.received == []
    report.send()
    assert len(server.received) == len(list((FOLDER / "runs").iterdir())) == 1


def test_python_needs_somebody_to_send_to(cli, config):
    with pytest.raises(reportgen.InputError, match="nobody to send to"):
        reportgen.audit(config=config()).send()
    assert not FOLDER.exists()
