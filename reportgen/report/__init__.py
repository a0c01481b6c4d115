"""Figures, HTML, PDF and JSON. Nothing here computes a result."""
