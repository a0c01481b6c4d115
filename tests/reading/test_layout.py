"""Separators, headers, and what stands around a table."""

import pytest

from reportgen.errors import InputError
from tests.reading.helpers import cells, contents, notes

ROWS = "1.5,north,0\n2.5,south,1\n3.5,north,1\n4.5,south,0\n"
CLEAN = "size,region,y\n" + ROWS
EXPECTED = {"size": [1.5, 2.5, 3.5, 4.5], "region": ["north", "south"] * 2, "y": [0, 1, 1, 0]}


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (CLEAN.replace(",", ";"), "separator"),
        (CLEAN.replace(",", "\t"), "separator"),
        (CLEAN.replace(",", "|"), "separator"),
        (CLEAN.replace(",", "  \t").replace("\n", " \n  "), "separator"),
        (CLEAN.replace(",", ", "), "separator"),
        (CLEAN.replace(",", " , "), "padded-cells"),
        (CLEAN.replace("\n", "\r"), "header"),
        (CLEAN.replace("north", "north\0"), "header"),
        ("\ufeff" + CLEAN.strip(), "header"),
        ("sep=;\n" + CLEAN.replace(",", ";"), "separator"),
        ("Sales by region\n\n" + CLEAN, "title-lines"),
        ("Sales by region,,\n,,\n" + CLEAN, "title-lines"),
        ("Sales, by region, 2024\n" + CLEAN, "title-lines"),
        ("Exported,2024-05-01\nBy,someone\n" + CLEAN, "title-lines"),
        ("# made nightly\n# y is the outcome\n" + CLEAN, "title-lines"),
        ("Inputs,Inputs,Outcome\n" + CLEAN, "title-lines"),
        ("Target,y\n" + CLEAN, "title-lines"),
        ("```csv\n" + CLEAN + "```\n", "footer-lines"),
        (CLEAN + "\n(4 rows)\n", "footer-lines"),
        (CLEAN + ",,\nSource: the ledger,,\n", "footer-lines"),
        (CLEAN + "12.0,Total,2\n", "totals-row"),
        ("size,region,y\nkg,,flag\n" + ROWS, "units-row"),
        (CLEAN.replace("2.5", "\n  \n,,\n2.5"), "empty-rows"),
        (CLEAN.replace("3.5", "size,region,y\n3.5"), "repeated-headers"),
        (CLEAN.replace("\n", ",,\n"), "empty-columns"),
        ("size,region,y\n" + ROWS.replace("\n", ",\n"), "empty-columns"),
        ("size,region,y,\n" + ROWS, "header"),
    ],
)
def test_what_surrounds_a_table_is_set_aside_and_noted(read, text, note):
    table = read(text)
    assert contents(table) == EXPECTED
    assert table.source.rows == 4
    assert note in notes(table.source)


def test_a_title_is_in_no_note(read):
    assert "Jones" not in repr(read("Prepared for Dr Jones\n" + CLEAN).source)


def test_a_misspelt_target_below_a_title_gets_the_nearest_name(read):
    with pytest.raises(InputError, match="Did you mean 'region'"):
        read("Sales by region\n" + CLEAN, "regoin")


@pytest.mark.parametrize("start", ["", "|1x3 junk line\n"])
def test_headerless_columns_are_named_by_position(read, start):
    table = read(start + ROWS, "column_3")
    assert contents(table) == dict(zip(["column_1", "column_2", "column_3"], EXPECTED.values(), strict=True))


@pytest.mark.parametrize("first", ["oops,north,0", ",,0", "NA,east,1"])
def test_an_odd_first_row_of_a_headerless_file_is_kept(read, first):
    assert read(f"{first}\n{ROWS * 3}", "column_3").source.rows == 13


def test_a_file_of_words_alone_may_have_a_header_or_none(read):
    rows = "a,x,p\nb,x,q\na,z,p\nb,z,q\n"
    assert read(rows, "column_3").source.rows == 4
    assert list(read("u,v,y\n" + rows).columns) == ["u", "v", "y"]


@pytest.mark.parametrize(
    ("header", "target"), [("2022,2023,y", "y"), ("2022,2023,2024", "2024"), ("0,1,2", "2"), ("2022,2023,y", "2022")]
)
def test_numbers_can_be_column_names(read, header, target):
    table = read(f"{header}\n5,6,1\n7,8,2\n9,3,1\n", target)
    assert list(table.columns) == header.split(",")
    assert table.source.rows == 3


def test_a_first_row_that_may_be_data_points_to_the_header_key(read):
    text = "10,20,1\n5,6,1\n7,8,2\n"
    with pytest.raises(InputError, match=r"data\.header: true"):
        read(text, "1")
    assert read(text, "1", header=True).source.rows == 2


def test_names_are_as_typed_and_distinct(read):
    table = read(" a ,a,,a (2),$$ <b>{{ x }}:(%),none,y\n1,2,3,4,5,,0\n6,7,8,9,0,,1\n")
    assert list(table.columns) == ["a", "a (3)", "column_3", "a (2)", "$$ <b>{{ x }}:(%)", "none", "y"]
    assert notes(table.source)["repeated-names"] == {"columns": ["a (3)"]}
    assert table.columns["none"].kind == "empty"


def test_configured_names_serve_with_a_header_or_without(read):
    for text in (ROWS, "a,b,c\n" + ROWS, CLEAN):
        assert contents(read(text, columns=["size", "region", "y"])) == EXPECTED
    with pytest.raises(InputError, match="3 columns") as raised:
        read(ROWS, columns=["size", "y"])
    assert raised.value.key == "data.columns"


def test_row_names_without_a_header_cell_do_not_shift_the_columns(read):
    table = read('"size" "y"\n"first car" 1.5 0\n"second  car" 2.5 1\n')
    assert contents(table) == {"column_1": ["first car", "second  car"], "size": [1.5, 2.5], "y": [0, 1]}


def test_lines_to_skip_and_a_separator_can_be_configured(read):
    assert contents(read("1:2:3\n4:5:6\n" + CLEAN.replace(",", ":"), skip_lines=2, separator=":")) == EXPECTED


@pytest.mark.parametrize("row", ["9.5,secret", "9.5,secret,place,1", "9.5,secret,place,", "a secret remark"])
@pytest.mark.parametrize("before", [0, 1, 80])
def test_a_ragged_row_is_named_by_its_line(read, small_blocks, row, before):
    with pytest.raises(InputError, match=f"Line {before * 4 + 2} has") as raised:
        read(f"size,region,y\n{ROWS * before}{row}\n{ROWS}", ragged="error" if before == 80 else "auto")
    assert raised.value.key == "data.ragged"
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("row", ["9.5,north", "9.5,north,east,1", "a remark", '9.5,"north\n"'])
@pytest.mark.parametrize("broken", [1, 2, 5, 6])
def test_one_broken_line_in_two_hundred_is_left_out_and_no_more(read, small_blocks, row, broken):
    text, lines = "size,region,y\n" + f"{ROWS}{row}\n" * broken + ROWS * (250 - broken), broken * len(row.split("\n"))
    if lines > 5:
        with pytest.raises(InputError, match=r"Line 6 has .* More than 0\.5%"):
            read(text)
    else:
        table = read(text)
        assert contents(table) == {name: values * 250 for name, values in EXPECTED.items()}
        assert notes(table.source)["ragged-rows"] == {"rows": lines, "line": 6, "filled": False}


@pytest.mark.parametrize("end", ["9.5,nor", "9.5,north\n", "9", "9.5,"])
def test_a_last_line_that_is_short_is_never_one_of_the_broken_few(read, end):
    with pytest.raises(InputError, match="cut off"):
        read(CLEAN + ROWS * 250 + end)
    assert read(CLEAN + ROWS * 250 + "9.5,north,east,1\n").source.rows == 1004


@pytest.mark.parametrize(
    "below",
    [
        "Confidential\n",
        "Source: the ledger, 2024\n",
        "\nFigures are provisional, unaudited, rounded, and may change\n",
        "Exported by,Admin,\nPage,one,\n",
        "\nRows,200\nEnd\n",
        ",,\n,see the notes,\n",
        ",,\n,,87\n",
        "\nDraft\nDraft\n",
    ],
)
def test_remarks_under_the_table_are_no_rows_and_no_fault(read, below):
    table = read(CLEAN + ROWS * 49 + below)
    assert contents(table) == {name: values * 50 for name, values in EXPECTED.items()}
    assert "footer-lines" in notes(table.source) and "ragged-rows" not in notes(table.source)


@pytest.mark.parametrize("last", ["5.5,,\n", ",north,\n", "\n5.5,east,1\n", "oops,north,1\n"])
def test_a_last_row_that_is_sparse_or_odd_is_still_a_row(read, last):
    assert read(CLEAN + ROWS * 49 + last).source.rows == 201


TWICE = "1.5,60,2.5,70,north,0\n3.5,65,4.5,75,south,1\n" * 3
JOINED = ["Before weight", "Before pulse", "After weight", "After pulse", "region", "y"]


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("Before,,After,,region,y\nweight,pulse,weight,pulse,,", JOINED),
        ("Before,,After,,,\nweight,pulse,weight,pulse,region,y", JOINED),
        ("Before,Before,After,After,region,y\nweight,pulse,weight,pulse,,", JOINED),
        ("A title\n\nBefore,,After,,region,\nweight,pulse,weight,pulse,,y", JOINED),
        ("In,,Out,,region,y\n2023,2024,2023,2024,,", ["In 2023", "In 2024", "Out 2023", "Out 2024", "region", "y"]),
        ("Before,,After,,,\na,b,c,d,region,y", ["a", "b", "c", "d", "region", "y"]),
        ("A title,,,,,\n,b,c,c,region,y", ["column_1", "b", "c", "c (2)", "region", "y"]),
    ],
)
def test_a_header_of_two_rows_is_joined_where_one_row_does_not_name_every_column(read, top, names):
    table = read(f"{top}\n{TWICE}")
    assert (list(table.columns), table.source.rows) == (names, 6)


def test_a_joined_name_can_be_the_target(read):
    assert read(f"Before,,After,,region,y\nweight,pulse,weight,pulse,,\n{TWICE}", "After pulse").source.rows == 6


def test_a_short_row_and_a_long_row_do_not_cancel_out(read):
    with pytest.raises(InputError, match="Line 6"):
        read(f"{CLEAN}1,north\n2,3,north,1\n{ROWS}")


def test_ragged_rows_can_be_skipped_or_filled(read):
    text = f"{CLEAN}9.5,north\n"
    assert contents(read(text, ragged="skip")) == EXPECTED
    filled = read(text, ragged="fill")
    assert cells(filled.columns["y"]) == [0, 1, 1, 0, None]
    assert notes(filled.source)["ragged-rows"] == {"rows": 1, "line": 6, "filled": True}


def test_quoted_cells_keep_separators_quotes_and_line_breaks(read, small_blocks):
    table = read("x,y\n" + '"a, ""b""\n\nc",1\n5" pipe,0\n' * 150)
    assert cells(table.columns["x"]) == ['a, "b"\n\nc', '5" pipe'] * 150


@pytest.mark.parametrize("later", ["c,1\n", '"c,1\n'])
def test_a_quote_that_is_never_closed_swallows_no_rows(read, later):
    text = f'x,y\nd,0\nd,1\n"a,1\nb,0\n{later}'
    with pytest.raises(InputError, match="line 4") as raised:
        read(text)
    assert raised.value.key == "data.quote"
    assert read(text, quote="none").source.rows == 5


@pytest.mark.parametrize(("last", "level"), [("007", "007"), ("C536379", "C536379")])
def test_a_cell_far_down_the_file_still_decides_the_kind(read, small_blocks, last, level):
    table = read("x,y\n" + "7,1\n536365,0\n" * 150 + f"{last},1\n")
    assert table.columns["x"].levels.tolist() == sorted(["7", "536365", level])


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "empty"), ("\n ,,\n", "empty|separator"), ("a,y\n", "no rows"), ("y\n1\n2\n", "separator")],
)
def test_a_file_without_a_table_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


FIRMS = "firm,size,y\n" + "".join(f"Acme {row} Ltd,{row}.5,{('yes', 'no')[row % 2]}\n" for row in range(60))


@pytest.mark.parametrize("stump", ["Acme 6", "Acme 6\n", "Zenith & ", "Acme 60 Ltd,1.5,ye", "Acme 60 Ltd,1.5,"])
def test_a_file_that_is_cut_off_is_refused(read, stump):
    with pytest.raises(InputError, match=r"cut off.* line 62") as raised:
        read(FIRMS + stump)
    assert "Acme" not in str(raised.value)


@pytest.mark.parametrize(
    "end", ["\nAcme group", "Source: Acme", "(60 rows)", "For internal use\n", "Do not pass this on"]
)
def test_a_remark_below_names_is_a_footer(read, end):
    assert read(FIRMS + end).source.rows == 60


@pytest.mark.parametrize("rows", [ROWS * 3, "small,north,no\nlarge,south,yes\n" * 6])
def test_the_three_header_lines_of_a_survey_are_no_rows(read, rows):
    codes = ",".join(f'"{{""ImportId"":""Q{number}""}}"' for number in range(3))
    table = read(f"size,region,y\nHow large?,Where?,Would you renew?\n{codes}\n{rows}")
    assert contents(table) == contents(read(f"size,region,y\n{rows}"))


@pytest.mark.parametrize("repeats", [1, 40])
def test_each_row_knows_its_line(read, write, small_blocks, repeats):
    text = "A title\nx,y\n" + 'a,0\n"b\nc",1\nd,0\n' * repeats + "\nx,y\ne,1\n"
    lines = [number for number, line in enumerate(text.split("\n"), 1) if line[:2] in ("a,", '"b', "d,", "e,")]
    assert read(text, test_path=write("x,y\n\na,1\n", "test.csv")).lines.tolist() == [*lines, 3]


@pytest.mark.parametrize(("first", "second"), [('"', '"'), ('"5 inch', 'pipe 5"')])
def test_two_stray_quotes_swallow_no_rows(read, first, second):
    notes_ = ["ok"] * 10 + [first] + ["ok"] * 9 + [second] + ["ok"] * 10
    text = "x,y,note\n" + "".join(f"{row},{row % 2},{note}\n" for row, note in enumerate(notes_))
    with pytest.raises(InputError, match="opens on line 12 and closes on line 22"):
        read(text)
    assert read(text, quote="none").source.rows == 31


def test_a_quoted_text_with_a_comma_in_each_line_is_one_cell(read):
    verse = "\n".join(["row, row"] * 12)
    assert read("text,y\n" + f'"{verse}",1\nnone,0\n' * 5).source.rows == 10


def test_files_that_were_joined_end_to_end_are_one_table(read):
    first, second = ('"x","y"\n' + "".join(f"{row},{row % 2}\n" for row in rows) for rows in (range(9), range(9, 20)))
    joined = first.encode("utf-8-sig") + second.encode("utf-8-sig") + b"\x1a"
    assert cells(read(joined).columns["x"]) == list(range(20))


def test_a_file_that_ends_within_a_letter_is_called_cut_off(read):
    with pytest.raises(InputError, match="cut off"):
        read(("x,y\n" + "1.5,tea\n" * 40).encode("utf-16")[:-5])
