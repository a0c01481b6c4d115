"""The table of columns: which of them are printed, in what order, and which have a picture."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate

from markupsafe import Markup

from reportgen.analyses.data.profile import ColumnProfile, LevelShare
from reportgen.analyses.data.shapes import Shapes
from reportgen.report.figures.columns import column_picture
from reportgen.report.figures.look import CLASS_COLOURS
from reportgen.report.result import Result
from reportgen.report.wording import WordedFinding

USUAL_ROWS, MAX_ROWS = 30, 90
"""About a printed page; and three, if that many columns are flagged."""
STRONGEST = 10
"""This many of the features that go most closely with the target are printed, however many others are flagged."""
SHARED_BYTES, LEAST_BYTES = 1_850_000, 200_000
"""What the table and the report's figures may take of its 2 MB together; and what the table gets in any case."""
ROW_BYTES, FLAG_BYTES = 180, 60
"""About what a row takes without its name and its picture."""
LINE_LETTERS, SHARE_LETTERS = 38, 8
"""What one printed line of levels holds, and what a level's share takes of it."""

Describe = Callable[[ColumnProfile], str]


@dataclass(frozen=True)
class ColumnRow:
    profile: ColumnProfile
    with_target: float | None
    flag: WordedFinding | None
    """The most urgent finding about it."""
    picture: Markup

    @property
    def levels(self) -> list[LevelShare]:
        """The commonest: as many as fit in a line, and two at least."""
        letters = accumulate(len(level.name) + SHARE_LETTERS for level in self.profile.levels)
        return self.profile.levels[: max(sum(total <= LINE_LETTERS for total in letters), 2)]


@dataclass(frozen=True)
class ColumnTable:
    printed: list[ColumnRow]
    """The target, and then the closest to it first."""
    others: list[ColumnRow]
    """For the screen alone, in the order of the file."""
    strongest: list[ColumnRow]
    """The features that go with the target beyond chance."""
    unprinted_flagged: list[str]
    unlisted: int
    lacks_pictures: bool
    class_colours: list[tuple[str, str]]


def column_table(
    result: Result, worded: list[WordedFinding], describe: Describe, figures: Mapping[str, str]
) -> ColumnTable:
    """`describe` words a picture's alt text, and `figures` are the report's images as they stand in the page."""
    data, shapes = result.data, result.data.shapes
    profiles = {one.name: one for one in data.profile.columns}
    flags: dict[str, WordedFinding] = {}
    for one in sorted(worded, key=lambda one: not one.finding.set_aside):
        flags |= {name: one for name in one.finding.columns if name in profiles and name not in flags}
    strengths = shapes.with_target if shapes else {}
    by_strength = sorted(profiles, key=lambda name: -(strengths.get(name) or 0))
    strongest = [name for name in by_strength if profiles[name].role == "feature" and strengths.get(name)][:STRONGEST]
    drivers = [effect.column for effect in result.model.effects.curves] if result.model.effects else []

    needed = dict.fromkeys([data.target, *strongest, *drivers, *data.profile.named("set_aside"), *flags])
    ranked = list(dict.fromkeys([*needed, *by_strength]))
    printed = set(ranked[: min(max(len(needed), USUAL_ROWS), MAX_ROWS)])
    # The room goes to the printed rows' pictures, then to listing every column, and then to the other pictures.
    pictures = _pictures((profiles[name] for name in printed), shapes, describe)
    room = max(SHARED_BYTES - sum(map(len, [*figures.values(), *pictures.values()])), LEAST_BYTES)
    sizes = accumulate(ROW_BYTES + len(name.encode(errors="replace")) + FLAG_BYTES * (name in flags) for name in ranked)
    listed = {name: total for name, total in zip(ranked, sizes, strict=True) if total <= room or name in printed}
    room -= max(listed.values())
    pictures |= _pictures((profiles[name] for name in listed if name not in printed), shapes, describe, room)

    def row(name: str) -> ColumnRow:
        return ColumnRow(profiles[name], strengths.get(name), flags.get(name), pictures.get(name, Markup()))

    classes = shapes.classes if shapes else []
    return ColumnTable(
        printed=[row(name) for name in dict.fromkeys([data.target, *by_strength]) if name in printed],
        others=[row(name) for name in profiles if name in listed and name not in printed],
        strongest=list(map(row, strongest)),
        unprinted_flagged=[name for name in flags if name not in printed],
        unlisted=len(profiles) - len(listed),
        lacks_pictures=len(pictures) < len(listed),
        class_colours=[(data.labels[label], CLASS_COLOURS[place]) for place, label in enumerate(classes)],
    )


def _pictures(
    columns: Iterable[ColumnProfile], shapes: Shapes | None, describe: Describe, room: float = math.inf
) -> dict[str, Markup]:
    """In turn, while they fit in `room` bytes."""
    pictures = {}
    for one in columns:
        picture = column_picture(shapes.by_column[one.name], shapes, describe(one)) if shapes else Markup()
        if (room := room - len(picture)) < 0:
            break
        pictures[one.name] = picture
    return pictures
