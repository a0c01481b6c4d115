"""What a command left behind."""

import json
from pathlib import Path


def report(directory="reports/audit"):
    return json.loads(Path(directory, "report.json").read_text(encoding="utf-8"))


def numbers(directory="reports/audit"):
    document = report(directory)
    return {key: document[key] for key in ("verdict", "split", "model", "tuning", "suite", "findings")}


def files(directory="reports"):
    return {path: path.read_bytes() for path in Path(directory).rglob("*") if path.is_file()}
