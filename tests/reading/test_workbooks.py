"""Workbooks as scripts and people leave them."""

import zipfile
from datetime import date

import openpyxl
import pytest

from reportgen.errors import InputError
from tests.reading.helpers import cells, load


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    book.active.append(["day", "x", "y"])
    for row in range(1, 6):
        book.active.append([date(2024, 1, row), row / 2, row % 2])
    return book


@pytest.fixture
def opened(tmp_path):
    def opened(book, change=(b"", b""), **options):
        """`change` is made to the XML, to write it as other programs do."""
        book.save(tmp_path / "saved.xlsx")
        with zipfile.ZipFile(tmp_path / "saved.xlsx") as saved, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as changed:
            for name in saved.namelist():
                changed.writestr(
                    name, saved.read(name).replace(b"<v></v>", b"<v />").replace(b"<v/>", b"<v />").replace(*change)
                )
        return load(tmp_path / "t.xlsx", **options)

    return opened


def test_a_coloured_empty_cell_does_not_count(book, opened):
    for sheet in (book.active, book.create_sheet("notes")):
        sheet["XFD1000000"].fill = openpyxl.styles.PatternFill("solid", fgColor="FFFF00")
    assert opened(book).lines.tolist() == [2, 3, 4, 5, 6]


@pytest.mark.parametrize("result", [b"<v />", b"", b"<v>0</v>"])
def test_a_formula_without_a_result_is_named(book, opened, result):
    book.active["B3"] = "=C3*2"
    with pytest.raises(InputError, match="Cell B3 holds a formula"):
        opened(book, (b"<v />", result))
    assert opened(book, (b"<v />", result), drop=["X"]).source.rows == 5


def test_formulas_with_results_and_those_of_totals_are_no_obstacle(book, opened):
    book.active.append(["Total", "=SUM(B2:B6)"])
    assert opened(book).source.rows == 5
    book.active["B3"] = "=C3*2"
    assert cells(opened(book, (b"<v />", b"<v>7</v>")).columns["x"])[1] == 7
    assert cells(opened(book, (b'<c r="B3">', b'<c r="B3" t="str">')).columns["x"])[1] is None


@pytest.mark.parametrize("number", [3e6, 1e20, -5])
def test_a_date_out_of_range_is_a_gap(book, opened, number):
    book.active["A3"].value = number
    assert cells(opened(book).columns["day"])[1] is None


@pytest.mark.parametrize("form", ["yyyy-mm-dd", "[h]:mm:ss"])
def test_a_date_that_the_reader_cannot_hold_is_a_clear_error(book, opened, form):
    book.active["A3"].value, book.active["A3"].number_format = -1e20, form
    with pytest.raises(InputError, match="formatted as a date or a duration"):
        opened(book)
