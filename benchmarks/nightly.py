"""A month of nightly runs on a growing table, with a leak, a dropped column and a drift that each last three nights.

python -m benchmarks.nightly [SEED ...]
"""

import sys
import tempfile

import numpy as np

import reportgen
from benchmarks.tables import mixed_table
from reportgen.config.loading import from_settings
from reportgen.pipeline import prepare

NIGHTS, FIRST_ROWS, ROWS_A_NIGHT, LASTING = 30, 2000, 40, 3
FAULTS = {
    6: ("target-leak", "size_3", lambda table: table.assign(size_3=(table.outcome == "yes") + table.size_3 / 20)),
    14: ("schema-change", "size_8", lambda table: table.drop(columns="size_8")),
    22: ("data-drift", "size_6", lambda table: table.assign(size_6=table.size_6 + 0.6 * table.size_6.std())),
}


def held_out(table, **data):
    config = from_settings({"data": {"target": "outcome", **data}}).config
    return set(prepare(config, table).experiment.dataset.test.index)


def changed_sides(before, after, rows_before):
    return len(before ^ {row for row in after if row < rows_before}) / len(before)


def month(seed):
    whole = mixed_table(FIRST_ROWS + NIGHTS * ROWS_A_NIGHT, 12, seed=seed)
    whole.insert(0, "customer", [f"C{number:06}" for number in np.random.default_rng(seed).permutation(len(whole))])
    false_warnings, appeared, resolved, moved, sides = [], 0, 0, [], None
    with tempfile.TemporaryDirectory() as directory:
        for night in range(NIGHTS):
            table = clean = whole[: FIRST_ROWS + night * ROWS_A_NIGHT]
            for first, (_, _, plant) in FAULTS.items():
                table = plant(table) if first <= night < first + LASTING else table
            report = reportgen.audit(table, "outcome", id="customer")
            report.write(directory, ["json"])
            changes = report.to_dict()["changes"] or {"new": [], "resolved": []}

            def told(kind, fault, changes=changes):
                return bool(fault) and any(
                    one["code"] == fault[0] and fault[1] in one["columns"] for one in changes[kind]
                )

            appeared += told("new", FAULTS.get(night))
            resolved += told("resolved", FAULTS.get(night - LASTING))
            if table is clean:
                false_warnings += [(night, finding["code"]) for finding in changes["new"]]
            previous, sides = sides, (held_out(table, id="customer"), held_out(clean))
            if previous:
                moved.append(
                    [changed_sides(*pair, len(table) - ROWS_A_NIGHT) for pair in zip(previous, sides, strict=True)]
                )
    cells = [seed, false_warnings or 0, f"{appeared} of {len(FAULTS)}", f"{resolved} of {len(FAULTS)}"]
    cells += [f"{share:.1%}" for share in np.max(moved, axis=0)]
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main():
    print("| Seed | False new warnings | Told on the night | Told as resolved | Most moved, with an id | Without |")
    print("|---" * 6 + "|")
    for seed in map(int, sys.argv[1:] or "123"):
        month(seed)


if __name__ == "__main__":
    main()
