"""The L1 estimators, the comparison suite, and metrics with intervals."""
