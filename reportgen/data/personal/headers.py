"""What a column's name says that it holds."""

from dataclasses import dataclass
from typing import Self

from reportgen.data.personal.words import vocabulary
from reportgen.sources.names import name_words

LONGEST_PHRASE = 3
"""In words, as in "social security number". The lists spell a phrase without its spaces."""


@dataclass(frozen=True)
class Header:
    words: list[str]

    @classmethod
    def of(cls, name: str) -> Self:
        return cls(name_words(name))

    def mentions(self, title: str) -> bool:
        """Whether a word or a phrase of that list stands anywhere in the name."""
        return any(_ends_in(self.words[: end + 1], title) for end in range(len(self.words)))

    def is_about(self, title: str) -> bool:
        """Whether the name ends in one, qualifiers aside: `phone_work` is about a phone, and `phone_brand` is not."""
        words = list(self.words)
        while words and not _ends_in(words, title):
            last = words.pop()
            if not any(last in vocabulary(kind) for kind in ("qualifier", "number", "person")):
                return False
        return bool(words)

    @property
    def is_numbered(self) -> bool:
        """As `account_no` and `id_patient` are. `n_staff` and `number_of_people` are counts."""
        is_a_count = len(self.words) > 1 and self.words[0] in vocabulary("count of")
        return self.mentions("number") and not is_a_count

    @property
    def names_people(self) -> bool:
        """As `surname` and `patient_name` do. A bare `name` may be that of a car."""
        if self.is_about("personal name"):
            return True
        joined = "".join(self.words)
        if any(joined.removesuffix(word) in vocabulary("person") for word in vocabulary("name") if word in joined):
            return True
        return self.is_about("name") and self.mentions("person") and not self.mentions("thing")


def _ends_in(words: list[str], title: str) -> bool:
    return any("".join(words[-length:]) in vocabulary(title) for length in range(1, LONGEST_PHRASE + 1))
