"""The frame that a user's model is given."""

from dataclasses import dataclass

import pandas as pd

from reportgen.models.sample import Sample


@dataclass(frozen=True, eq=False)
class UsersColumns:
    frame: pd.DataFrame
    """Rows of the dataset, indexed by their places in it, under the labels and in the dtypes that the model knows."""
    names: list[str]
    """What the audit calls those columns."""

    def of(self, sample: Sample) -> pd.DataFrame:
        frame = self.frame.loc[sample.rows.index].reset_index(drop=True)
        for label, name in zip(self.frame, self.names, strict=True):
            if name in sample.donors:
                frame[label] = self.frame[label].loc[sample.donors[name]].reset_index(drop=True)
        return frame
