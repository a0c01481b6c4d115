"""A table that release 0.1.0 typed, merged, hid and judged in other ways than later ones do.

The records in released/ were written by that release, for `sloppy(rows)` with each of RELEASED_RUNS.
"""

import numpy as np
import pandas as pd

FIRST_NAMES = ["Olivia", "James", "Maria", "Robert", "Linda"]
SURNAMES = ["Okafor", "Lindqvist", "Moreau", "Tanaka"]
SETTINGS = {"tuning": {"calls": 0}, "suite": {"algorithms": ["linear"]}, "jobs": 1}
RELEASED_RUNS = [(700 + 20 * night, {"model": {"alpha": (night + 1) / 1000}}) for night in range(5)]


def sloppy(rows):
    rng, most = np.random.default_rng(0), 1000
    calls = rng.normal(size=most).round(4)
    frame = pd.DataFrame(
        {
            "jobid": 5000 + np.arange(most) * 19 // 20,
            "Calls": calls,
            "Balance": rng.normal(5000, 900, most).round(2),
            "Plan": rng.choice(["Plus", "plus", "PLUS ", "Basic", "basic"], most),
            "Wait": [f"00:{minutes:02}:00" for minutes in rng.integers(10, 40, most)],
            "Cover": rng.choice(["yes", "no", "none"], most),
            "Region": rng.choice(["EU", "NA", "APAC"], most),
            "Patient name": rng.choice([f"{first} {last}" for first in FIRST_NAMES for last in SURNAMES], most),
            "Sex": rng.choice(["M", "Male", "F", "Female"], most),
            "y": np.where(3 * calls > rng.logistic(size=most), "yes", "no"),
        }
    )
    return frame[:rows]
