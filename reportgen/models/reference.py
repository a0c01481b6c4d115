"""The reference model, which answers every question of the form "what can be learned from these columns?".

It is gradient boosting by LightGBM. The columns that the matrix spells out level by level are handed over as
categories, which is several times as quick.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from reportgen.data.encoding import Scaling
from reportgen.errors import InputError
from reportgen.models.contract import Model, Traits
from reportgen.models.metrics import Predictions
from reportgen.models.sample import Sample
from reportgen.models.suite import MAX_TERMS, boosting_size, likeliest_terms
from reportgen.models.target_scale import TargetScale
from reportgen.models.tasks import PerTask

_OBJECTIVE = PerTask(classes="binary", many_classes="multiclass", numbers="regression")
_SETTINGS = {"max_bin": 127, "min_data_in_bin": 1, "lambda_l2": 1.0, "min_data_per_group": 10, "cat_l2": 1.0}
_QUIET_AND_REPEATABLE = {"verbosity": -1, "num_threads": 1, "deterministic": True, "force_row_wise": True}


def load_lightgbm() -> Any:
    try:
        import lightgbm
    except OSError:
        raise InputError(
            "LightGBM needs OpenMP. Install libgomp1 on Debian, libgomp on Fedora or libomp on macOS."
        ) from None
    return lightgbm


class ReferenceModel(Model):
    @property
    def traits(self) -> Traits:
        return Traits("gradient_boosting", "suite")

    def fit_folds(self, sample: Sample, masks: np.ndarray) -> Iterator["ReferenceFit"]:
        lightgbm = load_lightgbm()
        task, scalings = sample.task, sample.scaling(masks) if sample.encoder.level_numbers else None
        for fold, part in enumerate(map(sample.take, masks)):
            scaling, scale = scalings and scalings.take([fold]), task.scale_of(part.rows)
            y = scale.forward(part.rows.y)
            names = _likeliest_columns(part, y)
            features, categories = _as_columns(part, scaling, names)
            rounds, rate, leaves, leaf_rows = boosting_size(task, len(part))
            settings = {"objective": _OBJECTIVE[task], "num_class": task.outputs, "learning_rate": rate}
            settings |= {"num_leaves": leaves, "min_data_in_leaf": leaf_rows, **_SETTINGS, **_QUIET_AND_REPEATABLE}
            # LightGBM sizes a leaf by its weight, so a light class would get none. Its weight goes in the intercept.
            of_class = part.rows.class_weights(task.classes)
            weight = part.rows.relative_weight / of_class[part.rows.stratum]
            rows = lightgbm.Dataset(features, y, weight=weight, categorical_feature=categories)
            booster = lightgbm.train(settings, rows, rounds, keep_training_booster=True)
            if scale.needs_residuals:
                scale = scale.with_residuals(y - booster.predict(features, num_threads=1), part.rows)
            intercepts = np.log(of_class / of_class[0])[-task.outputs :]
            yield ReferenceFit(booster, scaling, names, scale, intercepts)


REFERENCE = ReferenceModel()


@dataclass(frozen=True, eq=False)
class ReferenceFit:
    booster: Any
    scaling: Scaling | None
    names: set[str]
    scale: TargetScale
    intercepts: np.ndarray

    def predict(self, sample: Sample) -> Predictions:
        features, _ = _as_columns(sample, self.scaling, self.names)
        margins = self.booster.predict(features, raw_score=True, num_threads=1).reshape(len(sample), -1)
        return Predictions(sample.rows, sample.task.values((margins + self.intercepts).T, self.scale))


def _likeliest_columns(sample: Sample, y: np.ndarray) -> set[str]:
    if len(sample.encoder.positions) <= MAX_TERMS:
        return set(sample.encoder.positions)
    standardised = sample.scaling(np.ones((1, len(sample)), bool)).apply(sample.matrix)
    terms = np.arange(standardised.shape[1])[likeliest_terms(standardised, sample.task.indicators(y))]
    return {sample.encoder.terms[term].column for term in terms}


def _as_columns(sample: Sample, scaling: Scaling | None, names: set[str]) -> tuple[np.ndarray, list[int]]:
    """The matrix with NaN for a gap and one code for each run of indicators, and the positions of those codes."""
    matrix, columns, categories = sample.matrix, list[np.ndarray](), []
    encoded = iter(scaling.looked_up(matrix)[0] if scaling else ())
    for (name, kind), run in groupby(enumerate(sample.encoder.terms), lambda entry: (entry[1].column, entry[1].kind)):
        terms = [position for position, _ in run]
        block = matrix[:, terms[0] : terms[-1] + 1]
        looked_up = [next(encoded) for _ in terms if kind == "encoded"]
        if name not in names:
            continue
        if kind == "gap":
            columns[-1] = np.where(block[:, 0], np.nan, columns[-1])
        elif kind == "encoded":
            columns += looked_up
        else:
            categories += [len(columns)] if len(terms) > 1 else []
            columns.append(block @ np.arange(1, len(terms) + 1, dtype=np.float32))
    return np.array(columns, np.float32).T, categories
