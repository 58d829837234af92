"""`verifier prove`: run the bundled claims, or those of a user's proof files."""

import difflib
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path

import click

from verifier import progress
from verifier.cli import proof_pages
from verifier.cli.indicator import showing_progress
from verifier.cli.output import (
    CANNOT_RUN,
    NOTHING_WRONG,
    SOMETHING_WRONG,
    expand_paths,
    force_option,
    format_option,
    print_error,
    printable,
    user_path,
)
from verifier.cli.writer import FileWriter
from verifier.exact.errors import VerifierError
from verifier.logic import Claim, Example, settle
from verifier.logic.files import bundled_claims, failure_in, file_claims

_EXAMPLES = """\b
Examples:
  verifier prove
  verifier prove oracle_inequality --format latex --output oracle.tex
  verifier prove my_claims.py --steps
  verifier prove --claim "P(Y >= t) <= E[Y]/t" --assume "Y >= 0" --assume "t > 0"
"""


@click.command(epilog=_EXAMPLES)
@click.argument("targets", nargs=-1, metavar="[NAME or FILE]...", callback=expand_paths)
@click.option(
    "--claim",
    "typed",
    multiple=True,
    metavar="TEXT",
    help="A claim about every law, typed or in LaTeX.",
)
@click.option("--assume", multiple=True, metavar="TEXT", help="A hypothesis of the --claim.")
@click.option("--steps", is_flag=True, help="Show every claim in full, as is done for a NAME.")
@format_option("text", "markdown", "latex", "json")
@click.option("--output", type=user_path, metavar="FILE", help="Write to this file.")
@force_option
@click.pass_context
def prove(
    ctx: click.Context,
    targets: tuple[str, ...],
    typed: tuple[str, ...],
    assume: tuple[str, ...],
    steps: bool,
    output_format: str,
    output: Path | None,
    force: bool,
) -> None:
    """Prove theorems, refute pitfalls and reproduce worked examples.

    With no argument, runs all that are bundled. A FILE is a Python proof file, and is run as a
    program: give only files that you trust. Beside a FILE, a NAME picks one of its claims.

    In a --claim, capitals are random variables or events, and small letters are constants.
    """
    if assume and not typed:
        raise click.UsageError("--assume needs a --claim")
    errors: list[str] = []
    writer = FileWriter(
        filter(None, [output]), inputs=map(Path, filter(_is_file, targets)), force=force
    )
    # What a proof file prints is no part of the report.
    with showing_progress("Proving"), redirect_stdout(sys.stderr):
        results = list(_settled(targets, errors)) if targets or not typed else []
        results += _typed(typed, assume, errors)
    in_full = steps or bool(typed) or any(not _is_file(target) for target in targets)
    text = proof_pages.render(results, errors, output_format, in_full=in_full)
    for message in errors:
        print_error(message)
    if output is not None and results:
        writer.write(f"{printable(text)}\n".encode())
    elif results or output_format == "json":
        click.echo(printable(text))
    all_as_expected = all(result.as_expected for _, result in results)
    ctx.exit(CANNOT_RUN if errors else NOTHING_WRONG if all_as_expected else SOMETHING_WRONG)


def _typed(
    texts: Sequence[str], assume: Sequence[str], errors: list[str]
) -> Iterator[proof_pages.Named]:
    for count, text in enumerate(texts, 1):
        from verifier.deciding.statement import typed_claim  # which loads all the queries

        try:
            yield f"claim_{count}" if texts[1:] else "claim", settle(typed_claim(text, assume))
        except VerifierError as error:
            errors.append(str(error))


def _is_file(target: str) -> bool:
    return not target.isidentifier() or Path(target).is_file()


def _settled(targets: Sequence[str], errors: list[str]) -> Iterator[proof_pages.Named]:
    """A file or a name that fails is added to `errors`, and the rest still run."""
    paths = [Path(target) for target in dict.fromkeys(targets) if _is_file(target)]
    names = [target for target in dict.fromkeys(targets) if not _is_file(target)]
    claims: list[tuple[str, Claim | Example, Path | None]] = []
    for path in paths:
        try:
            claims += [(name, claim, path) for name, claim in file_claims(path).items()]
        except VerifierError as error:
            errors.append(str(error))
    in_files = {name for name, _, _ in claims}
    if not paths or set(names) - in_files:
        bundled = bundled_claims().items()
        claims += [(name, claim, None) for name, claim in bundled if name not in in_files]
    known = [name for name, _, _ in claims]
    errors += [_unknown(name, known) for name in names if name not in known]
    if names:
        claims = [entry for name in names for entry in claims if entry[0] == name]
    for name, claim, origin in progress.counted("Proving", claims, len(claims)):
        try:
            yield name, settle(claim)
        except (Exception, SystemExit) as error:
            if origin is None:
                raise
            errors.append(f"{failure_in(origin, error)} (in {name})")


def _unknown(name: str, known: Sequence[str]) -> str:
    close = difflib.get_close_matches(name.lower(), known, n=3, cutoff=0.5)
    close = close or [other for other in known if name.lower() in other][:3]
    remedy = f"did you mean {' or '.join(close)}?" if close else "`verifier prove` lists them all"
    return f"no claim is named {name}; {remedy}"
