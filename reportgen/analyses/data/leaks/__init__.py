"""Columns that give the target away. Each form of proof has a file, and `search` weighs what they find."""

from reportgen.analyses.data.leaks.leak import Leak, leaked
from reportgen.analyses.data.leaks.search import find_leaks

__all__ = ["Leak", "find_leaks", "leaked"]
