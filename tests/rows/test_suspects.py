"""Labels that the models contradict."""

import numpy as np
import pytest
from scipy.special import expit

from reportgen.analyses.model.suspects import find_suspects
from reportgen.data.rows import Rows
from reportgen.models.metrics import Predictions
from tests.checks.helpers import passed, the
from tests.tables import audit, table


def ruled(classes=2, flipped=0):
    """A clear rule, with the first labels changed."""
    frame = table(rows=800)
    code = np.digitize(frame.a + frame.b, [0] if classes == 2 else [-0.6, 0.6])
    code[:flipped] = (code[:flipped] + 1) % classes
    return frame.assign(y=np.array(["low", "high", "top"])[code])


def predicted(y, risks):
    index = np.arange(len(y))
    return Predictions(
        Rows(index, y.astype(int), index, y.astype(int), np.ones(len(y))), np.column_stack([1 - risks, risks])
    )


@pytest.mark.parametrize("classes", [2, 3])
def test_flipped_labels_are_found_on_both_sides_as_a_note(classes):
    report = audit(ruled(classes, flipped=40))
    finding, rows = the(report, "suspect-labels", "info"), report.rows.query("code == 'suspect-labels'")
    assert finding.facts["rows"] == len(rows) >= 25
    assert (rows.line <= 40).mean() >= 0.9
    assert finding.facts["test_rows"] == (rows.side == "test").sum() > 0
    assert "output.rows" in finding.next_step


def test_a_clear_rule_without_mistakes_is_quiet():
    assert passed(audit(ruled()), "suspect-labels")


def test_hidden_test_rows_are_not_examined():
    report = audit(ruled(flipped=40), test_scores="none", output={"rows": True})
    finding = the(report, "suspect-labels")
    assert (finding.facts["examined"], finding.facts["test_rows"]) == (640, 0)
    assert "listed in rows.csv" in finding.next_step and "test score" not in finding.next_step


@pytest.mark.parametrize("overconfidence", [1, 3])
def test_errors_that_fade_with_confidence_are_no_evidence(overconfidence):
    def p_value(seed):
        rng = np.random.default_rng(seed)
        margin = rng.normal(-1, 2.5, 3000)
        return find_suspects([[predicted(rng.random(3000) < expit(margin), expit(overconfidence * margin))]]).p_value

    assert sum(p_value(seed) < 0.01 for seed in range(60)) <= 2


def test_a_weak_models_blind_spot_is_not_blamed_on_the_labels():
    rng = np.random.default_rng(0)
    margin, blind = rng.normal(0, 8, 6000), rng.random(6000) < 0.1
    y = (rng.random(6000) < expit(margin)) ^ blind
    weak, strong = predicted(y, expit(margin)), predicted(y, expit(np.where(blind, -margin, margin)))
    assert len(find_suspects([[weak]]).rows) > 300
    assert len(find_suspects([[weak], [strong.take(np.arange(1500))]]).rows) < 10
