"""Recognising columns of personal data from their values and their names."""

from reportgen.data.personal.mapping import maps_onto
from reportgen.data.personal.recognition import Recognition, recognise

__all__ = ["Recognition", "maps_onto", "recognise"]
