"""The command line. Heavy imports wait until a command needs them."""

import atexit
import gc
import os
import signal
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from reportgen.cli.terminal import Exit, Terminated, diagnose
from reportgen.collector import RARELY
from reportgen.faults import libraries_silenced

EPILOG = """examples:
  reportgen run customers.csv --target churned
  reportgen init customers.csv --target churned
  reportgen apply customers.yaml
  reportgen run customers.yaml --send --fail-on critical

exit codes:
  0  the report was written     1  and a finding reached --fail-on
  2  bad config, data or set-up 3  a fault of reportgen; the report is marked incomplete
  4  the report was written, but its email did not reach everyone"""


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in ("stdout", "stderr"):
        if getattr(sys, stream) is None:  # a scheduler may start the command with these closed
            setattr(sys, stream, Path(os.devnull).open("w"))  # noqa: SIM115
    options = _parser().parse_args(arguments)
    # Work is shared out among processes, so the numerical libraries need not start threads of their own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(*RARELY)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, _terminate)
    try:
        module, function = options.handler.split(".")
        with libraries_silenced():
            return getattr(import_module(f"reportgen.cli.{module}"), function)(options)
    except KeyboardInterrupt:
        print("Stopped. Earlier reports are as they were.", file=sys.stderr)
        return Exit.INTERRUPTED
    except Exception as error:
        code, problem = diagnose(error)
        print(f"error: {problem}", file=sys.stderr)
        return code


def _terminate(*_: object) -> None:
    # `timeout` sends the signal twice, and the second must not cut off the notice to the operator.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise Terminated


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "reportgen",
        description="Turn a table into a report that says whether a model trained on it can be trusted.",
        epilog=EPILOG,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--version", action="store_const", dest="handler", const="setup.version", help="show the version"
    )
    parser.set_defaults(handler="setup.usage", usage=parser.format_help)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(
        name: str, handler: str, summary: str, source: str | None = "CONFIG", many: bool = False
    ) -> ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        sub.set_defaults(handler=handler, target=None, out=None, format=None, fail_on=None, jobs=None, model=None)
        if source:
            sub.add_argument("sources", nargs="+" if many else 1, type=_source, metavar=source)
            sub.add_argument(
                "--set", action="append", default=[], metavar="KEY.PATH=VALUE", help="override a config key"
            )
        return sub

    run = command("run", "run.run", "audit one or more configs or data files", "CONFIG_OR_DATA", many=True)
    init = command("init", "setup.init", "write a commented config with what was inferred", "DATA")
    validate = command("validate", "setup.validate", "check config, data and PDF support; fit nothing", many=True)
    apply = command("apply", "apply.apply", "add the last report's lines to a config, and keep its comments")
    resend = command("resend", "email.resend", "email a stored run again")
    command("test-email", "email.test", "send a test message with a config's mail settings")
    schema = command("schema", "setup.schema", "print the JSON Schema of the config or of report.json", source=None)
    schema.add_argument("of", nargs="?", choices=("config", "report"), default="config", help="default: config")

    for sub in (run, init, validate):
        sub.add_argument("--target", metavar="COLUMN", help="the column to predict")
    for sub in (run, validate):
        about = "audit this fitted model, saved with joblib or pickle; loading it runs its code"
        sub.add_argument("--model", type=Path, metavar="FILE", help=about)
    for sub in (run, apply, resend):
        sub.add_argument("--out", type=Path, metavar="DIR", help="the output directory (default: reports/NAME)")
    init.add_argument("--out", dest="file", type=Path, metavar="FILE", help="where to write (default: NAME.yaml here)")
    for flag, meaning in (("--include", "also take"), ("--skip", "leave out")):
        apply.add_argument(flag, action="append", default=[], metavar="CODE", help=f"{meaning} this finding's lines")
    apply.add_argument("--dry-run", action="store_true", help="show the change, and write nothing")
    resend.add_argument("--run", metavar="NAME", help="a folder under runs/ (default: the latest)")
    run.add_argument("--format", metavar="html,pdf,json", help="the files to write")
    run.add_argument("--fail-on", choices=("never", "warning", "critical"), help="exit with 1 from this severity on")
    run.add_argument("--send", action="store_true", help="send the email instead of writing a preview")
    run.add_argument("--jobs", type=int, metavar="N", help="worker processes (default: one a core)")
    run.add_argument("--quiet", action="store_true", help="show no progress")
    return parser


def _source(text: str) -> object:
    from reportgen.config.locations import path_or_url

    return path_or_url(text)
