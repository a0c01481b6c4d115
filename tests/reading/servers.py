"""A PostgreSQL server, an S3 server and a web server, each started on loopback for the tests alone."""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PASSWORD = "zq7-horse"
_WHERE_POSTGRES_HIDES = (
    "usr/lib/postgresql/*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def postgres():
    """Yields the URL, with its password."""
    folders = [str(folder) for pattern in _WHERE_POSTGRES_HIDES for folder in Path("/").glob(pattern)]
    initdb = shutil.which("initdb", path=os.pathsep.join([os.environ["PATH"], *folders]))
    assert initdb, "PostgreSQL is not installed. Run `make postgres`."
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        run = partial(subprocess.run, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        Path(folder, "password").write_text(PASSWORD)
        for path in (folder, Path(folder, "password")) if user else ():
            shutil.chown(path, user)
        run(
            [
                initdb,
                "-D",
                "data",
                "-U",
                "auditor",
                "--pwfile=password",
                "-A",
                "scram-sha-256",
                "-E",
                "UTF8",
                "--no-locale",
                "-N",
            ]
        )
        port, control = free_port(), [Path(initdb).with_name("pg_ctl"), "-D", "data"]
        run([*control, "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F", "start"])
        try:
            yield f"postgresql://auditor:{PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            run([*control, "-m", "immediate", "stop"])


@contextmanager
def s3():
    """Yields the environment that leads a client to this server, and keeps it from looking for real credentials."""
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", port := free_port(), verbose=False)
    server.start()
    try:
        yield {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
            "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{port}",
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": PASSWORD,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": "127.0.0.1",
        }
    finally:
        server.stop()


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send_header(self, keyword, value):
        if keyword == "Content-Length" and "unsized" in self.path:
            return
        super().send_header(keyword, int(value) + 9 if keyword == "Content-Length" and "broken" in self.path else value)


@contextmanager
def web(folder):
    """Yields the host and port. A query of `unsized` leaves the length out, and `broken` ends the transfer early."""
    with _serving(partial(_Files, directory=folder)) as host:
        yield host


@contextmanager
def answering(answer):
    """Yields the address of a server whose status, headers and body come from `answer(path, method)`."""

    class Handler(_Files):
        def do_GET(self):
            status, headers, body = answer(self.path, self.command)
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

    with _serving(Handler) as host:
        yield f"http://{host}"


@contextmanager
def _serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
