"""Data flows one way, so a part imports only from the parts before it."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "reportgen"
FLOW = (
    *("errors", "codes", "resources", "faults", "progress", "config", "cluster", "workers"),
    *("sources", "data", "history", "models", "analyses", "checks", "report", "delivery"),
    *("pipeline", "runner", "api", "cli", "__main__", "__init__"),
)


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [(prefix + alias.name).split(".") for alias in node.names]
            yield from (name[1] for name in names if name[0] == "reportgen" and len(name) > 1)


def test_no_import_runs_against_the_flow():
    against = [
        (str(path.relative_to(PACKAGE)), part)
        for path in PACKAGE.rglob("*.py")
        for part in imported_parts(path)
        if FLOW.index(part) > FLOW.index(path.relative_to(PACKAGE).parts[0].removesuffix(".py"))
    ]
    assert against == []
