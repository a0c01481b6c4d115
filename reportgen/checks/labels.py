"""The check of labels that the models contradict."""

from collections.abc import Iterator

import numpy as np

from reportgen.analyses.measurements import Measurements, needed
from reportgen.checks.declaration import check
from reportgen.checks.finding import AffectedRows, Facts, Finding
from reportgen.errors import NotAssessed

MIN_SUSPECTS = 3
NOTE_SIGNIFICANCE = 5
"""Times `significance`, since a note that is wrong costs less than a warning."""
FEW_ERRORS, STARK_SHARE, STARK_SIGNIFICANCE = 0.12, 0.25, 0.1
"""A small table cannot give that much evidence. Less will do if the models err in few rows and are sure in many of
those, which hardly happens where labels are right."""


class SuspectLabels(Facts):
    rows: int
    examined: int
    test_rows: int
    recorded: str
    likelier: str
    commonest_rows: int
    """The commonest contradiction: this many rows are `recorded` as one class, where another is `likelier`."""
    listed: bool
    """Whether this run writes rows.csv."""


@check("suspect-labels", explained_by=("no-signal",))
def suspect_labels(measured: Measurements) -> Iterator[Finding[SuspectLabels]]:
    data, dataset, task = measured.data, measured.data.dataset, measured.data.task
    if not task.classes:
        raise NotAssessed("no_classes")
    if measured.model.suspects is None and not measured.model.traits.has_probabilities:
        raise NotAssessed("no_probabilities")
    suspects = needed(measured.model.suspects)
    if not suspects.examined:
        raise NotAssessed("too_few_rows")
    stark = suspects.errors <= FEW_ERRORS * suspects.examined and len(suspects.rows) >= STARK_SHARE * suspects.errors
    significance = max(NOTE_SIGNIFICANCE * data.limits.significance, STARK_SIGNIFICANCE * stark)
    if len(suspects.rows) >= MIN_SUSPECTS and suspects.p_value < significance:
        pairs = np.bincount(dataset.target.y[suspects.rows] * task.classes + suspects.likelier)
        recorded, likelier = divmod(int(pairs.argmax()), task.classes)
        facts = SuspectLabels(
            rows=len(suspects.rows),
            examined=suspects.examined,
            test_rows=np.isin(suspects.rows, dataset.test.index).sum(),
            recorded=task.labels[recorded],
            likelier=task.labels[likelier],
            commonest_rows=pairs.max(),
            listed=data.config.output.rows,
        )
        rows = AffectedRows.in_order(dataset.table_rows[suspects.rows])
        yield Finding("info", facts, (dataset.target.name,), rows=rows)
