"""A YAML file, a data file or Python arguments, plus overrides, become a Job."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from reportgen.config import repeat, yaml_text
from reportgen.config.email import EmailConfig
from reportgen.config.locations import Url
from reportgen.config.mistakes import explain, shown_key
from reportgen.config.schema import Config
from reportgen.errors import InputError
from reportgen.faults import is_out_of_memory

Settings = dict[str, Any]


@dataclass(frozen=True)
class Origin:
    """Where settings came from, so that a mistake can be pointed at."""

    file: Path | None = None
    text: str = ""
    overrides: Settings = field(default_factory=dict)

    def locate(self, path: yaml_text.KeyPath, message: str) -> str:
        if self.file is None or _holds(self.overrides, path):
            return message[0].upper() + message[1:] if message.startswith("unknown") else message
        return f"{self.file}, line {yaml_text.line_of(self.text, path)}: {message}"

    def describe(self, error: InputError) -> str:
        return (
            self.locate(tuple(int(step) if step.isdigit() else step for step in error.key.split(".")), str(error))
            if error.key
            else str(error)
        )


@dataclass(frozen=True)
class Job:
    """One audit to run."""

    name: str
    config: Config
    command: repeat.RepeatCommand
    origin: Origin
    project: Path
    """What relative paths start from: the config's folder, or else the working directory."""
    model_file: Path | None = None
    """A fitted model to audit. Loading one runs code, so only a flag names it, and never the config."""

    @property
    def config_file(self) -> Path | None:
        return self.origin.file and self.project / self.origin.file.name

    @property
    def directory(self) -> Path:
        return self.config.output.directory or self.project / "reports" / self.name

    def with_model(self, path: Path) -> "Job":
        return replace(self, model_file=path.absolute(), command=replace(self.command, model_file=path))

    def writing_to(self, directory: Path) -> "Job":
        output = self.config.output.model_copy(update={"directory": directory})
        return replace(self, config=self.config.model_copy(update={"output": output}))

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """Give an error about a config key the file and line of that key."""
        try:
            yield
        except InputError as error:
            # A traceback would print the cause, which is another library's error and may quote a cell.
            cause = MemoryError() if is_out_of_memory(error) else None
            raise InputError(self.origin.describe(error), error.key) from cause


def is_config(path: Path | Url) -> bool:
    return isinstance(path, Path) and path.suffix.lower() in (".yaml", ".yml")


def name_of(path: Path | Url) -> str:
    """A folder name for the audit of `path`, without its endings or the wildcards of a pattern."""
    name = path.last_plain_step if isinstance(path, Url) else path.name
    stem = Path(re.sub(r"\.(gz|bz2|xz|zip|zst)$", "", name, flags=re.IGNORECASE)).stem
    return re.sub(r"\[.*?\]|[*?]", "", stem).strip("-_. ") or "audit"


def from_file(path: Path | Url, overrides: Settings) -> Job:
    """The audit that a config describes, or that of a data file."""
    if isinstance(path, Url) or not is_config(path):
        if not _holds(overrides, ("data", "target")):
            raise InputError(f"Say which column of {path} to predict: add --target COLUMN.")
        return _job(path, {"data": {"path": path}}, Origin(overrides=overrides))
    return from_text(path, _read(path), overrides)


def from_text(path: Path, text: str, overrides: Settings) -> Job:
    """The audit that the config at `path` describes, or would if it held this text."""
    settings = yaml_text.parse(text, str(path))
    if not isinstance(settings, dict):
        raise InputError(
            f"{path}, line 1: a config is `key: value` lines, with at least `data.path` and `data.target`."
        )
    return _job(path, settings, Origin(path, text, overrides))


def from_settings(settings: Settings) -> Job:
    """An audit described from Python."""
    return _job(None, {}, Origin(overrides=settings))


def email_alone(path: Path, overrides: Settings) -> EmailConfig | None:
    """The `email` section of a config that cannot be loaded, if that section is sound."""
    try:
        text = _read(path) if is_config(path) else ""
        try:
            settings = yaml_text.parse(text, str(path))
        except InputError:
            settings = yaml_text.parse(yaml_text.section_text(text, "email"), str(path))
        section = merged(settings if isinstance(settings, dict) else {}, overrides).get("email")
        return EmailConfig.model_validate(section, context={"base": path.parent if is_config(path) else Path()})
    except (InputError, ValidationError):
        return None


def parse_assignments(assignments: Sequence[str]) -> Settings:
    """`a.b=1` becomes {"a": {"b": 1}}."""
    settings: Settings = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        shown = shown_key(key.strip().split("."))
        if not (key and equals):
            raise InputError(f"--set takes KEY.PATH=VALUE, such as tuning.calls=0, not '{shown}'.")
        value = yaml_text.parse(text, f"--set {shown}")
        for step in reversed(key.strip().split(".")):
            value = {step: value}
        settings = merged(settings, value)
    return settings


def merged(settings: Settings, overrides: Settings) -> Settings:
    result = deepcopy(settings)
    for key, value in overrides.items():
        both_mappings = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if both_mappings else value
    return result


def _job(source: Path | Url | None, settings: Settings, origin: Origin) -> Job:
    # A section whose lines are all commented out is null in YAML, and means its defaults.
    settings = {key: value for key, value in merged(settings, origin.overrides).items() if value is not None}
    if isinstance(data := settings.get("data"), dict) and data.get("builtin"):
        settings["data"] = {"target": "target", **data}
    project = (origin.file.parent if origin.file else Path()).absolute()
    try:
        config = Config.model_validate(settings, context={"base": project})
    except ValidationError as error:
        raise InputError(origin.locate(*explain(error, settings))) from None
    command = repeat.RepeatCommand(source, origin.overrides)
    return Job(name_of(source) if source else "audit", config, command, origin, project)


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > yaml_text.MAX_CONFIG_BYTES:
            raise InputError(f"{path} is over 1 MB, the limit for a config. Is it a data file?")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read the config {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save the config as UTF-8.") from None


def _holds(settings: Any, path: yaml_text.KeyPath) -> bool:
    for step in path:
        if not isinstance(settings, dict):
            break
        if step not in settings:
            return False
        settings = settings[step]
    return True
