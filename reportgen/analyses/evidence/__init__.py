"""What the figure of a finding shows beyond its facts.

Each function takes the audit's `Privacy` last. No bin or level of under ten rows is kept, every bound is rounded, and
a hidden column gives its shape without values.
"""
