"""What page one says, and what it leaves out."""

import re

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from reportgen.analyses.model.rival import best_rival
from reportgen.analyses.model.standing import measure_standing
from reportgen.resources import TEMPLATES
from tests.report.conftest import faulty_table
from tests.report.reading import content_of, sections
from tests.tables import audit, table


def test_the_picture_compares_on_training_rows_that_all_three_share():
    model = content_of(audit(table())).model
    standing, held = model.standing, model.audited.sides["cv"]
    assert (standing.side, standing.rows, standing.rival) == ("cv", model.rival.rows, model.rival.score)
    assert standing.audited.value == pytest.approx(roc_auc_score(held.y, held.values[:, 1]))
    assert standing.guessing == 0.5 < standing.audited.low < standing.audited.high


def test_the_picture_uses_only_the_rows_that_the_rival_was_given():
    report = audit(table())
    model = content_of(report).model.audited
    some = model.judged.take(np.arange(200))
    others = [("linear", some)]
    experiment, rival = report._audit.measured.data.experiment, best_rival("roc_auc", model.judged, others)
    standing = measure_standing(experiment, model, others, rival)
    assert (standing.rows, standing.audited.value) == (200, pytest.approx(roc_auc_score(some.y, some.values[:, 1])))


def test_the_audited_model_has_one_set_of_scores():
    frame = table(rows=900)
    report = audit(frame.assign(y=np.where(frame.a * frame.b > 0.1 - frame.c / 4, "yes", "no")))
    text, model = sections(report)["front"], content_of(report).model
    shown, other = (f"{model.audited.scores[side]['roc_auc'].value:.3f}" for side in ("test", "cv"))
    assert model.rival.clearly_better and shown != other
    assert shown in text and other not in text
    assert len(re.findall("(?i)of 100 real cases", text)) == 1


def test_it_names_the_outcome_plainly_and_keeps_notes_out_of_the_steps():
    frame = table().assign(same=1)
    report = audit(frame.assign(y=(frame.y == "yes").astype(int)))
    text = sections(report)["front"]
    assert "predict whether y is 1, from" in text and "DataFrame" not in text
    assert "The findings include 1 note" in text and report.findings[0].title.replace("`", "") not in text


def test_the_verdict_tells_what_was_muted():
    mutes = [{"code": "target-leak", "columns": ["refund"]}, {"code": "missing-values"}]
    told = "This verdict leaves out what was muted: columns that give the outcome away (for `refund`); missing values."
    assert audit(faulty_table(), checks={"mute": mutes}).to_dict()["summary"]["verdict_sentence"].endswith(told)
    assert "muted" not in sections(audit(table()))["front"]


def test_no_wording_that_can_reach_it_names_a_config_key():
    steps = {
        path.name: "".join(re.findall(r"(?s)set (?:next_step|title) -?%}(.*?){%-? endset", path.read_text("utf-8")))
        for path in TEMPLATES.glob("**/findings/*.j2")
    }
    briefs = {str(path): path.read_text("utf-8") for path in TEMPLATES.glob("**/brief.j2")}
    assert all(steps.values()) and briefs
    assert [name for name, words in (steps | briefs).items() if re.search(r"<code>[a-z_]+[.:]", words)] == []
