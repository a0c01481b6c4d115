import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from reportgen.analyses.model.rival import Rival
from reportgen.checks.finding import Finding
from reportgen.checks.model import NoSignal
from reportgen.models.intervals import Estimate
from tests.checks.helpers import days, follow, noise, passed, skipped, the, worded
from tests.tables import TASKS, audit, findings, table

FEW_CALLS = {"calls": 4}


def is_mended(finding, frame, **settings):
    """The lines ask for the default search, of which ten trials are enough here."""
    assert finding.config["tuning"] == {"calls": 30}
    report = follow(replace(finding, config={"tuning": {"calls": 10}}), frame, **settings)
    return all(one.severity == "info" for one in findings(report, finding.code))


@pytest.mark.parametrize("task", TASKS)
def test_a_target_of_noise(task):
    report = audit(table(task).assign(y=table(task, seed=1).y))
    finding = the(report, "no-signal", "critical")
    assert finding.facts["score"]["low"] < finding.facts["chance"] and "The best other algorithm" in finding.message
    assert [one.code for one in report.findings if one.severity != "info"] == ["no-signal"]


@pytest.mark.parametrize(("low", "told"), [(0.45, "no clear gain over guessing"), (0.52, "too little to rely on")])
def test_no_signal_does_not_contradict_the_rivals_interval(low, told):
    rival = Rival("random_forest", "roc_auc", Estimate(0.6, low, 0.7), 0.5, Estimate(0.1, 0, 0.2), 300)
    facts = NoSignal(
        metric="roc_auc", score=Estimate(0.5, 0.4, 0.6), chance=0.5, rival=rival, rival_above_chance=low > 0.5
    )
    finding = Finding("critical", facts, code="no-signal")
    assert told in worded(finding).message


def test_a_good_score_that_few_groups_leave_unproven_is_only_a_warning():
    rng, person = np.random.default_rng(0), np.arange(400) // 20
    ill = person % 4 == 0
    level = np.where(np.isin(person, (0, 7)), ~ill, ill) * 2.0  # one person of each class looks like the other
    frame = pd.DataFrame({"person": person, "a": level + rng.normal(0, 0.3, 400), "y": np.where(ill, "yes", "no")})
    finding = the(audit(frame, group="person"), "no-signal", "warning")
    assert finding.facts["score"]["low"] < 0.5 < 0.6 < finding.facts["score"]["value"]


def test_no_signal_without_a_rival():
    facts = NoSignal(metric="roc_auc", score=Estimate(0.5, 0.4, 0.6), chance=0.5, rival=None)
    message = worded(Finding("critical", facts, code="no-signal")).as_text()["message"]
    assert "where guessing gives 0.5. Either these columns" in message and "other algorithm" not in message


def with_noise_columns(task, rows, columns):
    return table(task, rows).join(pd.DataFrame(np.random.default_rng(5).normal(size=(rows, columns))).add_prefix("x"))


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_overfitting_is_mended_by_tuning(task):
    frame, settings = with_noise_columns(task, 200, 90), {"model": {"alpha": 1e-3}}
    finding = the(audit(frame, **settings), "overfitting", "warning")
    assert "by heart" in finding.title and finding.facts["train"] > finding.facts["cv"] + 0.15
    assert "tune the penalty" in finding.next_step and is_mended(finding, frame, **settings)


def test_the_usual_optimism_of_a_small_table_is_a_note():
    frame = with_noise_columns("binary", 400, 45).assign(y=lambda f: f.a + 2 * noise(400) > 0)
    assert the(audit(frame), "overfitting", "info").title == "The training score flatters the model"


def test_a_model_that_memorises_is_a_warning_only_if_it_trails():
    finding = the(audit(table(), estimator=DecisionTreeClassifier()), "overfitting", "warning")
    assert "falls clearly behind" in finding.message and finding.next_step.startswith("Regularise")
    frame = table().assign(y=lambda f: f.a * f.b + 0.3 * noise(600) > 0)
    finding = the(audit(frame, estimator=DecisionTreeClassifier()), "overfitting", "info")
    assert "not clearly behind" in finding.message and finding.next_step.startswith("Never quote")


def test_overfitting_that_tuning_cannot_mend():
    frame = with_noise_columns("regression", 130, 100)
    frame["y"] = frame.filter(like="x").sum(axis=1)
    finding = the(audit(frame, tuning={"calls": 10}), "overfitting")
    assert finding.next_step.startswith("Use fewer columns or more rows") and not finding.config


def test_the_users_model_is_named_where_it_underfits():
    finding = the(audit(table(), estimator=DecisionTreeClassifier(max_depth=1)), "underfitting")
    assert "`DecisionTreeClassifier`" in finding.message and "curved" not in finding.message


def test_a_rule_that_no_line_can_follow():
    frame = table().assign(y=lambda f: f.a * f.b > 0)
    report = audit(frame, tuning=FEW_CALLS)
    finding = the(report, "underfitting", "warning")
    assert finding.title.startswith("The model learns nothing") and "gradient boosting scores" in finding.message
    assert passed(report, "no-signal")


@pytest.mark.parametrize(
    ("curve", "winner"),
    [
        (lambda f: f.b * f.c, "gradient_boosting"),
        (lambda f: np.cos(f.a + f.b + f.c) * 1.3, "support_vector_machine"),
    ],
)
def test_a_rule_that_a_line_follows_in_part_is_a_note_whose_advice_gives_the_score_that_it_names(curve, winner):
    frame = table("regression").assign(y=lambda f: 1.3 * f.a + curve(f))
    settings = {"suite": {"algorithms": ["support_vector_machine"]}}
    finding = the(audit(frame, **settings), "underfitting", "info")
    assert "curved or combined" in finding.message and finding.config == {"model": {"algorithm": winner}}
    named = float(re.search(r"scores R² (0\.\d+)", finding.message)[1])
    followed = follow(finding, frame, **settings).to_dict()["model"]["cv"]["r2"]
    assert followed["value"] == pytest.approx(named, abs=0.02)


def test_too_strong_a_penalty():
    frame, settings = table(), {"model": {"alpha": 1}}
    finding = the(audit(frame, **settings), "underfitting", "warning")
    assert "curved" not in finding.message and is_mended(finding, frame, **settings)


def test_fitting_that_stops_early():
    frame, settings = table(), {"model": {"learning_rate": 0.01, "epochs": 5}}
    report = audit(frame, **settings)
    finding = the(report, "not-converged", "warning")
    assert "After 5 epochs at a learning rate of 0.01" in finding.message
    assert the(report, "miscalibration", "info").cause == "not-converged"
    assert passed(follow(finding, frame, **settings), "not-converged")


def test_fitting_that_runs_away():
    frame, settings = table("regression"), {"model": {"learning_rate": 50, "epochs": 100}}
    finding = the(audit(frame, **settings), "not-converged", "warning")
    assert "grew without bound" in finding.message and passed(follow(finding, frame, **settings), "not-converged")


def test_a_tuned_budget_is_no_failure_to_converge():
    report = audit(table(rows=200), tuning=FEW_CALLS | {"space": {"learning_rate": [0.01, 1]}})
    assert skipped(report, "not-converged") == "The search chose the epoch budget."


def test_timid_probabilities():
    frame, settings = table(rows=1000), {"model": {"alpha": 0.1}}
    finding = the(audit(frame, **settings), "miscalibration", "warning")
    assert finding.title.endswith("too timid") and f"{100 * finding.facts['error']:.1f} percentage" in finding.message
    assert is_mended(finding, frame, **settings)


def test_confident_probabilities():
    frame = table()
    frame = frame.assign(**{f"a{seed}": frame.a + 0.5 * noise(600, seed) for seed in range(1, 9)})
    finding = the(audit(frame, estimator=GaussianNB()), "miscalibration", "warning")
    assert finding.title.endswith("too confident") and finding.next_step.startswith("Recalibrate")
    assert passed(audit(frame, estimator=LogisticRegression()), "miscalibration")


def test_some_checks_need_probabilities(clean):
    report, why = audit(table(rows=200), estimator=RidgeClassifier()), "The model gives no probabilities."
    assert skipped(report, "miscalibration") == skipped(report, "weak-segment") == why
    assert skipped(clean["regression"], "miscalibration") == why


@pytest.mark.parametrize("code", ["miscalibration", "unstable-folds", "weak-segment"])
def test_some_checks_need_rows(tiny, code):
    assert skipped(tiny, code) == "There are too few rows to judge."


def with_hard_stretch():
    return table("regression").assign(y=lambda f: f.a + f.b + noise(600) * np.where(f.index // 100 == 3, 2, 0.4))


def test_folds_that_follow_the_file():
    frame, settings = with_hard_stretch(), {"cross_validation": {"shuffle": False}}
    finding = the(audit(frame, **settings), "unstable-folds", "warning")
    assert "Some parts of the file are much harder" in finding.message and finding.facts["spread"]["lowest"] < 0.5
    assert passed(follow(finding, frame, **settings), "unstable-folds")


def test_folds_in_time():
    finding = the(audit(with_hard_stretch().assign(day=days(600)), time="day"), "unstable-folds")
    assert "Some periods" in finding.message and not finding.config


PLACE = np.arange(1000) % 10
SEGMENTS = {
    "is at most 1": (PLACE, PLACE < 2),
    "is at least 8": (PLACE, PLACE >= 8),
    "is from 4 to 5": (PLACE, PLACE // 2 == 2),
    "is 2": (PLACE // 2, PLACE // 2 == 2),
    "is missing": (np.where(PLACE < 2, np.nan, PLACE), PLACE < 2),
    "is “harbour”": (np.where(PLACE < 2, "harbour", "hill"), PLACE < 2),
}


@pytest.mark.parametrize("words", SEGMENTS)
def test_a_segment_with_larger_errors(words):
    values, weak = SEGMENTS[words]
    frame = table("regression", 1000).assign(place=values, y=lambda f: f.a + f.b + noise(1000) * np.where(weak, 2, 0.4))
    finding = the(audit(frame), "weak-segment", "warning")
    assert finding.title == f"The model is unreliable where `place` {words}"
    assert finding.facts["error_inside"] > 3 * finding.facts["error_outside"] and "its mean error" in finding.message


def test_a_segment_whose_labels_run_against_the_rule():
    frame = table(rows=1000).assign(y=lambda f: (f.a + f.b + 0.5 * noise(1000) > 0) != (f.region == "west"))
    report = audit(frame, sensitive=["region"], suite={"algorithms": ["gradient_boosting"]})
    finding = the(report, "weak-segment", "warning")
    assert finding.title.endswith("`region` has certain values") and "its own probabilities" in finding.message
    assert findings(report, "underfitting") and finding.facts["error_inside"] > 0.6


def test_muting_the_weakest_segment_shows_the_next():
    frame = table("regression", 2000)
    spread = 0.4 + 3 * (frame.region == "west") + 3 * (frame.e > 1)
    frame["y"] = frame.a + frame.b + noise(2000) * spread
    (first,) = the(audit(frame), "weak-segment").columns
    (second,) = the(
        audit(frame, checks={"mute": [{"code": "weak-segment", "columns": [first]}]}), "weak-segment"
    ).columns
    assert {first, second} == {"region", "e"}


def test_where_a_line_fits_worst_is_only_a_note():
    x, y = make_classification(1500, 5, n_informative=3, n_redundant=0, class_sep=1.2, random_state=8)
    report = audit(pd.DataFrame(x).add_prefix("x").assign(y=y))
    assert "where a line fits worst" in the(report, "weak-segment", "info").message
    assert findings(report, "underfitting")


def test_rows_that_the_model_knows_to_be_uncertain_are_no_weak_segment():
    frame = table(rows=1000).assign(y=lambda f: 4 * f.a > np.random.default_rng(1).logistic(size=1000))
    assert passed(audit(frame), "weak-segment")


@pytest.mark.parametrize(("space", "side"), [([0.05, 0.5], "lower"), ([1e-6, 1e-3], "upper")])
def test_a_best_setting_at_the_edge(space, side):
    frame, tuning = with_noise_columns("regression", 200, 40), {"calls": 12, "space": {"alpha": space}}
    if side == "lower":
        frame = table("regression", 200)
    finding = the(audit(frame, tuning=tuning), "tuning-at-bound", "info")
    assert f"at the {side} end of the range" in finding.message
    assert passed(audit(frame, tuning=tuning | finding.config["tuning"]), "tuning-at-bound")


def test_no_search_has_no_edge(clean):
    assert skipped(clean["binary"], "tuning-at-bound") == "Tuning is off."


def test_harder_rows_where_our_model_still_has_skill_are_a_note_and_for_a_users_model_a_warning():
    frame = table("regression", 1000).assign(y=lambda f: 5 * f.a + noise(1000) * np.where(f.region == "west", 1.5, 0.4))
    ours = the(audit(frame), "weak-segment", "info")
    assert ours.facts["still_useful"] and ours.title.startswith("The model is less accurate where `region`")
    assert the(audit(frame, estimator=LinearRegression()), "weak-segment").severity == "warning"


def test_a_model_worse_than_guessing_on_the_test_rows():
    frame = table(rows=1000).assign(day=days(1000), y=lambda f: (f.y == "yes") != (f.index >= 800))
    facts = the(audit(frame, time="day"), "no-signal", "critical").facts
    assert facts["on_test"]["high"] < facts["guess_on_test"] == pytest.approx(0.5) and facts["score"]["low"] > 0.5
    assert not findings(audit(frame, time="day", test_scores="none"), "no-signal")
