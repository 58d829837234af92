"""Whole commands, start-up included, each in a process of its own."""

import random
import shutil
import sys
from pathlib import Path

from tests.benchmarks.timing import Race, process_figures, run_process

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
PROGRAMS = Path(sys.executable).parent
LAW = "Y ~ {0: 0.2, 4: 0.5, 10: 0.3}"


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
