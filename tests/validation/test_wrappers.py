"""What a model is given and what it answers are understood even where it does not describe itself."""

import catboost
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from reportgen import InputError
from reportgen.config.schema import Config
from reportgen.mending import Preparation
from reportgen.models.fitted import FittedModel
from reportgen.models.supplied import Supplied
from tests.validation.portfolios import scored
from tests.validation.test_exact import LOGISTIC, NEW, NUMBERS, OLD, QUIET, Wrapper, boosted, one_hot, run

__all__ = ["run"]
CODED = [*NUMBERS, "code"]
RISK = LOGISTIC.predict_proba(NEW[NUMBERS])[:, 1]


def numbered(rows, dtype=int):
    return rows[[*CODED, "y"]].astype({"code": int}).astype({"code": dtype})


def with_dummies(old):
    def dummies(rows):
        return pd.get_dummies(rows[CODED], columns=["code"])

    inner = LogisticRegression().fit(dummies(old), old.y)
    names = inner.feature_names_in_
    return Wrapper(predict_proba=lambda rows: inner.predict_proba(dummies(rows).reindex(columns=names, fill_value=0)))


@pytest.mark.parametrize("kind", ["dummies", "catboost"])
def test_gaps_in_the_development_sample_do_not_change_the_codes(kind, tmp_path):
    old, new = numbered(OLD), numbered(NEW)
    model = with_dummies(old) if kind == "dummies" else boosted("catboost").fit(old[CODED], old.y)
    old.assign(code=old.code.mask(old.index < 2)).to_csv(tmp_path / "old.csv", index=False)
    new.to_csv(tmp_path / "new.csv", index=False)
    data = {"target": "y", "path": tmp_path / "old.csv", "test_path": tmp_path / "new.csv"}
    experiment = Preparation.of(Config.model_validate({"data": data}), None, has_fitted_model=True).experiment
    fitted = FittedModel.of(experiment, Supplied(model))
    for rows, given in ((experiment.dataset.test, new), (experiment.dataset.train, old[2:])):
        predictions = fitted.predict(experiment.unencoded(fitted.scorable(rows)))
        assert predictions.values[np.argsort(predictions.rows.index)] == pytest.approx(
            model.predict_proba(given[CODED])
        )


@pytest.mark.parametrize(("dtype", "odd"), [(float, np.nan), (str, "other")])
def test_a_model_that_knows_the_development_samples_type_gets_that(dtype, odd, run, tmp_path):
    old = numbered(OLD, dtype).assign(code=lambda rows: rows.code.mask(rows.index < 9, odd))
    inner = one_hot("code", handle_unknown="ignore").fit(old[CODED], old.y)
    model = with_dummies(old) if dtype is float else Wrapper(predict_proba=inner.predict_proba)
    numbered(NEW).to_csv(tmp_path / "new.csv", index=False)
    own = model.predict_proba(numbered(NEW, dtype)[CODED])[:, 1]
    assert run(model, old, test_path=tmp_path / "new.csv")[0] == pytest.approx(own)


@pytest.mark.parametrize("kind", ["held", "hidden", "strict", "one against the rest", "catboost", "imputed"])
def test_a_level_that_pandas_takes_for_a_gap_reaches_a_wrapped_model(kind, run):
    old, new = (rows[NUMBERS].assign(code=rows.purpose.replace("car", "None"), y=rows.y) for rows in (OLD, NEW))
    inner = one_hot("code", handle_unknown="error" if kind == "strict" else "ignore")
    if kind == "imputed":  # as the reference level, None has the answers of an unknown one
        imputer = SimpleImputer(strategy="most_frequent").set_output(transform="pandas")
        inner = one_hot("code", imputer, handle_unknown="ignore", drop="first")
    inner = {"one against the rest": OneVsRestClassifier(inner), "catboost": boosted("catboost")}.get(kind, inner)
    model = inner.fit(old[CODED], old.y)
    if kind in ("held", "hidden", "strict", "imputed"):
        model = Wrapper(predict_proba=inner.predict_proba, inner=None if kind == "hidden" else inner)
    assert run(model, new)[0] == pytest.approx(inner.predict_proba(new[CODED])[:, 1])


def test_a_wrapper_that_prepares_what_pandas_reads_still_gets_that(run):
    def prepared(rows):
        return rows[NUMBERS].assign(code=rows.code.map({1: "01", 2: "02", 10: "10"}), plan=rows.plan.fillna("none"))

    old, new = (rows[[*CODED, "y"]].assign(plan=rows.grade.replace("low", "NA")) for rows in (OLD, NEW))
    old_read, new_read = (rows.astype({"code": int}).replace("NA", np.nan) for rows in (old, new))
    inner = catboost.CatBoostClassifier(8, cat_features=["code", "plan"], **QUIET).fit(prepared(old_read), old.y)
    encoder = one_hot("code", handle_unknown="ignore").fit(prepared(old_read), old.y)
    for one in (inner, encoder):
        model = Wrapper(inner=one, predict_proba=lambda rows, one=one: one.predict_proba(prepared(rows)))
        assert run(model, new)[0] == pytest.approx(model.predict_proba(new_read)[:, 1])


def answering(answer):
    """A model that makes its answer of the rows and their true probabilities."""
    return Wrapper(
        predict=lambda rows: answer(rows, pd.Series(LOGISTIC.predict_proba(rows[NUMBERS])[:, 1], rows.index))
    )


@pytest.mark.parametrize(
    "answer",
    [
        lambda rows, risk: pd.DataFrame({"label": (risk > 0.5) * 1, "score": risk}),
        lambda rows, risk: np.column_stack([risk, risk > 0.3]),
        lambda rows, risk: pd.DataFrame({"label": risk > 0.5, "p0": 1 - risk, "p1": risk}),
        lambda rows, risk: pd.DataFrame({1: risk, 0: 1 - risk}),
        lambda rows, risk: risk.sort_values(),
        lambda rows, risk: pd.DataFrame({"label": (risk > 0.5) * 1, "score": risk}).sort_values("score"),
        lambda rows, risk: risk.set_axis(rows.debt),
    ],
)
def test_an_answer_with_labels_or_an_index_is_read_by_them(answer, run):
    assert run(answering(answer)) == (pytest.approx(RISK), True)


@pytest.mark.parametrize("of", ["bad", "good"])
def test_a_label_in_words_shows_whose_score_stands_beside_it(of, run):
    def answer(rows, risk):
        return pd.DataFrame({"label": np.where(risk > 0.5, "bad", "good"), "score": risk if of == "bad" else 1 - risk})

    rows = NEW.assign(y=np.where(NEW.y, "bad", "good"))
    assert run(answering(answer), rows, positive_class="bad")[0] == pytest.approx(RISK)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda rows, risk: pd.DataFrame({"label": risk > 0.5, "score": np.maximum(risk, 1 - risk)}), "confidence"),
        (lambda rows, risk: pd.DataFrame({"score": risk, "error": risk / 9}), "2 columns that neither add up to 1"),
        (lambda rows, risk: risk[rows.debt.sort_values().index].to_numpy(), "in another order"),
    ],
)
def test_an_ambiguous_answer_is_refused(answer, cause, run):
    with pytest.raises(InputError, match=cause):
        run(answering(answer))


def test_statas_categories_keep_their_order(run, tmp_path):
    NEW.astype({"purpose": pd.CategoricalDtype(["study", "car", "home"])}).to_stata(tmp_path / "t.dta")
    model = Wrapper(predict_proba=lambda rows: 0.2 + 0.1 * rows.purpose.cat.codes + 0.2 * (rows.purpose > "car"))
    own = model.predict_proba(pd.read_stata(tmp_path / "t.dta"))
    assert run(model, path=tmp_path / "t.dta", positive_class="0")[0] == pytest.approx(1 - own.to_numpy())


def test_a_formula_that_transforms_the_target_is_refused(run):
    old, new = (rows.assign(loss=np.exp(rows.debt + rows.y), log_loss=rows.debt + rows.y) for rows in (OLD, NEW))
    model = smf.ols("np.log(loss) ~ debt", old).fit()
    with pytest.raises(InputError, match=r"predicts `np.log\(loss\)`, and not 'loss'"):
        run(model, new, target="loss")
    assert run(model, new, target="log_loss")[0] == pytest.approx(model.predict(new).to_numpy())
    model = smf.ols("Q('loss') ~ debt", old).fit()
    assert run(model, new, target="loss")[0] == pytest.approx(model.predict(new).to_numpy())


def test_results_that_were_saved_without_their_data(run, tmp_path):
    sm.Logit(OLD.y, sm.add_constant(OLD[NUMBERS])).fit(disp=0).save(tmp_path / "m.pickle", remove_data=True)
    model = sm.load(tmp_path / "m.pickle")
    own = model.predict(sm.add_constant(NEW[NUMBERS]).to_numpy())
    assert run(model, NEW[[*NUMBERS, "purpose", "y"]]) == (pytest.approx(own), True)
    with pytest.raises(InputError, match=r"guess.*table's order"):
        run(model, NEW[["income", "debt", "y"]])


def test_percentages_beside_percent_points_are_blamed_on_our_reading(run):
    points = (50 + 10 * NEW.debt + NEW.y).round(1)
    written, model = points.astype(str) + "%", LinearRegression().fit(NEW[NUMBERS], points)
    with pytest.raises(InputError, match="percentages in 'y' as fractions"):
        run(model, NEW.assign(y=written))
    for y, risk, blamed in ((written, points + 1, "y"), (points + 1, written, "risk")):
        with pytest.raises(InputError, match=f"percentages in '{blamed}' as fractions"):
            scored(pd.DataFrame({"y": y, "risk": risk}))
    bad = LinearRegression().fit(NEW[NUMBERS], 1 - points / 100)
    assert run(bad, NEW.assign(y=written))[0] == pytest.approx(bad.predict(NEW[NUMBERS]))
