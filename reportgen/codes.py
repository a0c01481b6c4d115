"""The stable codes of the findings, by family, in the order of the report's checklist."""

FAMILIES: dict[str, tuple[str, ...]] = {
    "Values": (
        "missing-values",
        "missing-target",
        "disguised-missing",
        "non-finite",
        "mixed-types",
        "spelling-variants",
        "outliers",
    ),
    "Columns": ("constant-column", "duplicate-column", "identifier-column", "high-cardinality", "collinearity"),
    "Rows": ("duplicate-rows", "conflicting-labels", "sorted-rows", "class-imbalance", "rare-class", "small-sample"),
    "Leakage": (
        "target-leak",
        "dominant-feature",
        "identifier-leak",
        "group-leak",
        "train-test-overlap",
        "time-overlap",
    ),
    "Split": ("feature-shift", "target-shift", "unseen-category", "score-gap"),
    "Model": (
        "no-signal",
        "overfitting",
        "underfitting",
        "not-converged",
        "miscalibration",
        "unstable-folds",
        "weak-segment",
        "tuning-at-bound",
    ),
    "Over time": ("schema-change", "data-drift", "score-drop", "holdout-reuse"),
}

CODES = tuple(code for family in FAMILIES.values() for code in family)
