"""A finished model from the command line: the page of the docs, the nights after it, and the words of its report."""

import hashlib
import json
import re
import shlex
import shutil
from io import BytesIO
from pathlib import Path

import joblib
import pytest
from markupsafe import Markup
from pypdf import PdfReader
from sklearn.linear_model import LogisticRegression

from reportgen.config.yaml_text import dump, parse
from tests.tables import table
from tests.test_docs import ROOT, blocks
from tests.validation.portfolios import loans, scored

PAGE = ROOT / "docs" / "validation.md"
OF_OUR_OWN_FITTING = (
    r"(?i)we trained|training rows?\b(?! in the test set)|held-out fold|trained on this data|coefficients of|epoch"
)


def document(folder):
    return json.loads(Path("reports", folder, "report.json").read_text())


def test_the_docs_take_a_fitted_lightgbm_model_to_a_mailed_pdf(cli, smtp_server):
    server = smtp_server()
    shutil.copy(ROOT / "sample_configs" / "loans.csv", "loans.csv")
    exec(blocks(PAGE, "python")[0], {})
    with_model, with_scores = blocks(PAGE, "yaml")
    settings = parse(with_model, "example")
    settings["email"]["smtp"] = server.email_section()["smtp"]
    Path("validation.yaml").write_text(dump(settings))
    assert cli(*shlex.split(blocks(PAGE, "sh")[0])[1:], "--jobs", "1").code == 0

    (mail,) = server.received
    pages = [page.extract_text() for page in PdfReader(BytesIO(mail.attachment.get_content())).pages]
    digest = hashlib.sha256(Path("default_model.joblib").read_bytes()).hexdigest()
    assert "LGBMClassifier" in pages[0] and "Loans of 2024" in pages[0] and "LGBMClassifier" in mail.text
    for words in (digest, "Gini", "Deciles", "Population stability", "Performance by period", "Sign-off", "Validator"):
        assert words in " ".join(pages)
    assert document("validation")["verdict"] == "pass"
    assert document("validation")["provenance"]["command"].endswith("--model default_model.joblib")
    Path("scores.yaml").write_text(with_scores)
    assert "3,000 test rows" in cli("validate", "scores.yaml").out


def test_a_worse_model_is_news_the_next_night(cli, config):
    earlier = table(rows=1000, seed=1)
    for columns in (list("abc"), list("abc"), list("cde")):
        joblib.dump(LogisticRegression().fit(earlier[columns], earlier.y), "model.joblib")
        assert cli("run", config(frame=table(rows=600)), "--model", "model.joblib").code == 0
        changes = document("audit")["changes"]
        assert columns[0] == "c" or not (changes and changes["news"])
    assert "score-drop" in [one["code"] for one in changes["new"]]
    assert any("another one than in the last run" in line for line in changes["news"])


def test_scores_that_move_are_news_the_next_night(cli, config):
    for seed, factor in enumerate((1, 1 / 3)):
        frame = loans(seed=seed)[["risk", "y"]].assign(risk=lambda rows, factor=factor: factor * rows.risk)
        assert cli("run", config(frame=frame, model={"scores": "risk"})).code == 0
    assert {one["code"] for one in document("audit")["changes"]["new"]} == {"miscalibration", "data-drift"}


@pytest.mark.parametrize(
    ("content", "message"), [(None, "Cannot read the model"), (b"tree\nversion=v4\n", "own format")]
)
def test_a_file_that_is_no_model(cli, config, content, message):
    if content:
        Path("model.txt").write_bytes(content)
    ran = cli("run", config(), "--model", "model.txt")
    assert ran.code == 2 and message in ran.err


@pytest.mark.parametrize("keys", [{"fitted": "m.pkl"}, {"model_file": "m.pkl"}, {"model": {"fitted": "m.pkl"}}])
def test_a_config_cannot_name_a_model_to_load(cli, config, keys):
    ran = cli("run", config(**keys))
    assert ran.code == 2 and "unknown key" in ran.err.lower()


def test_no_sentence_speaks_of_a_model_that_we_trained():
    frame = loans(1000).assign(
        recovered=lambda rows: rows.debt.abs().where(rows.y == 1), flat=1, risk=lambda rows: rows.risk / 3
    )
    html = scored(frame, features=True, subgroups=["purpose"], report={"notes": "<b>Q3</b>"}).to_html()
    text = Markup(html[html.index("<body") :]).striptags()
    assert re.findall(OF_OUR_OWN_FITTING, text) == []
    assert "<b>Q3</b>" in text and "understates the risk" in text
