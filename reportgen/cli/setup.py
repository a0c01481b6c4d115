"""The commands that fit nothing: init, validate and schema."""

import json
import os
import sys
from argparse import Namespace
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.cli.options import load_job
from reportgen.cli.terminal import Exit, say
from reportgen.config.loading import Job, is_config
from reportgen.config.locations import Url
from reportgen.config.schema import json_schema
from reportgen.config.yaml_text import dump_settings, inline
from reportgen.errors import InputError
from reportgen.progress import Progress

if TYPE_CHECKING:
    from reportgen.models.experiment import Experiment


def init(options: Namespace) -> Exit:
    source = options.sources[0]
    if is_config(source):
        raise InputError(f"{source} is a config already. Give `init` the data file.")
    job = load_job(source, options)
    path = options.file or Path(f"{job.name}.yaml")
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} exists, and was left as it is. Remove it, or choose another name with --out.")
    with job.locating_errors():
        text = _starter_config(job, _prepared(job), path.absolute().parent)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place with --out.") from None
    say(path)
    return Exit.OK


def validate(options: Namespace) -> Exit:
    return max(_validate(source, options) for source in options.sources)


def schema(options: Namespace) -> Exit:
    from reportgen.checks.catalogue import CHECKS
    from reportgen.report.schema import report_schema

    described = report_schema() if options.of == "report" else json_schema(list(CHECKS))
    say(*json.dumps(described, indent=1).splitlines())
    return Exit.OK


def version(options: Namespace) -> Exit:
    say(f"reportgen {metadata.version('reportgen')}")
    return Exit.OK


def usage(options: Namespace) -> Exit:
    print(options.usage(), file=sys.stderr)
    return Exit.BAD_INPUT


def _validate(source: Path, options: Namespace) -> Exit:
    try:
        job = load_job(source, options)
        with job.locating_errors():
            experiment = _checked(job)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return Exit.BAD_INPUT
    dataset = experiment.dataset
    before = f"{len(dataset.train):,} {dataset.first_side} and " if dataset.split.is_divided else ""
    say(
        f"{source}: valid. A {experiment.task.name} target, {len(dataset.features):,} of {len(dataset.columns):,} "
        f"columns as features, {before}{len(dataset.test):,} test rows."
    )
    return Exit.OK


def _checked(job: Job) -> "Experiment":
    from reportgen.delivery.folders import default_directory
    from reportgen.delivery.mail.sending import check_ready
    from reportgen.delivery.store import Store
    from reportgen.history.runs import report_names
    from reportgen.report.pdf import require_pdf_support

    config = job.config
    if "pdf" in config.output.formats:
        require_pdf_support()
    Store(default_directory(job)).check_writable(report_names(config.output.formats))
    experiment = _prepared(job)
    if config.email:
        try:
            check_ready(config.email)
        except InputError as error:  # the password is often set only where the nightly job runs
            print(f"warning: --send would fail here. {error}", file=sys.stderr)
    return experiment


def _prepared(job: Job) -> "Experiment":
    from reportgen.runner import prepare

    return prepare(job, Progress()).experiment


def _starter_config(job: Job, experiment: "Experiment", folder: Path) -> str:
    from reportgen.report.wording import environment

    given = job.config.model_dump(mode="json", exclude_unset=True, by_alias=True)
    data = given.pop("data")
    for key in data.keys() & {"path", "test_path"}:
        if isinstance(location := getattr(job.config.data, key), Path):
            data[key] = Path(os.path.relpath(data[key], folder)).as_posix()
        elif isinstance(location, Url):
            data[key] = location.without_login_or_query
    dataset = experiment.dataset
    template = environment().get_template("starter_config.yaml.j2")
    return (
        template.render(
            yaml=inline,
            name=job.name,
            data=data,
            others=dump_settings(given),
            given=given,
            task=experiment.task.name,
            labels=() if dataset.target.personal else dataset.target.labels,
            rows=len(dataset),
            kinds={name: column.kind for name, column in dataset.columns.items() if name != dataset.target.name},
        ).strip()
        + "\n"
    )
