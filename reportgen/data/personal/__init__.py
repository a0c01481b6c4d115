"""Recognising columns of personal data from their values and their names."""

from reportgen.data.personal.formats import Holds
from reportgen.data.personal.mapping import maps_onto
from reportgen.data.personal.recognition import Evidence, Recognition, recognise

__all__ = ["Evidence", "Holds", "Recognition", "maps_onto", "recognise"]
