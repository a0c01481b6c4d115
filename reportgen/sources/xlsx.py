"""What calamine does not tell of an xlsx file: how far its values reach, and which formulas have no result."""

import re
import zipfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from xml.etree import ElementTree

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.names import matching_names

_ADDRESS = rb'\br="(?P<letters>[A-Z]+)(?P<number>\d+)"'
_DECLARED_CORNER = re.compile(rb'dimension ref="\w+:(?P<letters>[A-Z]+)(?P<number>\d+)"')
_FILLED_CELL = re.compile(rb"<c [^>]*?" + _ADDRESS + rb"[^>/]*>(?!</c>)")
_FORMULA_CELL = re.compile(
    rb"<c (?P<attributes>[^>]*?" + _ADDRESS + rb"[^>/]*)><f(?:[^>]*/>|[^<]*</f>)(?:<v[^>/]*>(?P<result>[^<]*))?"
)
_START = 4096


class Cell(NamedTuple):
    address: str
    row: int
    column: int

    @classmethod
    def at(cls, match: re.Match[bytes]) -> "Cell":
        letters, number = match["letters"], match["number"]
        column = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
        return cls((letters + number).decode(), int(number) - 1, column - 1)


def check_extents(path: Path, sheet: str | None) -> None:
    """One value in a far corner makes a small file a huge grid, which calamine would allocate whole."""
    members = _sheet_members(path)
    for name in matching_names(sheet, members) if sheet else members:
        if corner := _DECLARED_CORNER.search(_read(path, members[name], _START)):
            try:
                _check_shape([Cell.at(corner)])
            except InputError:
                # The declared extent also counts cells that are only formatted, which calamine does not load.
                _check_shape(map(Cell.at, _FILLED_CELL.finditer(_read(path, members[name]))))


def uncalculated_cells(path: Path, sheet: str) -> list[Cell]:
    member = _sheet_members(path).get(sheet)
    text = _read(path, member) if member else b""
    formulas = list(_FORMULA_CELL.finditer(text)) if b"</f>" in text else []
    # XlsxWriter stores 0 for every result, and asks whatever opens the file to calculate them.
    all_zero = all(match["result"] == b"0" for match in formulas)
    if formulas and all_zero and b'fullCalcOnLoad="1"' in _read(path, "xl/workbook.xml"):
        return [Cell.at(match) for match in formulas]
    return [Cell.at(match) for match in formulas if not match["result"] and b't="str"' not in match["attributes"]]


def _check_shape(cells: Iterable[Cell]) -> None:
    rows = columns = 0
    for cell in cells:
        rows, columns = max(rows, cell.row + 1), max(columns, cell.column + 1)
        limits.check_shape(rows, columns)


def _sheet_members(path: Path) -> dict[str, str]:
    """The file within the archive for each sheet's name. Empty for other kinds of workbook."""
    try:
        links = ElementTree.fromstring(_read(path, "xl/_rels/workbook.xml.rels"))
        book = ElementTree.fromstring(_read(path, "xl/workbook.xml"))
    except ElementTree.ParseError:
        return {}
    targets = {link.get("Id"): str(PurePosixPath("/xl", link.get("Target", ""))).lstrip("/") for link in links}
    sheets = book.iterfind(".//{*}sheet")
    return {
        sheet.get("name", ""): targets[link]
        for sheet in sheets
        for key, link in sheet.items()
        if key.endswith("}id") and link in targets
    }


def _read(path: Path, member: str, size: int = -1) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(member) as stream:
            return stream.read(size)
    except (KeyError, zipfile.BadZipFile):
        return b""  # calamine says whether it is another kind of workbook, or damaged
