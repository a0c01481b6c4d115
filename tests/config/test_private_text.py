"""What may be shown of a level, a link, a query and a mistake in a config."""

import random
import sqlite3
import string
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from reportgen.config.data import DataConfig
from reportgen.config.loading import from_settings, from_text, name_of, parse_assignments
from reportgen.config.locations import SqlSource, Url
from reportgen.config.private_text import is_private
from reportgen.config.queries import first_table, plain_start
from reportgen.data.loading import load_table
from reportgen.errors import InputError

ALPHABETS = [string.ascii_letters + string.digits + "-_", string.hexdigits, string.ascii_lowercase + string.digits]


@pytest.mark.parametrize(
    "level",
    [
        *("call 07700 900123", "+1 (202) 555-0100", "tel:2025550100", "06.39.98.12.34", "202-5550100"),
        *("write to a@example.org", "https://example.org/", "example.org/r?t=1", "token=AB0001", "Qw3-Ab_7nTx2-Hk9pL"),
    ],
)
def test_a_level_that_reaches_someone_or_opens_something_is_private(level):
    assert is_private(level)


@pytest.mark.parametrize(
    "level",
    [
        *("10000-24999", "$10,000 - $19,999", "2019/2020", "2024-05-13/2024-05-19", "20240131T020000", "1 000 000"),
        *("<=50K", "Married-civ-spouse", "Rechtsschutzversicherung", "GeForce GTX1050Ti", "09:00-17:00", "yes/no"),
        *("99999999", "190Nm@2000rpm"),
    ],
)
def test_an_ordinary_level_is_not(level):
    assert not is_private(level)


@pytest.mark.parametrize("alphabet", ALPHABETS)
@pytest.mark.parametrize("path", ["s/{}/t.csv", "s/{}", "s/{}/", "{}/download", "t.csv?x={}", "t.csv#{}", "t.csv;{}"])
def test_no_random_token_in_a_link_is_shown(alphabet, path):
    rng = random.Random(0)
    for token in ("".join(rng.choices(alphabet, k=rng.randint(16, 40))) for _ in range(100)):
        link = Url(f"https://example.org/{path.format(token)}")
        assert token[:12] not in f"{link} {link.name} {name_of(link)}"


@pytest.mark.parametrize(
    ("link", "shown", "folder"),
    [
        (
            "https://example.org/a/b/FY2024Q3Sales_v2.csv.gz",
            "https://example.org/.../FY2024Q3Sales_v2.csv.gz",
            "FY2024Q3Sales_v2",
        ),
        ("https://example.org/api/loans", "https://example.org/...", "loans"),
        ("https://example.org/share/x7Kq2", "https://example.org/...", "share"),
        ("https://example.org/share/Qw3-Ab_7nTx2-Hk9pL.csv", "https://example.org/...", "share"),
        ("s3://bucket/private/loans/", "s3://bucket/.../loans", "loans"),
    ],
)
def test_a_link_is_its_host_and_its_file(link, shown, folder):
    assert (str(Url(link)), name_of(Url(link))) == (shown, folder)


@pytest.mark.parametrize(
    "literal",
    [
        *("'a from zq b'", "'it''s from zq b'", r"E'it\'s from zq b'", '"a from zq b"', "$$ from zq b$$"),
        *("$x$ from zq b$x$", "q'[it's from zq b]'", "'''it's from zq b'''", "-- from zq b\n", "# from zq b\n"),
        *("// from zq b\n", "/* from zq b */", "/* /* */ from zq b */", "[a from zq b]", "`a from zq b`", "0xzq"),
        'a is distinct from "zq"',
    ],
)
def test_nothing_is_taken_from_a_literal_or_a_comment(literal):
    query = f"select {literal} from loans"
    assert "zq" not in plain_start(query)
    assert first_table(query) in ("loans", None)


def test_a_plain_query_and_its_table_are_shown():
    assert plain_start("select a1, b from db.loans where a1 > b") == "select a1, b from db.loans where a1 > b"
    assert first_table("""-- nightly\nselect 'x', "a b", extract(year from day) from "db"."loans" limit 5""") == "loans"


@pytest.mark.parametrize(
    "line",
    [
        "sql: {url: 'sqlite://', query: select a, b from t where c = 'zq1'}",
        "labels: {zq1: [a]}",
        "labels: {zq1: a, zq1: b}",
        "labels: zq1",
        "missing: [*zq1]",
        "missing: [!zq1 a]",
        "missing: [!!int zq1]",
        "missing: [!!bool zq1]",
        "subgroups: {column: a, bins: zq1}",
    ],
)
def test_a_mistake_in_the_config_quotes_no_value(line):
    with pytest.raises(InputError) as raised:
        from_text(Path("audit.yaml"), f"data:\n  target: y\n  {line}\n", {})
    assert "zq1" not in str(raised.value)


@pytest.mark.parametrize("assignment", ["data.sql.query select 'zq1'", "data.sql.query: select 'zq1' where a=b"])
def test_nor_does_a_mistake_in_a_flag(assignment):
    with pytest.raises(InputError) as raised:
        from_settings(parse_assignments([assignment]))
    assert "zq1" not in str(raised.value)


def test_the_path_of_a_key_is_no_password():
    url = "postgresql://me@example.org/db?sslkey=/a.key&sslcert=/a.crt&sslrootcert=/ca.crt&passfile=/pgpass"
    assert SqlSource(url=url, query="select 1").url == url
    with pytest.raises(ValueError, match="password"):
        SqlSource(url=url + "&sslpassword=x", query="select 1")


def test_a_link_that_ends_in_an_email_address_does_not_show_it():
    assert str(Url("https://example.org/export/someone@example.com")) == "https://example.org/..."


def test_an_expression_without_an_alias_is_named_without_its_literals(tmp_path):
    with closing(sqlite3.connect(tmp_path / "t.db")) as database:
        pd.DataFrame({"d": ["flu", "measles"], "y": [0, 1], "it's 2": 2}).to_sql("t", database, index=False)
    query = """select *, d = 'measles', y as "y (0/1)" from t"""
    config = DataConfig(sql={"url": f"sqlite:///{tmp_path}/t.db", "query": query}, target="y")
    assert list(load_table(config).columns) == ["d", "y", "it's 2", "d = ...", "y (0/1)"]
