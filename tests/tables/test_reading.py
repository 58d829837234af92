import datetime
from collections import Counter
from fractions import Fraction

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verifier import Distribution, Joint, VerifierError, read_table
from verifier.exact.errors import LimitExceeded
from verifier.tables import grid
from verifier.tables.loading import load_table
from verifier.tables.table import Choices

SAMPLE = Distribution.from_sample(["0.5", "0.5", 1, 3])
MASSES = Distribution({0: "1/5", "4.5": "1/2", 10: "3/10"})
JOINT = Joint({(0, 1): "1/4", (0, 3): "1/4", (1, 2): "1/2"})


@pytest.mark.parametrize(
    "text",
    [
        "0.5\n0.5\n1\n3\n",
        "y\n0.5\n1/2\n100%\n3",
        "score\r\n0,5\r\n0,5\r\n1\r\n3\r\n",
        "0,5\n0,5\n1\n3\n",
        "Scores, spring term\n\nscore\n.5\n\n½\n1.0\n3e0\n\n\n",
        "Exam scores\nscore\n0.5\n0.5\n1\n3\n",
        ",score\n0,0.5\n1,0.5\n2,1\n3,3\n",
        "id,Y,comment\n1,0.5,\n2,0.5,late\n3,1,\n4,3,\n",
        "id,score,checked,later\n1,０.５,yes,\n2,0.5,yes,\n3,1,yes,\n4,3,yes,\n",
        "score,count,percent\n0.5,4,50\n1,2,25\n3,1,13\n3,1,13\n",
        ",0\n0,0.5\n1,0.5\n2,1\n3,3\n",
        "score,count\n0.5,2\n1,1\n3,1\nTotal,4\n",
        "score,Frequency,Percent,Cumulative Percent\n0.5,2,50,50\n1,1,25,75\n3,1,25,100\n",
        "value;weight\n0,5;1\n3;1\n1;1\n0,5;1\n7;0\n",
    ],
)
def test_observations(write, text):
    assert read_table(write(text)) == SAMPLE


@pytest.mark.parametrize(
    "text",
    [
        "y,mass\n0,0.2\n4.5,1/2\n10,30%\n",
        "sep=;\nValue;Probability\n0;0,2\n4,5;0,5\n10;30 %\n",
        "Survey, 2024\nscore,P(Y = y)\n0,0.2\n4 1/2,0.5\n10,0.3\n",
        "p\tscore\n0.2\t0\n0.5\t4.5\n0.3\t10\n",
        'y,p\n0,"0,2"\n"4,5","0,5"\n10,"0,3"\n',
        "A law,,\n,,\n,y,p\n,0,0.2\n,,\n,4.5,0.5\n,10,0.3\n",
        "y,0,4.5,10\nP(y),0.2,0.5,0.3\n",
        "score,percent\n0,20\n4.5,50\n10,30\n",
        "y    p\n0    0.2\n4.5  0.5\n10   0.3\n",
        "x,f(x)\n0,0.2\n4.5,0.5\n10,0.3\n",
        "score,Rel. Freq.\n0,0.2\n4.5,0.5\n10,0.3\n",
        "y,p,cumulative\n0,0.2,0.2\n4.5,0.5,0.7\n10,0.3,1\n",
        "x|p\n0|0.2\n4.5|0.5\n10|0.3\n",
    ],
)
def test_masses(write, text):
    assert read_table(write(text)) == MASSES


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n0,1\n0,3\n1,2\n1,2\n",
        "Y,X\n1,0\n3,0\n2,1\n2,1\n",
        "dose,effect\n0,1\n0,3\n1,2\n1,2\n",
        "x,y,p\n0,1,1/4\n0,3,25%\n1,2,0.5\n",
        ",1,2,3\n0,1/4,0,1/4\n1,0,1/2,0\n",
        "Joint law\n\nX\\Y;1;2;3;Total\n0;0,25;0;0,25;0,5\n1;0;0,5;0;0,5\nTotal;0,25;0,5;0,25;1\n",
        "Y\\X,0,1\n1,1,0\n2,0,2\n3,1,0\n",
        ",Y=1,Y=2,Y=3\nX=0,1,0,1\nX=1,0,2,0\n",
        ",X=0,X=1\nY=1,1,0\nY=2,0,2\nY=3,1,0\n",
        ",Y,,\nX,1,2,3\n0,1,0,1\n1,0,2,0\n",
        "x,1,2,3,\n0,1,0,1,2\n1,0,2,0,2\n,1,2,1,4\n",
        "x,0,0,1,1\ny,1,3,2,2\n",
    ],
)
def test_joint_laws(write, text):
    assert read_table(write(text)) == JOINT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_labels_in_any_encoding(write, encoding):
    law = read_table(write("score,group\n1,é\n2,è\n", encoding))
    assert law == Joint({("é", 1): "1/2", ("è", 2): "1/2"})


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        ("y\n0,125\n1.234\n5.678\n1,234\n", {}, ["0.125", 1234, 5678, "1.234"]),
        ("y\n1.234\n2\n", {}, ["1.234", 2]),
        ("y\n1.234\n2,5\n", {}, [1234, "2.5"]),
        ('y\n"1,234"\n2.5\n', {}, [1234, "2.5"]),
        ("y\n1,234\n2\n", {"decimal": "comma"}, ["1.234", 2]),
        ("y\n1,234\n2\n", {"decimal": "point"}, [1234, 2]),
        ("y\n1.234.567,5\n1\u00a0000\n−3\n", {}, ["1234567.5", 1000, -3]),
        ("a,b,c\n1,2,x\n3,4,y\n", {"y": "B"}, [2, 4]),
        ("1,3\n2,1\n", {"y": "1", "weights": "2"}, [1, 1, 1, 2]),
        ("y,p\n1,1/2\n2,1/4\n", {"weights": "p"}, [1, 1, 2]),
        ("height,weight\n1,3\n2,1\n", {"y": "height", "weights": False}, [1, 2]),
    ],
)
def test_choices_and_marks(write, text, options, values):
    assert read_table(write(text), **options) == Distribution.from_sample(values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y\n1\n\nabc\n3\n", "row 4, column 1: 'abc' is not a number"),
        ("y\nabc\n1\n3\n", "row 2, column 1: 'abc'"),
        ("score\nabc\n1\n3\n", "row 2, column 1: 'abc'"),
        ("NA\n1\n3\n", "row 1, column 1: 'NA'"),
        ("1..2\n1\n3\n", "row 1, column 1: '1..2'"),
        ("x,y\n1,2\n3,\n", "row 3, column 2: the cell is empty"),
        ("x,y\n1,2\n3\n4,5\n", "row 3, column 2: the cell is empty"),
        ("x,y\n1,2\nl,3\n", "row 3, column 1: 'l'"),
        ("x,y\n1,2,5\n3,4\n", "row 2, column 3: '5' is beyond the last column"),
        ("x,y\n1,1/0\n", "row 2, column 2"),
        ("y\n1e999999999\n", "row 2, column 1"),
        ("y,count\n1,2\n2,-1\n", "row 3, column 2: '-1' is negative"),
        ("y,count\n1,0\n", "all zero"),
        ("y,p\n1,1/2\n2,1/4\n", "sum to 3/4, not 1"),
        ("y,count\n1,2\n2,1\ntotal,4\n", "row 4, column 2: the total is '4'"),
        ("y,0,1\np,0.5,half\n", "row 2, column 3: 'half'"),
        ("0,0.2\n4,0.8\n", "row 1, column 2: with no header the layout is ambiguous"),
        ("1,5\n2,5\n", "ambiguous"),
        ("height,weight\n170,70\n", "row 1, column 2: 'weight' may hold the weights"),
        ("score,number of students\n1,2\n2,1\n", "column 2: 'number of students' may hold"),
        ("score,proportion\n1,NA\n2,0.5\n", "row 2, column 2: 'NA'"),
        ("1O\n1\n3\n", "row 1, column 1: '1O'"),
        ("name,y\na,1\nb,5\nAverage,3\n", "row 4, column 1: the row of 'Average' holds the mean"),
        ("x;y\n1;1,234\n", "row 2, column 2: in '1,234'"),
        ("x,y\nmale,1\nMale,2\n", "row 3, column 1: 'Male' is spelled 'male' above"),
        ("X\\Y,1,NaN\n0,1,1\n", "row 1, column 3: 'NaN'"),
        ('y,note\n1,"late\n2,\n3,\n', "row 2, column 2: the quotation mark is never closed"),
        ("y,Y\n1,2\n", "same role"),
        ("a,b,c\n1,2,3\n", "no column is the response"),
        (",yes,no\nmale,1,2\n", "row 1, column 2: 'yes' may name a column"),
        (",1,2,Total\n0,1,1,3\n1,1,1,2\n", "row 2, column 4: the margin is '3'"),
        (",1,2\n0,0.1,0.2\n1,0.3,0.3\n", "sum to 9/10"),
        (",1,2\n0,1,\n1,1,1\n", "row 2, column 3: the cell is empty"),
        (",1,2\n0,1,1\n0,1,1\n", "row 3, column 1"),
        ("", "no numbers"),
        ("y\n", "no numbers"),
        ("PK\x03\x04 cut short", "not a readable xlsx"),
    ],
)
def test_refusals_name_the_place(write, text, message):
    with pytest.raises(VerifierError, match=message):
        read_table(write(text))


def test_skipped_rows_and_columns_are_reported(write):
    notes = load_table(write("My data\nid,x,y\n1,2,3\n"), Choices()).notes
    assert notes == ("1 row: X is 'x', Y is 'y'", "not used: 'id'", "row 1 is a title: 'My data'")


def test_empty_rows_of_a_single_column_are_reported(write):
    assert "empty rows skipped: 1" in load_table(write('y\n1\n""\n3\n'), Choices()).notes


def test_an_accent_is_one_label_however_it_is_composed(write):
    assert len(read_table(write("x,y\ncaf\u00e9,1\ncafe\u0301,2\n")).covariate_masses) == 1


def test_too_many_rows_are_refused(write, monkeypatch):
    monkeypatch.setattr(grid, "MAX_ROWS", 2)
    with pytest.raises(LimitExceeded):
        read_table(write("y\n1\n2\n3\n"))


@given(
    rows=st.lists(st.tuples(st.integers(-3, 3), st.integers(-999, 999)), min_size=1),
    separator=st.sampled_from(",;\t"),
    decimal=st.sampled_from(".,"),
    title=st.sampled_from(["", "Results\n", "Trial 3; run 2, final\n\n"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
)
def test_agrees_with_counting(write, rows, separator, decimal, title, line_end):
    cells = [(x, f"{y / 100:.2f}".replace(".", decimal)) for x, y in rows]
    lines = [f"x{separator}y", *(f'{x}{separator}"{y}"' for x, y in cells)]
    counted = {(x, Fraction(y, 100)): Fraction(n, len(rows)) for (x, y), n in Counter(rows).items()}
    assert read_table(write(title + line_end.join(lines))) == Joint(counted)


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"s{number}")
        for row in rows:
            sheet.append(row)
        for (cell,) in sheet["A1:A2"]:
            cell.number_format = "# ?/?"
    book.save(path)
    return path


def test_workbooks(tmp_path):
    rows = [["A law"], [], ["y", "p"], [0, 0.2], [4.5, "1/2"], [10, 0.3]]
    assert read_table(workbook(tmp_path / "a.xlsx", [["Read me"]], rows)) == MASSES
    thirds = workbook(tmp_path / "b.xlsx", rows, [["y"], [1 / 3], [1.234], ["2,5"]])
    assert read_table(thirds, sheet="s1") == Distribution.from_sample(["1/3", "1.234", "2.5"])
    with pytest.raises(VerifierError, match="several sheets"):
        read_table(thirds)


@pytest.mark.parametrize("cell", ["=1+1", "#DIV/0!", datetime.date(2020, 1, 3), True])
def test_a_workbook_cell_that_is_no_number_is_not_dropped(tmp_path, cell):
    with pytest.raises(VerifierError, match="row 3, column 1"):
        read_table(workbook(tmp_path / "a.xlsx", [["y"], [1], [cell], [2]]))


@pytest.mark.parametrize("text", ["x,y\n1,5\n2,7\n", "x\\y,5,7\n1,1,0\n2,0,1\n"])
def test_a_role_and_a_heading_name_the_same_cells(tmp_path, text):
    (path := tmp_path / "table.csv").write_text(text)
    columns = load_table(path, Choices()).columns
    assert columns["x"] is columns["X"]
    assert columns["y"] is columns["Y"]


def test_a_column_is_read_when_its_heading_is_mentioned_in_any_case(tmp_path):
    (path := tmp_path / "table.csv").write_text("T,u,v,y\n1,2,3,4\n5,6,7,8\n")
    columns = load_table(path, Choices(mentioned={"t"})).columns
    assert set(columns) == {"T", "Y", "y"}
    assert list(columns["T"]) == [1, 5]


def test_a_name_that_two_headings_share_is_refused(tmp_path):
    (path := tmp_path / "table.csv").write_text("score (pre),score (post)\n1,2\n5,6\n")
    with pytest.raises(VerifierError, match="two columns go by the name score"):
        load_table(path, Choices(mentioned={"score"}))
