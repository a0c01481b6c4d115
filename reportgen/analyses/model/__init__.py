"""Measurements of the audited model, whichever it is."""
