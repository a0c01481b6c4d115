"""Data flows one way, so a part imports only from the parts before it."""

import ast
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from textwrap import dedent

import pytest
from jinja2.nodes import Operand

from reportgen.report.wording import environment
from tests.tables import table

PACKAGE = Path(__file__).parents[1] / "reportgen"
FLOW = (
    *("collector", "errors", "resources", "faults", "progress", "config", "cluster", "workers"),
    *("sources", "data", "history", "models", "analyses", "checks", "report", "delivery"),
    *("mending", "pipeline", "runner", "api", "cli", "__main__", "__init__"),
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


def test_checks_only_judge():
    """They import no library that fits or tests, and take nothing but types and constants from the models."""
    measuring = re.compile(r"^(from|import) (sklearn|scipy|pandas|reportgen\.models\.(contract|suite|estimator))", re.M)
    assert [path.name for path in (PACKAGE / "checks").rglob("*.py") if measuring.search(path.read_text())] == []


def test_no_class_name_is_used_twice():
    trees = [ast.parse(path.read_text()) for path in PACKAGE.rglob("*.py")]
    names = Counter(node.name for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_template_asks_which_of_two_numbers_is_larger():
    env = environment()
    trees = {name: env.parse(env.loader.get_source(env, name)[0]) for name in env.list_templates(["html", "j2", "txt"])}
    ordering = {"lt", "lteq", "gt", "gteq"}
    assert [name for name, tree in trees.items() if any(one.op in ordering for one in tree.find_all(Operand))] == []


def test_few_files_ask_whether_the_model_is_finished():
    files = [*PACKAGE.rglob("*.py"), *(PACKAGE.parent / "templates").rglob("*.[hj]*")]
    assert len([path for path in files if re.search(r"\.(is_validation|can_refit)\b", path.read_text())]) <= 5


def following(recipe, folder, code_in=None, wording_in=None, more=""):
    """The page and the JSON of an audit by a copy of the project, in which the recipe's blocks have been pasted."""
    page = (
        (PACKAGE.parent / "docs" / "architecture.md").read_text().partition(f"## {recipe}\n")[2].partition("\n## ")[0]
    )
    for name in ("reportgen", "templates"):
        shutil.copytree(PACKAGE.parent / name, folder / name, dirs_exist_ok=True)
    for kind, path in (("python", code_in), ("jinja", wording_in)):
        if path:
            with (folder / path).open("a") as file:
                file.write(dedent("".join(re.findall(rf"(?s)```{kind}\n(.*?) *```", page))))
    table(rows=400).assign(e=lambda f: f.e.abs().mask(f.index < 2, -0.5)).to_csv(folder / "t.csv", index=False)
    command = f"-m reportgen run t.csv --target y --out out --format html,json --jobs 1 --set tuning.calls=0 {more}"
    subprocess.run([sys.executable, *command.split()], cwd=folder, check=True)
    return (folder / "out" / "report.html").read_text(), json.loads((folder / "out" / "report.json").read_text())


def test_following_the_architecture_page_adds_a_check(tmp_path):
    html, _ = following(
        "Adding a check", tmp_path, "reportgen/checks/values.py", "templates/findings/stray-negatives.j2"
    )
    assert "e: Negative in 0.5% of 400</title>" in html
    assert "they are 0.5% of the rows" in html and "A few negative values (stray-negatives)" in html


def test_following_the_architecture_page_adds_a_metric(tmp_path):
    html, document = following("Adding a metric", tmp_path, code_in="reportgen/models/metrics.py")
    (cleared_rightly, _), (missed, _) = document["model"]["confusion"]["counts"]
    score = document["model"]["test"]["npv"]
    assert score["low"] < score["value"] == pytest.approx(cleared_rightly / (cleared_rightly + missed))
    assert re.search(rf"(?s)Negative predictive value</td>((?!</tr>).)*{score['value']:.1%}", html)


def test_following_the_architecture_page_adds_a_section(tmp_path):
    html, _ = following(
        "Adding a section", tmp_path, wording_in="templates/sections/misses.html", more="--set report.omit=folds"
    )
    names = re.findall(r'<section id="(\w+)"', html)
    assert names[names.index("misses") - 1 :][:3] == ["errors", "misses", "threshold"]
    assert re.search(r"(?s)the model misses \d+ cases\.</p>\s*<figure[^>]*><img src=.data:image/png", html)


def test_the_benchmarks_import_only_names_that_the_package_has():
    """No other test runs most of them, so a renamed function would go unnoticed until someone needs the figures."""
    imported = {
        (node.module, alias.name)
        for path in (PACKAGE.parent / "benchmarks").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("reportgen")
        for alias in node.names
    }
    assert imported
    assert [pair for pair in imported if not hasattr(__import__(pair[0], fromlist=[pair[1]]), pair[1])] == []
