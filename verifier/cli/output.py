"""What every command shares: exit statuses, common options, and safe ways to print and save."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from verifier.exact.errors import VerifierError

NOTHING_WRONG, SOMETHING_WRONG, CANNOT_RUN = 0, 1, 2

# Terminal controls, the marks that reorder text, and the surrogates of undecodable bytes.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def format_option(*formats: str) -> Callable[[Any], Any]:
    """`--format`, passed on as `output_format`. The first format is the default."""
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(formats, case_sensitive=False),
        default=formats[0],
        show_default=True,
        help="How to print the result.",
    )


force_option = click.option("--force", is_flag=True, help="Replace output files that exist.")


def printable(text: str) -> str:
    """Text that cannot steer a terminal. Its length is kept, so marks under it still line up."""
    return _UNPRINTABLE.sub("\ufffd", text)


def print_json(report: dict[str, Any]) -> None:
    # A CI runner obeys "##[" wherever it stands in a log.
    click.echo(json.dumps(report).replace("##[", "##\\u005b"))


def print_error(message: str) -> None:
    click.echo(f"{click.style('error:', fg='red', bold=True)} {printable(message)}", err=True)


def save(files: dict[Path, bytes], *, force: bool) -> None:
    """Write each file whole or not at all, and none if one exists and `force` is not given."""
    for path in files:
        if not force and os.path.lexists(path):
            raise VerifierError(f"{path} exists; choose another name, or pass --force")
    for path, content in files.items():
        draft = path.parent / f".{path.name}.{os.getpid()}.part"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(content)
            draft.replace(path)
        except OSError as error:
            if os.path.lexists(draft):
                draft.unlink()
            raise VerifierError(f"cannot write {path}: {error.strerror}") from error
