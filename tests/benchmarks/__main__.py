"""The figures of docs/performance.md: python -m tests.benchmarks [--books FOLDER] [WORD]..."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.calculus_races import calculus_races
from tests.benchmarks.commands import book_race, command_rows
from tests.benchmarks.library import library_rows
from tests.benchmarks.races import races
from tests.benchmarks.steps import step_race
from tests.benchmarks.timing import as_fractions, best_times, duration


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*titles):
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def run_race(race):
    times, answers = best_times({"ours": race.ours, **race.peers})
    expected = as_fractions(answers["ours"])
    if any(as_fractions(answer) != expected for answer in answers.values()):
        sys.exit(f"{race.work}: the answers differ")
    ours = times.pop("ours")
    peers = ", ".join(f"{name} {duration(seconds)}" for name, seconds in times.items())
    ratio = min(times.values()) / ours
    shown = f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.1f}×"
    print_row(race.work, duration(ours), peers, shown, f"{race.goal}×")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--books", type=Path, help="a folder of books, to race SciEqLint on")
    parser.add_argument("words", nargs="*", help="run only the rows that hold one of these")
    arguments = parser.parse_args()

    def is_wanted(work):
        return not arguments.words or any(word in work for word in arguments.words)

    print_header("Work", "Ours", "Peers", "Faster by", "Goal")
    for race in [
        *races(),
        *calculus_races(),
        step_race(),
        *([book_race(arguments.books)] if arguments.books else []),
    ]:
        if is_wanted(race.work):
            run_race(race)
    with tempfile.TemporaryDirectory() as folder:
        for rows in (command_rows(Path(folder), arguments.books), library_rows()):
            print_header("Work", "Size", "Time", "Memory", "Time at 10×", "Memory at 10×")
            for work, size, measure in rows:
                if is_wanted(work):
                    figures = (
                        [*measure(size), *measure(10 * size)] if size else [*measure(1), "", ""]
                    )
                    print_row(work, f"{size:,}" if size else "", *figures)


main()
