"""The scores of each level, and when a difference between levels is a finding."""

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fairlearn
from scipy.special import expit, softmax
from sklearn import metrics

from tests.checks.helpers import passed, the
from tests.tables import audit, findings, table

ROWS = 8000


def loans(real_gap=0.0, level=-2.0, rows=ROWS, seed=0):
    """`odds` are the true log odds."""
    rng = np.random.default_rng(seed)
    women = rng.random(rows) < 0.45
    odds = rng.normal(level, 1.25, rows) + real_gap * women
    y = (rng.random(rows) < expit(odds)).astype(int)
    return pd.DataFrame({"sex": np.where(women, "woman", "man"), "odds": odds, "y": y}), women, rng


def scored(frame, score, threshold=None, **settings):
    model = {"scores": "score"} | ({} if threshold is None else {"threshold": threshold})
    kept = frame.drop(columns="odds", errors="ignore").assign(score=score)
    return audit(kept, model=model, **({"subgroups": ["sex"], "drop": ["sex"]} | settings))


def the_gap(report):
    (item,) = the(report, "subgroup-gap", "warning").facts["items"]
    return item


def by_level(report):
    return {one["level"]: one for one in report.to_dict()["subgroups"]}


def test_the_scores_agree_with_fairlearn():
    frame, _, rng = loans(real_gap=0.5, rows=3000)
    frame["age"], risk = rng.integers(18, 70, 3000), expit(frame.odds)
    report = scored(frame, risk, 0.2, subgroups=["sex", {"column": "age", "bins": [25, 45]}], drop=["sex", "age"])
    of_calls = {
        "rows": fairlearn.count,
        "selection_rate": fairlearn.selection_rate,
        "recall": fairlearn.true_positive_rate,
        "specificity": fairlearn.true_negative_rate,
        "precision": metrics.precision_score,
        "accuracy": metrics.accuracy_score,
    }
    of_risks = {"roc_auc": metrics.roc_auc_score, "mean_probability": fairlearn.mean_prediction}
    ages = pd.cut(frame.age, [0, 25, 45, 99], right=False, labels=["under 25", "25 to under 45", "45 and over"])
    ours = by_level(report)
    assert len(ours) == 5
    for groups in (frame.sex, ages.astype(str)):
        for wanted, predicted in ((of_calls, (risk >= 0.2).astype(int)), (of_risks, risk)):
            theirs = fairlearn.MetricFrame(metrics=wanted, y_true=frame.y, y_pred=predicted, sensitive_features=groups)
            for (level, name), value in theirs.by_group.stack().items():
                found = ours[level]["rows"] if name == "rows" else ours[level]["scores"][name]["value"]
                assert found == pytest.approx(value), (level, name)


@pytest.mark.parametrize("real_gap", [0, 1])
def test_true_risks_raise_no_gap_whatever_the_base_rates(real_gap):
    frame, _, _ = loans(real_gap)
    report = scored(frame, expit(frame.odds), 0.2)
    assert passed(report, "subgroup-gap")
    assert ("selects its levels at different rates" in report.to_html()) == bool(real_gap)


def test_scores_that_are_too_low_for_everybody_are_no_gap():
    frame, _, _ = loans(real_gap=1)
    assert passed(scored(frame, expit(frame.odds / 2) / 3, 0.1), "subgroup-gap")


def test_the_bare_calls_of_true_risks_are_no_gap():
    frame, _, _ = loans(real_gap=1, rows=30_000)
    assert passed(scored(frame, (frame.odds > -1).astype(int)), "subgroup-gap")


@pytest.mark.parametrize(("scale", "threshold"), [(expit, 0.2), (lambda odds: 600 + 40 * odds, 545)])
def test_scores_shifted_for_one_group_differ_in_selection(scale, threshold):
    frame, women, _ = loans()
    score = scale(frame.odds + 0.55 * women)
    report = scored(frame, score, threshold)
    gap = the_gap(report)
    assert (gap["measure"], gap["level"]["name"], gap["proven"]) == ("selection_rate", "woman", True)
    assert [gap["inside"], gap["outside"]] == pytest.approx([(score[w] >= threshold).mean() for w in (women, ~women)])
    assert {"recall", "specificity"} <= {one["measure"] for one in gap["also"]}
    assert "fair" not in the(report, "subgroup-gap").message


def test_a_wide_gap_that_few_outcomes_can_neither_support_nor_refute_is_told_as_that():
    frame, women, _ = loans(level=-6.5, seed=1)
    report = scored(frame, expit(frame.odds + 0.6 * women), 0.003)
    assert not the_gap(report)["proven"]
    assert "do not show, beyond chance" in the(report, "subgroup-gap").message


def test_the_bands_of_a_real_risk_factor_are_no_gap_though_outcomes_are_few():
    frame, _, rng = loans(level=-6.5, seed=1)
    frame["age"] = 40 - 4 * (frame.odds + 6.5) + rng.normal(0, 14, ROWS)
    report = scored(frame, expit(frame.odds), 0.003, subgroups=[{"column": "age", "bins": [25, 45]}])
    assert passed(report, "subgroup-gap")
    assert "selects its levels at different rates" in report.to_html()


def test_scores_that_are_no_probabilities_promise_nothing():
    frame, _, _ = loans()
    report = scored(frame, 600 + 40 * frame.odds)
    assert passed(report, "subgroup-gap")
    assert not {"mean_probability", "calibration_gap"} & by_level(report)["man"]["scores"].keys()


def test_a_score_that_is_blind_to_a_real_difference_differs_in_calibration():
    frame, women, _ = loans(real_gap=0.7)
    report = scored(frame, expit(frame.odds - 0.7 * women + 0.3), 0.2)
    assert (the_gap(report)["measure"], the_gap(report)["higher"]) == ("calibration", True)
    assert "understates" in the(report, "subgroup-gap").message


@pytest.mark.parametrize("knows_it", [False, True])
def test_a_model_that_cannot_rank_one_group_differs_in_auc(knows_it):
    frame, women, rng = loans()
    noise = rng.normal(-1.65, 0.01, ROWS) if knows_it else rng.permutation(frame.odds)
    gap = the_gap(scored(frame, expit(np.where(women, noise, frame.odds)), 0.99))
    assert (gap["measure"], gap["level"]["name"]) == ("roc_auc", "woman")
    assert gap["inside"] < 0.55 < 0.75 < gap["outside"]


def test_a_significant_gap_that_is_small_is_no_finding():
    frame, women, _ = loans(level=-1, rows=150_000)
    assert passed(scored(frame, expit(frame.odds + 0.12 * women), 0.3), "subgroup-gap")


def test_many_rows_of_few_people_are_little_evidence():
    people, women, rng = loans(level=-1, rows=60)
    people["odds"] += 0.6 * women
    frame = people.loc[people.index.repeat(100)].reset_index(names="person")
    frame["odds"] += rng.normal(0, 0.01, len(frame))
    assert findings(scored(frame.drop(columns="person"), expit(frame.odds), 0.2), "subgroup-gap")
    assert passed(scored(frame, expit(frame.odds), 0.2, group="person"), "subgroup-gap")


@pytest.mark.parametrize(("offset", "spread", "measure"), [(0, 1, None), (8, 1, "bias"), (0, 2, "mae")])
def test_numbers_differ_in_bias_or_in_error_but_not_for_being_larger(offset, spread, measure):
    frame, women, rng = loans()
    mean = 100 * np.exp(0.4 * frame.odds + 0.5 * women)
    frame["y"] = mean * (1 + rng.normal(0, 0.2, ROWS) * np.where(women, spread, 1))
    report = scored(frame, mean + offset * women)
    assert the_gap(report)["measure"] == measure if measure else passed(report, "subgroup-gap")
    errors = (mean + offset * women - frame.y)[women]
    scores = by_level(report)["woman"]["scores"]
    assert [scores["bias"]["value"], scores["mae"]["value"]] == pytest.approx([errors.mean(), errors.abs().mean()])


@pytest.mark.parametrize("shift", [0, 1])
def test_of_many_classes_the_one_that_differs_is_named(shift):
    frame, women, rng = loans()
    margins = rng.normal(size=(ROWS, 3)) + np.outer(women, [0.6, 0, 0])
    classes = np.array(["low", "mid", "top"])
    frame = frame[["sex"]].assign(y=classes[(margins + rng.gumbel(size=(ROWS, 3))).argmax(axis=1)])
    frame[classes] = softmax(margins + np.outer(women, [0, 0, shift]), axis=1)
    report = audit(frame, subgroups=["sex"], drop=["sex"], model={"scores": {str(one): str(one) for one in classes}})
    assert the_gap(report)["label"] == "top" if shift else passed(report, "subgroup-gap")
    assert by_level(report)["man"]["by_class"]["low"]["outcome_rate"]["value"] == (frame.y[~women] == "low").mean()


def test_a_withheld_level_is_not_named_in_the_finding():
    frame, women, _ = loans()
    report = scored(frame.replace({"woman": "Wiccan"}), expit(frame.odds + women), 0.2, sensitive=["sex"])
    assert the_gap(report)["level"]["name"] == "level 2"
    assert "Wiccan" not in report.to_html() + str(report.to_dict())


def test_a_refitted_models_subgroups_never_rest_on_test_labels(tmp_path):
    frame, results = table(rows=700), []
    frame[:500].to_csv(tmp_path / "train.csv", index=False)
    for labels in (frame.y[500:].to_numpy(), frame.y[500:].to_numpy()[::-1]):
        frame[500:].assign(y=labels).to_csv(tmp_path / "test.csv", index=False)
        report = audit(tmp_path / "train.csv", test_path=tmp_path / "test.csv", subgroups=["plan"], test_scores="none")
        results.append(report.to_dict()["subgroups"])
    assert results[0] == results[1] != []
