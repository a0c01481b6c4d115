"""The table and the untuned linear model that both peers evaluate."""

import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

MAX_CLASS_NUMBERS = 10


def read(path, target):
    """The features, the target, and whether that has classes."""
    X = pd.read_csv(path).dropna(subset=target)
    y = X.pop(target)
    return X, y, y.dtype.kind not in "iuf" or y.nunique() <= MAX_CLASS_NUMBERS


def linear_model(has_classes):
    levels = OneHotEncoder(handle_unknown="ignore", max_categories=50, sparse_output=False)
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    encode = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")), (levels, make_column_selector(dtype_exclude="number"))
    )
    return make_pipeline(encode, LogisticRegression(max_iter=1000) if has_classes else Ridge())
