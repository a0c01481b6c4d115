"""Command-line flags as config overrides."""

from argparse import Namespace
from pathlib import Path

from reportgen.config.loading import Job, Settings, from_file, merged, parse_assignments


def load_job(source: Path, options: Namespace) -> Job:
    flags: list[tuple[object, Settings]] = [
        (options.target, {"data": {"target": options.target}}),
        (options.out, {"output": {"directory": options.out and options.out.absolute()}}),
        (options.format, {"output": {"formats": [name.strip().lower() for name in (options.format or "").split(",")]}}),
        (options.fail_on, {"fail_on": options.fail_on}),
        (options.jobs, {"compute": {"jobs": options.jobs}}),
    ]
    overrides = parse_assignments(options.set)
    for given, settings in flags:
        if given is not None:
            overrides = merged(overrides, settings)
    job = from_file(source, overrides)
    return job.with_model(options.model) if options.model else job
