"""What tuning on a sample costs: the tuned model against the best of many alphas, all fitted on every training row.

    python -m benchmarks.sampling [ROWS]

The best alpha is picked by its test score, so it bounds what tuning on all rows could have reached.
"""

import sys

import reportgen
from benchmarks.tables import mixed_table

ONLY_THE_MODEL = {"suite": {"algorithms": ["constant_dummy"]}}


def scored(frame, metric, **settings):
    result = reportgen.audit(frame, "outcome", **ONLY_THE_MODEL, **settings).to_dict()
    return result["model"]["test"][metric], result


def main():
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    print("| Task | Rows tuned on | Score | Tuned | Best alpha | Loss | Half the interval |\n" + "|---" * 7 + "|")
    for task, metric in (("binary", "roc_auc"), ("multiclass", "roc_auc"), ("regression", "r2")):
        frame = mixed_table(rows, 50, task)
        tuned, result = scored(frame, metric)
        alphas = [result["tuning"]["best"]["alpha"] * factor for factor in (0, 0.3, 3)]
        others = [scored(frame, metric, tuning={"calls": 0}, model={"alpha": alpha})[0] for alpha in alphas]
        best = max(score["value"] for score in (tuned, *others))
        figures = (tuned["value"], best, best - tuned["value"], (tuned["high"] - tuned["low"]) / 2)
        print(
            f"| {task} | {result['tuning']['rows']:,} | {metric} | {' | '.join(f'{x:.4f}' for x in figures)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
