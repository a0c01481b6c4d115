"""The docs' examples and every sample config run, and the reference pages are complete."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from PIL import Image

from reportgen.checks.catalogue import CHECKS
from reportgen.cli import main
from reportgen.config.loading import merged
from reportgen.config.mistakes import keys
from reportgen.config.yaml_text import dump, parse
from tests.tables import table

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
GUIDES = [ROOT / "docs" / name for name in ("audit.md", "acting.md", "nightly.md")]
VALIDATION_GUIDE = ROOT / "docs" / "validation.md"  # tests/commands/test_validation.py follows it
EXAMPLE_PAGES = [page for page in PAGES if page not in (*GUIDES, VALIDATION_GUIDE)]
QUICKLY = ["--format", "json", "--set", "tuning.calls=0", "--set", "suite.algorithms=[linear]", "--jobs", "1"]
SECTION_OF_HEADING = {
    ("config.md", "Keys"): "",
    ("config.md", "data"): "data.",
    ("findings.md", "Muting and thresholds"): "checks.thresholds.",
    ("email.md", "Keys"): "email.",
}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A working directory with the files that the docs speak of."""
    table(rows=300).rename(columns={"y": "churned", "e": "age"}).to_csv(tmp_path / "customers.csv", index=False)
    Image.new("RGB", (9, 9)).save(tmp_path / "logo.png")
    for name in ("churn", "prices", "claims"):
        (tmp_path / f"{name}.yaml").write_text("data: {path: customers.csv, target: churned}")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    return tmp_path


@pytest.mark.parametrize("config", sorted((ROOT / "sample_configs").glob("*.yaml")), ids=lambda path: path.stem)
def test_a_sample_config_writes_a_complete_report(config, desk):
    assert main(["run", str(config), "--out", "out", "--format", "html,json", "--jobs", "1"]) == 0
    assert json.loads((desk / "out" / "report.json").read_text())["verdict"] in ("pass", "review")


def run_commands(block):
    """Run the reportgen commands of a shell block, and count them."""
    lines = [shlex.split(line.split(">")[0], comments=True) for line in block.splitlines()]
    commands = [words[1:] for words in lines if words and words[0] in ("reportgen", ".venv/bin/reportgen")]
    for words in commands:
        assert main(words + (QUICKLY if words[0] == "run" else [])) == 0, words
    return len(commands)


@pytest.mark.parametrize("guide", GUIDES, ids=lambda path: path.name)
def test_a_guide_can_be_followed_from_top_to_bottom(guide, desk, capsys):
    """A config is saved under the name in its first line, and a text block quotes what the commands printed."""
    shutil.copytree(ROOT / "sample_configs", "sample_configs")
    commands = 0
    for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", guide.read_text()):
        if language == "python":
            exec(block, {})
        elif language == "yaml" and "runs-on" not in block:
            Path(block.splitlines()[0].removeprefix("# ")).write_text(block)
        elif language == "sh":
            commands += run_commands(block)
        elif language == "text":
            assert block.strip() in capsys.readouterr().out
    assert commands >= 3


def test_the_commands_in_the_other_pages_run(desk):
    assert sum(run_commands(block) for page in EXAMPLE_PAGES for block in blocks(page, "sh")) >= 2


def test_the_configs_in_the_docs_are_valid(desk):
    examples = [block for page in EXAMPLE_PAGES for block in blocks(page, "yaml")]
    assert len(examples) >= 5
    for block in examples:
        settings = parse(block, "example")
        if not {"path", "builtin"} & settings.get("data", {}).keys():
            settings = merged({"data": {"path": "customers.csv", "target": "churned"}}, settings)
        (desk / "example.yaml").write_text(dump(settings))
        assert main(["validate", "example.yaml"]) == 0, block


def test_the_python_examples_run(desk, capsys):
    exec("\n".join(blocks(ROOT / "docs" / "python.md", "python")), {})
    assert "zeros after" in capsys.readouterr().out
    assert (desk / "reports" / "churn" / "report.pdf").exists()


def documented_keys():
    """Those in a table's first cell, which a heading may qualify, and those that the prose or an example spells out."""
    found = set()
    for page in PAGES:
        found |= set(re.findall(r"`([a-z_]+(?:\.[a-z_]+)+)[`:]", page.read_text()))
        for block in blocks(page, "yaml"):
            found |= set(dotted(parse(block, "example"))) if "runs-on" not in block else set()
        for heading, body in re.findall(r"(?ms)^#+ (.*?)$(.*?)(?=^#+ |\Z)", page.read_text()):
            names = [name for cell in re.findall(r"(?m)^\| (.*?) \|", body) for name in re.findall(r"`(.*?)`", cell)]
            section = SECTION_OF_HEADING.get((page.name, heading))
            found |= {section + name for name in names} if section is not None else set()
    return found | {key.rsplit(".", depth)[0] for key in found for depth in (1, 2)}


def dotted(settings, prefix=""):
    for item in settings if isinstance(settings, list) else [settings]:
        for key, value in item.items() if isinstance(item, dict) else ():
            yield f"{prefix}{key}"
            yield from dotted(value, f"{prefix}{key}.")


def test_every_key_is_documented_under_its_own_section():
    documented = documented_keys()
    assert [key for key, _ in keys() if key not in documented] == []
    assert "tuning.folds" not in documented  # a key's last word is not enough


def test_every_code_has_its_line():
    assert [code for code in CHECKS if f"\n| `{code}` |" not in (ROOT / "docs" / "findings.md").read_text()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
