"""The audited model's held-out scores in each level of the declared subgroups."""

from dataclasses import dataclass

import numpy as np

from reportgen.analyses.model import subgroup_gaps
from reportgen.analyses.model.scores import Assessment, Scores
from reportgen.analyses.model.subgroup_gaps import GAP_ORDER, ClassCalls, ClassGaps, LevelComparison, LevelGap
from reportgen.data.privacy import Privacy
from reportgen.data.subgroups import Level, split_into_levels
from reportgen.models.experiment import Experiment
from reportgen.models.metrics import Estimate, Predictions, estimate, mean_of, share_of
from reportgen.models.tasks import PerTask, Task

LEVEL_METRICS = PerTask(
    classes=("accuracy", "recall", "specificity", "precision", "roc_auc"),
    many_classes=("accuracy", "balanced_accuracy", "roc_auc"),
    numbers=("mae", "rmse", "r2"),
)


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
    compared = [LevelComparison(positions, held.rows.clusters) for _, positions in splits]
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
        return not gap.proven, GAP_ORDER.index(gap.lead.measure), -round(gap.evidence, 1), levels[gap.level].rows

    if sum(level.can_be_judged for level in levels) < 2:
        return None
    return min((gap for gap in gaps if levels[gap.level].can_be_judged), key=order, default=None)


def _score(level: Level, held: Predictions, task: Task, model: Assessment) -> LevelScores:
    if not level.can_be_judged:
        return LevelScores(level, {}, {})
    clusters = held.rows.clusters
    scores = {metric: score for metric in LEVEL_METRICS[task] if (score := estimate(metric, held))}
    if not task.classes:
        means = {"mean_outcome": held.y, "mean_prediction": held.values, "bias": held.values - held.y}
        return LevelScores(level, {name: mean_of(values, clusters) for name, values in means.items()} | scores, {})

    called = held.called
    by_class = {
        task.labels[label]: {
            "outcome_rate": share_of(held.y == label, clusters),
            "selection_rate": share_of(called == label, clusters),
        }
        for label in task.classes_to_find
    }
    if model.traits.has_probabilities:
        promised_class = task.promised_class(held.values)
        promised = held.values[np.arange(len(called)), promised_class]
        came_true, promise = share_of(held.y == promised_class, clusters), mean_of(promised, clusters)
        # The promises are known for these rows, so only what came true is uncertain.
        gap = Estimate(*(promise.value - rate for rate in (came_true.value, came_true.high, came_true.low)))
        scores |= {"mean_probability": promise, "calibration_gap": gap}
    if task.has_threshold:
        return LevelScores(level, by_class[task.labels[1]] | scores, {})
    return LevelScores(level, scores, by_class)
