"""`verifier mark`."""

import json
from pathlib import Path

import click

from verifier.cli.indicator import showing_progress
from verifier.cli.output import force_option, format_option, print_json, printable, user_path
from verifier.cli.writer import FileWriter
from verifier.exact.errors import VerifierError
from verifier.exercises.exams import mark_reports
from verifier.exercises.exams.answer_sheets import csv_bytes, read_answers
from verifier.exercises.exams.key_files import read_key
from verifier.exercises.exams.marks import ClassMarks, mark_class
from verifier.markup.escaping import plain_text

_ENDINGS = (".csv", ".xlsx", ".json", ".txt")


@click.command(
    epilog="""\b
Examples:
  verifier mark exam/key.json exam/answers.csv
  verifier mark exam/key.json answers.xlsx --output marks.xlsx
"""
)
@click.argument("key", type=user_path)
@click.argument("answers", type=user_path)
@click.option("--sheet", help="The sheet of a workbook that holds the answers.")
@format_option("text", "json")
@click.option(
    "--output",
    type=user_path,
    metavar="FILE",
    help="A file ending in .csv, .xlsx, .json or .txt. "
    "CSV is written as NAME.csv, NAME-review.csv and NAME-mistakes.csv.",
)
@force_option
def mark(
    key: Path,
    answers: Path,
    sheet: str | None,
    output_format: str,
    output: Path | None,
    force: bool,
) -> None:
    """Mark the answers to an exam.

    KEY is the key.json that `verifier exercises --roster` wrote. ANSWERS is its answers.csv,
    filled in and saved as CSV or xlsx.
    """
    files = _files(output) if output else []
    writer = FileWriter(files, inputs=[key, answers], force=force)
    with showing_progress("Marking"):
        papers = read_key(key)
        marks = mark_class(papers, read_answers(answers, papers, sheet))
    if files:
        writer.write(*_contents(marks, files[0].suffix.lower()))
    if output_format == "json":
        print_json(mark_reports.marks_record(marks))
        return
    if files:
        click.echo(plain_text(f"Wrote {', '.join(map(str, files))}"))
    else:
        click.echo(printable(mark_reports.marks_text(marks)) + "\n")
    click.echo(mark_reports.marks_summary(marks))


def _files(output: Path) -> list[Path]:
    if output.suffix.lower() not in _ENDINGS:
        raise VerifierError(f"end --output in one of {', '.join(_ENDINGS)}, as in marks.csv")
    others = ("review", "mistakes") if output.suffix.lower() == ".csv" else ()
    return [output, *(output.with_stem(f"{output.stem}-{name}") for name in others)]


def _contents(marks: ClassMarks, ending: str) -> list[bytes]:
    if ending == ".csv":
        return list(map(csv_bytes, mark_reports.marks_tables(marks).values()))
    if ending == ".xlsx":
        return [mark_reports.marks_workbook(marks)]
    if ending == ".json":
        return [json.dumps(mark_reports.marks_record(marks)).encode() + b"\n"]
    return [mark_reports.marks_text(marks).encode() + b"\n"]
