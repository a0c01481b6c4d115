"""The ways of writing that a cell has no value."""

_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}

ALWAYS = frozenset({"", "?", "??", "???", "<na>", "\\n", *_SPREADSHEET_ERRORS})
"""Gaps in any column, in lower case."""

AMONG_VALUES = ALWAYS | {"na", "n/a", "n.a.", "n.a", "nan", "nat", "null", "(null)", "none", "nil", "missing"}
AMONG_VALUES |= {"-", "--", "---", "–", "—", ".", ".."}
"""Gaps among numbers, dates and booleans. Among other text they may be real levels: NA is also a region."""

ANSWERS = frozenset({"none", "nil"})
"""Gaps among numbers, but answers in their own right beside yes and no."""

TOOL_WORDS = frozenset({"na", "n/a", "nan", "null"})
"""What R, pandas and databases write for a gap. The rest of the table decides what they mean among text."""


def is_gap(text: str) -> bool:
    """Whether the text would be a gap among numbers."""
    return text.strip().lower() in AMONG_VALUES
