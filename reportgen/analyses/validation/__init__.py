"""Measurements that are made only of a model which the audit does not fit: a fitted one, or its scores."""
