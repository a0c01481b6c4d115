"""How often the checks find a planted fault, and how often they warn about a table that has none."""
