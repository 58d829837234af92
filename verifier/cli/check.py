"""`verifier check`: the arguments, the progress bar and the exit status."""

import gc
import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from verifier.cli.diagnostics import annotations, text_report
from verifier.cli.output import (
    CANNOT_RUN,
    NOTHING_WRONG,
    SOMETHING_WRONG,
    format_option,
    print_json,
)
from verifier.documents.checker import Progress, check_paths
from verifier.documents.claims import VERDICTS
from verifier.documents.settings import find_settings
from verifier.exact.errors import VerifierError
from verifier.meaning.scope import LOG_BASES

_SECONDS_BEFORE_PROGRESS = 1

_EXAMPLES = """\b
Examples:
  verifier check .
  verifier check chapter.tex --show unchecked
  echo '37/91 = 0.470' | verifier check -
"""


@click.command(epilog=_EXAMPLES)
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@format_option("text", "json", "github")
@click.option("--strict", is_flag=True, help="Exit with 1 on loose claims too.")
@click.option(
    "--show",
    multiple=True,
    type=click.Choice([*VERDICTS, "all"], case_sensitive=False),
    help="List the claims with this verdict, as well as the wrong and loose ones.",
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
    """Check every number in LaTeX, Markdown, R Markdown, Quarto, notebooks and text.

    A PATH is a file, a folder, or - for standard input. The default is the current folder.
    """
    files = [Path(path) for path in paths or ["."] if path != "-"]
    settings = find_settings(files[0] if files else Path())
    settings = replace(settings, log_base=log_base or settings.log_base)
    if "-" in paths and sys.stdin is None:
        raise VerifierError("standard input is closed; pipe a document in, or name a file")
    with ExitStack() as stack:
        report = check_paths(
            files,
            settings,
            exclude=exclude,
            stream=sys.stdin.buffer if "-" in paths else None,
            stream_name=stdin_name,
            progress=_progress(stack),
        )
    gc.freeze()  # the report lives to the end, so later collections need not look at it

    shown = {"wrong", "loose", *(VERDICTS if "all" in show else show)}
    if output_format == "json":
        print_json(report.as_json())
    else:
        render = annotations if output_format == "github" else text_report
        click.echo("\n".join(render(report, shown)))
    summary = report.summary
    failed = summary["wrong"] or (strict and summary["loose"])
    sys.exit(CANNOT_RUN if report.errors else SOMETHING_WRONG if failed else NOTHING_WRONG)


def _progress(stack: ExitStack) -> Progress | None:
    """A bar on a terminal, which appears only once the run has proved long."""
    if not sys.stderr.isatty():
        return None
    started = time.monotonic()
    bar: Any = None

    def advance(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - started > _SECONDS_BEFORE_PROGRESS:
            bar = click.progressbar(length=total, label="Checking", file=sys.stderr, show_pos=True)
            stack.enter_context(bar)
        if bar is not None:
            bar.update(done - bar.pos)

    return advance
