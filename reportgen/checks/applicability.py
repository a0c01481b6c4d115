"""What changes for the other checks when the audit only scores a model. It then splits nothing and fits nothing."""

from dataclasses import replace

from reportgen.analyses.measurements import Measurements
from reportgen.checks.finding import Finding, warn_if
from reportgen.data.dataset import Dataset

ABOUT_FITTING = (
    *("overfitting", "unstable-folds", "score-gap", "not-converged", "tuning-at-bound", "holdout-reuse"),
    *("sorted-rows", "serial-rows", "identifier-leak", "high-cardinality", "skewed-target", "model-output"),
)
ABOUT_TWO_SAMPLES = (
    *("feature-shift", "target-shift", "unseen-category"),
    *("train-test-overlap", "time-overlap", "group-leak"),
)
ABOUT_FEATURES = (
    *("missing-values", "non-finite", "spelling-variants", "duplicate-column", "collinearity"),
    *("duplicate-rows", "conflicting-labels", "target-leak", "dominant-feature", "group-leak"),
    *("feature-shift", "unseen-category", "underfitting", "weak-segment"),
)
_CANNOT_CHANGE_THE_MODEL = ("split", "tuning", "cross_validation")


def why_inapplicable(code: str, dataset: Dataset) -> str | None:
    """A key of templates/checks.j2."""
    if not dataset.is_validation:
        return None
    if code in ABOUT_FITTING:
        return "nothing_fitted"
    if code in ABOUT_TWO_SAMPLES and not dataset.split.own_test_file:
        return "no_development_sample"
    return "no_features" if code in ABOUT_FEATURES and not dataset.features else None


def for_validation(finding: Finding) -> Finding | None:
    """Without lines that would only hide it from the audit, and no more severe than it is for such a model."""
    if finding.code == "class-imbalance":  # rare outcomes are what such a model is usually for
        return replace(finding, severity="info", fix={})
    if finding.code == "group-leak":  # whether the model recognises a group was not measured, only whether ours do
        severity = warn_if(finding.severity != "info")
        return replace(finding, severity=severity, fix={}) if dict(finding.facts)["shared_rows"] else None
    hides = finding.code in ("feature-shift", "unseen-category", "missing-values")
    return replace(finding, fix={}) if hides or finding.fix.keys() & _CANNOT_CHANGE_THE_MODEL else finding


def as_left_in(leak: Finding, measured: Measurements) -> Finding:
    """A leak can be kept from our benchmarks, and never from a finished model. It is critical if that may use it."""
    is_read, validation = measured.audited_reads(leak.columns), measured.model.validation
    if is_read or (is_read is None and (validation is None or validation.suspicion)):
        return replace(leak, set_aside=False, fix={})
    return replace(leak, set_aside=False, severity="warning")
