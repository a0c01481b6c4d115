"""report.json."""

import json
import math
from dataclasses import fields, is_dataclass
from datetime import datetime
from typing import Any

import numpy as np
from pydantic import BaseModel

from reportgen.analyses.model.scores import Assessment
from reportgen.models.metrics import Estimate
from reportgen.report.content import Content
from reportgen.report.page import Page
from reportgen.report.provenance import provenance
from reportgen.report.wording import WordedFinding

FORMAT_VERSION = 1


def document(page: Page) -> dict[str, Any]:
    content = page.content
    data, evidence = content.data, content.evidence
    tuning, suite, correlation = evidence.tuning, evidence.suite, data.correlation
    brief = page.brief()
    return _plain(
        {
            "format_version": FORMAT_VERSION,
            "title": content.title,
            "created": content.snapshot.created,
            "verdict": content.verdict,
            "summary": {key: brief[key] for key in ("verdict_sentence", "about", "scores", "caveat", "in_counts")},
            "dataset": _dataset(content),
            "split": {name: getattr(data.split, name) for name in ("method", "train_rows", "test_rows")}
            | {"folds_by": data.split.rule, "fold_rows": data.sample_rows},
            "model": _audited_model(content),
            "l1_model": _scores(evidence.l1) if evidence.audited is not evidence.l1 else None,
            "drivers": evidence.drivers,
            "correlation": correlation
            and {"strong_count": correlation.strong_count, "strong": correlation.strong[:100]},
            "tuning": tuning
            and {
                "best": tuning.best.settings,
                "metric": tuning.metric,
                "best_score": tuning.best.score,
                "rows": tuning.rows,
                "trials": [{**one.settings, "score": one.score, "abandoned": one.abandoned} for one in tuning.trials],
            },
            "suite": [
                {"name": one.algorithm.name, "params": one.algorithm.params, "metric": suite.metric}
                | {"fitting_rows": one.own, "train": one.train, "test": one.test}
                for one in suite.members
            ]
            if suite
            else [],
            "findings": list(map(_finding, page.told)),
            "checks": [
                {"code": one.code, "status": one.status}
                | {"reason": page.reason(one.reason or "") if one.status == "not_assessed" else one.reason}
                for one in content.checks
            ],
            "changes": _changes(page, brief["news"]),
            "damaged_history": content.earlier.damaged,
            "faults": content.faults,
            "provenance": provenance(content),
        }
    )


def as_bytes(data: dict[str, Any]) -> bytes:
    return (json.dumps(data, indent=1, ensure_ascii=False, allow_nan=False) + "\n").encode(errors="replace")


def _finding(told: WordedFinding) -> dict[str, Any]:
    own = {name: getattr(told.finding, name) for name in ("code", "severity", "columns", "facts")}
    return own | told.as_text() | {"config": told.finding.fix, "cause": told.finding.cause}


def _changes(page: Page, news: list[str]) -> dict[str, Any] | None:
    if (changes := page.content.changes) is None:
        return None
    before, now = (run.score and Estimate(*run.score) for run in (changes.previous, changes.now))
    resolved, accepted = (
        [flag.model_dump() | {"facts": {}, "message": page.ending(flag, how), "next_step": ""} for flag in flags]
        for how, flags in (("resolved", changes.resolved), ("accepted", changes.accepted))
    )
    return {
        "since": changes.previous.created,
        "new": [_finding(one) for one in page.told if one.finding in changes.new],
        "resolved": resolved,
        "accepted": accepted,
        "score": {"before": before, "now": now, "moved": changes.score_moved},
        "rows": {"before": changes.previous.rows, "now": changes.now.rows},
        "holdout_redrawn": changes.holdout_redrawn,
        "news": news,
    }


def _dataset(content: Content) -> dict[str, Any]:
    data = content.data
    return {
        "name": data.source.name,
        "rows": data.rows,
        "columns": len(data.profile.columns),
        "target": data.target,
        "task": content.task.name,
        "class_counts": data.balance.counts if data.balance else None,
        "positive_class": data.labels[1] if content.task.name == "binary" else None,
        "sha256": data.source.sha256,
        "files": [source for source in (data.source, data.test_source) if source],
        "rows_without_target": data.rows_without_target,
        "profile": [
            {name: getattr(column, name) for name in ("name", "kind", "role", "missing", "distinct")}
            for column in data.profile.columns
        ],
    }


def _scores(model: Assessment | None) -> dict[str, Any]:
    return {side: model.scores.get(side) if model else None for side in ("train", "cv", "test")}


def _audited_model(content: Content) -> dict[str, Any]:
    evidence = content.evidence
    model, final, calibration, errors = evidence.audited, evidence.final, evidence.calibration, evidence.class_errors
    names = content.data.level_names
    return _scores(model) | {
        "name": (model and model.name) or "l1",
        "metric": content.task.lead,
        "honest": content.honest and content.honest.scores,
        "baseline": model and model.baseline,
        "threshold": model.threshold if model and content.task.name == "binary" else None,
        "folds": evidence.folds and evidence.folds.folds,
        "fold_spread": evidence.folds and evidence.folds.spread,
        "confusion": errors and {"labels": errors.labels, "counts": errors.confusion},
        "mean_probability": calibration
        and {"true_positives": calibration.confidence, "those_found": calibration.confidence_when_right},
        "settings": final and final.settings,
        "epochs_run": final and final.fits.epochs,
        "converged": final and final.fits.converged,
        "coefficients": final
        and [
            {"column": one.term.column, "kind": one.term.kind, "level": names[one.term.column].get(one.term.level)}
            | {"class": one.label, "value": one.value}
            for one in final.coefficients
        ],
    }


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    elif isinstance(value, BaseModel):
        value = value.model_dump()
    elif is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value.isoformat() if isinstance(value, datetime) else value
