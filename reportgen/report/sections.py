"""The report's sections in order, and when each has something to show."""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen.checks.catalogue import CHECKS
from reportgen.config.schema import SectionName
from reportgen.report.result import Result


@dataclass(frozen=True)
class ReportSection:
    name: SectionName
    has_content: Callable[[Result], object] = bool
    appendix: bool = False

    @property
    def codes(self) -> list[str]:
        """The findings whose evidence it holds."""
        return [code for code, check in CHECKS.items() if check.section == self.name]


SECTIONS = (
    ReportSection("data"),
    ReportSection("target"),
    ReportSection("split"),
    ReportSection("correlation", lambda result: result.data.correlation),
    ReportSection("model", lambda result: result.model.audited),
    ReportSection("drivers", lambda result: result.model.drivers is not None and result.model.folds),
    ReportSection("regions", lambda result: result.l1.regions),
    ReportSection("learning", lambda result: result.l1.loss_curve and result.l1.final),
    ReportSection("calibration", lambda result: result.model.calibration),
    ReportSection("errors", lambda result: result.model.class_errors or result.model.residuals),
    ReportSection("threshold", lambda result: result.model.thresholds),
    ReportSection("subgroups", lambda result: result.model.subgroups),
    ReportSection("folds", lambda result: result.model.folds),
    ReportSection("tuning", lambda result: result.l1.tuning),
    ReportSection("suite", lambda result: result.model.suite),
    ReportSection("trend", lambda result: result.changes),
    ReportSection("checklist", appendix=True),
    ReportSection("columns", appendix=True),
    ReportSection("glossary", appendix=True),
    ReportSection("provenance", appendix=True),
)


def sections_of(result: Result) -> list[ReportSection]:
    return [one for one in SECTIONS if one.name not in result.config.report.omit and one.has_content(result)]
