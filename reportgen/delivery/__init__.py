"""The output directory with its run history, and email."""
