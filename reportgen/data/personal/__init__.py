"""Recognising columns of personal data from their values and their names."""

from reportgen.data.personal.formats import Holds
from reportgen.data.personal.mapping import find_originals
from reportgen.data.personal.recognition import Evidence, Recognition, recognise

__all__ = ["Evidence", "Holds", "Recognition", "find_originals", "recognise"]
