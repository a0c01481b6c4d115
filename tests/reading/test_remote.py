"""Databases, object stores and URLs, against real servers on loopback."""

import json
import os
import sqlite3
import traceback
import tracemalloc
import zlib
from contextlib import closing
from datetime import UTC, datetime

import pandas as pd
import polars
import psycopg
import pytest
import sqlalchemy

from reportgen import InputError, audit
from reportgen.cli import main
from reportgen.config.data import DataConfig
from reportgen.config.loading import from_settings
from reportgen.data.loading import load_table
from reportgen.history.identity import SourceIdentity
from reportgen.sources import limits
from reportgen.sources import sql as sql_source
from tests.reading import servers
from tests.reading.helpers import contents, days, load
from tests.reading.servers import PASSWORD
from tests.tables import table

pytestmark = pytest.mark.xdist_group("servers")
QUICKLY = {"tuning": {"calls": 0}, "suite": {"algorithms": "linear"}, "jobs": 1}
FLAGS = ["--format", "html,json", "--set", "tuning.calls=0", "--set", "suite.algorithms=linear", "--jobs", "1"]
FRAME = table(rows=200).round(6).assign(opened=pd.date_range("2024-01-01", periods=200, freq="25h"))
FRAME.loc[::9, "a"] = FRAME.loc[::11, "region"] = None

CSV, HALF = (part.to_csv(index=False).encode() for part in (FRAME, FRAME[:100]))
DENIED = b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"


def read(**data):
    return load_table(DataConfig(target="y", **data))


def refusal(**data):
    """All that a caller could see of the error."""
    with pytest.raises(InputError) as raised:
        read(**data)
    return "".join(traceback.format_exception(raised.value))


def written(folder):
    return "".join(path.read_text() for path in folder.rglob("*.*") if path.is_file())


@pytest.fixture(scope="module")
def database():
    with servers.postgres() as url:
        engine = sqlalchemy.create_engine(
            url.replace("postgresql", "postgresql+psycopg"), poolclass=sqlalchemy.NullPool
        )
        FRAME.to_sql("loans", engine, index=False)
        yield url


@pytest.fixture
def query(database, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", database)
    return lambda text: {"url_env": "DATABASE_URL", "query": text}


@pytest.fixture(scope="module")
def bucket():
    s3fs = pytest.importorskip("s3fs")
    with servers.s3() as environment, pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        store = s3fs.S3FileSystem(endpoint_url=environment["AWS_ENDPOINT_URL"], skip_instance_cache=True)
        store.mkdir("bucket")
        store.pipe("bucket/loans.parquet", FRAME.to_parquet())
        yield store


@pytest.fixture
def site(tmp_path, monkeypatch):
    pytest.importorskip("aiohttp")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (folder := tmp_path / "site").mkdir()
    FRAME.to_csv(folder / "loans.csv", index=False)
    os.utime(folder / "loans.csv", (1e9, 1e9))
    with servers.web(folder) as host:
        yield host


def test_one_table_gives_the_same_scores_from_every_source(tmp_path, query, bucket):
    FRAME.to_csv(tmp_path / "loans.csv", index=False)
    FRAME.to_feather(tmp_path / "loans.feather")
    sources = [
        tmp_path / "loans.csv",
        "s3://bucket/loans.parquet",
        tmp_path / "loans.feather",
        polars.from_pandas(FRAME),
    ]
    reports = [audit(source, "y", **QUICKLY) for source in sources]
    reports.append(audit(target="y", sql=query("select * from loans order by b"), **QUICKLY))
    first, *others = [{part: report.to_dict()["model"][part] for part in ("cv", "test")} for report in reports]
    assert first["test"] and others == [first] * 4


def test_the_types_of_postgresql(query):
    columns = (
        "1.10::numeric as amount, 9007199254740993 as key, true as flag, date '2024-01-31' as day, null::int as gap, "
        "timestamptz '2024-01-31 01:00+01' as moment, interval '26 hours' as lasted, '100% :x'::char(9) as y"
    )
    assert contents(read(sql=query(f"select {columns};"))) == {
        "amount": [1.1],
        "key": ["9007199254740993"],
        "flag": ["True"],
        "day": days("2024-01-31"),
        "gap": [None],
        "moment": days("2024-01-31"),
        "lasted": [93600],
        "y": ["100% :x"],
    }


def test_a_query_changes_nothing(query):
    for text in ("delete from loans returning *", "with gone as (delete from loans returning *) select * from gone"):
        assert "The database refused the query" in refusal(sql=query(text))
    assert read(sql=query("select * from loans")).source.rows == 200


def test_a_huge_result_stops_at_the_limit(query, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 15_000)
    assert "15,000 rows" in refusal(sql=query("select generate_series(1, 2000000000) as y"))


def test_wide_cells_stop_at_the_limit_before_they_fill_the_memory(query, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**24)
    monkeypatch.setattr(limits, "BATCH_BYTES", 2**22)
    tracemalloc.start()
    told = refusal(sql=query("select repeat('x', 1000000) as note, generate_series(1, 5000) as y"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "limit" in told and peak < 2**26


def test_endless_dates_are_missing(query):
    ends = "unnest(array['infinity', '2024-01-31', '-infinity', 'infinity']::{}[])"
    columns = ", ".join(f"{ends.format(kind)} as {kind}_" for kind in ("date", "timestamp", "timestamptz"))
    found = read(sql=query(f"select {columns}, 1 as y"))
    for name in ("date_", "timestamp_", "timestamptz_"):
        assert (found.columns[name].kind, found.columns[name].gaps.tolist()) == ("date", [True, False, True, True])


def test_a_query_that_waits_on_a_lock_says_so(database, query, tmp_path, monkeypatch):
    monkeypatch.setattr(sql_source, "LOCK_SECONDS", 0.2)
    with psycopg.connect(database) as other:
        other.execute("lock table loans")
        assert "lock that another transaction holds" in refusal(sql=query("select * from loans"))
    with closing(sqlite3.connect(tmp_path / "w.db")) as other:
        other.executescript("create table t (y); begin exclusive")
        sql = {"url": f"sqlite:///{tmp_path}/w.db", "query": "select * from t"}
        assert "lock that another transaction holds" in refusal(sql=sql)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("select region::int from loans", "invalid input"),
        ("select regoin from loans where region = 'north'", "does not exist (`regoin`)"),
        ("select * from loans where a = 'north'", "invalid input"),
        ("select * from loans where region 'north' 'north'", "syntax error"),
    ],
)
def test_a_failed_query_names_its_cause_and_no_value(query, text, cause):
    told = refusal(sql=query(text))
    assert cause in told and not any(level in told for level in FRAME.region.dropna())


@pytest.mark.parametrize("address", ["{}/w.db", "file:{}/w.db?mode=rwc&uri=true"])
@pytest.mark.parametrize(
    "text", ["pragma journal_mode=wal", "pragma user_version=7", "attach '{}/n.db' as n", "vacuum into '{}/n.db'"]
)
def test_no_query_changes_sqlite_or_makes_a_file(tmp_path, address, text):
    with closing(sqlite3.connect(tmp_path / "w.db")) as connection:
        FRAME.to_sql("loans", connection, index=False)
    before, url = (tmp_path / "w.db").read_bytes(), "sqlite:///" + address.format(tmp_path)
    refusal(sql={"url": url, "query": text.format(tmp_path)})
    assert read(sql={"url": url, "query": "select * from loans"}).source.rows == 200
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_run_from_a_database_keeps_its_history_and_shows_no_password(tmp_path, database, monkeypatch, capsys):
    monkeypatch.setenv("WORD", PASSWORD)
    sql = {"url": database.replace(f":{PASSWORD}", ""), "password_env": "WORD", "query": "select * from loans"}
    (tmp_path / "job.yaml").write_text(json.dumps({"data": {"sql": sql, "target": "y"}}))
    for _ in range(2):
        assert main(["run", str(tmp_path / "job.yaml"), *FLAGS]) == 0
    records = [json.loads(path.read_text()) for path in tmp_path.rglob("record.json")]
    assert len(records) == 2 and records[0]["series"] == records[1]["series"]
    assert PASSWORD not in written(tmp_path) + str(capsys.readouterr())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ((PASSWORD, "zq7-wrong"), "password authentication failed"),
        (("/postgres", "/nowhere"), '"nowhere" does not exist'),
        (("postgresql:", "postgresql+pg8000:"), "pg8000"),
        (("postgresql:", "sqlight:"), "sqlight"),
        (("@127.0.0.1:", "/127.0.0.1:"), "says"),
        (("://", ":/"), "holds no URL"),
    ],
)
def test_a_failed_connection_names_its_cause_and_no_password(database, monkeypatch, change, cause):
    monkeypatch.setenv("DATABASE_URL", change[1].join(database.rsplit(change[0], 1)))
    told = refusal(sql={"url_env": "DATABASE_URL", "query": "select 1"})
    assert cause in told and "zq7" not in told


@pytest.mark.parametrize(
    "sql",
    [
        {"url": f"postgresql://me:{PASSWORD}@127.0.0.1/db", "query": "select 1"},
        {"url": f"postgresql://me:{PASSWORD}/x@127.0.0.1/db", "query": "select 1"},
        {"url": f"postgresql://127.0.0.1/db?password={PASSWORD}", "query": "select 1"},
        {"url": f"mssql+pyodbc:///?odbc_connect=UID%3Dme%3BPWD%3D{PASSWORD}", "query": "select 1"},
        {"url_env": f"postgresql://me:{PASSWORD}@127.0.0.1/db", "query": "select 1"},
        f"postgresql://me:{PASSWORD}@127.0.0.1/db",
    ],
)
def test_a_password_in_the_config_is_refused_and_not_repeated(sql):
    with pytest.raises(InputError, match=r"data\.sql") as raised:
        from_settings({"data": {"sql": sql, "target": "y"}})
    assert PASSWORD not in str(raised.value)


def test_sqlite_is_found_beside_the_config_and_is_never_created_or_changed(tmp_path):
    def reading(query):
        data = {"target": "y", "sql": {"url": "sqlite:///w.db", "query": query}}
        return load_table(DataConfig.model_validate(data, context={"base": tmp_path}))

    with pytest.raises(InputError, match="no database file"):
        reading("select 1")
    assert not list(tmp_path.iterdir())
    with closing(sqlite3.connect(tmp_path / "w.db")) as connection:
        FRAME.to_sql("loans", connection, index=False)
    with pytest.raises(InputError, match="readonly"):
        reading("drop table loans")
    os.utime(tmp_path / "w.db", (1e9, 1e9))
    found = reading("select * from loans")
    assert contents(found) == contents(load(FRAME))
    assert (found.source.name, found.source.modified.timestamp()) == ("loans", 1e9)


@pytest.mark.parametrize("path", ["lake", "lake/", "lake/*/*.parquet", "la*", "exports/loans_*.csv"])
def test_folders_and_patterns_in_a_store(bucket, path):
    for year in (2023, 2024):
        bucket.pipe(f"bucket/lake/year={year}/part-0.parquet", FRAME[:3].to_parquet())
    bucket.pipe("bucket/lake/_SUCCESS", b"")
    bucket.pipe("bucket/exports/loans_2024-05-02.csv", b"year,y\n" + b"2023,0\n" * 3 + b"2024,1\n" * 3)
    bucket.pipe("bucket/exports/loans_2024-05-01.csv", b"year,y\n1,1\n")
    found = read(path=f"s3://bucket/{path}")
    assert contents(found)["year"] == [2023] * 3 + [2024] * 3
    assert abs(datetime.now(UTC) - found.source.modified).total_seconds() < 600


def test_a_store_says_what_is_missing_or_too_large(bucket, monkeypatch):
    assert "no such file" in refusal(path="s3://bucket/lones.parquet")
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    assert "limit" in refusal(path="s3://bucket/loans.parquet")


@pytest.mark.parametrize(
    ("keys", "path", "cause"),
    [
        (["part-0.parquet", "_temporary/0/part-1.parquet"], "", "still at work"),
        (["part-0.parquet", "part-2.parquet"], "/*.parquet", "number 1 is missing"),
        (["year=2024/part-0.parquet", "_delta_log/0.json"], "/year=2024", "Delta Lake"),
        (["data/a.parquet", "metadata/v1.metadata.json"], "/data", "Iceberg"),
    ],
)
def test_a_table_in_a_store_is_whole_or_refused(bucket, keys, path, cause):
    for key in keys:
        bucket.pipe(f"bucket/{cause[:3]}/{key}", FRAME[:3].to_parquet())
    assert cause in refusal(path=f"s3://bucket/{cause[:3]}{path}")


def test_one_object_is_read_without_the_right_to_list_its_bucket(bucket, monkeypatch):
    def only_get_object(path, method):
        return (200, {"Content-Length": len(CSV)}, CSV) if path == "/bucket/loans.csv" else (403, {}, DENIED)

    with servers.answering(only_get_object) as address:
        for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
            monkeypatch.setenv(name, address)
        assert read(path="s3://bucket/loans.csv").source.rows == 200
        assert "Access was refused" in refusal(path="s3://bucket/*.csv")


def test_a_redirect_keeps_a_signed_link_as_it_is(site):
    signed = "/a%2Fb/loans.csv?Credential=me%2F2024%2Fs3&Signature=a%2Bb%3D"

    def redirecting(path, method):
        return (302, {"Location": signed}, b"") if path == "/loans.csv" else (200 if path == signed else 403, {}, CSV)

    with servers.answering(redirecting) as address:
        assert read(path=f"{address}/loans.csv").source.rows == 200


@pytest.mark.parametrize(("coding", "bits"), [("gzip", 31), ("deflate", 15)])
def test_a_compressed_transfer_must_come_to_its_end(site, coding, bits):
    def packed(path, method):
        packer, ending = zlib.compressobj(wbits=bits), zlib.Z_FINISH if "whole" in path else zlib.Z_SYNC_FLUSH
        content = FRAME.to_parquet() if "whole" in path else HALF
        return 200, {"Content-Encoding": coding}, packer.compress(content) + packer.flush(ending)

    with servers.answering(packed) as address:
        assert read(path=f"{address}/whole.parquet").source.rows == 200
        assert "before the end" in refusal(path=f"{address}/half.csv")


def test_a_download_that_is_shorter_than_announced_is_refused(site):
    def short(path, method):
        return 206 if "range" in path else 200, {"Content-Length": len(CSV)} if method == "HEAD" else {}, HALF

    with servers.answering(short) as address:
        assert f"after {len(HALF):,} of its {len(CSV):,} bytes" in refusal(path=f"{address}/loans.csv")
        assert "only a part" in refusal(path=f"{address}/range.csv")


def test_a_signed_link_is_read(bucket):
    assert read(path=bucket.url("bucket/loans.parquet")).source.rows == 200


def test_a_url_is_read_and_its_secrets_are_in_no_output(site, tmp_path, capsys):
    url = f"http://me:{PASSWORD}@{site}/loans.csv?token={PASSWORD}"
    assert read(path=url).source.modified.timestamp() == 1e9
    out = tmp_path / "out"
    assert main(["run", url, "--target", "y", "--set", f"data.test_path={url}", "--out", str(out), *FLAGS]) in (0, 1)
    audit(url, "y", test_path=url, **QUICKLY).write(out, ["html", "json"])
    assert main(["validate", url.replace("loans", "lones"), "--target", "y"]) == 2
    told = written(out) + str(capsys.readouterr())
    assert f"http://{site}/loans.csv" in told and "status 404" in told and PASSWORD not in told


def test_a_failed_download_names_its_cause_and_no_secret(site, monkeypatch):
    failures = {
        "status 404": f"http://{site}/zq7a8b9c0d1e2f3g4h5/loans.csv?key={PASSWORD}",
        "transfer failed": f"http://{site}/loans.csv?broken={PASSWORD}",
        "connection": f"http://me:{PASSWORD}@127.0.0.1:{servers.free_port()}/loans.csv",
        "web page": f"http://{site}/?token={PASSWORD}",
        "data.sql": f"postgresql://me:{PASSWORD}@127.0.0.1/db",
    }
    for cause, url in failures.items():
        assert cause in (told := refusal(path=url)) and "zq7" not in told
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    assert "limit" in refusal(path=f"http://{site}/loans.csv?unsized")


LINK = "https://example.org/loans.csv?id=1&"
SQL = {"url": "postgresql://me@example.org/db", "query": "select * from loans where land = 'uk' and day < '2024-05-01'"}


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (LINK + "X-Amz-Signature=a&X-Amz-Date=1&token=c", LINK + "X-Amz-Signature=b&X-Amz-Date=2&token=d", True),
        ("s3://bucket/2024-05-01/loans.csv", "s3://bucket/2024-05-02/loans.csv", True),
        ("s3://bucket/uk/loans.csv", "s3://bucket/us/loans.csv", False),
        (LINK, LINK.replace("id=1", "id=2"), False),
        (SQL, SQL | {"query": SQL["query"].replace("05-01", "05-02").replace("*", "a,\n  y")}, True),
        (SQL, SQL | {"query": SQL["query"].replace("uk", "us")}, False),
        (SQL, SQL | {"url": SQL["url"] + "2"}, False),
    ],
)
def test_what_makes_a_remote_source_the_same(tmp_path, first, second, same):
    key = "path" if isinstance(first, str) else "sql"
    one, other = (
        SourceIdentity.of(from_settings({"data": {key: at, "target": "y"}}), tmp_path) for at in (first, second)
    )
    assert one.data.continues(other.data) == same
