"""From a roster to papers to marks."""

import csv
import json
import re
from datetime import datetime
from fractions import Fraction
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

from tests.exercises.test_sheets import compiled, needs_tex
from verifier.cli.main import main
from verifier.exact.digits import significant
from verifier.exercises.exams.rosters import read_roster

FIXTURES = Path(__file__).with_name("fixtures")
QUIZ = str(Path(__file__).parents[2] / "docs" / "examples" / "exercise-quiz.md")
KINDS = ["bayes-rule", "risk", "density", "noise", QUIZ]
AWKWARD_NAMES = [
    r"\input{secret} 100% & $x_1^2$ #1", "../../outside", '=HYPERLINK("a")', "-2+3", "@home",
    "[1] *bold* <b>", "Zoë O'Neil", "Nguyễn Thị Hà", "李雷", "Lee, Ann", "007",
]  # fmt: skip
NAMES = [*AWKWARD_NAMES, *(f"Student {n}" for n in range(40 - len(AWKWARD_NAMES)))]
SUMS = """<!-- exercise:
draw a from 20..99
let Y ~ {0: 1/2, @a: 1/2}
let m = E[Y]
ask E[Y]
-->The mean of 0 and @a.
<!-- exercise: mistake @a/3 -->A third.
<!-- exercise: ask 3m + 1
points 2.5 -->Triple it and add one.
<!-- exercise: ask Var(Y)
follow E[Y^2] - E[Y]^2 -->The variance.
"""


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def save(path, rows, **dialect):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def rows_in(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def make(folder, names, *arguments):
    folder.mkdir(exist_ok=True)
    roster = save(folder / "roster.csv", [["name"], *([name] for name in names)])
    result = run("exercises", *arguments, "--roster", roster, "--output", folder / "exam")
    assert result.exit_code == 0, result.output
    return folder / "exam"


def students_in(exam):
    return {one["student"]: one for one in json.loads((exam / "key.json").read_text())["students"]}


def marked(key, answers):
    result = run("mark", key, answers, "--format", "json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def verdicts(report):
    return {one["student"]: [p["verdict"] for p in one["parts"]] for one in report["students"]}


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    return make(tmp_path_factory.mktemp("class"), NAMES, *KINDS)


@pytest.fixture
def sums(tmp_path):
    """A small exam, and the value that each of its two students drew."""
    (tmp_path / "sums.md").write_text(SUMS)
    exam = make(tmp_path, ["Ann Lee", "Bo"], tmp_path / "sums.md")
    return exam, [2 * Fraction(one["parts"][0]["exact"]) for one in students_in(exam).values()]


def answer_of(part, way):
    """An answer of the wanted sort if the part has one, with the verdict that it deserves."""
    is_number = re.fullmatch(r"[0-9/]+", part["exact"]) and not part["choices"]
    if way == 1 and is_number and 10**9 % Fraction(part["exact"]).denominator:
        return significant(Fraction(part["exact"]), 6), "rounded"
    if way == 2 and part["mistakes"]:
        return part["mistakes"][0]["exact"], "mistake"
    if way == 3 and is_number:
        return str(-1000 - Fraction(part["exact"])), "wrong"
    if way in (4, 5):
        return [("", "blank"), ("see over ->", "review")][way - 4]
    letters = dict(zip((one["exact"] for one in part["choices"]), "abcdef", strict=False))
    return letters.get(part["exact"], part["exact"]), "exact"


def test_forty_students_from_roster_to_marks(exam, tmp_path):
    heading, *empty = rows_in(exam / "answers.csv")
    students, rows, expected, totals = students_in(exam), [], {}, {}
    assert list(students) == NAMES
    for number, (name, (cell, *_)) in enumerate(zip(NAMES[:-1], empty, strict=False)):
        parts = students[name]["parts"]
        # One part in three is not right, so that none follows from a wrong one by design.
        ways = [(number + k) % 6 * ((number // 6 + k) % 3 == 0) for k in range(len(parts))]
        answers, expected[name] = zip(*map(answer_of, parts, ways), strict=True)
        earned = zip(parts, expected[name], strict=True)
        totals[name] = sum(part["points"] for part, got in earned if got in ("exact", "rounded"))
        rows.append([cell, *answers])
    rows = [heading, *reversed(rows), ["A stranger", "1"]]
    report = marked(exam / "key.json", save(tmp_path / "answers.csv", rows))
    assert verdicts(report) == {
        **{name: list(wanted) for name, wanted in expected.items()},
        NAMES[-1]: ["absent"] * len(heading[1:]),
    }
    everything = [verdict for wanted in expected.values() for verdict in wanted]
    assert set(everything) == {"exact", "rounded", "mistake", "wrong", "blank", "review"}
    assert [one["points"] for one in report["students"]] == [*totals.values(), 0]
    assert len(report["review"]) == everything.count("review")
    assert sum(one["count"] for one in report["mistakes"]) == everything.count("mistake")
    assert report["unknown"] == [{"student": "A stranger", "row": 41}]


def test_papers_differ_but_have_the_same_parts_levels_and_points(exam):
    def shape(one):
        problems = [(problem["kind"], problem["level"]) for problem in one["problems"]]
        return (*problems, *((part["part"], part["points"]) for part in one["parts"]))

    students = students_in(exam).values()
    assert len(set(map(shape, students))) == 1
    assert len({tuple(part["exact"] for part in one["parts"]) for one in students}) == 40


def test_a_paper_does_not_depend_on_the_rest_of_the_roster(exam, tmp_path):
    later = make(tmp_path, ["Late Comer", NAMES[20], NAMES[6]], *KINDS)
    for name in (NAMES[20], NAMES[6]):
        assert students_in(later)[name] == students_in(exam)[name]


def test_a_name_is_no_path_and_no_formula(exam, tmp_path):
    files = {"papers.tex", "key.tex", "solutions.tex", "key.json", "answers.csv"}
    assert {path.name for path in exam.iterdir()} == files
    for name in ("marks.csv", "marks.xlsx"):
        run("mark", exam / "key.json", exam / "answers.csv", "--output", tmp_path / name)
    for path in (exam / "answers.csv", tmp_path / "marks.csv"):
        assert len(rows_in(path)) == 41
        assert not any(row[0].startswith(tuple("=+-@")) for row in rows_in(path))
    names = openpyxl.load_workbook(tmp_path / "marks.xlsx")["points"]["A"][1:]
    assert [(cell.value, cell.data_type) for cell in names] == [(name, "s") for name in NAMES]


@needs_tex
def test_the_papers_and_the_key_compile(exam, tmp_path):
    text, log = compiled(tmp_path, (exam / "papers.tex").read_bytes())
    pages = text.split("\f")
    starts = [number for number, page in enumerate(pages) if "Signature" in page]
    assert len(starts) == 40 and all(number % 2 == 0 for number in starts)
    assert "Answer:" not in text and r"Overfull \hbox" not in log
    assert r"\input{secret}100%&$x_1^2$#1" in "".join(text.split())
    text, log = compiled(tmp_path, (exam / "key.tex").read_bytes())
    assert text.count("\f") <= 2 and r"Overfull \hbox" not in log
    assert all(one["paper"] in text for one in students_in(exam).values())


@needs_tex
def test_the_solutions_compile(tmp_path):
    exam = make(tmp_path, AWKWARD_NAMES[:1], *KINDS)
    text, log = compiled(tmp_path, (exam / "solutions.tex").read_bytes())
    assert text.count("Answer:") == len(rows_in(exam / "answers.csv")[0]) - 1
    assert r"Overfull \hbox" not in log


@pytest.mark.parametrize(("form", "ending"), [("html", ".html"), ("markdown", ".md")])
def test_papers_in_other_formats(tmp_path, form, ending):
    exam = make(tmp_path, AWKWARD_NAMES, "risk", "--format", form)
    papers, key, solutions = (
        (exam / f"{name}{ending}").read_text() for name in ("papers", "key", "solutions")
    )
    assert all("李雷" in text and "* <b>" not in text for text in (papers, key, solutions))
    assert "Answer:" not in papers and "Answer:" in solutions


def test_follow_through(sums, tmp_path):
    exam, (a, _) = sums

    def marks(*answers):
        rows = [["student", "1a", "1b", "1c"], ["Ann Lee", *answers]]
        (ann, _) = marked(exam / "key.json", save(tmp_path / "a.csv", rows))["students"]
        return [part["verdict"] for part in ann["parts"]], ann["points"]

    assert marks(7, 22, a * a / 2 - 49) == (["wrong", "follow-through", "follow-through"], 3.5)
    assert marks(7, 3 * a / 2 + 1, 23) == (["wrong", "exact", "wrong"], 2.5)
    assert marks(f"{float(a / 3):.3f}", a + 1, "") == (["mistake", "follow-through", "blank"], 2.5)
    assert marks("", 22, "") == (["blank", "wrong", "blank"], 0)
    assert marks(a / 2, 22, "") == (["exact", "wrong", "blank"], 1)
    assert marks(0, 1, "") == (["wrong", "review", "blank"], 0)


@pytest.mark.parametrize(
    "date",
    ["2-Jan", "Apr-45", "1/2/2027", "02.01.2027", "2027-01-02", "02. Jan", "01/02", "1月2日"],
)
def test_a_date_goes_to_review(sums, tmp_path, date):
    rows = [["student", "1a", "1b", "1c"], ["Bo", date, "", ""]]
    (item,) = marked(sums[0] / "key.json", save(tmp_path / "a.csv", rows))["review"]
    assert (item["student"], item["part"]) == ("Bo", "1a") and "date" in item["feedback"]


def test_a_workbook_with_a_title_dates_and_numbers(sums, tmp_path):
    exam, (a, b) = sums
    book = openpyxl.Workbook()
    for row in (
        ["Quiz 1"],
        [],
        ["Timestamp", "Q1(c)", "Name", "1 a", "1B"],
        [datetime(2027, 1, 4), float(b * b / 4), " bo ", datetime(2027, 1, 2), None],
        [datetime(2027, 1, 4), "-", "LEE, Ann", float(a / 2) + 1e-13, f"={3 * a}/2+1"],
    ):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert verdicts(marked(exam / "key.json", tmp_path / "a.xlsx")) == {
        "Ann Lee": ["rounded", "exact", "blank"],
        "Bo": ["review", "blank", "exact"],
    }


def test_rows_that_cannot_be_trusted_go_to_review(sums, tmp_path):
    exam, (a, _) = sums
    (tmp_path / "a.csv").write_text(
        f"student,1a,1b,1c\nAnn Lee,{a / 2},1,\nBo,1,5,2,\nAnn Lee,,2,\n"
    )
    assert verdicts(marked(exam / "key.json", tmp_path / "a.csv")) == {
        "Ann Lee": ["exact", "review", "blank"],
        "Bo": ["review"] * 3,
    }


def test_semicolons_and_decimal_commas(sums, tmp_path):
    exam, (a, _) = sums
    text = f"sep=;\r\nstudent;1a;1b;1c\r\nAnn Lee;{float(a / 2):.1f};;\r\n".replace(".", ",")
    (tmp_path / "a.csv").write_bytes(text.encode("utf-16"))
    assert verdicts(marked(exam / "key.json", tmp_path / "a.csv"))["Ann Lee"][0] == "exact"


@pytest.mark.parametrize(
    ("heading", "message"),
    [
        ("student,1a,1b", "no column for part 1c"),
        ("student,1a,1b,1c,1c", "several columns for part 1c"),
        ("student,1a,1b,1c,2a", "no such part"),
        ("who,1a,1b,1c", "no column headed student"),
    ],
)
def test_answers_to_another_exam_are_refused(sums, tmp_path, heading, message):
    (tmp_path / "a.csv").write_text(f"{heading}\nBo,1\n")
    result = run("mark", sums[0] / "key.json", tmp_path / "a.csv")
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize(
    ("text", "students"),
    [
        ("Ann Lee\n\nBo Li\n", ["Ann Lee", "Bo Li"]),
        ("```csv\nname\n----\nAnn\n```\n", ["Ann"]),
        ("Lee, Ann\nLi, Bo\n", ["Lee, Ann", "Li, Bo"]),
        ("Class 4\nLast name;First name\nLee;Ann\n", ["Ann Lee"]),
        ("student,name\ns1,Ann\ns2,Ann\n", ["s1", "s2"]),
        ("Name\tID\nAnn\t1\nAnn\t2\nBo\t3\n", ["Ann (1)", "Ann (2)", "Bo"]),
        ('Student,ID,Section\n    Points Possible,,\n"Lee, Ann",7,A\n', ["Lee, Ann"]),
    ],
)
def test_rosters(tmp_path, text, students):
    (tmp_path / "r.txt").write_text(text)
    run("exercises", "risk", "--roster", tmp_path / "r.txt", "--output", tmp_path / "exam")
    assert list(students_in(tmp_path / "exam")) == students
    report = marked(tmp_path / "exam" / "key.json", tmp_path / "exam" / "answers.csv")
    assert verdicts(report) == {name: ["blank"] * 2 for name in students}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Ann\nBo\n ann\n", [], "rows 1 and 3 are both"),
        ("name,id\nAnn,07\nBo,7.0\n", [], "rows 2 and 3 are both"),
        ("name\n", [], "lists no students"),
        ("name,id\nLee, Ann,7\n", [], "more cells"),
        ("Ann\n", ["--format", "moodle"], "cannot hold a paper for each student"),
        ("Ann\nBo\n", ["--count", "20000"], "past the limit"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, text, options, message):
    (tmp_path / "r.csv").write_text(text)
    result = run("exercises", "--roster", tmp_path / "r.csv", "--output", tmp_path / "e", *options)
    assert result.exit_code == 2 and message in result.stderr
    assert not (tmp_path / "e").exists()


def test_answers_that_are_typed_in_are_never_lost(sums, tmp_path):
    exam, _ = sums
    typed = save(
        exam / "answers.csv", [["student", "1a", "1b", "1c"], ["Bo", 1, 2, 3]]
    ).read_bytes()
    make(tmp_path, ["Al", "Ann Lee", "Bo"], tmp_path / "sums.md", "--force")
    assert (exam / "answers.csv").read_bytes() == typed and "Al" in students_in(exam)
    options = ["--roster", tmp_path / "roster.csv", "--output", exam, "--force", "--seed", 5]
    assert "would change the paper" in run("exercises", tmp_path / "sums.md", *options).stderr
    result = run("mark", exam / "key.json", exam / "answers.csv", "--output", exam / "answers.csv")
    assert "is an input" in result.stderr


def test_students_who_share_a_paper_are_named(tmp_path):
    (tmp_path / "one.md").write_text("<!-- exercise: ask 1 -->Q")
    (tmp_path / "r.txt").write_text("Ann\nBo\n")
    options = ["--roster", tmp_path / "r.txt", "--output", tmp_path / "exam"]
    assert "such as Ann and Bo" in run("exercises", tmp_path / "one.md", *options).stdout


def test_a_key_of_version_1_marks_as_it_always_did():
    report = marked(FIXTURES / "key-v1.json", FIXTURES / "answers-v1.csv")
    got = [
        [one["student"], *(f"{part['verdict']} {part['points']}" for part in one["parts"])]
        for one in report["students"]
    ]
    assert got == rows_in(FIXTURES / "marks-v1.csv")[1:]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "upgrade"),
        ('"students": [', '"students": [[', "not JSON"),
        ('"exact-verifier key"', '"other"', "not the key of an exam"),
        ('"points": 1,', "", "'points' is missing"),
        ('"points": 1,', '"points": 1e999,', "not a number of points"),
        ('"part": "1a"', '"part": "9a"', "damaged"),
        ('"exact": "', '"exact": "__import__', "damaged"),
    ],
)
def test_a_damaged_key_is_refused(tmp_path, old, new, message):
    (tmp_path / "key.json").write_text((FIXTURES / "key-v1.json").read_text().replace(old, new, 1))
    result = run("mark", tmp_path / "key.json", FIXTURES / "answers-v1.csv")
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ann\nBo\nSid\nTom\n", ["Ann", "Bo", "Sid", "Tom"]),
        ("Lee, Ann\nRay, Sid\nLast, Jo\n", ["Lee, Ann", "Ray, Sid", "Last, Jo"]),
        ("SID,Section\nA17,x\n", ["A17"]),
        ("Name,Vorname\nMaxwell,Max\nMartin,Martin\n", ["Max Maxwell", "Martin Martin"]),
        ("Name,Surname\nAnn,Lee\nAnn,Wu\nBo Chan,Chan\n", ["Ann Lee", "Ann Wu", "Bo Chan"]),
        ("No.,Candidate\n1,Ann\n", ["Ann"]),
        ("1. Ann Lee\n2) Bo\n- Cy\n", ["Ann Lee", "Bo", "Cy"]),
    ],
)
def test_a_roster_loses_no_student_and_no_half_of_a_name(tmp_path, text, names):
    (tmp_path / "roster.txt").write_text(text)
    assert [student.label for student in read_roster(tmp_path / "roster.txt")] == names


@pytest.mark.parametrize(
    ("cells", "student"),
    [
        ({"name": "Ann Lee", "id": "1041"}, "Ann Lee (1041)"),
        ({"id": "1042"}, "Ann Lee (1042)"),
        ({"Email Address": "cy@example.org"}, "Cy Do"),
        ({"name": "Cyrus Do", "id": "2"}, "Cy Do"),
        ({"name": "Ann Lee"}, None),
        ({"name": "Zed Quill", "id": "2"}, None),
    ],
)
def test_a_row_goes_to_the_one_student_whom_it_names(tmp_path, cells, student):
    roster = tmp_path / "roster.csv"
    roster.write_text("name,id,email\nAnn Lee,1041,\nAnn Lee,1042,\nCy Do,2,cy@example.org\n")
    assert run("exercises", "counts", "--roster", roster, "--output", tmp_path).exit_code == 0
    answers = save(tmp_path / "form.csv", [[*cells, "1a", "1b"], [*cells.values(), 1, 1]])
    report = marked(tmp_path / "key.json", answers)
    present = [one["student"] for one in report["students"] if not one["absent"]]
    assert (present, len(report["unknown"])) == (([student], 0) if student else ([], 1))
