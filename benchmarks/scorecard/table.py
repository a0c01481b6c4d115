"""A generated table, and the config that it is audited with."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

TARGET = "outcome"


@dataclass
class Table:
    frame: pd.DataFrame
    task: str
    style: str
    numbers: list[str]
    """The features that are measurements with many different values."""
    categories: list[str]
    in_test: np.ndarray
    """The rows of the test file. If there are none, the audit splits the table."""
    settings: dict[str, Any] = field(default_factory=dict)
    broken_lines: int = 0
    """How many lines with surplus cells are written among the training rows."""

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def y(self) -> np.ndarray:
        """The target as numbers; classes count from 0, the commonest first."""
        target = self.frame[TARGET]
        if self.task == "regression":
            return target.to_numpy(float)
        return target.value_counts().index.get_indexer(target)

    def take(self, rows: np.ndarray) -> None:
        """Keep these rows, in this order. A row may be taken twice."""
        self.frame, self.in_test = self.frame.iloc[rows].reset_index(drop=True), self.in_test[rows]

    def write(self, folder: Path) -> tuple[Path, dict[str, Any]]:
        """The path of the data, and the settings to audit it with."""
        path, test_path = folder / "train.csv", folder / "test.csv"
        header, first, *lines = self.frame[~self.in_test].to_csv(index=False).splitlines(keepends=True)
        lines[len(lines) // 2 : len(lines) // 2] = [f"{first.rstrip()},1,2\n"] * self.broken_lines
        path.write_text("".join([header, first, *lines]), "utf-8")
        if not self.in_test.any():
            return path, self.settings
        self.frame[self.in_test].to_csv(test_path, index=False)
        return path, self.settings | {"test_path": test_path}
