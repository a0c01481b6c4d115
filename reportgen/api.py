"""The Python interface."""

import os
import warnings
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup
from sklearn import get_config
from sklearn.base import BaseEstimator

from reportgen import pipeline, runner
from reportgen.collector import rare_collections
from reportgen.config import loading
from reportgen.config.data import DataConfig
from reportgen.config.locations import GivenFrame, path_or_url
from reportgen.config.schema import Config
from reportgen.delivery.folders import default_directory
from reportgen.delivery.mail import sending
from reportgen.delivery.store import Store
from reportgen.errors import DeliveryError, InputError, suggestion
from reportgen.faults import Fault
from reportgen.history.runs import History, report_names
from reportgen.models.fitted import FittedModel
from reportgen.models.trained import TrainedModel
from reportgen.progress import Progress
from reportgen.report.document import document
from reportgen.report.files import Rendered, render
from reportgen.report.page import Page
from reportgen.report.pdf import open_printer
from reportgen.sources.in_memory import as_frame, holds_values, with_target
from reportgen.workers import open_workers

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class ReportedFinding:
    """One entry of report.json's `findings`."""

    code: str
    severity: str
    columns: list[str]
    facts: dict[str, Any]
    title: str
    message: str
    next_step: str
    config: dict[str, Any]
    cause: str | None


class Report:
    """The result of `audit`. In a notebook it displays as the HTML report."""

    def __init__(self, result: pipeline.Audit) -> None:
        self._audit = result
        self._result = runner.conclude(result, History([], []))
        self._written: tuple[Store, Path] | None = None

    @property
    def verdict(self) -> str:
        """pass, review, fail or incomplete."""
        return self._result.verdict

    @property
    def findings(self) -> list[ReportedFinding]:
        """Most urgent first."""
        return [ReportedFinding(**finding) for finding in self._document["findings"]]

    @property
    def rows(self) -> pd.DataFrame:
        """The rows that the findings are about: what rows.csv holds, without its apostrophes."""
        return self._audit.rows()

    @cached_property
    def model(self) -> Any:
        """The audited model, fitted, which predicts from a frame of your columns. None for a column of scores."""
        measured = self._audit.measured
        if isinstance(measured.audited, FittedModel):
            return measured.audited.supplied.estimator
        if measured.fitted is None or (scores := measured.model.audited) is None or scores.traits.kind == "scores":
            return None
        return TrainedModel(measured.data.experiment, scores.traits, measured.fitted, scores.threshold)

    def to_dict(self) -> dict[str, Any]:
        """What report.json holds."""
        content = document(page := Page(self._result))
        self._note_faults(page.result.faults)
        return content

    def to_html(self) -> str:
        return self._render(["html"]).files["report.html"].decode()

    def write(self, directory: StrPath | None = None, formats: list[str] | None = None) -> list[Path]:
        """Write the report and add it to the directory's history. From then on, it includes what changed there."""
        job = self._audit.job
        formats = formats or list(job.config.output.formats)
        if unknown := set(formats) - {"html", "pdf", "json"}:
            raise InputError(f"Unknown format {min(unknown)!r}. Choose from: html, pdf, json.")
        store = Store(default_directory(job) if directory is None else Path(directory))
        store.check_writable(report_names(formats, job.config.output.rows))
        self._result = runner.conclude(self._audit, store.history())
        vars(self).pop("_document", None)
        rendered = self._render(formats, job.config.output.rows)
        published = store.publish(rendered.files, rendered.record, job.config.output.keep_runs)
        self._written = store, published.run
        for message in rendered.warnings + published.warnings:
            warnings.warn(message, stacklevel=2)
        return published.paths

    def send(self) -> str:
        """Mail the report as `--send` does, and say what happened. It is written first, unless it has been."""
        job = self._audit.job
        with job.locating_errors():
            email = sending.email_of(job)
            sending.check_ready(email)
        if self._written is None:
            sending.check_directory(Store(default_directory(job)), send=True)
            self.write()
        assert self._written is not None
        delivery = sending.mail_run(email, *self._written, send=True)
        if not delivery.ok:
            raise DeliveryError(delivery.message)
        return delivery.message

    def __repr__(self) -> str:
        return f"<Report {self._result.title!r}: {self.verdict}, findings: {len(self._result.findings)}>"

    def _repr_html_(self) -> str:
        # In a frame of its own, so that the report's styles and the notebook's leave each other alone.
        frame = Markup('<iframe title="Audit report" srcdoc="{}" style="width:100%;height:46em;border:0"></iframe>')
        return str(frame.format(self.to_html().replace("<head>", '<head><base href="about:srcdoc">', 1)))

    @cached_property
    def _document(self) -> dict[str, Any]:
        return self.to_dict()

    def _render(self, formats: list[str], with_rows: bool = False) -> Rendered:
        compute = self._audit.job.config.compute
        if formats == ["json"]:
            compute = compute.model_copy(update={"jobs": 1, "dask_scheduler": None})
        with rare_collections(), open_printer(formats) as printer, open_workers(compute) as workers:
            printer.warm_up()
            rows = self._audit.rows if with_rows else None
            rendered = render(self._result, formats, workers, printer, Progress(), rows)
        self._note_faults(rendered.faults)
        return rendered

    def _note_faults(self, faults: list[Fault]) -> None:
        """A part that cannot be drawn or worded makes the report incomplete, here as on its page."""
        self._result = replace(self._result, faults=list(dict.fromkeys(faults)))


def audit(
    data: Any = None,
    target: Any = None,
    *,
    config: StrPath | None = None,
    estimator: Any = None,
    fitted: Any = None,
    jobs: int | None = None,
    progress: bool = False,
    **settings: Any,
) -> Report:
    """Audit a frame of pandas, polars or Arrow, a data file or a URL, or what a YAML `config` describes.

    `target` names a column, or holds the outcomes themselves, as in `audit(X, y)`.

    `settings` are config keys, and override the file: sections such as `tuning={"calls": 0}`, and the keys of the
    `data` section directly, such as `group="patient"`. `estimator` is any scikit-learn model or pipeline, to audit
    beside the L1 model. `fitted` is a model that is already trained, or its file: it is only scored.
    Bad config or data raises `InputError`.
    """
    if holds_values(target):
        data, target = with_target(data, target)
    frame = None if isinstance(data, str | os.PathLike | None) else as_frame(data)
    if not isinstance(test := settings.get("test_path"), str | os.PathLike | None):
        is_pair = isinstance(test, tuple) and len(test) == 2 and target is not None
        test_frame = with_target(test[0], test[1], str(target))[0] if is_pair else as_frame(test)
        settings["test_path"] = GivenFrame(test_frame)
    job = _job(None if frame is not None else data, target, config, jobs, _as_in_yaml(settings), frame is not None)
    if isinstance(fitted, str | os.PathLike):
        job, fitted = job.with_model(Path(fitted)), None
    estimator, fitted = _keeping_output_format(estimator), _keeping_output_format(fitted)
    with rare_collections(), job.locating_errors(), open_workers(job.config.compute) as workers:
        return Report(runner.audit(job, workers, Progress(job.name, quiet=not progress), frame, estimator, fitted))


def _keeping_output_format(estimator: Any) -> Any:
    """An audit runs under scikit-learn's defaults, but a pipeline may rely on the caller's `transform_output`."""
    output = get_config()["transform_output"]
    if output == "default" or not isinstance(estimator, BaseEstimator):
        return estimator
    estimator = deepcopy(estimator)
    for part in estimator.get_params().values():
        if isinstance(part, BaseEstimator) and hasattr(part, "transform") and hasattr(part, "set_output"):
            part.set_output(transform=output)
    return estimator


def _as_in_yaml(value: Any) -> Any:
    """The config is strict, but in Python a tuple or a frame's columns are as good as a list."""
    if isinstance(value, dict):
        return {_as_in_yaml(key): _as_in_yaml(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | set | np.ndarray | pd.Index | pd.Series):
        return list(map(_as_in_yaml, sorted(value, key=str) if isinstance(value, set) else value))
    return value.item() if isinstance(value, np.generic) else value


def _job(
    path: Any, target: Any, config: StrPath | None, jobs: int | None, settings: dict[str, Any], has_frame: bool
) -> loading.Job:
    path = None if path is None else path_or_url(path)
    if path is not None and config is None and loading.is_config(path):
        path, config = None, path
    for key in settings.keys() - Config.model_fields.keys() - DataConfig.model_fields.keys():
        raise InputError(
            f"Unknown setting '{key}'. {suggestion(key, [*Config.model_fields, *DataConfig.model_fields], 40)}"
        )
    overrides = {key: value for key, value in settings.items() if key in Config.model_fields}
    data = {key: value for key, value in settings.items() if key not in overrides}
    if target is not None:
        data["target"] = str(target)
    if jobs is not None:
        overrides = loading.merged(overrides, {"compute": {"jobs": jobs}})
    if config is not None:
        if path is not None or has_frame:
            data |= {"path": path.absolute() if isinstance(path, Path) else path, "sql": None, "builtin": None}
        return loading.from_file(Path(config), overrides | ({"data": data} if data else {}))
    if "target" not in data and "builtin" not in data:
        raise InputError("Say which column to predict: audit(data, target=COLUMN).")
    overrides["data"] = data
    return loading.from_settings(overrides) if path is None else loading.from_file(path, overrides)
