"""Which function answers for each code, and how their findings relate."""

from collections.abc import Callable, Iterable

from reportgen.checks import columns, groups, leakage, model, outliers, over_time, rows, segments, split, values
from reportgen.checks.finding import Finding

Checks = dict[str, Callable[..., Iterable[Finding]]]

OF_DATA: Checks = {
    "missing-values": values.missing_values,
    "missing-target": values.missing_target,
    "disguised-missing": values.disguised_missing,
    "non-finite": values.non_finite,
    "mixed-types": values.mixed_types,
    "spelling-variants": values.spelling_variants,
    "outliers": outliers.outliers,
    "constant-column": columns.constant_column,
    "duplicate-column": columns.duplicate_column,
    "identifier-column": columns.identifier_column,
    "high-cardinality": columns.high_cardinality,
    "collinearity": columns.collinearity,
    "duplicate-rows": rows.duplicate_rows,
    "conflicting-labels": rows.conflicting_labels,
    "sorted-rows": rows.sorted_rows,
    "class-imbalance": rows.class_imbalance,
    "rare-class": rows.rare_class,
    "small-sample": rows.small_sample,
    "target-leak": leakage.target_leak,
    "identifier-leak": leakage.identifier_leak,
    "group-leak": groups.group_leak,
    "train-test-overlap": leakage.train_test_overlap,
    "time-overlap": leakage.time_overlap,
    "feature-shift": split.feature_shift,
    "target-shift": split.target_shift,
    "unseen-category": split.unseen_category,
}
"""These take a DataMeasurements, and run while the models are fitted."""

OF_MODEL: Checks = {
    "dominant-feature": leakage.dominant_feature,
    "score-gap": split.score_gap,
    "no-signal": model.no_signal,
    "overfitting": model.overfitting,
    "underfitting": model.underfitting,
    "not-converged": model.not_converged,
    "miscalibration": model.miscalibration,
    "unstable-folds": model.unstable_folds,
    "weak-segment": segments.weak_segment,
    "tuning-at-bound": model.tuning_at_bound,
}
"""These take a DataMeasurements and the ModelMeasurements."""

OF_HISTORY: Checks = {
    "schema-change": over_time.schema_change,
    "data-drift": over_time.data_drift,
    "score-drop": over_time.score_drop,
    "holdout-reuse": over_time.holdout_reuse,
}
"""These take a Past."""

ITEMISED = {
    "missing-values",
    "disguised-missing",
    "non-finite",
    "mixed-types",
    "spelling-variants",
    "outliers",
    "constant-column",
    "duplicate-column",
    "identifier-column",
    "high-cardinality",
    "target-leak",
    "identifier-leak",
    "feature-shift",
    "unseen-category",
    "schema-change",
    "data-drift",
}
"""Found column by column, so that each can be muted, and then told together: their facts are a list, `items`."""

_BROKEN_FIT = ("no-signal", "not-converged", "disguised-missing")
EXPLAINED_BY = {
    "duplicate-rows": ("train-test-overlap",),
    "score-gap": ("train-test-overlap",),
    "underfitting": ("not-converged", "disguised-missing", "outliers", "target-leak", "group-leak"),
    "miscalibration": (*_BROKEN_FIT, "overfitting", "underfitting"),
    "unstable-folds": (*_BROKEN_FIT, "outliers", "underfitting"),
    "weak-segment": ("no-signal", "not-converged", "target-leak", "group-leak"),
    "tuning-at-bound": ("no-signal", "target-leak"),
    "sorted-rows": ("group-leak",),
    "score-drop": ("no-signal",),
}
"""A finding becomes a side note when one of these stands, as a warning or worse, and would bring it about."""

EXPLAINED_IN_SAME_COLUMN = {
    "missing-values": ("target-leak",),
    "mixed-types": ("target-leak",),
    "disguised-missing": ("target-leak",),
    "outliers": ("target-leak",),
    "weak-segment": ("disguised-missing", "outliers"),
    "collinearity": ("disguised-missing",),
    "identifier-leak": ("group-leak",),
    "dominant-feature": ("group-leak",),
    "high-cardinality": ("group-leak", "target-leak"),
    "unseen-category": ("spelling-variants", "group-leak"),
    "feature-shift": ("unseen-category", "spelling-variants", "group-leak"),
}
"""The same, where the cause has to name most of the finding's columns."""

URGENCY = (
    "target-leak",
    "group-leak",
    "train-test-overlap",
    "disguised-missing",
    "no-signal",
    "schema-change",
    "score-drop",
    "time-overlap",
    "dominant-feature",
    "score-gap",
    "duplicate-rows",
    "conflicting-labels",
    "data-drift",
    "target-shift",
    "feature-shift",
    "not-converged",
    "overfitting",
    "underfitting",
    "small-sample",
)
"""Within one severity these come first, in this order: what makes the scores wrong before what makes them low."""
