"""Cells become columns of numbers, dates, categories, text or identifiers."""
