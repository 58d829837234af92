"""What every command shares: exit statuses, common options, and safe ways to print."""

import glob
import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from verifier.markup.escaping import plain_text

NOTHING_WRONG, SOMETHING_WRONG, CANNOT_RUN, INTERRUPTED = 0, 1, 2, 130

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


def expand_home(word: str) -> str:
    """The shells of Windows leave `~` and wildcards to the program. Only paths may hold them."""
    return os.path.expanduser(word) if os.name == "nt" else word


def expand_paths(_: click.Context, __: click.Parameter, words: tuple[str, ...]) -> tuple[str, ...]:
    """The callback of an argument that takes paths."""
    if os.name != "nt":
        return words
    paths: list[str] = []
    for word in map(expand_home, words):
        matches = [] if os.path.lexists(word) else sorted(glob.glob(word, recursive=True))
        paths += matches or [word]
    return tuple(paths)


def user_path(word: str) -> Path:
    """The type of an option that takes a path."""
    return Path(expand_home(word))


def printable(text: str) -> str:
    """Text that cannot steer a terminal. Its length is kept, so marks under it still line up."""
    return _UNPRINTABLE.sub("\ufffd", text)


def json_text(report: dict[str, Any]) -> str:
    # A CI runner obeys "##[" wherever it stands in a log.
    return json.dumps(report).replace("##[", "##\\u005b")


def print_json(report: dict[str, Any]) -> None:
    click.echo(json_text(report))


def print_error(message: str) -> None:
    lines = "\n".join(map(plain_text, printable(message).split("\n")))
    click.echo(f"{click.style('error:', fg='red', bold=True)} {lines}", err=True)
