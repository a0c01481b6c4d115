"""What the checks of the model judge."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TypeVar

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.analyses.l1.measurements import L1Measurements
from reportgen.analyses.model.measurements import ModelMeasurements
from reportgen.data.dataset import Dataset
from reportgen.errors import NotAssessed
from reportgen.models.contract import Fitted, Model
from reportgen.models.fixed import FixedModel

Part = TypeVar("Part")


@dataclass(frozen=True, eq=False)
class Measurements:
    audited: Model
    data: DataMeasurements
    model: ModelMeasurements
    l1: L1Measurements
    fitted: Fitted | None = None
    """The audited model as the audit fitted it, on every training row."""

    @property
    def dataset(self) -> Dataset:
        return self.data.dataset

    def audited_reads(self, columns: Collection[str]) -> bool | None:
        """Whether a finished model's predictions depend on these columns. None if that cannot be known."""
        return self.audited.reads(columns, self.data.sample) if isinstance(self.audited, FixedModel) else None

    @property
    def audited_l1(self) -> L1Measurements:
        """Checks reach the L1 model's own parts through this, so that those never decide another model's verdict."""
        if self.model.traits.kind != "l1":
            raise NotAssessed("another_model")
        return self.l1


def needed(part: Part | None) -> Part:
    if part is None:
        raise NotAssessed("crashed_before")
    return part
