"""A config's mistakes, limits, overrides and paths."""

from pathlib import Path

import pytest

from reportgen import InputError
from reportgen.config.loading import email_alone, from_file, parse_assignments

START = "data:\n  path: table.csv\n  target: y\n"
EMAIL = "email:\n  to: a@example.org\n\n# the sender\n  from: b@example.org\n  smtp: {host: mail.example.org}\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "audit.yaml"


@pytest.fixture
def load(path):
    def load(text, *assignments):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return from_file(path, parse_assignments(assignments))

    return load


@pytest.mark.parametrize(
    ("text", "line", "fix"),
    [
        (START + "tunning: {calls: 3}", 4, "unknown key 'tunning'. Did you mean 'tuning'?"),
        (START + "tuning:\n  refit: true\n  cals: 3", 6, "Did you mean 'calls'?"),
        (START + "folds: 5", 4, "Did you mean 'cross_validation.folds'?"),
        ("data:\n  path: table.csv\n  targt: y", 3, "Did you mean 'target'?"),
        ("seed: 1\ndata:\n  path: table.csv", 2, "'data.target' is required"),
        ("seed: 1", 1, "with `path` and `target` under it"),
        (START + "seed: true", 4, "should be a whole number, not true"),
        (START + "split: 0.2", 4, "a group of `key: value` lines"),
        (START + "split:\n  test_size: 20", 5, "should be below 1, not 20"),
        (START + "split:\n  method: grouped", 5, "'group'"),
        (START + "model:\n  learning_rate: fast", 5, "'auto' or a number"),
        (START + "model:\n  learning_rate: 1e40", 5, "at most 1,000,000"),
        (START + "model:\n  alpha: .nan", 5, "a finite number"),
        (START + "tuning:\n  refit: no", 5, "true or false"),
        (START + "tuning:\n  space:\n    alpha: [1, 0.1]", 6, "the lower bound first"),
        (START + "tuning:\n  space:\n    alpha: [0, 1]", 6, "at least 1e-12"),
        (START + "suite:\n  algorithms:\n    - linear\n    - forest", 7, "'random_forest'"),
        (START + "suite:\n  algorithms: forest", 5, "'random_forest'"),
        (START + "suite:\n  algorithms:\n    - name: linear\n      parms: {}", 7, "Did you mean 'params'?"),
        (START + "output:\n  formats: [html, docx]", 5, "'pdf'"),
        (START + "report:\n  accent: #123456", 5, "put it in quotes"),
        (START + "  types:\n    a: numeric", 5, "'number'"),
        (START + "  builtin: wine", 1, "not both"),
        (START + "  7: 3", 4, "unknown key 'data.7'"),
        (START + "  target: z", 4, "Keep one of the two"),
        (START + "\tseed: 1", 4, "spaces, not tabs"),
        (START + "  drop: [a, b\nseed: 1", 5, "from line 4 on"),
        (START + "title: !!python/name:os.getcwd", 4, "not valid YAML"),
        ("- a\n- b", 1, "`key: value` lines"),
        ("", 1, "`key: value` lines"),
    ],
)
def test_a_mistake_gets_its_file_line_and_fix(load, path, text, line, fix):
    with pytest.raises(InputError) as raised:
        load(text)
    assert str(raised.value).startswith(f"{path}, line {line}: ")
    assert fix in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9)), "expands to over"),
        (f"a: &a {'x' * 10_000}\nb: [{'*a, ' * 200}]", "expands to over"),
        ("a: &a [*a]", "expands to over"),
        ("a:\n" + "".join(" " * depth + "- \n" for depth in range(900)), "nested too deeply"),
        ("#" * 1_000_001, "over 1 MB"),
        ("title: café".encode("cp1252"), "not UTF-8"),
    ],
    ids=["nested aliases", "a long text aliased", "a cycle", "depth", "size", "encoding"],
)
def test_what_cannot_be_a_config_is_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_assignments_are_yaml_and_override_single_keys(load):
    text = START + "tuning: {calls: 5, refit: false}"
    config = load(text, "tuning.calls=7", "model.alpha=1e-5", "data.drop=[a, 2024]", "title=a=b").config
    assert (config.tuning.calls, config.tuning.refit, config.model.alpha) == (7, False, 1e-5)
    assert (config.data.drop, config.title) == (["a", "2024"], "a=b")


@pytest.mark.parametrize(
    ("assignment", "message"),
    [("tuning.cals=1", "^Unknown key 'tuning.cals'"), ("seed", "KEY.PATH=VALUE"), ("seed=[1", "^--set seed")],
)
def test_a_mistaken_assignment_is_not_blamed_on_the_file(load, assignment, message):
    with pytest.raises(InputError, match=message):
        load(START, assignment)


def test_paths_start_from_the_folder_of_the_config(load, path):
    job = load(START + "  test_path: ~/test.csv\noutput: {directory: out}")
    assert (job.config.data.path, job.directory) == (path.parent / "table.csv", path.parent / "out")
    assert job.config.data.test_path == Path.home() / "test.csv"
    assert load(START).directory == path.parent / "reports" / "audit"
    assert load(START, "data.path=~$book.xlsx").config.data.path == path.parent / "~$book.xlsx"


@pytest.mark.parametrize("mistake", ["sede: 1\n", "seed: [1\n"])
def test_the_email_section_can_be_read_from_a_config_that_is_broken_elsewhere(path, mistake):
    path.write_text(mistake + EMAIL + START)
    assert email_alone(path, {}).sender == "b@example.org"
    assert email_alone(path, {"email": {"to": "not an address"}}) is None
