"""Measurements of a run beside the earlier runs of its series."""
