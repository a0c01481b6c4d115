"""Time reading and typing a clean CSV file against pandas' own `read_csv`.

    python benchmarks/reading.py [--rows 1000000] [--columns 50] [--keys] [--cell-count] [--repeats 5]

Each reading runs in a fresh process, and the two readers take turns. Imports are not timed.
"""

import argparse
import csv
import multiprocessing
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reportgen.config.data import DataConfig
from reportgen.data.loading import load_table
from reportgen.sources.blocks import Blocks
from reportgen.sources.dialect import Dialect


def write_table(path: Path, rows: int, columns: int, keys: bool) -> None:
    """Four columns of numbers, some with gaps, to each column of categories."""
    rng = np.random.default_rng(0)
    table: dict[str, Any] = {}
    for i in range(columns):
        if i % 5 == 4:
            levels = [f"level_{level}" for level in range(3 + i % 38)]
            table[f"c{i}"] = pd.Categorical.from_codes(rng.integers(len(levels), size=rows), levels)
        else:
            gaps = rng.random(rows) < (0.03 if i % 5 == 1 else 0)
            table[f"x{i}"] = np.where(gaps, np.nan, rng.normal(scale=10 ** (i % 3), size=rows).round(4))
    if keys:
        table["customer"] = [f"C{number:08}" for number in rng.permutation(rows)]
        table["seen"] = pd.to_datetime(1_600_000_000 + rng.integers(10**8, size=rows), unit="s")
    table["outcome"] = rng.choice(["yes", "no"], size=rows)
    pd.DataFrame(table).to_csv(path, index=False)


def read_and_type(path: Path) -> None:
    load_table(DataConfig(path=path, target="outcome"))


def count_with_numpy(path: Path) -> None:
    with path.open() as stream:
        width = len(stream.readline().split(","))
        for _ in Blocks(stream, 1, Dialect(",", '"'), width, width, "error", 0):
            pass


def count_with_csv_module(path: Path) -> None:
    with path.open() as stream:
        set(map(len, csv.reader(stream)))


def measure(read: Callable[[Path], Any], path: Path) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of processor time, and the peak memory in MB."""
    clock, processor = time.perf_counter(), time.process_time()
    read(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - clock, time.process_time() - processor, peak


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=50)
    parser.add_argument("--keys", action="store_true", help="add a unique text key and a date-time to each row")
    parser.add_argument("--cell-count", action="store_true", help="time only the check of each row's cells")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    readers = {"read_csv": pd.read_csv, "load_table": read_and_type}
    if options.cell_count:
        readers = {"csv module": count_with_csv_module, "NumPy": count_with_numpy}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        in_fresh_process(write_table, path, options.rows, options.columns, options.keys)
        print(f"{path.stat().st_size / 2**20:.0f} MB, pandas {pd.__version__}, median of {options.repeats}")
        turns = [[in_fresh_process(measure, read, path) for read in readers.values()] for _ in range(options.repeats)]
    medians = [list(map(statistics.median, zip(*runs, strict=True))) for runs in zip(*turns, strict=True)]
    for name, (clock, processor, peak) in zip(readers, medians, strict=True):
        print(f"{name:<11}{clock:6.2f} s {processor:6.2f} CPU s {peak:6.0f} MB peak")
    print(f"{'ratio':<11}{medians[1][0] / medians[0][0]:6.2f}   {medians[1][1] / medians[0][1]:6.2f}")


if __name__ == "__main__":
    main()
