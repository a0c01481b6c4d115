"""Measurements of the table itself."""
