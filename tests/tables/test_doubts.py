"""What is not data is never read as data, and ordinary data is not refused for it."""

import itertools
import random
import statistics
from fractions import Fraction

import openpyxl
import pytest

from tests.tables.ordinary import FIRST_COLUMNS, NAMES, VALUES, ordinary_table
from verifier import Distribution, Joint, VerifierError, read_table
from verifier.tables.loading import load_table
from verifier.tables.table import Choices

ABC = "name,score\nA,10\nB,25\nC,31\n"
NAMED = "name,score\nAnna,10\nBen,25\nCarla,31\n"
FIVE = "Anna,12\nBen,25\nCarla,31\nDan,47\nEve,18\n"


def mean(path, **options):
    law = read_table(path, **options)
    return (law.response if isinstance(law, Joint) else law).mean()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ABC + "Mean,22\nSD,10.82\n", "row 6, column 1: the row of 'SD'|the row of 'Mean'"),
        (ABC + "Total score,66\n", "row 5, column 1: the row of 'Total score' holds the sum"),
        (ABC + "Total score,61\n", "'Total score' may sum up"),
        (ABC + "Summe,66\n", "'Summe' holds the sum"),
        (ABC + "Median,25\n", "'Median' holds the median"),
        (ABC + "Größter Wert,31\n", "holds the maximum"),
        ("name,score\nTotal,66\nA,10\nB,25\nC,31\n", "row 2, column 1: the row of 'Total'"),
        (NAMED + "Razem,66\n", "holds the sum"),
        (NAMED + "Keskiarvo,22\nHajonta,10.82\n", "holds the mean"),
        (NAMED + "Mediana,25\n", "holds the median"),
        (NAMED + "中央値,25\n", "holds the median"),
        (f"name,score\n{FIVE}Ortanca,25\n", "'Ortanca' holds the median"),
        (f"name,score\n{FIVE}Ortalama,27\n", "'Ortalama' holds the mean"),
        (f"name,score\nOrtalama,26.6\n{FIVE}Yekun,133\n", "'Yekun' holds the sum"),
        (f"name,score\n{FIVE}Spannweite,35\nKeskiarvo,26.6\nQ3,31\n", "'Keskiarvo' holds the mean"),
        (f"{NAMED}Razem,66\nDan,47\nEve,18\n", "row 5, column 1: .* the sum of the 3 next to it"),
        ("name,score\nAnna,1\nBen,2\nSubtotal,3\nDan,7\nEve,9\n", "'Subtotal' holds the sum"),
        ("name,score\nNorge,37\nOslo,12\nMoss,25\nItalia,54\nRoma,45\nBari,9\n", "holds the sum"),
        ("X\\Y,1,2\na,1,2\nb,3,6\nRazem,4,8\nc,1,1\n", "'Razem' holds the sums"),
        ("X\\Y,1,2\na,1,2\nb,3,6\nMittel,2,4\n", "'Mittel' holds the means"),
        ("id,score\n1,10\n2,20\n,30\n", "this row holds the sum"),
        ("name,score\nAnna,10\nBen,20\nSumme,30\n", "holds the sum"),
        ("name,score\nAnna,33.3\nBen,33.3\nCarla,33.3\nRazem,100\n", "holds the sum"),
        ("id,score\n1,10\n2,20\n3,30\nИтого,60\n", "holds the sum"),
        ("name,y,count\nAnna,1,12\nBen,2,25\nCarla,5,31\nRazem,3.2,68\n", "holds the sum"),
        ("score\n10\n25\n31\n66\n", "row 5, column 1: this row holds the sum"),
        ("score\n10\n25\n32\n22.33\n", "holds the mean"),
        (",1,2\nmen,1,2\nwomen,3,5\nRazem,4,7\n", "row 4, column 1: 'Razem' holds the sums"),
        ("Y\\X,all,men,women\n1,3,1,2\n2,8,3,5\n", "row 1, column 2: 'all' holds the sums"),
    ],
)
def test_a_summary_row_is_refused_until_it_is_called_data(write, text, message):
    with pytest.raises(VerifierError, match=f"({message}).*--all-rows"):
        read_table(write(text))
    assert read_table(write(text), all_rows=True, y="score" if "score" in text else None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("10\n20\n30\n", 20),
        ("score\n10\n20\n30\n60\n", 30),
        ("score\n1\n3\n2\n", 2),
        ("name,score\nA,10\nB,20\nC,30\n", 20),
        ("name,score\nAnna,10\nBen,20\nCarla,30\n", 20),
        ("name,score\nS1,10\nS2,25\nS3,31\nS4,66\n", 33),
        ("x,y\n1,10\n2,25\n3,31\n4,66\n", 33),
        ("group,score\nam,10\npm,25\nam,31\npm,66\n", 33),
        ("name,score\nAnna,5\nBen,5\nCarla,5\nDana,5\n", 5),
        (ABC + "Total,66\n", 22),
        ("sales,month\n10,01/2024\n20,02/2024\n", 15),
        ("sales,month\n10,11/2024\n20,12/2024\n", 15),
        ("sales,month\n10,09.2024\n20,10.2024\n", 15),
        ("sales,day\n10,20240131\n20,20240201\n", 15),
        ("sales,day\n10,03/15\n20,11/15\n", 15),
        ("sales,year\n10,2022\n20,2023\n60,2024\n", 30),
        ("sales,year\n10,2020\n20,2015\n60,2010\n", 30),
        ("sales,season\n10,2019/20\n20,2020/21\n", 15),
        ("sales,date\n10,45292\n20,45293\n", 15),
        ("y\n" + "".join(f"{2**k}\n" for k in range(10)), Fraction(1023, 10)),
        ("y,count,percent\n1,1,33.3\n2,1,33.3\n3,1,33.3\nTotal,3,100\n", 2),
        ("Note,count\n1,3\n5,1\n", 2),
        ("y,P(Y = y),P(Y <= y)\n0,0.25,0.25\n4,0.75,1\n", 3),
        ("y,p\n0,0.995\n200,0.005\n", 1),
        ("model,accuracy\nA,1\nB,0.9\nC,0.5\n", Fraction(4, 5)),
        ("¥100\n¥200\n", 150),
        ("x,probabilty\n0,0.9\n100,0.1\n", 10),
        ("y\n$-3.25\n-$1.75\n$8\n", 1),
        ("a,b\n1,11/15\n2,13/15\n", Fraction(4, 5)),
        ("y,p\n0,1999/2000\n2000,1/2000\n", 1),
        ("score,count,kumuliert\n1,2,2\n2,1,3\n4,1,4\n", 2),
        ("score,count,kum. %\n1,1,33.3\n2,1,66.7\n6,1,100\n", 3),
        ("sales,cumulative sales\n5,5\n3,8\n4,12\n", 4),
        ("hours,cumulative GPA\n1,3.5\n2,2.5\n", 3),
        ("x,y\n0,0.25\n1,0.75\n", Fraction(1, 2)),
        ('y,note\n1,"late,\nbut 2 hours only"\n3,\n', 2),
        ("score (%)\n10%\n20%\n30%\n", Fraction(1, 5)),
    ],
)
def test_what_is_read(write, text, expected):
    assert mean(write(text)) == expected


def test_a_coincidence_that_is_taken_for_data_is_mentioned(write):
    notes = load_table(write("name,score\nAnna,10\nBen,20\nCarla,30\n"), Choices()).notes
    assert "the row of 'Carla' is read as data, though it holds the sum of the others" in notes


@pytest.mark.parametrize(
    ("text", "message", "remedy", "expected"),
    [
        (
            "x,cumulative probability\n0,0.2\n1,0.7\n2,1\n",
            "row 1, column 2: 'cumulative probability' looks cumulative",
            {"y": "cumulative probability"},
            Fraction(19, 30),
        ),
        ("y,Verteilung\n0,0.2\n1,0.7\n2,1\n", "looks cumulative", {"weights": False}, 1),
        ("people,pairs\n1,1\n2,3\n3,6\n4,10\n", "looks cumulative", {"y": "2"}, 5),
        ("x,Anteil\n0,0.9\n100,0.1\n", "may hold the weights", {"weights": "2"}, 10),
        ("y,Anteil\n0,0.33\n3,0.33\n6,0.33\n", "may hold the weights", {"weights": "2"}, 3),
        ("x,Anteil (%)\n0,90\n100,10\n", "may hold the weights", {"weights": "2"}, 10),
        ("score,frequncy\n0,3\n4,1\n", "may hold the weights", {"weights": "2"}, 1),
        ("risk\n1/2000\n3/2000\n", "'1/2000' looks like a date", {"y": "1"}, Fraction(1, 1000)),
        ("Gehalt\n1.200 €\n2.500 €\n950 €\n", "decimals or thousands", {"decimal": "comma"}, 1550),
        ("Gehalt\n1.200\n2.500\n950\n", "decimals or thousands", {"decimal": "comma"}, 1550),
    ],
)
def test_a_doubt_is_refused_with_a_remedy_that_works(write, text, message, remedy, expected):
    with pytest.raises(VerifierError, match=message):
        read_table(write(text))
    assert mean(write(text), **remedy) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('"score\n10\n"20"\n30\n', "row 1, column 1: a quotation mark joins 3"),
        ('name,"score\nA,10"\nB,20\n', "row 1, column 2: a quotation mark joins 2"),
        ("price\n$10\n€20\n", "row 3, column 1: .* use one currency"),
        ('name,score\n"A,10\nB,20\n"C",30\nD,40\n', "row 2, column 1: a quotation mark joins 3"),
        ('y,note\r1,"late\r2,6 ft"\r3,\r', "row 2, column 2: a quotation mark joins 2"),
        ("score (%)\n10%\n20%\n30\n", "row 4, column 1: '30' stands among percentages"),
        ("score\n10\n20\n30%\n", "'10' stands among percentages"),
        ("y\n1\n03/04\n", "row 3, column 1: '03/04' looks like a date"),
    ],
)
def test_a_damaged_cell_is_refused(write, text, message):
    with pytest.raises(VerifierError, match=message):
        read_table(write(text))


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("P(X <= x)", "0.2 0.7 1"),
        ("P(X > x)", "0.8 0.3 0"),
        ("weight", "0.2 0.7 1"),
        ("S", "1 0.7 0.2"),
        ("G", "0.135 0.677 0.999"),
        ("Anteil (%)", "20 70 100"),
        ("count (cumulative)", "5 8 12"),
        ("frecuencia acumulada", "5 8 12"),
        ("F", "5 8 12"),
    ],
)
def test_a_cumulative_column_is_neither_weights_nor_the_response(write, heading, cells):
    rows = "".join(f"{x},{cell}\n" for x, cell in enumerate(cells.split()))
    with pytest.raises(VerifierError, match="looks cumulative"):
        read_table(write(f"x,{heading}\n{rows}"))


@pytest.mark.parametrize(
    ("text", "values"),
    [("Preis\n12 €\n5 €\n", [12, 5]), ("y\n1\xa0000\n2\n", [1000, 2]), ("–5\n3\n", [-5, 3])],
)
def test_a_file_from_excel_on_windows(write, text, values):
    assert read_table(write(text, "cp1252")) == Distribution.from_sample(values)


def sheet(tmp_path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path := tmp_path / "book.xlsx")
    return path


@pytest.mark.parametrize(
    "rows",
    [
        [["y"], [10], [20], ["=SUM(A2:A3)"]],
        [["y"], [10], [20], ["=A2+A3"]],
        [["y"], ["=SUM($A$3:$A$4)"], [10], [20]],
        [["name", "y"], ["a", 10], ["b", 20], ["Razem", "=SUM(B2:B3)"], [None, "=STDEV(B2:B3)"]],
    ],
)
def test_a_formula_over_its_own_column_is_not_data(tmp_path, rows):
    assert mean(path := sheet(tmp_path, rows)) == 15
    assert "a formula sums up its column" in load_table(path, Choices()).notes[-1]


def test_a_formula_that_later_rows_build_on_is_not_dropped(tmp_path):
    with pytest.raises(VerifierError, match=r"row 4, column 1: the formula .* sums up"):
        read_table(sheet(tmp_path, [["y"], [1], [1], ["=SUM(A2:A3)"], ["=SUM(A3:A4)"]]))


def test_a_stored_value_is_what_the_sheet_shows(tmp_path):
    assert mean(sheet(tmp_path, [["y", "p"], [0, 0.7], [10, 0.3000000000000001]])) == 3


def test_ordinary_tables_are_seldom_refused(write):
    rng, refused = random.Random(0), 0
    kinds = list(itertools.product((3, 4, 5, 8, 15, 30), VALUES, FIRST_COLUMNS)) * 4
    for kind in kinds:
        text = ordinary_table(rng, *kind)
        scores = [Fraction(line.split(",")[-1]) for line in text.splitlines()[1:]]
        try:
            assert mean(write(text)) == statistics.mean(scores)
        except VerifierError:
            refused += 1
    assert refused <= len(kinds) / 100


@pytest.mark.parametrize("values", VALUES)
def test_a_total_or_a_mean_under_an_unknown_word_is_never_silently_data(write, values):
    rng = random.Random(0)
    for size, summarise, is_last in itertools.product(
        (4, 8, 30), (sum, statistics.mean), (True, False)
    ):
        cells = [VALUES[values](rng) for _ in range(size)]
        rows = list(map(",".join, zip(rng.sample(NAMES, size), cells, strict=True)))
        rows.insert(size * is_last, f"Yekun,{float(summarise(map(Fraction, cells))):.4f}")
        try:
            said = " ".join(load_table(write("\n".join(["name,score", *rows])), Choices()).notes)
        except VerifierError as refusal:
            said = str(refusal)
        assert "'Yekun'" in said
