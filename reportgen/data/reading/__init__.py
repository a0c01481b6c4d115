"""A file or a DataFrame becomes a typed `Table`.

The readers (`delimited`, `workbook`, `frames`) each give a `Sheet` of untyped `Cells`. `tidy` sets aside what is not
data, and `kinds` types what is left, so that every format is typed by the same rules.
"""

from reportgen.data.reading.load import load_table

__all__ = ["load_table"]
