"""`reportgen apply`: add the config lines of the last report to the config."""

import codecs
import os
import sys
from argparse import Namespace
from difflib import unified_diff
from itertools import islice
from pathlib import Path
from typing import Any

from reportgen.checks.advice import merged_lines
from reportgen.cli.options import load_job
from reportgen.cli.terminal import Exit, say
from reportgen.config.data import ALL_COLUMNS
from reportgen.config.editing import with_lines
from reportgen.config.loading import Job, from_text, is_config
from reportgen.config.repeat import NOT_SHOWN
from reportgen.delivery.files import write_atomically
from reportgen.delivery.folders import default_directory
from reportgen.delivery.store import Store
from reportgen.errors import InputError, suggestion
from reportgen.history.lines import FindingLines, RunLines
from reportgen.history.series import Kinship, closest_run
from reportgen.history.snapshot import read_record
from reportgen.progress import Progress
from reportgen.runner import prepare

DIFF_HEADER_LINES = 2


def apply(options: Namespace) -> Exit:
    path = options.sources[0]
    if not is_config(path):
        raise InputError(f"{path} is not a config. Make one with `reportgen init`, run it, and then apply its report.")
    job = load_job(path, options)
    offered = _last_lines(job).findings
    taken = _chosen(offered, options.include, options.skip)
    text = with_lines(job.origin.text, _without_placeholders(merged_lines(taken)), str(path))
    if text == job.origin.text:
        say(f"{path} is unchanged: " + ("it has these lines already." if taken else "there are no lines to apply."))
    else:
        _validate(path, text, job)
        if not options.dry_run:
            _replace(path, text)
        difference = unified_diff(job.origin.text.splitlines(), text.splitlines(), lineterm="", n=0)
        say(*islice(difference, DIFF_HEADER_LINES, None))
        say(f"{path} {'would follow' if options.dry_run else 'now follows'} the advice on {_codes(taken)}.")
    if left := [one for one in offered if one not in taken and one.code not in options.skip]:
        say(f"Left for you to decide: {_codes(left)}. Add --include CODE to take the lines of one.")
    return Exit.OK


def _last_lines(job: Job) -> RunLines:
    store = Store(default_directory(job))
    history = store.history()
    kinship, run = closest_run(job, history)
    if kinship < Kinship.SAME_DATA:
        raise InputError(f"{store.directory} holds no report of this config. Run it first, or check --out.")
    record = next(record for record in history.records if record["run"] == run)
    lines = read_record(RunLines, record.get("lines", {}))
    if lines is None:
        raise InputError(f"The last run in {store.directory} stored no lines to apply. Run the audit again.")
    if lines.target.strip().casefold() != job.config.data.target.strip().casefold():
        raise InputError(f"The last report is about '{lines.target}', not this config's target. Run the audit again.")
    return lines


def _chosen(offered: list[FindingLines], include: list[str], skip: list[str]) -> list[FindingLines]:
    codes = [one.code for one in offered]
    for code in (*include, *skip):
        if code not in codes:
            raise InputError(f"The last report has no lines for '{code}'. {suggestion(code, codes) if codes else ''}")
    return [one for one in offered if (one.is_remedy or one.code in include) and one.code not in skip]


def _without_placeholders(lines: dict[str, Any]) -> dict[str, Any]:
    """A report withholds the values of a hidden column. The config keeps those that it has."""
    data = dict(lines.get("data", {}))
    for key in [key for key, value in data.items() if value == NOT_SHOWN]:
        print(f"warning: the value for `data.{key}` is withheld. Set it by hand.", file=sys.stderr)
        del data[key]
    for column, codes in data.pop("missing", {}).items():
        if column == ALL_COLUMNS:  # the lines only repeat these from the config
            continue
        if NOT_SHOWN in codes:
            print(f"warning: the codes of '{column}' are withheld. Add any new one by hand.", file=sys.stderr)
        if known := [code for code in codes if code != NOT_SHOWN]:
            data.setdefault("missing", {})[column] = known
    return {section: keys for section, keys in (lines | {"data": data}).items() if keys != {}}


def _validate(path: Path, text: str, job: Job) -> None:
    try:
        prepare(from_text(path, text, job.origin.overrides), Progress())
    except InputError as error:
        raise InputError(f"{path} was left as it is, because it would not run with these lines. {error}") from None


def _replace(path: Path, text: str) -> None:
    """Keeps its line endings, byte order mark and permissions, and any link that leads to it."""
    file = path.resolve()
    if not (os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)):
        raise InputError(f"{path} or its folder is read-only, so it was left as it is. --dry-run shows the change.")
    old = file.read_bytes()
    text = text.replace("\n", "\r\n") if b"\r\n" in old else text
    encoding = "utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8"
    write_atomically(file, text.encode(encoding), file.stat().st_mode)


def _codes(findings: list[FindingLines]) -> str:
    return ", ".join(dict.fromkeys(one.code for one in findings))
