"""What every analysis starts from."""

from dataclasses import dataclass

import numpy as np

from reportgen.config.schema import Config
from reportgen.data.dataset import Dataset
from reportgen.data.encoding import Encoder
from reportgen.data.rows import Folds, Rows
from reportgen.models.linear import Sample
from reportgen.models.tasks import Task, choose_task

MAX_SAMPLE_ROWS, MIN_SAMPLE_ROWS = 50_000, 2_000
SAMPLE_CELLS = 10_000_000


@dataclass(frozen=True, eq=False)
class Study:
    config: Config
    dataset: Dataset
    task: Task
    sample: Sample
    """The training rows that folds and tuning use: all of them, or a seeded sample of a large table."""

    @classmethod
    def of(cls, dataset: Dataset, config: Config) -> "Study":
        task = choose_task(dataset, config)
        encoder = Encoder.learn(dataset.features, dataset.train.index)
        cells_a_row = (len(encoder.terms) + 50) * max(1, task.classes // 2)
        size = int(np.clip(SAMPLE_CELLS // cells_a_row, MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS))
        rows = dataset.train.take(dataset.train.sample(size))
        return cls(config, dataset, task, Sample.encode(task, encoder, dataset.columns, rows))

    @property
    def shows_test(self) -> bool:
        return self.config.test_scores != "none"

    def encode(self, rows: Rows) -> Sample:
        return Sample.encode(self.task, self.sample.encoder, self.dataset.columns, rows)


def folds_of(rows: Rows, config: Config) -> Folds:
    """The audit's folds, which scores, curves, tuning and checks share."""
    return rows.folds(config.cross_validation.folds, config.cross_validation.shuffle, config.seed)
