"""A result as report.json."""

import json
from datetime import datetime
from typing import Any

from reportgen.models.intervals import Estimate
from reportgen.report import schema
from reportgen.report.page import Page
from reportgen.report.provenance import provenance
from reportgen.report.result import Result
from reportgen.report.wording import WordedFinding

MAX_PAIRS = 100


def document(page: Page) -> dict[str, Any]:
    """In plain Python types, with null for a number that is not finite."""
    text = json.dumps(_typed(page).model_dump(by_alias=True, warnings=False), default=_as_json)
    return json.loads(text, parse_constant=lambda _: None)


def as_bytes(data: dict[str, Any]) -> bytes:
    return (json.dumps(data, indent=1, ensure_ascii=False) + "\n").encode(errors="replace")


def _as_json(value: Any) -> Any:
    return value.isoformat() if isinstance(value, datetime) else value.tolist()  # else it is NumPy's


def _typed(page: Page) -> schema.Document:
    result, brief = page.result, page.brief()
    data, suite, benchmark = result.data, result.model.suite, result.model.benchmark
    pairs = data.correlation
    return schema.Document(
        title=result.title,
        created=result.snapshot.created,
        verdict=result.verdict,
        summary=brief,
        dataset=_dataset(result),
        set_aside=result.set_aside,
        split=schema.SplitEntry(**vars(data.split), folds_by=data.split.rule, fold_rows=data.sample_rows),
        model=_audited_model(result),
        validation=result.model.validation,
        l1_model=benchmark and benchmark.scores,
        rests_on=result.rests_on,
        drivers=result.model.drivers,
        subgroups=_subgroups(result),
        correlation=pairs and schema.CorrelationEntry(strong_count=pairs.strong_count, strong=pairs.strong[:MAX_PAIRS]),
        tuning=_tuning(result),
        suite=[
            schema.MemberEntry(**dict(one.algorithm), **vars(one), metric=suite.metric, fitting_rows=one.own)
            for one in suite.members
        ]
        if suite
        else [],
        findings=list(map(_finding, page.worded)),
        checks=list(map(page.with_reason, result.checks)),
        changes=_changes(page, brief["news"]),
        damaged_history=result.earlier.damaged,
        faults=result.faults,
        provenance=provenance(result),
    )


def _finding(worded: WordedFinding) -> schema.FindingEntry:
    return schema.FindingEntry(**vars(worded.finding), **worded.as_text(), config=worded.finding.fix)


def _changes(page: Page, news: list[str]) -> schema.ChangesEntry | None:
    if (changes := page.result.changes) is None:
        return None
    before, now = (run.score and Estimate(*run.score) for run in (changes.previous, changes.now))
    return schema.ChangesEntry(
        since=changes.previous.created,
        new=[_finding(one) for one in page.worded if one.finding in changes.new],
        resolved=[dict(flag, message=page.ending(flag, "resolved")) for flag in changes.resolved],
        accepted=[dict(flag, message=page.ending(flag, "accepted")) for flag in changes.accepted],
        since_upgrade=[_finding(one) for one in page.worded if one.finding in changes.since_upgrade],
        withdrawn=[dict(flag, message=page.ending(flag, "withdrawn")) for flag in changes.withdrawn],
        score=schema.ScoreChange(before=before, now=now, moved=changes.score_moved, new_baseline=changes.new_baseline),
        rows=schema.RowChange(before=changes.previous.rows, now=changes.now.rows),
        holdout_redrawn=changes.holdout_redrawn,
        news=news,
    )


def _dataset(result: Result) -> schema.DatasetEntry:
    data = result.data
    strengths = data.shapes.with_target if data.shapes else {}
    return schema.DatasetEntry(
        name=data.source.name,
        rows=data.rows,
        columns=len(data.profile.columns),
        target=data.target,
        task=result.task.name,
        class_counts=data.balance and data.balance.counts,
        positive_class=data.labels[1] if result.task.has_threshold else None,
        sha256=data.source.sha256,
        files=[source for source in (data.source, data.test_source) if source],
        rows_without_target=data.rows_without_target,
        profile=[vars(one) | {"with_target": strengths.get(one.name)} for one in data.profile.columns],
    )


def _subgroups(result: Result) -> list[schema.SubgroupEntry]:
    return [
        schema.SubgroupEntry(**vars(one) | vars(one.level) | {"column": subgroup.column, "level": one.level.name})
        for subgroup in result.model.subgroups or []
        for one in subgroup.levels
    ]


def _tuning(result: Result) -> schema.TuningEntry | None:
    if (tuning := result.l1.tuning) is None:
        return None
    trials = [{**one.settings, "score": one.score, "abandoned": bool(one.abandoned)} for one in tuning.trials]
    return schema.TuningEntry(
        best=tuning.best.settings, metric=tuning.metric, best_score=tuning.best.score, rows=tuning.rows, trials=trials
    )


def _audited_model(result: Result) -> schema.ModelEntry:
    measured, final = result.model, result.l1.final
    model, errors = measured.audited, measured.class_errors
    return schema.ModelEntry(
        **(model.scores if model else {}),
        name=measured.traits.name,
        metric=result.task.main_metric,
        honest=model.scores.get("cv") if model and result.set_aside else None,
        inflated=result.inflated,
        rival=measured.rival,
        calibration=measured.calibration,
        baseline=model and model.baseline,
        threshold=model.threshold if model and result.task.has_threshold else None,
        folds=measured.folds and measured.folds.folds,
        fold_spread=measured.folds and measured.folds.spread,
        confusion=errors and schema.ConfusionEntry(labels=errors.labels, counts=errors.confusion.tolist()),
        mean_probability=measured.calibration if result.task.classes else None,
        settings=final and final.settings,
        epochs_run=final and final.epochs,
        converged=final and final.converged,
        coefficients=final
        and [vars(one.term) | vars(one) | {"level": result.data.level_of(one.term)} for one in final.coefficients],
    )
