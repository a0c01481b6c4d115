"""Which figures a report has. Each is drawn by a worker, so only a worker imports matplotlib."""

from importlib import import_module
from typing import Any

from reportgen.report.figures.look import SIDE_NAMES
from reportgen.report.result import Result
from reportgen.report.sections import sections_of
from reportgen.report.wording import environment


def figures_of(result: Result) -> dict[str, tuple[Any, ...]]:
    """For each figure, the function to call and its arguments; the slowest come first."""
    data, model, l1 = result.data, result.model, result.l1
    errors, tuning, suite = model.class_errors, l1.tuning, model.suite
    terms = vars(environment(result.config.report.templates).get_template("terms.j2").module)
    names = terms["metrics"]
    rival = terms["algorithms"][model.rival.algorithm] if model.rival and not model.rival.flattered else None
    side = model.audited and model.audited.shown_side
    curves = errors if errors and errors.classes else None
    fixed = model.traits.is_fixed
    sides = SIDE_NAMES | ({"train": "Development sample"} if fixed else {})
    runs = [*result.earlier.runs, result.snapshot]
    wanted: list[tuple[str, str, Any, tuple[Any, ...]]] = [
        ("correlation", "data.heatmap", data.heatmap, ()),
        ("regions", "model.regions", l1.regions, (data.labels, data.target)),
        ("suite", "search.scatter", suite and suite.transfer and suite, ()),
        ("tuning", "search.objective", tuning and tuning.surface and tuning, (names,)),
        ("tuning", "search.convergence", tuning, (names,)),
        ("target", "data.balance", None if fixed and result.task.has_threshold else data.balance, (sides,)),
        ("target", "data.histogram", data.distribution, (data.target, sides)),
        ("learning", "model.loss", l1.loss_curve, ()),
        ("learning", "model.rows", model.row_curve, (names,)),
        ("calibration", "errors.calibration", result.task.classes and model.calibration, ()),
        ("errors", "errors.roc", curves, (side,)),
        ("errors", "errors.precision_recall", curves, (side,)),
        ("errors", "errors.predicted", model.residuals, (side,)),
        ("errors", "errors.residuals", model.residuals, (side,)),
        ("threshold", "errors.threshold", model.thresholds, ()),
        ("front", "front.standing", model.standing, (names, rival, result.config.report.accent)),
        ("trend", "trend.score", runs, (names,)),
        ("trend", "trend.rows_and_findings", runs, ()),
    ]
    if found := model.validation:
        task, deciles = result.task, found.deciles
        wanted += [
            ("deciles", "validation.decile_rates", deciles, (task, model.traits.has_probabilities or not task.classes)),
            ("deciles", "validation.gains", deciles and deciles[0].gains and deciles, (task,)),
            ("stability", "validation.score_shares", found.score_stability, (task,)),
            ("periods", "validation.period_skill", found.periods, (task, names)),
            ("periods", "validation.period_rates", found.periods, (task,)),
        ]
    for number, one in enumerate(model.subgroups or [], 1):
        wanted.append(("subgroups", f"subgroups.levels.{number}", one.is_comparable and one, (result.task, names)))
    shown = {"front", *(section.name for section in sections_of(result))}
    return {
        name: (draw, name, subject, *more) for section, name, subject, more in wanted if subject and section in shown
    }


def draw(name: str, *arguments: Any) -> bytes:
    """`name` is a module of this package and a function in it, and then a number if it draws several figures."""
    canvas = import_module(f"{__name__}.canvas")
    module, function, *_ = name.split(".")
    return canvas.as_png(getattr(import_module(f"{__name__}.{module}"), function), *arguments)
