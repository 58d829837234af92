"""`verifier solve`."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

import click

from verifier.cli import solutions
from verifier.cli.indicator import showing_progress
from verifier.cli.output import (
    CANNOT_RUN,
    force_option,
    format_option,
    print_error,
    print_json,
    printable,
    user_path,
)
from verifier.cli.writer import FileWriter
from verifier.exact.errors import VerifierError
from verifier.exact.limits import MAX_PRINTED_DIGITS
from verifier.exact.reading import shown
from verifier.solving.answers import DEFAULT_DIGITS, Answer
from verifier.solving.model import Model, words_in
from verifier.solving.summary import summary_queries
from verifier.tables.loading import load_table
from verifier.tables.table import DECIMAL_MARKS, LAYOUTS, Choices

_EXAMPLES = """\b
Examples:
  verifier solve --let "Y ~ {0: 0.2, 4: 0.5, 10: 0.3}" "E[|Y - 4|]" "median(Y)"
  verifier solve --let "X ~ Uniform(-1, 1)" "project(x^2, [1, x])" --steps
  verifier solve --table scores.csv --y score --plot risk.png

\b
Queries:
  E[Y given X = 1]  Var(Y)  Cov(X, Y)  P(Y <= 4)  median(Y)  quantile(Y, 3/4)
  risk(4, absolute)  minimizers(squared)  bayes_risk(absolute)
  select([4, 5], absolute)  selection_law([4, 5], absolute, n=20)
  penalty(n=200, M=2, delta=0.05, B=2)
  project([1, x])  approximation_error([1, x])  gram([1, x])  nested_errors([1, x])
"""


@click.command(epilog=_EXAMPLES)
@click.argument("queries", nargs=-1, metavar="[QUERY]...")
@click.option("--let", "lets", multiple=True, metavar="DECLARATION", help="Add to the model.")
@click.option("--table", type=user_path, metavar="FILE", help="Read a law from CSV, TSV or xlsx.")
@click.option("--y", "--column", "y", metavar="COLUMN", help="The table's response.")
@click.option("--x", "x", multiple=True, metavar="COLUMN", help="A covariate; may be repeated.")
@click.option("--weights", metavar="COLUMN", help="The table's weights, or `none`.")
@click.option("--layout", type=click.Choice(LAYOUTS), help="Settle an ambiguous layout.")
@click.option("--decimal", type=click.Choice(list(DECIMAL_MARKS)), help="Settle what 1,234 is.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@click.option("--all-rows", is_flag=True, help="A row that looks like a total or mean is data.")
@click.option(
    "--digits",
    type=click.IntRange(1, MAX_PRINTED_DIGITS),
    default=DEFAULT_DIGITS,
    show_default=True,
    metavar="N",
    help="Significant digits of each decimal.",
)
@click.option("--steps", is_flag=True, help="Show the working.")
@click.option("--plot", type=user_path, metavar="FILE", help="Draw to a .png, .svg or .pdf file.")
@force_option
@format_option("text", "markdown", "latex", "json")
@click.pass_context
def solve(
    ctx: click.Context,
    queries: tuple[str, ...],
    lets: tuple[str, ...],
    table: Path | None,
    y: str | None,
    x: tuple[str, ...],
    weights: str | None,
    layout: str | None,
    decimal: str | None,
    sheet: str | None,
    all_rows: bool,
    digits: int,
    steps: bool,
    plot: Path | None,
    force: bool,
    output_format: str,
) -> None:
    """Answer each QUERY about a declared model, exactly. With none, summarise the model."""
    if not (queries or lets or table):
        raise VerifierError('there is nothing to solve; try --let "Y ~ sample(0, 0, 1, 3)"')
    if table is None and (y or x or weights or layout or decimal or sheet or all_rows):
        raise VerifierError(
            "rows, columns, layout, decimal mark and sheet are a table's; add --table"
        )
    writer = FileWriter(filter(None, [plot]), inputs=filter(None, [table]), force=force)
    with showing_progress("Solving"):
        model = Model()
        notes: tuple[str, ...] = ()
        if table is not None:
            weighted_by: str | Literal[False] | None = False if weights == "none" else weights
            choices = Choices(
                y, x, weighted_by, layout, decimal, sheet, all_rows, words_in([*lets, *queries])
            )
            rows = load_table(table, choices)
            model.declare_table(rows)
            notes = rows.notes
        for declaration in lets:
            try:
                model.declare(declaration)
            except VerifierError as error:
                raise VerifierError(f"--let {shown(declaration)}: {error}") from error

        answers, errors = _answers(model, queries) if queries else (_summary(model), [])
        if plot is not None and not errors:
            errors = _draw(model, answers if queries else [], plot, writer)
    if output_format == "json":
        reports = [solutions.as_json(answer, digits, steps=steps) for answer in answers]
        print_json({"answers": reports, "table": list(notes), "errors": errors})
    else:
        parts = [solutions.table_notes(notes, output_format)] if notes else []
        if lets and table is None and (steps or output_format != "text"):
            declarations = (f"let {text.strip().removeprefix('let ')}" for text in lets)
            parts.append(solutions.directives(declarations, output_format))
        write = solutions.worked if steps else solutions.stated
        said: set[str] = set()
        for answer in answers:
            parts.append(write(answer, digits, output_format, said))
            said.update(answer.conventions)
        if parts:
            click.echo(
                printable(("\n\n" if steps or output_format != "text" else "\n").join(parts))
            )
    for problem in errors:
        print_error(": ".join(problem.values()))
    if errors:
        ctx.exit(CANNOT_RUN)


def _answers(model: Model, queries: tuple[str, ...]) -> tuple[list[Answer], list[dict[str, str]]]:
    answers, errors = [], []
    for query in queries:
        try:
            answers.append(model.answer(query))
        except VerifierError as error:
            errors.append({"query": query, "message": str(error)})
    return answers, errors


def _summary(model: Model) -> list[Answer]:
    answers = []
    for query in summary_queries(model.scope):
        with suppress(VerifierError):
            answers.append(model.answer(query))
    if not answers:
        raise VerifierError("there is nothing to summarise; add a query, or a variable's law")
    return answers


def _draw(
    model: Model, answers: list[Answer], path: Path, writer: FileWriter
) -> list[dict[str, str]]:
    """A plot that cannot be made does not cost the answers."""
    from verifier.cli.plots import draw, image_format
    from verifier.solving.figures import figure_of

    try:
        file_format = image_format(path)
        figure = figure_of(model.scope, [answer.resolved for answer in answers])
        writer.write(draw(figure, file_format))
    except VerifierError as error:
        return [{"message": str(error)}]
    return []
