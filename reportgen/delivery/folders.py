"""Choosing an output directory where the user has named none for this audit alone."""

from collections.abc import Collection
from itertools import count
from pathlib import Path
from urllib.parse import unquote

from reportgen.config.loading import Job, name_of
from reportgen.config.locations import Url
from reportgen.config.private_text import holds_token
from reportgen.delivery.store import Store
from reportgen.history.series import Kinship, closest_run


def default_directory(job: Job, taken: Collection[Path] = ()) -> Path:
    """A config's directory follows from its path. A data file's follows from its name alone, which others may share."""
    named = job.config.output.directory or not (job.config_file or job.config.data.path or job.config.data.sql)
    if named or (job.config_file and job.directory not in taken):
        return job.directory
    return own_directory(job, job.directory, taken)


def own_directory(job: Job, first: Path, taken: Collection[Path] = ()) -> Path:
    """Of `first`, `first-2` and so on, the one that holds this job's runs, or else the first that holds none."""
    first = _named_after_link(job, first)
    in_use = {str(path).casefold() for path in taken}  # some file systems ignore case
    kinships: dict[Path, Kinship] = {}
    empty = []
    for number in count(1):
        directory = first if number == 1 else first.with_name(f"{first.name}-{number}")
        if str(directory).casefold() in in_use:
            continue
        history = Store(directory).history()
        if history.records:
            kinships[directory] = closest_run(job, history)[0]
        else:
            empty.append(directory)
        if not directory.exists():
            break
    return max(kinships, key=kinships.__getitem__) if any(kinships.values()) else empty[0]


def _named_after_link(job: Job, first: Path) -> Path:
    """A folder that holds a link's runs is kept, even if its name is too unlike a word to be chosen for a new one."""
    link = job.config.data.path
    steps = map(unquote, link.steps) if isinstance(link, Url) and not job.config_file else ()
    folders = (first.with_name(name_of(Path(step))) for step in steps if not holds_token(step))
    return next((one for one in folders if closest_run(job, Store(one).history())[0] >= Kinship.SAME_DATA), first)
