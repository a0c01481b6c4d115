"""A column of scores is the audited model."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn import metrics
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from reportgen import InputError
from tests.checks.helpers import follow, judge, passed, the
from tests.tables import table
from tests.validation.portfolios import FEATURES, alarms, loans, scored, values


def test_the_scores_are_scikit_learns_on_every_row():
    frame = loans()
    report, y, risk, called = scored(frame, model={"threshold": 0.2}), frame.y, frame.risk, frame.risk >= 0.2
    assert values(report) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(y, called),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, called),
            "roc_auc": metrics.roc_auc_score(y, risk),
            "average_precision": metrics.average_precision_score(y, risk),
            "recall": metrics.recall_score(y, called),
            "specificity": metrics.recall_score(y, called, pos_label=0),
            "precision": metrics.precision_score(y, called),
            "f1": metrics.f1_score(y, called),
            "log_loss": metrics.log_loss(y, risk),
            "gini": 2 * metrics.roc_auc_score(y, risk) - 1,
            "ks": stats.ks_2samp(risk[y == 1], risk[y == 0]).statistic,
            "brier": metrics.brier_score_loss(y, risk),
        }
    )
    document = report.to_dict()
    assert (report.verdict, report.model) == ("pass", None)
    assert [document["model"]["train"], document["model"]["cv"], document["tuning"]] == [None] * 3
    assert (document["split"]["train_rows"], document["split"]["test_rows"]) == (0, 2000)
    assert document["dataset"]["class_counts"] == {"0": (y == 0).sum(), "1": y.sum()}


def test_points_rank_the_rows_and_take_a_threshold_on_their_own_scale():
    frame = loans().assign(risk=lambda rows: (600 + 40 * special.logit(rows.risk)).round())
    given, chosen = scored(frame, model={"threshold": 540}), scored(frame)
    assert values(given)["roc_auc"] == pytest.approx(metrics.roc_auc_score(frame.y, frame.risk))
    assert values(given)["recall"] == pytest.approx(metrics.recall_score(frame.y, frame.risk >= 540))
    assert not {"brier", "log_loss"} & values(given).keys()
    assert (frame.risk >= chosen.to_dict()["model"]["threshold"]).sum() == pytest.approx(frame.y.sum(), rel=0.05)
    assert "which is our choice" in chosen.to_html()


def test_costs_choose_a_threshold_among_points():
    frame = loans(20_000).assign(risk=lambda rows: 600 + 40 * special.logit(rows.risk))
    report = scored(frame, model={"costs": {"false_positive": 1, "false_negative": 4}})
    assert report.to_dict()["model"]["threshold"] == pytest.approx(600 + 40 * special.logit(0.2), abs=12)


def test_a_score_stands_for_the_class_1_even_where_that_is_commoner():
    assert scored(loans(level=1.5)).verdict == "pass"


def test_inverted_scores_are_critical_and_their_lines_mend_them():
    frame = loans().drop(columns=FEATURES).assign(risk=lambda rows: 1 - rows.risk)
    finding = the(scored(frame), "no-signal", "critical")
    assert finding.facts["why"] == "inverted"
    assert follow(finding, frame, model={"scores": "risk"}).verdict == "pass"


def test_useless_scores_are_critical_though_the_columns_could_do_better():
    frame = loans(1000).assign(risk=lambda rows: rows.risk.to_numpy()[::-1])
    assert the(scored(frame, features=True), "no-signal", "critical").facts["why"] is None


def test_rows_without_a_score_are_left_out_and_counted():
    frame = loans().assign(risk=lambda rows: rows.risk.mask(rows.debt > 1.5))
    report, kept = scored(frame), frame.dropna()
    assert values(report)["roc_auc"] == pytest.approx(metrics.roc_auc_score(kept.y, kept.risk))
    facts = the(report, "missing-scores", "warning").facts
    assert (facts["rows"], facts["outcome_without"]) == (
        2000 - len(kept),
        pytest.approx(frame.y[frame.risk.isna()].mean()),
    )


def test_a_code_among_the_scores_is_found_and_its_lines_mend_it():
    frame = loans().drop(columns=FEATURES).assign(risk=lambda rows: rows.risk.mask(rows.index < 60, -1))
    mended = follow(the(scored(frame), "disguised-missing", "warning"), frame, model={"scores": "risk"})
    assert "brier" in values(mended) and the(mended, "missing-scores").facts["rows"] == 60


def three_classes():
    frame = table("multiclass")
    margins = np.column_stack([frame.a - 0.9 * frame.b + 0.8 * frame.c, frame.d - frame.a, np.zeros(len(frame))])
    return pd.DataFrame(special.softmax(margins, axis=1), columns=["p_red", "p_green", "p_blue"]).assign(y=frame.y)


BY_CLASS = {"red": "p_red", "green": "p_green", "blue": "p_blue"}


def test_many_classes_have_a_column_each_or_one_of_classes():
    frame = three_classes()
    in_order, called = frame[["p_blue", "p_green", "p_red"]], frame.drop(columns="y").idxmax(axis=1).str[2:]
    by_class, bare = values(scored(frame, BY_CLASS)), values(scored(frame[["y"]].assign(risk=called)))
    assert by_class["roc_auc"] == pytest.approx(
        metrics.roc_auc_score(frame.y, in_order, multi_class="ovr", average="weighted")
    )
    assert by_class["log_loss"] == pytest.approx(metrics.log_loss(frame.y, in_order))
    assert by_class["accuracy"] == bare["accuracy"] == pytest.approx(metrics.accuracy_score(frame.y, called))


def test_a_class_that_no_row_has_still_counts_as_a_wrong_call():
    frame = three_classes().query("y != 'blue'")
    called = frame.drop(columns="y").idxmax(axis=1).str[2:]
    assert values(scored(frame, BY_CLASS))["accuracy"] == pytest.approx(metrics.accuracy_score(frame.y, called))


def predicted_numbers():
    frame = table("regression")
    return frame[["y"]].assign(
        risk=50 + 10 * (frame.a - 0.9 * frame.b + 0.8 * frame.c + 0.7 * (frame.region == "north"))
    )


def test_predictions_of_a_number():
    frame = predicted_numbers()
    report = scored(frame)
    theirs = {"r2": metrics.r2_score, "rmse": metrics.root_mean_squared_error, "mae": metrics.mean_absolute_error}
    assert values(report) == pytest.approx({name: score(frame.y, frame.risk) for name, score in theirs.items()})
    assert report.verdict == "pass"
    assert the(scored(frame.assign(risk=frame.risk - 7)), "miscalibration", "warning").facts["direction"] == "too_low"
    assert the(scored(frame.assign(risk=np.log(frame.risk.abs()))), "no-signal").facts["why"] == "scale"
    assert the(scored(frame.assign(risk=100 - frame.risk)), "no-signal").facts["why"] == "inverted"


@pytest.mark.parametrize(
    ("spoil", "direction"),
    [
        (lambda odds: special.expit(odds) / 3, "too_low"),
        (lambda odds: special.expit(odds + 1), "too_high"),
        (lambda odds: special.expit(2.2 * odds + 2.4), "too_confident"),
        (lambda odds: special.expit(0.3 * odds - 2.2), "too_timid"),
    ],
)
def test_calibration_of_rare_outcomes_says_which_way_it_errs(spoil, direction):
    frame = loans(8000, level=-4)
    report = scored(frame.assign(risk=spoil(special.logit(frame.risk))))
    assert the(report, "miscalibration", "warning").facts["direction"] == direction


@pytest.mark.parametrize("level", [-5.5, -3, -1.3])
def test_true_risks_are_calibrated(level):
    assert all(passed(scored(loans(3000, level, seed)), "miscalibration") for seed in range(3))


def test_the_calibration_slope_is_that_of_a_logistic_regression():
    frame = loans().assign(risk=lambda rows: rows.risk**1.3)
    theirs = LogisticRegression(C=1e9, tol=1e-9).fit(special.logit(frame[["risk"]]), frame.y).coef_[0, 0]
    assert scored(frame).to_dict()["model"]["calibration"]["slope"]["value"] == pytest.approx(theirs, abs=0.005)


def test_deciles_agree_with_pandas():
    frame = loans()
    theirs = frame.groupby(pd.qcut(-frame.risk, 10, labels=False)).y.agg(["sum", "mean"])
    ours = scored(frame).to_dict()["validation"]["deciles"]
    assert [one["cases"] for one in ours] == theirs["sum"].tolist()
    assert [one["lift"]["value"] for one in ours] == pytest.approx((theirs["mean"] / frame.y.mean()).tolist())
    assert [one["gains"]["value"] for one in ours] == pytest.approx((theirs["sum"].cumsum() / frame.y.sum()).tolist())


def psi(before, after):
    edges = np.r_[-np.inf, np.quantile(before, np.arange(1, 10) / 10), np.inf]
    old, new = (np.histogram(side, edges)[0] / len(side) for side in (before, after))
    return ((new - old) * np.log(new / old)).sum()


@pytest.mark.usefixtures("without_benchmarks")
def test_with_a_development_sample_the_test_file_is_scored_and_compared():
    development, recent = loans(), loans(6000, seed=1).query("debt + income / 3 > 0 or income < -1")[:1500]
    report = scored(development, features=True, test_path=recent)
    found = report.to_dict()["validation"]
    assert values(report)["roc_auc"] == pytest.approx(metrics.roc_auc_score(recent.y, recent.risk))
    assert found["score_stability"]["psi"]["value"] == pytest.approx(psi(development.risk, recent.risk), rel=0.02)
    by_column = {one["column"]: one for one in found["column_stability"]}
    assert by_column["debt"]["psi"]["value"] == pytest.approx(psi(development.debt, recent.debt), rel=0.02)
    assert (by_column["debt"]["shift"], by_column["purpose"]["shift"]) == ("large", "none")
    assert "debt" in the(report, "score-shift", "warning").facts["shifted"]
    assert passed(scored(development, test_path=loans(seed=1).drop(columns=FEATURES)), "score-shift")


def test_performance_by_period_shows_a_model_that_fades():
    frame = loans(6000).assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(6000) % 366, unit="D"))
    steady = scored(frame, time="day")
    periods, march = steady.to_dict()["validation"]["periods"]["periods"], frame[frame.day.dt.month == 3]
    assert (len(periods), periods[2]["name"], periods[2]["rows"]) == (12, "2024-03", len(march))
    assert periods[2]["skill"]["value"] == pytest.approx(metrics.roc_auc_score(march.y, march.risk))
    assert passed(steady, "score-decay")
    faded = frame.assign(risk=frame.risk.mask(frame.day.dt.month > 8, frame.risk.to_numpy()[::-1]))
    assert the(scored(faded, time="day"), "score-decay", "warning").facts["since"] == "2024-09"


def test_scores_of_a_model_that_has_seen_the_rows():
    frame = loans(400, level=-1)
    forest = RandomForestClassifier(20, random_state=0).fit(frame[["income", "debt"]], frame.y)
    report = scored(frame.assign(risk=forest.predict_proba(frame[["income", "debt"]])[:, 1]), features=True)
    assert alarms(report) == {"seen-rows": "critical"}


def test_scores_that_are_the_outcome_do_not_pass_for_want_of_a_benchmark():
    report = scored(loans().assign(risk=lambda rows: rows.y))
    assert "all but perfect" in the(report, "seen-rows", "warning").title


def test_scores_that_rest_on_columns_which_the_table_lacks_are_not_accused():
    frame = loans(700)
    frame["risk"] = special.expit(special.logit(frame.risk) + 3 * np.random.default_rng(5).normal(size=700))
    frame["y"] = (np.random.default_rng(6).random(700) < frame.risk).astype(int)
    assert alarms(scored(frame, features=True)) == {}


def test_a_leak_beside_honest_scores_is_not_held_against_them():
    frame = loans(1000).assign(recovered=lambda rows: np.where(rows.y, rows.debt.abs(), np.nan))
    report = scored(frame, features=True)
    assert alarms(report) == {"target-leak": "warning"} and report.to_dict()["set_aside"] == []


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({}, {"scores": "rsik"}, "Did you mean 'risk'"),
        ({}, {"scores": "y"}, "cannot also hold the scores"),
        ({"risk": np.nan}, {}, "No row to be scored"),
        ({"risk": lambda rows: rows.purpose}, {}, "neither numbers nor the target's classes"),
        ({"y": lambda rows: rows.purpose}, {}, "one of scores for each class"),
        ({}, {"scores": {"1": "risk", "2": "debt"}, "features": True}, "no column for the class '0'"),
        ({}, {"model": {"threshold": 20}}, "scores' own scale"),
        ({}, {"model": {"algorithm": "linear"}}, "not both"),
        ({}, {"test_scores": "none"}, "no scores but test scores"),
    ],
)
def test_scores_that_cannot_be_audited(change, settings, message):
    with pytest.raises(InputError, match=message):
        scored(loans(200).assign(**change), **settings)


def test_without_the_key_a_models_output_gets_a_pointer():
    frame = loans(1000)
    for name in ("pd_score", "x7"):
        (finding,) = judge("model-output", frame.rename(columns={"risk": name}))
        assert finding.fix == {"model": {"scores": name}}
    assert judge("model-output", three_classes())[0].fix == {"model": {"scores": BY_CLASS}}
    ordinary = (
        frame.drop(columns="risk").assign(debt=special.expit(frame.debt)).rename(columns={"income": "exam_score"})
    )
    assert judge("model-output", ordinary) == []
    assert judge("model-output", frame.assign(risk=0.3 - 0.3 * frame.risk).rename(columns={"risk": "x7"})) == []
    assert judge("model-output", frame.assign(risk=4000 + 100 * frame.risk).rename(columns={"risk": "P"})) == []


def test_a_strong_measurement_between_0_and_1_is_no_probability():
    assert judge("model-output", load_breast_cancer(as_frame=True).frame.rename(columns={"target": "y"})) == []
