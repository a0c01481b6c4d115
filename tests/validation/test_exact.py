"""A fitted model's score is that of its own predictions, or the audit stops and says why."""

import json
import logging
import warnings

import catboost
import joblib
import lightgbm
import numpy as np
import pandas as pd
import pytest
import sklearn
import statsmodels.api as sm
import statsmodels.formula.api as smf
import xgboost
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from reportgen import InputError
from reportgen.config.schema import Config
from reportgen.mending import Preparation
from reportgen.models.fitted import FittedModel
from reportgen.models.supplied import Supplied
from tests.checks.helpers import passed, the
from tests.tables import audit
from tests.validation.portfolios import loans, scored, values

CODES = {"car": "01", "home": "02", "study": "10"}
TABLE = loans(900, level=0).drop(columns="risk").assign(code=lambda rows: rows.purpose.map(CODES))
TABLE["grade"] = pd.cut(TABLE.debt + TABLE.y, [-9, 0, 1, 9], labels=["low", "mid", "high"]).astype(str)
OLD, NEW, NUMBERS = TABLE[:600], TABLE[600:].reset_index(drop=True), ["debt", "income"]
QUIET = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
LOGISTIC = LogisticRegression().fit(OLD[NUMBERS], OLD.y)


@pytest.fixture
def run(tmp_path):
    """Give a model's scores for a CSV file of the rows, in their order, and whether they are probabilities."""

    def score(model, rows=NEW, to_csv=None, **data):
        rows.to_csv(tmp_path / "t.csv", index=False, **to_csv or {})
        config = Config.model_validate({"data": {"target": "y", "path": tmp_path / "t.csv", **data}})
        experiment = Preparation.of(config, None, has_fitted_model=True).experiment
        fitted = FittedModel.of(experiment, model if isinstance(model, Supplied) else Supplied(model))
        predictions = fitted.predict(experiment.unencoded(experiment.dataset.test))
        scores = predictions.values[np.argsort(predictions.rows.index)]
        if experiment.task.classes > 2:
            return pd.DataFrame(scores, columns=experiment.task.labels), fitted.traits.has_probabilities
        return scores[:, 1] if experiment.task.classes else scores, fitted.traits.has_probabilities

    return score


class Wrapper:
    def __init__(self, **methods):
        vars(self).update(methods)


def one_hot(column, *before, **options):
    encoder = make_column_transformer((OneHotEncoder(**options), [column]), ("passthrough", NUMBERS))
    return make_pipeline(*before, encoder, LogisticRegression())


def boosted(library):
    if library == "catboost":
        return catboost.CatBoostClassifier(8, cat_features=["code"], one_hot_max_size=4, **QUIET)
    if library == "xgboost":
        return xgboost.XGBClassifier(n_estimators=5, n_jobs=1, enable_categorical=True)
    return lightgbm.LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1, min_data_per_group=5)


@pytest.mark.parametrize("dtype", [int, str])
@pytest.mark.parametrize("library", ["lightgbm", "xgboost", "catboost", "encoder", "wrapper"])
def test_codes_reach_the_model_as_it_knows_them_though_one_is_absent(library, dtype, run):
    def typed(rows):
        return rows[[*NUMBERS, "code"]].assign(
            code=pd.Categorical(rows.code.astype(dtype), OLD.code.astype(dtype).unique())
        )

    inner = one_hot("code", handle_unknown="ignore") if library in ("encoder", "wrapper") else boosted(library)
    inner.fit(typed(OLD), OLD.y)
    model, rows = Wrapper(predict_proba=inner.predict_proba) if library == "wrapper" else inner, NEW[NEW.code != "02"]
    assert run(model, rows)[0] == pytest.approx(inner.predict_proba(typed(rows))[:, 1])


def test_parsed_dates_and_decimal_commas(run):
    def dated(rows):
        return rows.assign(day=pd.Timestamp("2024-01-15") + pd.to_timedelta((rows.debt * 40).round(), unit="D"))

    month = FunctionTransformer(lambda rows: rows[NUMBERS].assign(month=rows.day.dt.month))
    model = make_pipeline(month, LogisticRegression()).fit(dated(OLD)[[*NUMBERS, "day"]], OLD.y)
    own = model.predict_proba(dated(NEW)[[*NUMBERS, "day"]])[:, 1]
    assert run(model, dated(NEW))[0] == pytest.approx(own)
    assert run(model, dated(NEW), {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y"})[0] == pytest.approx(own)


@pytest.mark.parametrize("before", [(), (FunctionTransformer(lambda rows: rows.assign(purpose=rows.purpose + "!")),)])
def test_a_few_new_levels_are_scored_and_another_coding_is_refused(before, run):
    model = one_hot("purpose", *before, handle_unknown="ignore").fit(OLD[[*NUMBERS, "purpose"]], OLD.y)
    rows = NEW.assign(purpose=NEW.purpose.mask(NEW.index < 20, "boat").mask(NEW.index < 5, " car"))
    assert run(model, rows)[0] == pytest.approx(model.predict_proba(rows[[*NUMBERS, "purpose"]])[:, 1])
    with pytest.raises(InputError, match="level of 'purpose' in 300 of 300 rows"):
        run(model, NEW.assign(purpose=NEW.purpose.str[0]))


@pytest.mark.parametrize("library", ["catboost", "lightgbm"])
def test_another_coding_is_refused_where_the_levels_are_out_of_sight(library, run):
    old = OLD[NUMBERS].assign(code=OLD.grade.astype("category"))
    inner = boosted(library).fit(old, OLD.y)
    model = inner if library == "catboost" else Wrapper(inner=inner, predict_proba=inner.predict_proba)
    own = inner.predict_proba(NEW[NUMBERS].assign(code=NEW.grade.astype("category")))[:, 1]
    assert run(model, NEW.assign(code=NEW.grade))[0] == pytest.approx(own)
    with pytest.raises(InputError, match=r"'code'.*coded differently"):
        run(model, NEW.assign(code=NEW.grade.str.upper()))


def test_xgboost_without_its_levels_needs_the_development_sample(run, tmp_path):
    typed = TABLE[[*NUMBERS, "purpose"]].astype({"purpose": "category"})
    model = boosted("xgboost").fit(typed[:600], OLD.y).get_booster()
    saved = json.loads(model.save_raw("json"))
    del saved["learner"]["gradient_booster"]["model"]["cats"]  # as versions before 3.1 save it
    old, rows = xgboost.Booster(model_file=bytearray(json.dumps(saved).encode())), NEW[NEW.purpose != "car"]
    with pytest.raises(InputError, match="levels of 'purpose' only by their codes"):
        run(old, rows)
    rows.to_csv(tmp_path / "new.csv", index=False)
    assert run(old, OLD, test_path=tmp_path / "new.csv")[0] == pytest.approx(
        model.inplace_predict(typed.loc[rows.index + 600])
    )


@pytest.mark.parametrize("kind", ["logit", "array", "glm", "formula", "words"])
def test_statsmodels(kind, run):
    rows, design = NEW, sm.add_constant(TABLE[NUMBERS], prepend=kind != "glm")
    if kind == "formula":
        model = smf.logit("y ~ np.exp(debt) + C(code)", OLD).fit(disp=0)
        own = model.predict(NEW)
    elif kind == "words":
        old, rows = (part.assign(y=np.where(part.y, "yes", "no")) for part in (OLD, NEW))
        model = smf.glm("y ~ debt + purpose", old, family=sm.families.Binomial()).fit()
        own = 1 - model.predict(NEW)
    else:
        design, rows = (design.to_numpy(), NEW[[*NUMBERS, "y"]]) if kind == "array" else (design, NEW)
        family = {"family": sm.families.Binomial()} if kind == "glm" else {}
        model = (sm.GLM if family else sm.Logit)(OLD.y, design[:600], **family).fit(disp=0)
        own = model.predict(design[600:])
    assert run(model, rows) == (pytest.approx(np.asarray(own)), True)


def test_statsmodels_for_many_classes_and_for_numbers(run):
    design = sm.add_constant(TABLE[NUMBERS])
    model = sm.MNLogit(OLD.grade, design[:600]).fit(disp=0)
    scores, _ = run(model, NEW, target="grade")
    assert scores[["high", "low", "mid"]].to_numpy() == pytest.approx(model.predict(design[600:]).to_numpy())
    model = smf.ols("debt ~ y + grade", OLD).fit()
    assert run(model, NEW, target="debt")[0] == pytest.approx(model.predict(NEW).to_numpy())


def test_a_native_catboost_model_gives_probabilities(run):
    model = catboost.train(catboost.Pool(OLD[NUMBERS], OLD.y), {"loss_function": "Logloss", "iterations": 5, **QUIET})
    assert run(model) == (pytest.approx(model.predict(NEW[NUMBERS], "Probability")[:, 1]), True)


def test_a_wrappers_labels_show_the_order_of_its_probabilities(run):
    inner = LogisticRegression().fit(OLD[NUMBERS], OLD.grade)
    model = Wrapper(
        predict=lambda rows: inner.predict(rows[NUMBERS]),
        predict_proba=lambda rows: inner.predict_proba(rows[NUMBERS])[:, ::-1],
    )
    assert run(model, target="grade")[0][inner.classes_].to_numpy() == pytest.approx(inner.predict_proba(NEW[NUMBERS]))


@pytest.mark.parametrize("kind", ["labels", "margins", "logitraw", "ols"])
def test_labels_and_margins_only_rank(kind, run):
    if kind == "logitraw":
        model = xgboost.XGBClassifier(n_estimators=3, n_jobs=1, objective="binary:logitraw").fit(OLD[NUMBERS], OLD.y)
        own = model.predict(NEW[NUMBERS], output_margin=True)
    elif kind == "ols":
        model = smf.ols("y ~ purpose", OLD).fit()
        own = model.predict(NEW)
    else:
        method = LOGISTIC.predict if kind == "labels" else LOGISTIC.decision_function
        model, own = Wrapper(predict=lambda rows: method(rows[NUMBERS])), method(NEW[NUMBERS])
    scores, are_probabilities = run(model)
    assert not are_probabilities
    assert metrics.roc_auc_score(NEW.y, scores) == pytest.approx(metrics.roc_auc_score(NEW.y, own))


def test_confidences_are_refused(run):
    def confidence(rows):
        return LOGISTIC.predict_proba(rows[NUMBERS]).max(axis=1)

    with pytest.raises(InputError, match="confidence in whichever class"):
        run(Wrapper(predict_proba=confidence))
    with pytest.raises(InputError, match="confidence in whichever class"):
        scored(NEW.assign(risk=confidence(NEW)))


def test_the_probability_of_a_common_good_outcome_is_refused_with_the_key_that_mends_it():
    rng = np.random.default_rng(0)
    risk = rng.uniform(0, 0.2, 2000)
    loans = pd.DataFrame({"y": np.where(rng.random(2000) < risk, "bad", "good"), "repays": 1 - risk})
    settings = {"model": {"scores": "repays"}}
    with pytest.raises(InputError, match=r"probability of the other class.*`data.positive_class`"):
        audit(loans, positive_class="bad", **settings)
    area = audit(loans, positive_class="good", **settings).to_dict()["model"]["test"]["roc_auc"]["value"]
    assert area == pytest.approx(metrics.roc_auc_score(loans.y == "bad", risk))


def test_a_result_worse_than_chance_blames_our_guess(run):
    with pytest.raises(InputError, match=r"guess.*table's order: 'income', 'debt'"):
        run(LogisticRegression().fit(OLD[NUMBERS].to_numpy(), OLD.y), NEW[["income", "debt", "y"]])
    words = NEW.assign(y=np.where(NEW.y, "paid", "defaulted"))
    with pytest.raises(InputError, match=r"guess.*its 1 for 'defaulted'.*`data.labels`"):
        run(LOGISTIC, words, positive_class="defaulted")
    own = LOGISTIC.predict_proba(NEW[NUMBERS])[:, 1]
    assert run(LOGISTIC, words, labels={"paid": "1", "defaulted": "0"})[0] == pytest.approx(own)


@pytest.mark.parametrize(
    ("spoilt", "cause"),
    [
        ({"purpose": "secret"}, "in OneHotEncoder. It does not accept the unknown levels in 'purpose'"),
        ({"debt": np.nan}, "in LogisticRegression. It does not accept the missing values in 'debt'"),
        ({"income": "secret"}, "wants numbers in 'income'"),
    ],
)
def test_a_failure_is_explained_in_our_own_words(spoilt, cause, run):
    rows = NEW.assign(**{name: NEW[name].astype(object).mask(NEW.index == 7, cell) for name, cell in spoilt.items()})
    with pytest.raises(InputError, match=cause) as caught:
        run(one_hot("purpose").fit(OLD[[*NUMBERS, "purpose"]], OLD.y), rows)
    assert "secret" not in str(caught.value) and caught.value.__cause__ is None


def test_what_a_model_prints_is_not_shown(run, capsys, caplog, recwarn):
    def talkative(rows):
        print("secret")
        warnings.warn("secret", stacklevel=1)
        logging.getLogger("model").error("secret")
        return LOGISTIC.predict_proba(rows[NUMBERS])

    run(Wrapper(predict_proba=talkative))
    assert "secret" not in f"{capsys.readouterr()}{caplog.text}{[one.message for one in recwarn]}"


def test_a_failure_after_loading_names_both_versions(run, tmp_path, monkeypatch):
    model = LogisticRegression().fit(OLD[NUMBERS], OLD.y)
    del model.intercept_
    with monkeypatch.context() as patch:
        patch.setattr("sklearn.base.__version__", "1.2.2")
        joblib.dump(model, tmp_path / "m.joblib", compress=3)
    with pytest.raises(InputError, match=f"scikit-learn 1.2.2, and {sklearn.__version__} is installed"):
        run(Supplied.load(tmp_path / "m.joblib"))


def test_an_estimator_that_cannot_be_cloned():
    with pytest.raises(InputError, match="`clone` fails on this CatBoostClassifier"):
        audit(NEW, estimator=make_pipeline(boosted("catboost")))


@pytest.mark.parametrize("code", [-1, 999])
def test_stray_scores_are_left_out_and_the_scale_stays(code):
    frame = loans(600)
    report, kept = scored(frame.assign(risk=frame.risk.mask(frame.index < 3, code))), frame[3:]
    assert the(report, "invalid-scores", "warning").facts["rows"] == 3 and passed(report, "missing-scores")
    assert values(report)["brier"] == pytest.approx(metrics.brier_score_loss(kept.y, kept.risk))
    assert report.to_dict()["model"]["threshold"] == 0.5


def test_a_scale_that_runs_just_past_0_has_no_strays():
    frame = loans(600)
    report = scored(frame.assign(risk=frame.risk - frame.risk.quantile(0.02)))
    assert passed(report, "invalid-scores") and "brier" not in values(report)
