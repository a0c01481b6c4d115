"""A marked value is planted wherever users' text enters, and is found in no output, history, log or mail."""

import json
import logging
import random
import re
import sqlite3
import string
import threading
import traceback
import warnings
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from matplotlib.text import Text
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from reportgen import InputError, runner
from reportgen.cluster import Cluster
from reportgen.data import privacy
from reportgen.faults import Fault
from reportgen.history import summaries
from tests.commands.outputs import report
from tests.commands.test_dask import LOOPBACK
from tests.report.reading import pdf_pages
from tests.tables import audit, table

ROWS = 600


class Marks:
    """Seeded values, each of which remembers where it was planted."""

    def __init__(self, seed):
        self.random, self.places = random.Random(seed), {}

    def _new(self, place, start, alphabet, length):
        self.places[value := start + "".join(self.random.choices(alphabet, k=length))] = place
        return value

    def word(self, place):
        """It can be pronounced, so only its place can keep it hidden."""
        return self._new(place, "zu", ["ba", "ke", "li", "mo", "ru", "ta"], 4)

    def number(self, place):
        return self._new(place, "7", "12345678", 5)

    def token(self, place):
        return self._new(place, "", string.ascii_letters + string.digits, 22)

    def found_in(self, text):
        return sorted(place for value, place in self.places.items() if value.casefold() in text.casefold())


@pytest.fixture(params=[0, 1])
def marks(request):
    return Marks(request.param)


@pytest.fixture
def server(smtp_server):
    return smtp_server(security="none")


@pytest.fixture
def told(cli, server, caplog, recwarn, monkeypatch):
    """Runs a command, and returns all that it and the commands before it have given out."""
    said, set_text = [], Text.set_text
    monkeypatch.setattr(Text, "set_text", lambda self, text: said.append(str(text)) or set_text(self, text))

    def told(*arguments, code=0):
        ran = cli(*arguments)
        assert ran.code == code, ran.err
        said.extend([ran.out, ran.err, caplog.text, *(str(one.message) for one in recwarn)])
        files = [path for path in Path("reports").rglob("*") if path.is_file()]
        texts = ["".join(pdf_pages(path)) if path.suffix == ".pdf" else path.read_text() for path in files]
        parts = [part for mail in server.received for part in mail.message.walk()]
        texts += [str(part.items()) for part in parts]
        texts += [part.get_content() for part in parts if part.get_content_maintype() == "text"]
        # Figures are searched as they are drawn, and checksums hold any digits by chance.
        return re.sub(r'base64,[^"]+|[0-9a-f]{64}|0\.\d+', "", "\n".join([*said, *map(str, files), *texts]))

    return told


@pytest.fixture
def site(tmp_path):
    """Serves table.csv at every path."""

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return str(tmp_path / "table.csv")

        def log_message(self, *_):
            pass

    table(rows=300).to_csv(tmp_path / "table.csv", index=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as web:
        threading.Thread(target=partial(web.serve_forever, 0.01), daemon=True).start()
        yield f"http://127.0.0.1:{web.server_port}"
        web.shutdown()


QUICK_FLAGS = ("--target", "y", "--jobs", 1, "--set", "tuning.calls=0", "--set", "suite.algorithms=linear", "--format")


def test_cells_and_config(told, config, server, marks):
    frame, choose = table(rows=ROWS), partial(np.random.default_rng(0).choice, size=ROWS)
    private = [
        f"call 07700 {marks.number('a phone number')}",
        f"https://example.org/r?t={marks.word('a link')}",
        f"key {marks.token('a token')}",
    ]
    for_all, own, code = (
        marks.word("a marker for all"),
        marks.word("a dropped marker"),
        marks.number("a numeric marker"),
    )
    frame["source"] = np.where((frame.y == "yes") & (frame.a > 0.5), private[0], choose(["web", "shop", *private]))
    frame["diagnosis"] = choose([marks.word("a sensitive level"), "well", for_all])
    frame["ward"], frame["salary"] = choose(["east", own]), choose([int(code), *range(700_000, 800_000, 9000)])
    frame["visit"] = [f"v{number // 3}_{number}" for number in range(ROWS)]
    frame.loc[::9, "e"] = -999
    data = {
        **{
            "path": "table.csv",
            "target": "y",
            "sensitive": ["diagnosis", "salary"],
            "drop": ["ward"],
            "group": "visit",
        },
        "missing": {"*": [for_all], "ward": [own], "salary": [code]},
        "subgroups": ["source", {"column": "salary", "bins": [int(marks.number("a bin"))]}],
        "group_pattern": f"^({marks.word('a pattern')}|v[0-9]+)_",
        "labels": {f"0770 {marks.number('a renamed class')}": "no"},
    }
    settings = {"data": data, "email": server.email_section()}
    told("run", config(frame=frame, **settings), "--send")
    frame["source"] = frame.source.mask(frame.b > 0, private[1])
    flags = [word for key, value in data.items() for word in ("--set", f"data.{key}={json.dumps(value)}")]
    text = told("run", config(frame=frame, **settings), "--send", "--format", "html,pdf,json", *flags)
    assert {"data-drift", "disguised-missing"} <= {one["code"] for one in report()["findings"]}
    assert "shop" in text and len(server.received) == 2
    assert marks.found_in(text) == []


def test_classes_and_a_column_of_nothing_but_links(told, config, marks):
    frame, phone = table(rows=300), f"ring 07700 {marks.number('a class')}"
    frame["y"] = frame.y.replace("yes", phone).mask(frame.a > 1, "maybe")
    frame["page"] = [f"https://example.org/{marks.word('a link')}" for _ in range(3)] * 100
    text = told("run", config(frame=frame), "--format", "html,json")
    assert marks.found_in(text) == []
    assert "class 3" in text and "too rare to name" not in text


@pytest.mark.parametrize("by_flag", [False, True], ids=["config", "flag"])
def test_the_marker_of_a_column_that_is_found_to_be_an_identifier(told, config, by_flag):
    marks = Marks(0)
    marker = marks.word("a marker")
    frame = table(rows=300).assign(ticket_id=[marker, *(f"T{number}" for number in range(299))])
    data = {"path": "table.csv", "target": "y"} | ({} if by_flag else {"missing": [marker]})
    text = told("run", config(frame=frame, data=data), *["--set", f"data.missing=[{marker}]"] * by_flag)
    assert marks.found_in(text) == []


def test_a_query(told, config, server, marks):
    with closing(sqlite3.connect("warehouse.db")) as database:
        table(rows=300).to_sql("loans", database, index=False)
    comment, literal, quoted, remark = map(marks.word, ["a comment", "a literal", "double quotes", "a remark"])
    query = (
        f"select * /* from {comment} x */ from loans where plan <> '{literal}' "
        f'and a <> {marks.number("a number")} and plan <> "{quoted}" -- {remark}'
    )
    path = config(
        data={"target": "y", "sql": {"url": "sqlite:///warehouse.db", "query": query}}, email=server.email_section()
    )
    text = told("run", path, "--send", "--format", "html,json", "--set", f"data.sql.query={json.dumps(query)}")
    assert marks.found_in(text) == []
    assert report()["title"] == "Audit of loans"


def test_links(told, site, marks):
    links = [
        f"{site}/{marks.word('a step')}/loans.csv?{marks.word('a parameter')}={marks.word('its value')}",
        f"{site}/share/{marks.token('a last step')}",
        f"{site}/files/{marks.token('a name')}.csv#{marks.word('a fragment')}",
    ]
    assert marks.found_in(told("run", *links, *QUICK_FLAGS, "json")) == []
    assert {path.name for path in Path("reports").iterdir()} >= {"loans", "share", "files", "index.html"}
    provenance = json.loads(Path("reports/loans/report.json").read_text())["provenance"]
    assert provenance["config"]["data"]["path"] == f"{site}/.../loans.csv"


def test_a_link_keeps_the_folder_that_holds_its_runs_and_init_keeps_its_path(cli, site):
    cli("run", f"{site}/api/wdbc", *QUICK_FLAGS, "json", "--out", "reports/wdbc")
    cli("run", f"{site}/api/wdbc", *QUICK_FLAGS, "json")
    assert json.loads(Path("reports/wdbc/report.json").read_text())["changes"] is not None
    cli("init", f"{site}/api/loans.csv", "--target", "y")
    assert f"{site}/api/loans.csv" in Path("loans.yaml").read_text()


def test_a_level_that_an_earlier_run_stored(told, config, monkeypatch, marks):
    phone, frame = f"call 07700 {marks.number('a stored level')}", table(rows=ROWS)
    with monkeypatch.context() as earlier:
        earlier.setattr(privacy, "is_private", lambda level: False)
        told("run", config(frame=frame.assign(plan=frame.plan.mask(frame.b > 0, phone))))
    (record,) = Path("reports").rglob("record.json")
    assert phone in summaries.ColumnSummary(**json.loads(record.read_text())["summaries"]["plan"]).levels
    told("run", config(frame=frame.assign(plan=frame.plan.mask(frame.b > 2, phone))), "--format", "html,json")
    assert "data-drift" in {one["code"] for one in report()["findings"]}
    assert marks.found_in("".join(path.read_text() for path in Path("reports/audit").glob("report.*"))) == []


@pytest.fixture
def failing_batch(told, config, server):
    def run(*flags, code, **sections):
        email = server.email_section(operator=["ops@example.org"])
        text = told(
            "run",
            *(config(name, email=email, **sections) for name in ("a.yaml", "b.yaml")),
            "--send",
            *flags,
            code=code,
        )
        assert len(server.inbox("ops@example.org")) == 2
        return text

    return run


def test_a_librarys_error_warning_log_and_thread(failing_batch, marks, monkeypatch):
    def tactless(*_):
        warnings.warn(marks.word("a warning"), stacklevel=1)
        logging.getLogger("library").error(marks.word("a log"))
        thread = threading.Thread(target=int, args=[marks.word("a thread")])
        thread.start()
        thread.join()
        raise ValueError(marks.word("an error"))

    monkeypatch.setattr(runner, "run", tactless)
    text = failing_batch(code=3)
    assert "ValueError at" in text and marks.found_in(text) == []


def test_an_error_on_a_dask_worker(marks, caplog, capfd, monkeypatch):
    monkeypatch.setattr(logging.getLogger("distributed"), "propagate", True)
    with (
        LocalCluster(n_workers=1, processes=False, protocol="tcp://", **LOOPBACK) as local,
        Client(local, set_as_default=False) as client,
        Cluster(client, "here") as cluster,
    ):
        error = cluster.submit(int, marks.word("an argument")).exception(timeout=30)
    assert Fault.of("task", error).error.startswith("ValueError at ")
    assert marks.found_in(caplog.text + str(capfd.readouterr())) == []


def test_a_fitted_models_error(failing_batch, marks):
    frame = table(rows=300)
    model = make_pipeline(make_column_transformer((OneHotEncoder(), ["plan"])), LogisticRegression())
    joblib.dump(model.fit(frame[["plan"]], frame.y), "model.joblib")
    frame.loc[7, "plan"] = marks.word("an unseen level")
    data = {"path": "table.csv", "target": "y", "sensitive": ["plan"]}
    assert marks.found_in(failing_batch("--model", "model.joblib", frame=frame, data=data, code=2)) == []


def test_an_estimators_error(marks):
    class Tactless(LogisticRegression):
        def fit(self, features, y):
            raise ValueError(marks.word("an error"))

    with pytest.raises(InputError) as raised:
        audit(table(rows=300), estimator=Tactless())
    assert marks.found_in("".join(traceback.format_exception(raised.value))) == []


def test_a_databases_error(failing_batch, marks):
    query = f"""select json_extract('{{}}', '{marks.word("a literal")}')"""
    text = failing_batch(data={"target": "y", "sql": {"url": "sqlite://", "query": query}}, code=2)
    assert marks.found_in(text) == []
