"""Checks of the audited model, on its out-of-fold predictions."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from reportgen.analyses.measurements import Measurements, needed
from reportgen.analyses.model import segments
from reportgen.analyses.model.folds import Spread, unevenness
from reportgen.analyses.model.rival import Rival
from reportgen.checks.declaration import Harm, Need, check
from reportgen.checks.finding import Facts, Finding, warn_if
from reportgen.errors import NotAssessed
from reportgen.models.intervals import Estimate
from reportgen.models.metrics import difference
from reportgen.models.tasks import PerTask

MIN_ROWS = 50
SIGNAL_Z, LEAST_SIGNAL = 2.3, PerTask(classes=0.06, numbers=0.01)
"""Noise reaches this many standard errors in one table of a hundred. Less of the way to perfection is of no use."""
WORSE_Z, WORSE_MARGIN = 3, 0.05
"""Clearly worse than guessing is by this many standard errors, and by this much AUC or R²."""
RIVAL_MARGINS, LEAST_RIVAL_SIGNAL = 1.7, 0.08
"""The best of several algorithms beats chance by luck more easily, so it needs this many half intervals."""
MAX_TRAIN_VALIDATION_GAP = PerTask(classes=3, numbers=4.5)
SURE_TRAIN_VALIDATION_GAP = PerTask(classes=2.5, numbers=3.75)
"""Times `score_gap`: how far the training score lies above the held-out one, and above the end of its interval."""
OVERFIT_ERROR_RATIO = PerTask(classes=3.0, numbers=2.0)
"""Any model does somewhat better on its own rows. One that overfits errs this many times less there."""
TUNED_RATIO_FACTOR = 1.5
"""A tuned penalty has already made the best of the rows, so the ratio has to be larger to need action."""
MISSED_BY_SETTINGS, MISSED_BY_FORM, CERTAIN_GAIN = 1 / 3, 2 / 3, 0.05
"""The share of a rival's gain over guessing that the model misses, where config can mend that and where it cannot."""
UNSTABLE_SPREAD = 2
"""Times `score_gap`."""
BROKEN_FIT = ("no-signal", "not-converged", "disguised-missing")


class NoSignal(Facts):
    metric: str
    score: Estimate
    chance: float
    rival: Rival | None
    rival_above_chance: bool = False
    """Whether its interval is, which is too little for the best of several algorithms."""
    on_test: Estimate | None = None
    """The test score, where the model learns the training rows and is clearly worse than guessing on the test rows."""
    guess_on_test: float | None = None
    why: Literal["inverted", "scale"] | None = None
    """Where a finished model does follow the outcome, and still does worse than guessing."""


def _beside_guessing(measured: Measurements) -> NoSignal:
    task, score, rival = measured.data.task, _held_out_score(measured), measured.model.rival_by_check_metric
    above = rival is not None and rival.score.low > task.chance
    return NoSignal(metric=task.check_metric, score=score, chance=task.chance, rival=rival, rival_above_chance=above)


def _no_signal_as_given(measured: Measurements) -> Iterator[Finding[NoSignal]]:
    """That one of our models could learn the outcome does not help this one."""
    task, dataset, facts = measured.data.task, measured.data.dataset, _beside_guessing(measured)
    if task.signal(needed(measured.model.audited).judged) < -SIGNAL_Z:
        config = measured.data.config.model
        can_turn = task.has_threshold and isinstance(config.scores, str) and not dataset.target.personal
        fix = {"data": {"positive_class": task.labels[0]}} if can_turn else {}
        yield Finding("critical", facts.model_copy(update={"why": "inverted"}), fix=fix)
    elif not _learns(measured):
        wrong_scale = follows_outcome(measured) and facts.score.value < task.chance
        yield Finding("critical", facts.model_copy(update={"why": "scale" if wrong_scale else None}))


@check("no-signal", "model", harm=Harm.BROKEN_DATA, without_fitting=_no_signal_as_given)
def no_signal(measured: Measurements) -> Iterator[Finding[NoSignal]]:
    task, facts = measured.data.task, _beside_guessing(measured)
    if not (_learns(measured) or _rival_learns(measured)):
        yield Finding("warning" if _only_lacks_independent_rows(measured) else "critical", facts)
    elif (test := needed(measured.model.audited).test) is not None:
        gain = difference(task.check_metric, test, task.guess(measured.data.dataset.train, test.rows))
        if gain and -gain.value > max(WORSE_Z * gain.error, WORSE_MARGIN):
            on_test = needed(measured.model.audited).scores["test"][task.check_metric]
            yield Finding(
                "critical", facts.model_copy(update={"on_test": on_test, "guess_on_test": on_test.value - gain.value})
            )


class Overfitting(Facts):
    metric: str
    train: float
    cv: float
    by_heart: bool
    trails: bool | None
    """Whether it falls behind the L1 model; None if it is that model."""


@check("overfitting", "model", harm=Harm.WEAK_FIT, needs=(Need.FITTING,))
def overfitting(measured: Measurements) -> Iterator[Finding[Overfitting]]:
    task, gap, held = measured.data.task, measured.data.limits.score_gap, _held_out_score(measured)
    own = needed(measured.model.audited).scores["train"][task.check_metric].value
    if (
        own - held.value < MAX_TRAIN_VALIDATION_GAP[task] * gap
        or own - held.high < SURE_TRAIN_VALIDATION_GAP[task] * gap
    ):
        return
    fix, benchmark = measured.audited.default_settings(), measured.model.benchmark
    by_heart = 1 - held.value >= OVERFIT_ERROR_RATIO[task] * (1 if fix or benchmark else TUNED_RATIO_FACTOR) * (1 - own)
    # A forest fits its own rows perfectly by design. That does harm only if it then trails a plain linear model.
    trails = held.value < benchmark.scores["cv"][task.check_metric].low if benchmark else None
    facts = Overfitting(metric=task.check_metric, train=own, cv=held.value, by_heart=by_heart, trails=trails)
    yield Finding(warn_if(by_heart and facts.trails is not False), facts, fix=fix)


class Underfitting(Facts):
    metric: str
    rival: Rival
    learns: bool
    tunable: bool
    """Whether the default fitting might close the gap."""


@check(
    "underfitting",
    "suite",
    harm=Harm.WEAK_FIT,
    explained_by=("no-signal", "not-converged", "disguised-missing", "outliers", "target-leak", "group-leak"),
    needs=(Need.FEATURES,),
)
def underfitting(measured: Measurements) -> Iterator[Finding[Underfitting]]:
    task, rival, learns = measured.data.task, measured.model.rival_by_check_metric, _learns(measured)
    if rival is None:
        raise NotAssessed("no_comparison")
    outdone = rival.clearly_better and rival.gain.value >= measured.data.limits.score_gap
    if not _rival_learns(measured) or (learns and not outdone):
        return
    fix = measured.audited.default_settings() if rival.algorithm == "linear" or not learns else {}
    # A linear model misses something in most tables, which is a note. Nearer to guessing than to the rival is a fault.
    missed = 1 - max(task.above_chance(rival.audited), 0) / task.above_chance(rival.score.value)
    matters = missed >= (MISSED_BY_SETTINGS if fix else MISSED_BY_FORM) and rival.gain.low >= CERTAIN_GAIN
    facts = Underfitting(metric=task.check_metric, rival=rival, learns=learns, tunable=bool(fix))
    if not fix and measured.model.traits.kind in ("l1", "suite"):
        fix = {"model": {"algorithm": rival.algorithm} | ({"params": {}} if measured.data.config.model.params else {})}
    yield Finding(warn_if(matters or not learns), facts, fix=fix, fix_is_choice=not facts.tunable)


class UnstableFolds(Facts):
    metric: str
    spread: Spread
    rule: str
    unshuffled: bool


@check("unstable-folds", "folds", explained_by=(*BROKEN_FIT, "outliers", "underfitting"), needs=(Need.FITTING,))
def unstable_folds(measured: Measurements) -> Iterator[Finding[UnstableFolds]]:
    data, model = measured.data, needed(measured.model.audited)
    spread, rule = needed(measured.model.folds).spread.get(data.task.check_metric), data.dataset.split.rule
    if spread is None or len(model.judged.rows) < MIN_ROWS:
        raise NotAssessed("too_few_rows")
    if (
        spread.std >= UNSTABLE_SPREAD * data.limits.score_gap
        and unevenness(model, data.task) < data.limits.significance
    ):
        ordered = not data.config.cross_validation.shuffle and rule not in ("time", "blocks") and not data.series
        facts = UnstableFolds(metric=data.task.check_metric, spread=spread, rule=rule, unshuffled=ordered)
        yield Finding("warning", facts, fix={"cross_validation": {"shuffle": True}} if ordered else {})


class WeakSegment(Facts):
    where: segments.Where
    kind: str
    level: str | None = None
    low: float | None = None
    high: float | None = None
    is_rounded: bool = False
    rows: int
    share: float
    error_inside: float
    error_outside: float
    ratio: float
    searched: int
    still_useful: bool
    """Whether the model keeps much of its gain over guessing there."""
    one_of_many: bool


@check(
    "weak-segment",
    explained_by=("no-signal", "not-converged", "target-leak", "group-leak", "seen-rows"),
    explained_in_column_by=("disguised-missing", "outliers"),
    needs=(Need.FEATURES,),
)
def weak_segment(measured: Measurements) -> Iterator[Finding[WeakSegment]]:
    data, model = measured.data, needed(measured.model.audited)
    if data.task.classes and not model.traits.has_probabilities:
        raise NotAssessed("no_probabilities")
    candidates = segments.weakest_segments(data.dataset, data.task, model.judged)
    searched, muted = sum(one.searched for one in candidates), data.muted("weak-segment")
    weak = [one for one in candidates if one.z > 0 and one.p_value * searched < data.limits.significance]
    if worst := max(weak, key=lambda one: (one.column.name not in muted, one.z), default=None):
        useful = segments.copes(data.task, worst.predictions, worst.inside)
        # Every real table has harder rows. That is a fault of a user's model, but of ours only if it is lost there.
        harmless = useful and model.traits.kind == "l1"
        is_line = model.traits.is_linear and not harmless
        facts = WeakSegment(
            **segments.bounds_of(worst, data.privacy),
            kind=worst.column.kind,
            rows=worst.inside.sum(),
            share=worst.inside.mean(),
            error_inside=worst.error_inside,
            error_outside=worst.error_outside,
            ratio=worst.ratio,
            searched=searched,
            still_useful=useful,
            one_of_many=is_line and segments.is_where_a_line_fits_worst(data.experiment, worst),
        )
        yield Finding(warn_if(not (harmless or facts.one_of_many)), facts, (worst.column.name,))


def _held_out_score(measured: Measurements) -> Estimate:
    model = needed(measured.model.audited)
    if (score := model.scores[model.judged_side].get(measured.data.task.check_metric)) is None:
        raise NotAssessed("too_few_rows")
    return score


def _learns(measured: Measurements) -> bool:
    task = measured.data.task
    useful = task.above_chance(_held_out_score(measured).value) >= LEAST_SIGNAL[task]
    return useful and follows_outcome(measured)


def _only_lacks_independent_rows(measured: Measurements) -> bool:
    """Few groups or a few heavy rows can leave a good score unproven. That does not show that nothing is learned."""
    data, held = measured.data, needed(measured.model.audited).judged
    useful = data.task.above_chance(_held_out_score(measured).value) >= LEAST_SIGNAL[data.task]
    singly = replace(held, rows=replace(held.rows.unweighted(), unit=held.rows.index))
    is_reduced = data.dataset.split.rule == "group" or held.rows.is_weighted
    return is_reduced and useful and data.task.signal(singly) > SIGNAL_Z


def follows_outcome(measured: Measurements) -> bool:
    return measured.data.task.signal(needed(measured.model.audited).judged) > SIGNAL_Z


def _rival_learns(measured: Measurements) -> bool:
    if (rival := measured.model.rival_by_check_metric) is None:
        return False
    score, task = rival.score, measured.data.task
    useful = task.above_chance(score.value) >= LEAST_RIVAL_SIGNAL
    return useful and score.value - task.chance > RIVAL_MARGINS * (score.value - score.low)
