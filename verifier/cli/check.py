"""`verifier check`: the arguments and the exit status."""

import gc
import os
import sys
from contextlib import nullcontext
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import click

from verifier.cli.diagnostics import annotations, text_report
from verifier.cli.indicator import showing_progress
from verifier.cli.output import (
    CANNOT_RUN,
    NOTHING_WRONG,
    SOMETHING_WRONG,
    expand_paths,
    format_option,
    print_json,
)
from verifier.documents.checker import check_paths
from verifier.documents.claims import FAILURES, VERDICTS
from verifier.documents.finding.sources import SYNTAXES
from verifier.documents.settings import find_settings
from verifier.exact.errors import VerifierError
from verifier.meaning.scope import LOG_BASES

_EXAMPLES = """\b
Examples:
  verifier check .
  verifier check chapter.tex --show unchecked
  echo '37/91 = 0.470' | verifier check -
"""


class CheckCommand(click.Command):
    """pre-commit hands over names as they are, so a document may look like an option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = (one for one in self.params if isinstance(one, click.Option))
        with_values = {name for option in options if not option.is_flag for name in option.opts}
        words = [
            f"./{word}" if before not in with_values and _is_dashed_document(word) else word
            for before, word in pairwise(["", *args])
        ]
        return super().parse_args(ctx, words)


def _is_dashed_document(word: str) -> bool:
    return word.startswith("-") and word.lower().endswith(tuple(SYNTAXES)) and os.path.isfile(word)


@click.command(cls=CheckCommand, epilog=_EXAMPLES)
@click.argument("paths", nargs=-1, metavar="[PATH]...", callback=expand_paths)
@format_option("text", "json", "github")
@click.option("--strict", is_flag=True, help="Exit with 1 on suspect and loose claims too.")
@click.option(
    "--show",
    multiple=True,
    type=click.Choice([*VERDICTS, "skipped", "all"], case_sensitive=False),
    help="List the claims with this verdict, or the skipped files, as well as the slips.",
)
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Skip paths, as .gitignore does.")
@click.option("--log-base", type=click.Choice(list(LOG_BASES)), help=r"The base of a bare \log.")
@click.option(
    "--stdin-name",
    default="<stdin>",
    metavar="NAME",
    help="A file name for standard input. Its ending gives the format; the default is plain text.",
)
def check(
    paths: tuple[str, ...],
    output_format: str,
    strict: bool,
    show: tuple[str, ...],
    exclude: tuple[str, ...],
    log_base: str | None,
    stdin_name: str,
) -> None:
    """Check every number and step in LaTeX, Markdown, notebooks, HTML, PreTeXt, reST and text.

    A PATH is a file, a folder, or - for standard input. The default is the current folder.
    """
    files = [Path(path) for path in paths or ["."] if path != "-"]
    settings = find_settings(files[0] if files else Path())
    settings = replace(settings, log_base=log_base or settings.log_base)
    if "-" in paths and sys.stdin is None:
        raise VerifierError("standard input is closed; pipe a document in, or name a file")
    is_typed_in = "-" in paths and sys.stdin.isatty()
    with nullcontext() if is_typed_in else showing_progress("Reading"):
        report = check_paths(
            files,
            settings,
            exclude=exclude,
            stream=sys.stdin.buffer if "-" in paths else None,
            stream_name=stdin_name,
            processes=os.cpu_count() or 1,
        )
    gc.freeze()  # the report lives to the end, so later collections need not look at it

    shown = {*FAILURES, *((*VERDICTS, "skipped") if "all" in show else show)}
    if output_format == "json":
        print_json(report.as_json())
    else:
        render = annotations if output_format == "github" else text_report
        click.echo("\n".join(render(report, shown)))
    summary = report.summary
    failed = summary["wrong"] or (strict and any(summary[verdict] for verdict in FAILURES))
    sys.exit(CANNOT_RUN if report.errors else SOMETHING_WRONG if failed else NOTHING_WRONG)
