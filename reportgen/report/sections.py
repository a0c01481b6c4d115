"""The report's sections in order, and when each has something to show."""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen.checks.catalogue import CHECKS
from reportgen.config.schema import SectionName
from reportgen.report.result import Result


@dataclass(frozen=True)
class ReportSection:
    name: SectionName
    part: str
    """A key of `report_parts` in templates/terms.j2. The sections of a part stand together."""
    has_content: Callable[[Result], object] = bool

    @property
    def codes(self) -> list[str]:
        """The findings that it can show more about."""
        return [code for code, check in CHECKS.items() if check.section == self.name]


SECTIONS = (
    ReportSection("data", "data"),
    ReportSection("target", "data"),
    ReportSection("split", "data"),
    ReportSection("columns", "data"),
    ReportSection("correlation", "data", lambda result: result.data.correlation),
    ReportSection("model", "performance", lambda result: result.model.audited),
    ReportSection("deciles", "performance", lambda result: (found := result.model.validation) and found.deciles),
    ReportSection("errors", "performance", lambda result: result.model.class_errors or result.model.residuals),
    ReportSection("threshold", "performance", lambda result: result.model.thresholds),
    ReportSection("calibration", "performance", lambda result: result.model.calibration),
    ReportSection(
        "stability", "performance", lambda result: (found := result.model.validation) and found.has_stability
    ),
    ReportSection("periods", "performance", lambda result: (found := result.model.validation) and found.periods),
    ReportSection("subgroups", "performance", lambda result: result.model.subgroups),
    ReportSection("folds", "performance", lambda result: result.model.folds),
    ReportSection("trend", "performance", lambda result: result.changes),
    ReportSection(
        "drivers",
        "explanation",
        lambda result: result.model.drivers is not None and (result.model.folds or result.model.validation),
    ),
    ReportSection("regions", "explanation", lambda result: result.l1.regions),
    ReportSection("learning", "training", lambda result: result.l1.loss_curve and result.l1.final),
    ReportSection("tuning", "training", lambda result: result.l1.tuning),
    ReportSection("suite", "training", lambda result: result.model.suite),
    ReportSection("limits", "approval", lambda result: result.model.traits.is_fixed),
    ReportSection("sign_off", "approval", lambda result: result.config.report.sign_off),
    ReportSection("checklist", "appendix"),
    ReportSection("glossary", "appendix"),
    ReportSection("provenance", "appendix"),
)


def sections_of(result: Result) -> list[ReportSection]:
    return [one for one in SECTIONS if one.name not in result.config.report.omit and one.has_content(result)]
