"""The audited model's held-out scores in each level of the declared subgroups."""

from dataclasses import dataclass

from reportgen.analyses.model import subgroup_gaps
from reportgen.analyses.model.scores import Assessment, Scores
from reportgen.analyses.model.subgroup_gaps import GAP_ORDER, ClassCalls, ClassGaps, LevelComparison, LevelGap
from reportgen.data.privacy import Privacy
from reportgen.data.subgroups import Level, split_into_levels
from reportgen.models.experiment import Experiment
from reportgen.models.intervals import estimate_mean
from reportgen.models.metrics import Predictions, estimate
from reportgen.models.tasks import PerTask, Task

LEVEL_METRICS = PerTask(
    classes=("outcome_rate", "selection_rate", "accuracy", "recall", "specificity", "precision", "roc_auc"),
    many_classes=("accuracy", "balanced_accuracy", "roc_auc"),
    numbers=("mean_outcome", "mean_prediction", "bias", "mae", "rmse", "r2"),
)
OF_PROBABILITIES = ("mean_probability", "calibration_gap")


@dataclass(frozen=True)
class LevelScores:
    level: Level
    scores: Scores
    """Empty if the level cannot be judged. A score that its rows cannot define is absent."""
    by_class: dict[str, Scores]
    """Of many classes, each one's outcome rate and selection rate."""


@dataclass(frozen=True)
class SubgroupScores:
    column: str
    levels: list[LevelScores]
    gap: LevelGap | None
    """The clearest difference that the outcomes do not explain."""
    selection_differs: bool
    """Materially and beyond chance, whether or not the outcomes explain it."""

    @property
    def judged(self) -> list[LevelScores]:
        return [one for one in self.levels if one.level.can_be_judged]

    @property
    def is_comparable(self) -> bool:
        return len(self.judged) > 1


def score_subgroups(experiment: Experiment, model: Assessment, privacy: Privacy) -> list[SubgroupScores]:
    task, held, declared = experiment.task, model.judged, experiment.config.data.subgroups
    splits = [
        split_into_levels(one, experiment.dataset.columns[one.column], held.rows, one.column in privacy.named_subgroups)
        for one in declared
    ]
    if not splits:
        return []
    compared = [LevelComparison(positions, held.rows) for _, positions in splits]
    comparisons = sum(one.comparisons for one in compared)
    z = subgroup_gaps.evidence_needed(experiment.config.checks.thresholds.significance, comparisons, task)

    gaps: list[list[LevelGap]] = [
        [] if task.classes else [*subgroup_gaps.gaps_in_numbers(held, one, z)] for one in compared
    ]
    selection_differs = [False] * len(splits)
    for calls in (ClassCalls(held, task, label) for label in task.classes_to_find):
        for number, compare in enumerate(compared):
            search = ClassGaps(calls, compare, z)
            gaps[number] += search
            selection_differs[number] |= bool(search.selection_differs.any())

    return [
        SubgroupScores(
            subgroup.column,
            [_score(level, held.take(positions == place), task, model) for place, level in enumerate(levels)],
            _clearest(found, levels),
            differs,
        )
        for subgroup, (levels, positions), found, differs in zip(declared, splits, gaps, selection_differs, strict=True)
    ]


def _clearest(gaps: list[LevelGap], levels: list[Level]) -> LevelGap | None:
    """Two levels mirror one another, and then the smaller is told."""

    def order(gap: LevelGap) -> tuple[float, ...]:
        return not gap.proven, GAP_ORDER.index(gap.main.measure), -round(gap.evidence, 1), levels[gap.level].rows

    if sum(level.can_be_judged for level in levels) < 2:
        return None
    return min((gap for gap in gaps if levels[gap.level].can_be_judged), key=order, default=None)


def _score(level: Level, held: Predictions, task: Task, model: Assessment) -> LevelScores:
    if not level.can_be_judged:
        return LevelScores(level, {}, {})
    metrics = LEVEL_METRICS[task] + (OF_PROBABILITIES if task.classes and model.traits.has_probabilities else ())
    rates = {"outcome_rate": held.y, "selection_rate": held.called} if task.outputs > 1 else {}
    by_class = {
        task.labels[label]: {name: estimate_mean(classes == label, held.rows) for name, classes in rates.items()}
        for label in task.classes_to_find
        if rates
    }
    return LevelScores(level, {metric: score for metric in metrics if (score := estimate(metric, held))}, by_class)
