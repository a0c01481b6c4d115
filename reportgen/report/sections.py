"""The report's sections in order: when each has something to show, and whose evidence it holds."""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen.report.content import Content


@dataclass(frozen=True)
class Section:
    name: str
    has_content: Callable[[Content], object]
    codes: tuple[str, ...] = ()
    appendix: bool = False


def _always(content: Content) -> bool:
    return True


SECTIONS = (
    Section(
        "data",
        _always,
        (
            *(
                "missing-values",
                "missing-target",
                "disguised-missing",
                "non-finite",
                "mixed-types",
                "spelling-variants",
            ),
            *("outliers", "constant-column", "identifier-column", "high-cardinality", "identifier-leak"),
            *("duplicate-rows", "conflicting-labels"),
        ),
    ),
    Section("target", _always, ("class-imbalance", "rare-class", "target-shift")),
    Section(
        "split",
        _always,
        (
            "sorted-rows",
            "small-sample",
            "group-leak",
            "train-test-overlap",
            "time-overlap",
            "feature-shift",
            "unseen-category",
        ),
    ),
    Section("correlation", lambda c: c.data.correlation, ("collinearity", "duplicate-column")),
    Section("model", lambda c: c.evidence.audited and c.evidence.l1, ("no-signal", "overfitting")),
    Section("drivers", lambda c: c.evidence.drivers is not None, ("target-leak", "dominant-feature")),
    Section("regions", lambda c: c.evidence.regions),
    Section("learning", lambda c: c.evidence.loss_curve, ("not-converged",)),
    Section("calibration", lambda c: c.evidence.calibration, ("miscalibration",)),
    Section("errors", lambda c: c.evidence.class_errors or c.evidence.residuals, ("weak-segment",)),
    Section("threshold", lambda c: c.evidence.thresholds),
    Section("folds", lambda c: c.evidence.folds, ("unstable-folds",)),
    Section("tuning", lambda c: c.evidence.tuning, ("tuning-at-bound",)),
    Section("suite", lambda c: c.evidence.suite, ("score-gap", "underfitting")),
    Section("trend", lambda c: c.changes, ("schema-change", "data-drift", "score-drop", "holdout-reuse")),
    Section("checklist", _always, appendix=True),
    Section("columns", _always, appendix=True),
    Section("glossary", _always, appendix=True),
    Section("provenance", _always, appendix=True),
)


def sections_of(content: Content) -> list[Section]:
    return [one for one in SECTIONS if one.name not in content.config.report.omit and one.has_content(content)]
