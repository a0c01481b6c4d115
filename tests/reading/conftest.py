import pandas as pd
import pytest

from tests.reading.helpers import load


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write):
    return lambda content, target="y", **options: load(write(content), target, **options)


@pytest.fixture
def column(read):
    """The column `x` of a CSV file that holds these cells."""

    def column(values, **options):
        frame = pd.DataFrame({"x": values, "y": [row % 2 for row in range(len(values))]})
        return read(frame.to_csv(index=False), **options).columns["x"]

    return column


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a few hundred bytes as many blocks and batches as a large file has."""
    monkeypatch.setattr("reportgen.sources.blocks.BLOCK_SIZE", 100)
    monkeypatch.setattr("reportgen.sources.parsing.BATCH_BLOCKS", 2)
