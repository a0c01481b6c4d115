"""What a column's name suggests. A name is evidence, as it is for a reader, and is never enough by itself."""

import re
from functools import cache
from typing import Literal

from reportgen.sources.names import name_words

Meaning = Literal["entity", "record", "place", "kind", "time", "measure"]

_NOUNS: dict[Meaning, str] = {
    # Someone or something that can be observed many times.
    "entity": """patient subject subj person individual participant respondent volunteer donor customer cust client
        user member account employee worker driver student pupil child kid baby mother mom teacher prof professor
        instructor doctor physician speaker writer rater player athlete household hh family litter school hospital
        clinic firm animal rat mouse chick pig cow dog bird tree device machine engine unit vehicle""",
    "record": """row record obs case order job video post tweet message session transaction invoice ticket booking
        claim loan policy application listing sample image file document event game match trip""",
    "place": """zip zipcode postcode postal district county state province region country nation city town village
        municipality commune neighborhood neighbourhood borough suburb ward tract zone location place address street
        store shop branch station site""",
    "kind": """product item sku article model make brand manufacturer type kind category grade species breed variety
        genre title occupation industry sector department treatment diagnosis reason status closure result outcome""",
    "time": """time timestamp date datetime year yr quarter season month mnth week day hour hr minute period wave
        visit occasion round cycle age t""",
    "measure": """price cost income salary wage revenue sales amount balance value budget profit tax population pop
        gdp count total size area weight height length volume distance score rate duration years months days""",
}
_MEANINGS = {noun: meaning for meaning, nouns in _NOUNS.items() for noun in nouns.split()}
_KEY_WORDS = {"id", "uid", "uuid", "guid", "pid", "key", "pk", "identifier", "idx", "ssn"}
_KEY_ENDINGS = {"no", "nr", "num", "number", "code", "ref", "reference", "serial"}
"""These end the names of keys, and also those of counts and categories."""
_KEY_NAMES = {"index", "row", "record", "obs", "case", "unnamed", "sku", "#", "№"}
_DATE_WORDS = {"date", "datetime", "timestamp", "dt", "dob", "datum", "fecha"}
_ENDS_AS_DATE = re.compile(r"up?date|\w*(?:idate|todate)|mandate")
"""Words such as candidate and yeartodate."""
_LABEL_ENDINGS = {*_KEY_WORDS, *_KEY_ENDINGS, "name"}


@cache
def words(name: str) -> tuple[str, ...]:
    """In lower case. A known noun is parted from an ending that is written on to it, as in `jobid`."""
    found = name_words(name)
    for ending in _LABEL_ENDINGS:
        if found and found[-1] not in _MEANINGS and (noun := found[-1].removesuffix(ending)) in _MEANINGS:
            return (*found[:-1], noun, ending)
    return tuple(found)


def meaning(name: str) -> Meaning | None:
    """That of the last noun: `patient_id` is an entity, and `patient_age` is not. A bare `id` names an entity."""
    nouns = [word for word in words(name) if word not in _LABEL_ENDINGS]
    if nouns:
        return _MEANINGS.get(nouns[-1])
    return "entity" if _KEY_WORDS.intersection(words(name)) else None


def mentions_quantity(name: str) -> bool:
    return any(_MEANINGS.get(word) in ("measure", "time") for word in words(name) if len(word) > 1)


def names_a_date(name: str) -> bool:
    """As `OrderDate`, `Bestelldatum` and `created_at` do, while `sales_to_date` and `days_since_date` do not."""
    parts = words(name)
    if "to" in parts or any(_MEANINGS.get(word) == "measure" for word in parts) or not parts:
        return False
    if parts[-1] in ("at", "on"):
        return len(parts) > 1 and parts[-2].endswith("ed")
    is_compound = parts[-1].endswith("datum") or (parts[-1].endswith("date") and not _ENDS_AS_DATE.fullmatch(parts[-1]))
    return is_compound or (bool(_DATE_WORDS.intersection(parts)) and parts[-1] not in _LABEL_ENDINGS)


def names_a_key(name: str) -> bool:
    """As `id`, `customerID`, `jobid` and `order_no` do."""
    parts = words(name)
    if not parts or " ".join(parts) in _KEY_NAMES:
        return bool(parts) or name in _KEY_NAMES
    if parts[-1] in _KEY_ENDINGS:
        return meaning(name) in ("entity", "record")
    return parts[-1] in _KEY_WORDS or (parts[0] in _KEY_WORDS and not mentions_quantity(name))


def ends_like_a_key(name: str) -> bool:
    """As `part_no` does, and `room_num` too."""
    return bool(_KEY_ENDINGS.intersection(words(name)[-1:]))


def ends_in_id(name: str) -> bool:
    """As `distid` does, and `paid` too."""
    return any(word.endswith("id") for word in words(name)[-1:])
