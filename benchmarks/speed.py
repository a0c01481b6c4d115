"""Time whole audits, as multiples of U: a plain serial script's time on the breast cancer table in the same run.

    python -m benchmarks.speed [--tables LIST.tsv] [--peers FOLDER] [--only NAME ...]

LIST.tsv adds real tables: it has the columns `name` and `target`, and lies in or above the folder of their files. With
`--peers`, skore and evidently are installed in that folder, each in its own environment, and timed on the same tables.
Run it on an idle machine.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

import psutil
from sklearn.datasets import load_breast_cancer

from benchmarks.peers import PEERS, Peer
from benchmarks.tables import mixed_table

REPORTGEN = [sys.executable, "-m", "reportgen"]
HERE = Path(__file__).parent
EXAMPLE = HERE.parent / "sample_configs" / "breast_cancer.yaml"
FROM_PYTHON = "import sys, reportgen; reportgen.audit(*sys.argv[2:], progress=True).write(sys.argv[1])"
STAGES = ("starting", "reading", "checking the data", "fitting", "checking the model", "drawing", "printing")
BATCH = 20
GENERATED = {
    "20,000 x 20": (20_000, 20),
    "20,000 x 20, five classes": (20_000, 20, "multiclass"),
    "20,000 x 20, regression": (20_000, 20, "regression"),
    "100,000 x 50": (100_000, 50),
    "1,000,000 x 50": (1_000_000, 50),
    "2,000 x 2,000": (2000, 2000),
}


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


@dataclass(frozen=True)
class Case:
    name: str
    path: Callable[[], Path]
    """Makes the table when it is first needed."""
    target: str
    config: Path | None = None
    with_peers: bool = True


class Bench:
    def __init__(self, folder, repeats):
        self.folder, self.repeats = folder, repeats
        self.cancer = folder / "cancer.csv"
        load_breast_cancer(as_frame=True).frame.to_csv(self.cancer, index=False)
        self.unit = self.median(lambda out: [sys.executable, HERE / "textbook.py", self.cancer, "target", out]).seconds

    def table(self, rows, columns, task="binary", seed=1):
        path = self.folder / f"{task}-{rows}-{columns}-{seed}.csv"
        if not path.exists():
            mixed_table(rows, columns, task, seed).to_csv(path, index=False)
        return path

    def median(self, command, expected_exit=0):
        """`command` takes an empty output directory."""
        timings = [measure(command(tempfile.mkdtemp(dir=self.folder)), expected_exit) for _ in range(self.repeats)]
        return sorted(timings, key=lambda timing: timing.seconds)[len(timings) // 2]

    def cases(self, listing):
        yield Case("breast cancer", lambda: self.cancer, "target", EXAMPLE)
        for name, shape in GENERATED.items():
            yield Case(name, partial(self.table, *shape), "outcome", with_peers=name == "20,000 x 20")
        for one in csv.DictReader(listing.read_text().splitlines(), delimiter="\t") if listing else ():
            path = partial(next, listing.parent.rglob(f"{one['name']}.*"))
            yield Case(one["name"], cache(path), one["target"])

    def row(self, case, from_python, peers):
        source = [case.config] if case.config else [case.path(), "--target", case.target]
        ours = self.median(lambda out: [*REPORTGEN, "run", *source, "--out", out])
        others = [lambda out: [sys.executable, "-c", FROM_PYTHON, out, *source[::2]]] * from_python
        others += [partial(peer.command, case.path(), case.target) for peer in peers if case.with_peers]
        times = [f"{self.median(command).seconds / self.unit:.2f}" for command in others]
        spent = [sum(s for title, s in ours.stages.items() if title.startswith(stage)) for stage in STAGES]
        shares = " / ".join(f"{100 * seconds / ours.seconds:.0f}" for seconds in spent)
        return [case.name, f"{ours.peak_bytes / 2**30:.2f}", shares, f"{ours.seconds / self.unit:.2f}", *times]

    def start_up(self):
        for name, words, code in (("--help", ["--help"], 0), ("A config error", ["run", EXAMPLE, "--set", "sed=1"], 2)):
            seconds = self.median(lambda _, words=words: [*REPORTGEN, *words], code).seconds
            yield f"{name} takes {seconds / self.unit:.3f} U."

    def batch_ratio(self):
        def seconds(*paths):
            out = tempfile.mkdtemp(dir=self.folder)
            return measure([*REPORTGEN, "run", *paths, "--target", "outcome", "--out", out]).seconds

        small = [self.table(500, 10, seed=seed) for seed in range(BATCH)]
        return seconds(*small) / sum(map(seconds, small))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tables", type=Path, metavar="LIST.tsv")
    parser.add_argument("--peers", type=Path, metavar="FOLDER")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="the cases whose names hold one of these")
    parser.add_argument("--closely", nargs="+", metavar="NAME", help="time Python and the peers only on these")
    parser.add_argument("--repeats", type=int, default=3, help="the median of this many runs is shown")
    options = parser.parse_args()

    def among(name, parts):
        return not parts or any(part in name for part in parts)

    peers = [Peer.installed(name, options.peers) for name in PEERS] if options.peers else []
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.repeats)
        print(f"U = {bench.unit:.1f} s. The stages are: {', '.join(STAGES)}.\n")
        headings = ["Table", "Memory, GiB", "Stages, %", "Command", "Python", *(peer.title for peer in peers)]
        print("|", " | ".join(headings), "|\n" + "|---" * len(headings) + "|")
        for case in bench.cases(options.tables):
            if among(case.name, options.only):
                closely = among(case.name, options.closely)
                print("|", " | ".join(bench.row(case, closely, peers * closely)), "|", flush=True)
        print("", *bench.start_up(), sep="\n")
        if among("batch", options.only):
            print(f"{BATCH} small tables in one command take {bench.batch_ratio():.2f} of {BATCH} single runs.")


if __name__ == "__main__":
    main()
