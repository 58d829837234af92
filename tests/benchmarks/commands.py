"""Whole commands, start-up included, each in a process of its own."""

import random
import shutil
import sys
from functools import partial
from pathlib import Path

from tests.benchmarks.timing import Race, process_figures, run_process
from verifier.exact.digits import significant
from verifier.exercises.exams.answer_sheets import csv_bytes
from verifier.exercises.exams.key_files import read_key

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
PROGRAMS = Path(sys.executable).parent
LAW = "Y ~ {0: 0.2, 4: 0.5, 10: 0.3}"
EXAMS = {
    "five problems on probability": ["bayes-rule", "counts", "density", "sample-mean", "markov"],
    "five problems on learning": ["median-mean", "risk", "bayes-risk", "selection", "penalty"],
}


def book_race(books):
    """The two report different things, so there are no answers to compare."""

    def checker(*command):
        return lambda: run_process([PROGRAMS / command[0], *command[1:], "."], books) and []

    peer = checker("scieqlint", "check", "--inline-math")
    return Race(
        "`verifier check` on whole books", checker("verifier", "check"), {"SciEqLint": peer}, 2
    )


def command_rows(folder, books):
    """(work, usual size or None, a function from a size to its time and memory)."""

    def command(arguments):
        return lambda size: process_figures([PROGRAMS / "verifier", *arguments(size)], folder)

    def copies(size):
        for copy in range(size):
            shutil.copytree(
                books, folder / f"books{size}" / str(copy), copy_function=shutil.copyfile
            )
        return ["check", f"books{size}"]

    def table(rows, places):
        draw = random.Random(rows)
        cells = (f"{draw.randint(0, 9)},{draw.gauss(50, 10):.{places}f}\n" for _ in range(rows))
        (folder / "table.csv").write_text("x,y\n" + "".join(cells))
        return ["solve", "--table", "table.csv"]

    def exercises(output_format):
        options = ["--format", output_format, "--output", "out", "--force"]
        return lambda size: ["exercises", "--count", str(size), *options]

    def papers(kinds, size):
        (folder / "roster.txt").write_text("".join(f"Student {n}\n" for n in range(size)))
        return ["exercises", *kinds, "--roster", "roster.txt", "--output", "exam", "--force"]

    def answers(kinds, size):
        """Of the answers, four in ten are exact, three rounded, and the rest mistaken or wrong."""
        run_process([PROGRAMS / "verifier", *papers(kinds, size)], folder)
        key, draw = read_key(folder / "exam" / "key.json"), random.Random(size)

        def answer(part):
            rounded = significant(part.key.spans[0][0], 3)
            ways = [part.exact, rounded, part.known_keys[-1].exact, draw.randint(1, 999) / 100]
            return draw.choices(ways, [8, 6, 3, 3])[0]

        rows = [[paper.student, *(answer(one.part) for one in paper.parts)] for paper in key]
        heading = ["student", *(one.name for one in key[0].parts)]
        (folder / "filled.csv").write_bytes(csv_bytes([heading, *rows]))
        return ["mark", "exam/key.json", "filled.csv", "--output", "marks.csv", "--force"]

    yield (
        '`python -c "import sympy"`, for scale',
        None,
        lambda _: process_figures([sys.executable, "-c", "import sympy"], folder),
    )
    for work, arguments in {
        "`--help`": ["--help"],
        "`check`, the sample chapter": ["check", EXAMPLES / "chapter.tex"],
        "`check`, a chapter with a model": ["check", EXAMPLES / "selection.tex"],
        "`solve`, one query": ["solve", "--let", LAW, "median(Y)"],
        "`solve --plot`": ["solve", "--let", LAW, "--plot", "risk.png", "--force"],
        "`prove`, one theorem": ["prove", "oracle_inequality"],
        "`prove`, everything": ["prove"],
    }.items():
        yield work, None, command(lambda _, arguments=arguments: arguments)
    if books:
        yield "`check`, copies of the books", 1, command(copies)
    yield "`solve --table`, rows that repeat", 100_000, command(lambda rows: table(rows, 1))
    yield "`solve --table`, distinct rows", 100_000, command(lambda rows: table(rows, 7))
    audit = ["audit", "statistics:median", "--as", "median", "--count"]
    yield "`audit` of a median, examples", 4_000, command(lambda size: [*audit, str(size)])
    for output_format in ("markdown", "latex", "html", "json", "moodle", "qti"):
        yield f"`exercises --format {output_format}`", 100, command(exercises(output_format))
    for topic, kinds in EXAMS.items():
        yield f"`exercises --roster`, {topic}", 30, command(partial(papers, kinds))
        yield f"`mark`, {topic}", 30, command(partial(answers, kinds))
