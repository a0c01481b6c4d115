"""What every analysis starts from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.config.schema import Config
from reportgen.data.dataset import Dataset
from reportgen.data.encoding import Encoder
from reportgen.data.hashing import mix
from reportgen.data.rows import Folds, Rows
from reportgen.data.table import Column
from reportgen.data.target_encoding import MAX_OUTPUTS, PARTS
from reportgen.errors import InputError
from reportgen.models.sample import Sample
from reportgen.models.tasks import Task, choose_task

MAX_SAMPLE_ROWS, MIN_SAMPLE_ROWS = 50_000, 2_000
SAMPLE_CELLS = 10_000_000
ROWS_A_CLASS = 150
"""With fewer, the folds would describe a much poorer model than the one that is fitted on every row."""
ROW_OVERHEAD = 50
"""What a row costs the solver apart from its terms, counted in terms."""
MAX_MATRIX_CELLS = 2_000_000_000
MAX_PROBABILITIES = 100_000_000
MAX_COEFFICIENTS = 250_000


@dataclass(frozen=True, eq=False)
class Experiment:
    config: Config
    dataset: Dataset
    task: Task
    sample: Sample
    """The training rows that folds and tuning use: all of them, or a seeded sample of a large table."""

    @classmethod
    def of(cls, dataset: Dataset, config: Config) -> "Experiment":
        task = choose_task(dataset, config)
        # Scores can be audited without any other column.
        features = dataset.features or [Column(dataset.target.name, "empty", np.full(len(dataset), np.nan))]
        commonest = np.argsort(
            -np.bincount(dataset.train.stratum, minlength=task.outputs)[: task.outputs], kind="stable"
        )
        encoder = Encoder.learn(features, dataset.train.index, commonest[:MAX_OUTPUTS].tolist())
        _refuse_huge_model(len(dataset.train), len(encoder.terms), task)
        size = max(search_rows(len(encoder.terms), task), _rows_for_classes(len(encoder.terms), task))
        rows = dataset.train.take(dataset.train.sample(size))
        _require_scorable_folds(rows, config)
        return cls(config, dataset, task, Sample(task, encoder, rows, _matrix(dataset, encoder, rows), config.seed))

    @property
    def shows_test(self) -> bool:
        return self.config.test_scores != "none"

    def encode(self, rows: Rows) -> Sample:
        return replace(self.sample, rows=rows, matrix=_matrix(self.dataset, self.sample.encoder, rows))

    def all_test_rows(self) -> Sample:
        return self.as_new_rows(self.dataset.test)

    def as_new_rows(self, rows: Rows) -> Sample:
        """As rows that are new to the model."""
        return replace(self.sample, rows=rows, matrix=self.sample.encoder.transform(self.dataset.columns, rows.index))

    def unencoded(self, rows: Rows) -> Sample:
        """For a model that reads the table itself."""
        return replace(self.sample, rows=rows, matrix=np.empty((len(rows), 0), np.float32))

    @cached_property
    def all_training_rows(self) -> Sample:
        return self.sample if len(self.sample) == len(self.dataset.train) else self.encode(self.dataset.train)


def folds_of(rows: Rows, config: Config) -> Folds:
    """The audit's folds, which the scores, the tuning, the drivers and the model checks share."""
    return rows.folds(config.cross_validation.folds, config.cross_validation.shuffle, config.seed)


def search_rows(terms: int, task: Task) -> int:
    """How many rows the many fits of a search can afford."""
    cells_a_row = (terms + ROW_OVERHEAD) * max(1, task.outputs // 2)
    return int(np.clip(SAMPLE_CELLS // cells_a_row, MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS))


def _rows_for_classes(terms: int, task: Task) -> int:
    return min(ROWS_A_CLASS * task.outputs, SAMPLE_CELLS // (terms + ROW_OVERHEAD))


def _matrix(dataset: Dataset, encoder: Encoder, rows: Rows) -> np.ndarray:
    # The split's units keep groups and duplicates in one part, whatever the order of the file.
    parts = (mix(dataset.split.unit[rows.index], PARTS) % np.uint64(PARTS)).astype(int) if encoder.level_numbers else 0
    return encoder.transform(dataset.columns, rows.index, parts)


def _require_scorable_folds(rows: Rows, config: Config) -> None:
    if rows.in_time_order and np.ptp(rows.y[folds_of(rows, config).scored]) == 0:
        raise InputError(
            f"'{config.data.target}' varies only in the earliest rows, which folds in time never hold out, so no "
            "score can be measured. Use a period in which it varies, or set `split.method: stratified`.",
            "data.time",
        )


def _refuse_huge_model(rows: int, terms: int, task: Task) -> None:
    """A table within the limits of reading can still outgrow memory once its levels and classes are spelt out."""
    for size, limit, what, fix in (
        (rows * terms, MAX_MATRIX_CELLS, "training rows times encoded columns", "Audit a sample, or drop columns"),
        (rows * task.outputs, MAX_PROBABILITIES, "training rows times classes", "Audit a sample, or merge classes"),
        (terms * task.outputs, MAX_COEFFICIENTS, "encoded columns times classes", "Drop columns, or merge classes"),
    ):
        if size > limit:
            raise InputError(f"The table has {size:,} {what}, and the limit is {limit:,}. {fix}.", "data.path")
