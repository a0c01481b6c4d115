"""Made-up runs for the store and the mail to work on."""

from reportgen.history.runs import REPORTS


def files(mark, names=REPORTS):
    """Files that say which run they are from."""
    return {name: f"{name} of {mark}\n".encode() * 50 for name in names}


def record(mark="", series="churn", **changes):
    brief = {
        "title": "Churn audit",
        "dataset": "customers.csv",
        "created": "2030-03-04T02:00:00+00:00",
        "verdict": "review",
        "verdict_label": "Review",
        "verdict_sentence": "One warning needs a decision.",
        "about": "5,000 rows and 12 columns, predicting churned.",
        "scores": [{"label": "Test AUC", "value": "0.84", "note": "0.81 to 0.87"}],
        "caveat": "The test set is small.",
        "in_counts": "Of 100 leavers the model finds 71.",
        "steps": [{"severity": "warning", "title": "Rows repeat.", "next_step": "Remove the copies."}],
        "first_run": False,
        "news": [],
    }
    return {"format_version": 1, "release": "0.2.0", "mark": mark, "series": series, "brief": brief | changes}


def publish(store, mark="", names=REPORTS, keep_runs=None, **changes):
    return store.publish(files(mark, names), record(mark, **changes), keep_runs).run


def marks(store):
    return [stored["mark"] for stored in store.history().records]


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
