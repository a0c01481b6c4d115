"""The results as Markdown tables."""

from collections import Counter
from collections.abc import Iterator

from scipy.stats import binomtest

from benchmarks.scorecard.cases import CLEAN, FAULTS, KINDS, SCALE
from benchmarks.scorecard.judge import Result


def summary(results: list[Result]) -> Iterator[str]:
    faults = [name for name, kind in FAULTS.items() if not kind.note_only]
    notes = [name for name, kind in FAULTS.items() if kind.note_only]
    yield from _detection("Planted fault", faults, results)
    yield from _detection("Planted, `info` by default", notes, results)
    yield from _detection("On 1,000 rows", list(SCALE), results)
    yield from _false_alarms([result for result in results if result.case.kind == CLEAN])


def mistakes(results: list[Result]) -> Iterator[str]:
    """Each miss and false alarm, with what it takes to build its table again."""
    for result in results:
        case = result.case
        if result.alarms if case.kind == CLEAN else not result.found:
            strength = "" if case.kind == CLEAN else f" at {case.strength}"
            yield f"- {case.kind} {case.number}{strength} ({result.shape}): {', '.join(result.alarms) or 'no warning'}"


def _detection(heading: str, names: list[str], results: list[Result]) -> Iterator[str]:
    found = {name: [result.found for result in results if result.case.kind == name] for name in names}
    if not (every := [one for ones in found.values() for one in ones]):
        return
    yield f"| {heading} | Code | Found |\n|---|---|---|"
    for name, ones in found.items():
        if ones:
            yield f"| {name} | `{KINDS[name].code}` | {sum(ones)} of {len(ones)} |"
    yield f"| **all** | | **{_share(sum(every), len(every))}** |\n"


def _false_alarms(clean: list[Result]) -> Iterator[str]:
    if not clean:
        return
    yield "| Warning on a clean table | Tables |\n|---|---|"
    for code, count in Counter(code for result in clean for code in result.alarms).most_common():
        yield f"| `{code}` | {count} |"
    yield f"| **any** | **{_share(sum(bool(result.alarms) for result in clean), len(clean))}** |\n"


def _share(count: int, total: int) -> str:
    share = binomtest(count, total).proportion_ci(method="wilson")
    return f"{count} of {total}, {count / total:.1%} (95% interval {share.low:.1%} to {share.high:.1%})"
