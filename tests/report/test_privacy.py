"""What must reach no output: private values, and test scores that are hidden."""

import email
import json
import re
from email import policy

import numpy as np
import pytest
from matplotlib.text import Text

from reportgen.cli import main
from reportgen.report.figures import figures_of, search
from tests.checks.helpers import two_files
from tests.report.reading import content_of, pdf_pages, words
from tests.tables import QUICK, audit, table

SUITE = {"algorithms": ["linear", "nearest_neighbours", "decision_tree", "constant_dummy"]}


def everything_in(folder):
    texts = [
        re.sub(r"base64,[^\"]+", "", path.read_text())
        for path in folder.rglob("*")
        if path.suffix in (".html", ".json")
    ]
    return "\n".join(texts + [page for path in folder.rglob("*.pdf") for page in pdf_pages(path)])


def numbers_in(data):
    if isinstance(data, dict | list):
        return {number for inner in (data.values() if isinstance(data, dict) else data) for number in numbers_in(inner)}
    return {data} if isinstance(data, float) else set()


def test_private_values_reach_no_file_on_either_night(tmp_path):
    frame = table()
    rng = np.random.default_rng(1)
    frame["diagnosis"] = np.where((frame.y == "yes") ^ (rng.random(600) < 0.3), "SECRET-ill", "SECRET-well")
    frame["salary"] = 7654000 + (100 * frame.a).round() + 500
    frame["customer"] = [f"SECRET{number:05}" for number in range(600)]
    frame["remark"] = [f"SECRET call number {number} went on about the bill" for number in range(600)]
    frame["shop"] = [f"SECRET shop {number % 55}" for number in range(600)]
    frame.loc[frame.index[frame.y == "yes"][:8], "region"] = "SECRET island"
    settings = {"sensitive": ["diagnosis", "salary"], "missing": {"diagnosis": ["SECRET-unknown"]}}
    audit(frame, **settings).write(tmp_path, ["json"])
    audit(
        frame.assign(
            salary=frame.salary + 150,
            diagnosis=frame.diagnosis.str.replace("well", "ill").where(frame.a > 0, "SECRET-well"),
        ),
        **settings,
    ).write(tmp_path)

    everything = everything_in(tmp_path)
    assert "north" in everything
    assert "SECRET" not in everything
    assert not re.search(r"7,?654,?\d{3}\b", everything)


def test_undeclared_personal_values_reach_no_file_and_no_mail(tmp_path, monkeypatch):
    frame, who = table(rows=900), np.random.default_rng(1).integers(0, 12, 900)
    frame["carer"] = [f"Ada Zq{chr(97 + one)}ley" for one in who]
    frame["bed"], frame["contact"] = 7654000 + who, [f"zq{one % 5}@example.org" for one in range(900)]
    frame["y"] = np.where((frame.y == "yes") ^ (who == 3), "Anna Zqsmith", "Peter Zqjones")
    config = {
        "data": {"path": "visits.csv", "target": "y", "positive_class": "Anna Zqsmith"},
        "email": {"from": "a@example.org", "to": ["b@example.org"], "smtp": {"host": "localhost"}},
    }
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    (tmp_path / "visits.yaml").write_text(json.dumps(config | {key: QUICK[key] for key in ("tuning", "suite")}))
    run = ["run", "visits.yaml", "--jobs", "1", "--set", "data.missing={carer: [Zq Doe]}", "--format"]
    frame.to_csv("visits.csv", index=False)
    assert main([*run, "json"]) == 0
    frame[(who > 3) | (frame.a > 1)].to_csv("visits.csv", index=False)
    assert main([*run, "html,json,pdf"]) == 0

    mail = email.message_from_bytes((tmp_path / "reports/visits/report.eml").read_bytes(), policy=policy.default)
    bodies = [part.get_content() for part in mail.walk() if part.get_content_maintype() == "text"]
    everything = "".join([everything_in(tmp_path / "reports"), mail["subject"], *bodies])
    assert "north" in everything and "class 1" in everything
    assert not re.search(r"Zq[a-z ]{4}|Zq Doe|zq\d@|7,?654,?0\d\d\b", everything)
    findings = json.loads((tmp_path / "reports/visits/report.json").read_text())["findings"]
    (note,) = [one for one in findings if one["code"] == "personal-data"]
    assert note["severity"] == "info" and set(note["columns"]) == {"carer", "bed", "contact", "y"}


def test_no_number_in_a_report_is_one_rows_value(tmp_path):
    frame = table("regression", rows=900)
    frame[["a", "b", "y"]] += np.random.default_rng(1).random((900, 3)).round(9) / 10_000
    frame.loc[frame.b > 1, "y"] += 40 * frame.e
    frame.loc[700:, ["a", "y"]] += [1, 15]
    frame.loc[800, "a"], frame.loc[:39, "b"] = 4321.98765, -999
    report = audit(**two_files(frame, tmp_path, 200))
    assert {"outliers", "disguised-missing", "feature-shift", "target-shift", "weak-segment"} <= {
        one.code for one in report.findings
    }
    report.write(tmp_path / "out", ["json"])
    stored = numbers_in([json.loads(path.read_text()) for path in (tmp_path / "out").rglob("*.json")])
    assert not stored & {*frame.a, *frame.b[40:], *frame.y}


@pytest.fixture(scope="module")
def shown():
    return audit(table(), suite=SUITE, test_scores="all")


def test_the_suites_test_scores_are_shown_on_request_only(shown, tmp_path):
    scores = [member["test"] for member in shown.to_dict()["suite"][:3]]
    intervals = [f"{score['value']:.3f} ({score['low']:.3f} to {score['high']:.3f})" for score in scores]
    assert all(interval in words(shown.to_html()) for interval in intervals)

    audit(table(), suite=SUITE).write(tmp_path)
    document = json.loads((tmp_path / "report.json").read_text())
    assert [member["test"] for member in document["suite"]] == [None] * 4
    assert document["model"]["test"]["accuracy"]
    assert not numbers_in(scores) & numbers_in(document)
    assert not any(interval in words(everything_in(tmp_path)) for interval in intervals[1:])


def test_the_scatter_has_two_equal_panels_without_numbers_or_names(shown):
    figure = search.scatter(shown._result.model.suite)
    left, right = figure.axes
    assert left.get_position().size == pytest.approx(right.get_position().size)
    assert not re.search(
        r"\d|linear|tree|dummy", " ".join(text.get_text() for text in figure.findobj(Text)), re.IGNORECASE
    )
    assert all(bars.has_xerr and bars.has_yerr for axes in (left, right) for bars in axes.containers)
    assert sum(len(bars.lines[0].get_xdata()) for bars in right.containers) == 4
    assert right.get_xlim() != (0, 1)


def test_with_no_test_scores_the_report_is_the_same_whatever_the_test_rows_score(tmp_path):
    frame = table(rows=700)
    frame[:500].to_csv(tmp_path / "train.csv", index=False)
    test = frame[500:]
    swapped = test.copy()
    swapped.loc[[test.index[test.y == "yes"][0], test.index[test.y == "no"][0]], "y"] = ["no", "yes"]

    def outputs(rows, test_scores):
        rows.to_csv(tmp_path / "test.csv", index=False)
        report = audit(tmp_path / "train.csv", test_path=tmp_path / "test.csv", test_scores=test_scores)
        html = re.sub(r"[0-9a-f]{64}|\d\d:\d\d UTC", "", report.to_html())
        return numbers_in(report.to_dict()), html, report

    first, second = outputs(test, "none"), outputs(swapped, "none")
    assert first[:2] == second[:2]
    assert first[2].to_dict()["model"]["test"] is None
    assert "search.scatter" not in figures_of(content_of(first[2]))
    assert outputs(test, "final_model")[0] != outputs(swapped, "final_model")[0]
