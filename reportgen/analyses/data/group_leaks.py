"""What a person or thing on both sides of a split adds to the score."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analyses.data.dependence import Dependence, within_groups
from reportgen.analyses.data.entities import Entity, keeps_whole, row_groups
from reportgen.data.hashing import mix
from reportgen.data.rows import Rows
from reportgen.models.experiment import Experiment

ENTITIES_MEASURED = 2
PROVING_ERROR_RATIO, TELLING_ERROR_RATIO = 1.25, 1.5
"""A mere suspect needs the first beside a material inflation, or else the second, to count as an entity."""


@dataclass(frozen=True, eq=False)
class GroupLeak:
    entity: Entity
    declared: bool
    shared_rows: int
    """The test rows whose group is also in training."""
    dependence: Dependence
    can_split: bool
    """A split follows one column, which serves for two groupings only if it keeps the declared groups whole."""

    @property
    def inflates(self) -> bool:
        is_entity = self.entity.certain or self.dependence.error_ratio >= PROVING_ERROR_RATIO
        return is_entity and self.dependence.is_material

    @property
    def lowers_error(self) -> bool:
        return self.inflates or self.dependence.error_ratio >= TELLING_ERROR_RATIO


def find_group_leaks(
    experiment: Experiment, train: Rows, entities: list[Entity], leaked: list[str]
) -> Iterator[GroupLeak]:
    """It stops at one that inflates the score, since others have to be judged with that one's rows kept together."""
    dataset = experiment.dataset
    declared = dataset.declared.get("group")
    known = row_groups(declared) if declared else None

    def shared_rows(groups: np.ndarray) -> int:
        return int(np.isin(groups[dataset.test.index], groups[dataset.train.index]).sum())

    def measure(entity: Entity, rows: Rows, is_declared: bool) -> GroupLeak:
        # Any category helps less with levels that it has not seen, so a suspect's own column may not count against it.
        left_out = leaked if entity.certain else [*leaked, entity.column]
        dependence = within_groups(experiment, rows, entity.groups, left_out, entity.column)
        can_split = known is None or keeps_whole(entity.groups, known)
        return GroupLeak(entity, is_declared, shared_rows(entity.groups), dependence, can_split)

    if declared and known is not None and shared_rows(known):
        # Beside a test file the folds already keep the groups whole, and the test score does not.
        rows = replace(train, unit=mix(train.index)) if dataset.split.rule == "group" else train
        yield measure(Entity(declared.name, None, known, certain=True, likeness=1.0), rows, is_declared=True)
        return
    told = [] if known is None else [known]
    likeliest = {entity.column: entity for entity in reversed(entities)}.values()  # of one column's prefixes
    for entity in [entity for entity in entities if entity in likeliest][:ENTITIES_MEASURED]:
        if any(keeps_whole(groups, entity.groups) for groups in told):
            continue
        leak = measure(entity, train, is_declared=False)
        if leak.inflates or (not told and (entity.certain or leak.lowers_error)):
            told.append(entity.groups)
            yield leak
        if leak.inflates:
            return
