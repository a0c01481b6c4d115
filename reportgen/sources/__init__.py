"""Files, workbooks and frames become untyped cells, with the identity of their source.

Each reader gives a `Sheet` of `Cells`, and `tidy` sets aside what is not data. `data/types` then types the columns, so
that every format is typed by the same rules.
"""
