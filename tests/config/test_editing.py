"""Lines are added to a config as a careful person would add them."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.config.editing import with_lines
from reportgen.config.yaml_text import parse
from reportgen.errors import InputError

DROP = {"data": {"drop": ["boat"]}}
CODE = {"data": {"missing": {"c": [0]}}}


@pytest.mark.parametrize(
    ("before", "lines", "after"),
    [
        (
            "data:\n  target: y  # beside\n  # below\n\n# next\nseed: 1\n",
            DROP,
            "data:\n  target: y  # beside\n  drop: [boat]\n  # below\n\n# next\nseed: 1\n",
        ),
        (
            "---\ndata:\n    target: 'y'\n    drop:\n      - 007   # why\n\n# next\nseed: 1\n",
            {"data": {"drop": ["007", "boat"]}},
            "---\ndata:\n    target: 'y'\n    drop:\n      - 007   # why\n      - boat\n\n# next\nseed: 1\n",
        ),
        (
            "data:\n  drop:\n  - a\n# next\nseed: 1\n",
            {"data": {"time": "day"}},
            "data:\n  drop:\n  - a\n  time: day\n# next\nseed: 1\n",
        ),
        ("data: {target: y}  # short\n", DROP, "data: {target: y, drop: [boat]}  # short\n"),
        ("data:\n  drop: body\n", DROP, "data:\n  drop: [body, boat]\n"),
        ("data:\n  missing: {2024: [0]}\n", {"data": {"missing": {"2024": [9]}}}, "data:\n  missing: {2024: [0, 9]}\n"),
        ("seed: 1\n", {"split": {"method": "time"}}, "seed: 1\nsplit:\n  method: time\n"),
        (
            "tuning:\n  space: {alpha: [1, 2]}\n",
            {"tuning": {"space": {"alpha": [0.5, 2]}}},
            "tuning:\n  space: {alpha: [0.5, 2]}\n",
        ),
        ("model:\n  params: {depth: 3}\n", {"model": {"params": {}}}, "model:\n  params: {}\n"),
        (
            "# owner\n%YAML 1.2\n---  # first\ndata:\n  drop: [  # why\n    b,  # one\n    c  # two\n  ]\n...\n# end",
            DROP,
            "# owner\n%YAML 1.2\n---  # first\ndata:\n  drop: [  # why\n    b,  # one\n    c,  # two\n    boat\n  ]\n"
            "...\n# end\n",
        ),
        ("data: {drop: [a, ], }\n", DROP, "data: {drop: [a, boat ], }\n"),
        ("data:\n  drop: [  # none\n  ]\n", DROP, "data:\n  drop: [boat  # none\n  ]\n"),
        ("data:\n  drop:  # none\n  id: a\n", DROP, "data:\n  drop: [boat]  # none\n  id: a\n"),
        (
            "data:\n  sql:\n    query: |  # how\n      select 1\n\n# next\nseed: 1\n",
            DROP,
            "data:\n  sql:\n    query: |  # how\n      select 1\n\n  drop: [boat]\n# next\nseed: 1\n",
        ),
        ("data:\n  id: &a b\n  time: *a  # c\n", DROP, "data:\n  id: &a b\n  time: *a  # c\n  drop: [boat]\n"),
        (
            "tuning:\n  space:\n    alpha:  # why\n    - 1  # low\n    - 2  # high\n",
            {"tuning": {"space": {"alpha": [0.5, 2]}}},
            "tuning:\n  space:\n    alpha: # why\n      # low\n      [0.5, 2]  # high\n",
        ),
        ("data:\n  missing: [-9]  # all\n", CODE, "data:\n  missing: {'*': [-9], c: [0]}  # all\n"),
        ("data:\n  missing: -9  # all\n", CODE, "data:\n  missing: {'*': -9, c: [0]}  # all\n"),
        (
            "data:\n  missing:  # all\n  - -9  # one\n  # two\n  - x\n  id: a\n",
            CODE,
            "data:\n  missing:  # all\n    '*':\n    - -9  # one\n    # two\n    - x\n    c: [0]\n  id: a\n",
        ),
        ("seed: 1\n", {}, "seed: 1\n"),
        ("data:   {drop: [ boat ]}", DROP, "data:   {drop: [ boat ]}"),
    ],
)
def test_only_the_new_lines_differ(before, lines, after):
    assert with_lines(before, lines, "config") == after


def test_a_section_whose_lines_are_all_commented_out_keeps_them():
    text = with_lines("split:\n  # method: random\nseed: 1\n", {"split": {"method": "time"}}, "config")
    assert parse(text, "config") == {"split": {"method": "time"}, "seed": 1}
    assert "# method: random" in text


def test_a_list_that_another_key_shares_is_refused():
    with pytest.raises(InputError, match="alias"):
        with_lines("data:\n  sensitive: &both [name]\n  drop: *both\n", DROP, "config")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(min_size=1, max_size=8) | st.sampled_from(["007", "1.10", "null", "true", "a: b", "#x", "2024-01-01"]))
def test_any_name_of_a_column_is_read_back_as_it_is(name):
    lines = {"data": {"drop": [name], "types": {name: "number"}}}
    text = with_lines("data:\n  drop: [first]  # kept\n", lines, "config")
    assert parse(text, "config") == {"data": {"drop": ["first", name], "types": {name: "number"}}}
    assert "# kept" in text


@pytest.mark.parametrize("drop", [["drop:", "- a"], ["drop: [", "  a,", "]"], ["drop:", "  a"], ["drop:"], []])
@pytest.mark.parametrize("missing", [["missing:", "  - 1"], ["missing: [1,", "  2]"], ["missing: {", "  c: 1", "}"]])
@pytest.mark.parametrize("apart", [" ", "\n"])
def test_a_comment_on_or_below_every_line_is_kept_in_its_order(drop, missing, apart):
    lines = ["", "---", "data:", *(f"  {line}" for line in drop + missing), "split:", "model:", "  params:", "    a: 1"]
    text = "".join(f"{line}{apart}# note {number}\n" for number, line in enumerate(lines))
    more = {"data": DROP["data"] | CODE["data"], "split": {"method": "time"}, "model": {"params": {}}, "seed": 1}
    edited = with_lines(text, more, "config")
    assert re.findall("#.*", edited) == re.findall("#.*", text)
    assert parse(edited, "config")["data"]["drop"][-1] == "boat"
