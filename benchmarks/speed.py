"""Time whole audits, as multiples of U: a plain serial script's time on the breast cancer table in the same run.

    python -m benchmarks.speed --baseline textbook.py [--make-table make_table.py] [--only NAME ...]

The baseline is called as `script DATA.csv TARGET OUT_DIR`, and the optional generator as
`script ROWS COLUMNS SEED OUT.csv`. Without a baseline, times are in seconds. Run it on an idle machine.
"""

import argparse
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import psutil
from sklearn.datasets import load_breast_cancer

from benchmarks.tables import mixed_table

REPORTGEN = [sys.executable, "-m", "reportgen"]
EXAMPLE = Path(__file__).parents[1] / "sample_configs" / "breast_cancer.yaml"
FROM_PYTHON = "import sys, reportgen; reportgen.audit(*sys.argv[2:], progress=True).write(sys.argv[1])"
STAGES = ("starting", "reading", "checking the data", "fitting", "checking the model", "drawing", "printing")
BATCH = 20


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_bytes: int
    stages: dict[str, float]


def measure(command, expected_exit=0):
    """Wall time, the peak of all its processes' resident memory added up, and the time between progress lines."""
    started, peak, marks = time.perf_counter(), 0, []
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)

    def watch_memory():
        nonlocal peak
        while process.returncode is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)]))
            time.sleep(0.1)

    threading.Thread(target=watch_memory, daemon=True).start()
    for line in process.stderr:
        marks.append((line.strip().rpartition(": ")[2], time.perf_counter()))
    if process.wait() != expected_exit:
        raise SystemExit(f"{command} failed: {[title for title, _ in marks]}")
    ended = time.perf_counter()
    stages = {title: end - start for (title, start), (_, end) in pairwise([*marks, ("", ended)])}
    return Timing(ended - started, peak, stages)


class Bench:
    def __init__(self, folder, options):
        self.folder, self.options = folder, options
        self.unit = 1.0
        if options.baseline:
            load_breast_cancer(as_frame=True).frame.to_csv(folder / "cancer.csv", index=False)
            command = [sys.executable, options.baseline, folder / "cancer.csv", "target", folder / "baseline"]
            self.unit = self.median(lambda: command).seconds

    def table(self, rows, columns, task="binary", seed=1):
        path = self.folder / f"{task}-{rows}-{columns}-{seed}.csv"
        if path.exists():
            return path
        if self.options.make_table and task == "binary":
            subprocess.run(
                [sys.executable, self.options.make_table, *map(str, (rows, columns, seed, path))], check=True
            )
        else:
            mixed_table(rows, columns, task, seed).to_csv(path, index=False)
        return path

    def fresh(self):
        return tempfile.mkdtemp(dir=self.folder)

    def run(self, *sources):
        target = ["--target", "outcome"] if sources[0].suffix == ".csv" else []
        return [*REPORTGEN, "run", *sources, *target, "--out", self.fresh()]

    def median(self, command, expected_exit=0):
        timings = [measure(command(), expected_exit) for _ in range(self.options.repeats)]
        return sorted(timings, key=lambda timing: timing.seconds)[len(timings) // 2]

    def cases(self):
        python, table = [sys.executable, "-c", FROM_PYTHON], self.table
        return {
            "breast cancer": lambda: self.run(EXAMPLE),
            "breast cancer, from Python": lambda: [*python, self.fresh(), EXAMPLE],
            "20,000 x 20": lambda: self.run(table(20_000, 20)),
            "20,000 x 20, from Python": lambda: [*python, self.fresh(), table(20_000, 20), "outcome"],
            "20,000 x 20, five classes": lambda: self.run(table(20_000, 20, "multiclass")),
            "20,000 x 20, regression": lambda: self.run(table(20_000, 20, "regression")),
            "100,000 x 50": lambda: self.run(table(100_000, 50)),
            "1,000,000 x 50": lambda: self.run(table(1_000_000, 50)),
            "2,000 x 2,000": lambda: self.run(table(2000, 2000)),
            "help": lambda: [*REPORTGEN, "--help"],
            "config error": lambda: [*self.run(EXAMPLE), "--set", "tuning.cals=3"],
        }

    def batch_ratio(self):
        small = [self.table(500, 10, seed=seed) for seed in range(BATCH)]
        return measure(self.run(*small)).seconds / sum(measure(self.run(path)).seconds for path in small)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--baseline", type=Path)
    parser.add_argument("--make-table", type=Path)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="the cases whose names hold one of these")
    parser.add_argument("--repeats", type=int, default=3, help="the median of this many runs is shown")
    options = parser.parse_args()

    def wanted(name):
        return not options.only or any(part in name for part in options.only)

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options)
        print(f"U = {bench.unit:.1f} s\n" if options.baseline else "No baseline: times are in seconds.\n")
        print("| Case | Time | Memory, GiB | " + " | ".join(STAGES) + " |\n" + "|---" * (3 + len(STAGES)) + "|")
        for name, command in bench.cases().items():
            if wanted(name):
                timing = bench.median(command, expected_exit=2 if name == "config error" else 0)
                spent = [sum(s for title, s in timing.stages.items() if title.startswith(stage)) for stage in STAGES]
                shares = " | ".join(f"{seconds / timing.seconds:.0%}" if seconds else "" for seconds in spent)
                print(
                    f"| {name} | {timing.seconds / bench.unit:.3f} | {timing.peak_bytes / 2**30:.2f} | {shares} |",
                    flush=True,
                )
        if wanted("batch"):
            print(f"\n{BATCH} small tables in one command take {bench.batch_ratio():.2f} of {BATCH} single runs.")


if __name__ == "__main__":
    main()
