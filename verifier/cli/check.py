"""`verifier check`: the arguments and the exit status."""

import gc
import os
import sys
from contextlib import nullcontext
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import click

from verifier.cli.diagnostics import annotations, summary_line, text_report
from verifier.cli.indicator import showing_progress
from verifier.cli.output import (
    CANNOT_RUN,
    NOTHING_WRONG,
    SOMETHING_WRONG,
    expand_paths,
    force_option,
    format_option,
    json_text,
    printable,
    user_path,
)
from verifier.cli.writer import FileWriter
from verifier.documents.baseline import baseline_text, read_baseline, set_aside
from verifier.documents.checker import check_paths
from verifier.documents.claims import FAILURES, VERDICTS
from verifier.documents.finding.sources import SYNTAXES
from verifier.documents.report import CheckReport
from verifier.documents.settings import find_settings
from verifier.exact.errors import VerifierError
from verifier.meaning.scope import LOG_BASES

_EXAMPLES = """\b
Examples:
  verifier check .
  verifier check . --format html --output report.html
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
@format_option("text", "json", "github", "html")
@click.option("--output", type=user_path, metavar="FILE", help="Write the report to this file.")
@force_option
@click.option("--baseline", type=user_path, metavar="FILE", help="Report only what is not in it.")
@click.option("--write-baseline", type=user_path, metavar="FILE", help="Record today's findings.")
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
    output: Path | None,
    force: bool,
    baseline: Path | None,
    write_baseline: Path | None,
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
    if baseline and write_baseline:
        raise VerifierError("give --baseline or --write-baseline, and not both")
    known = read_baseline(baseline) if baseline else None
    if write_baseline and os.path.isfile(write_baseline) and not force:
        read_baseline(write_baseline)  # only a baseline is replaced
    inputs = [*files, *filter(None, [baseline])]
    # An output that cannot be written is refused before the work.
    FileWriter(filter(None, [output]), inputs=inputs, force=force)
    FileWriter(filter(None, [output, write_baseline]), inputs=inputs, force=True)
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

    inputs += report.paths
    if write_baseline and not report.errors:
        recorder = FileWriter([write_baseline], inputs=inputs, force=True)
        recorder.write(baseline_text(report, write_baseline).encode(errors="replace"))
        known, baseline = read_baseline(write_baseline), write_baseline
    if known is not None and baseline:
        set_aside(report, known, baseline)
    shown = {*FAILURES, *((*VERDICTS, "skipped") if "all" in show else show)}
    text = _rendered(report, output_format, shown)
    if output:
        writer = FileWriter([output], inputs=inputs, force=force)
        writer.write(click.unstyle(text).encode(errors="replace") + b"\n")
    click.echo(f"{summary_line(report)}\nwrote {printable(str(output))}" if output else text)
    summary = report.summary
    failed = summary["wrong"] or (strict and any(summary[verdict] for verdict in FAILURES))
    sys.exit(CANNOT_RUN if report.errors else SOMETHING_WRONG if failed else NOTHING_WRONG)


def _rendered(report: CheckReport, output_format: str, shown: set[str]) -> str:
    if output_format == "json":
        return json_text(report.as_json())
    if output_format == "html":
        from verifier.cli.report_page import report_page  # its templates are slow to import

        return report_page(report, shown)
    return "\n".join((annotations if output_format == "github" else text_report)(report, shown))
