"""An editor that follows the JSON Schema agrees with the loader."""

from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from reportgen import InputError
from reportgen.checks.catalogue import CHECKS, require_known_codes
from reportgen.config import yaml_text
from reportgen.config.loading import from_file
from reportgen.config.schema import json_schema

SAMPLES = sorted((Path(__file__).parents[2] / "sample_configs").glob("*.yaml"))
START = "data: {path: table.csv, target: y}\n"
SHORTHANDS = [
    START + "checks: {mute: outliers}",
    START + "checks: {mute: [outliers, {code: no-signal, columns: a}]}",
    START + "suite: {algorithms: [linear, {name: random_forest, params: {max_depth: 3}}]}",
    START + "suite: {algorithms: linear}",
    START + "output: {formats: html}\nreport: {omit: glossary}",
    START + "email: {to: a@example.org, from: b@example.org, smtp: {host: mail.example.org}}",
    START + "tuning:\n  # calls: 0",
    "data: {path: t.csv, target: 2024, drop: 7, positive_class: true, missing: {age: 999}, labels: {a: 1.5}}",
    "data: {builtin: wine}",
]
MISTAKES = [
    START + "sede: 1",
    START + "tuning: {cals: 1}",
    START + "tuning: {calls: -1}",
    START + "model: {learning_rate: 0}",
    START + "checks: {mute: [no-signl]}",
    START + "suite: {algorithms: [forest]}",
    "data: {path: table.csv}",
]


@pytest.fixture(scope="module")
def editor():
    Draft202012Validator.check_schema(json_schema(list(CHECKS)))
    return Draft202012Validator(json_schema(list(CHECKS)))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_every_sample_config_is_accepted(editor, path):
    assert not list(editor.iter_errors(yaml_text.parse(path.read_text(), path.name)))


@pytest.mark.parametrize("text", SHORTHANDS + MISTAKES)
def test_schema_and_loader_agree(editor, text, tmp_path):
    (path := tmp_path / "audit.yaml").write_text(text)
    try:
        require_known_codes(from_file(path, {}).config.checks.mute)
        loads = True
    except InputError:
        loads = False
    assert editor.is_valid(yaml_text.parse(text, "")) == loads == (text in SHORTHANDS)
