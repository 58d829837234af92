"""The `verifier` command: finds the subcommand and turns refusals into exit status 2."""

import gc
import importlib
import io
import os
import sys
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NoReturn

import click

from verifier.cli.output import CANNOT_RUN, INTERRUPTED, print_error, print_json
from verifier.exact.errors import VerifierError

# Summaries live here so that `--help` imports no subcommand.
COMMANDS = {
    "check": "Check every number in LaTeX, Markdown, notebooks and text.",
    "solve": "Answer questions about a declared model, exactly.",
    "prove": "Prove theorems, refute pitfalls and reproduce worked examples.",
    "audit": "Test float code against exact answers.",
    "exercises": "Write exercises with exact keys and worked solutions.",
    "mark": "Mark the answers to an exam.",
}


class LazyGroup(click.Group):
    """Imports only the subcommand that runs, because start-up is most of a small job."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        # Imports and commands make many objects and few cycles, so collecting often costs a tenth.
        gc.set_threshold(100_000)
        return getattr(importlib.import_module(f"verifier.cli.{cmd_name}"), cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["words"] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except VerifierError as error:
            _refuse(str(error), ctx.meta["words"])
        except click.UsageError as error:
            command = " ".join(filter(None, ["verifier", ctx.invoked_subcommand]))
            _refuse(f"{error.format_message()}\nFor help, run: {command} --help", ctx.meta["words"])
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        except BrokenPipeError:  # as after `| head`; click would exit with 1
            _drop_output()
            sys.exit(CANNOT_RUN)


def _refuse(message: str, words: list[str]) -> NoReturn:
    with suppress(OSError):
        print_error(message)
    # The format is read from the words, because options that fail to parse are never handed on.
    parts = [part for word in words for part in word.lower().split("=", 1)]
    try:
        if ("--format", "json") in pairwise(parts):
            print_json({"errors": [{"message": message}]})
        click.echo(nl=False)  # which flushes
    except OSError:
        _drop_output()
    sys.exit(CANNOT_RUN)


def _drop_output() -> None:
    """What could not be written would be tried again at exit, and change the status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="exact-verifier")
def main() -> None:
    """Say, exactly, whether a piece of probability or statistical learning is right.

    Exit status: 0 nothing is wrong, 1 something is wrong, 2 the job could not be done,
    130 it was interrupted.
    """
    # Exact answers can be longer than Python prints by default. Input has limits of its own.
    sys.set_int_max_str_digits(0)
    # Mathematical signs do not fit the encodings that Windows gives a pipe.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")


def run() -> None:
    """The program. After a fault Python would exit with 1, which here says the input is wrong."""
    try:
        main(prog_name="verifier", windows_expand_args=False)
    except OSError as error:
        subject = error.filename or "the system could not finish the job or its output"
        _refuse(f"{subject}: {error.strerror or error}", sys.argv)
    except Exception as error:
        import traceback  # slow to import, and rarely needed

        place = traceback.extract_tb(error.__traceback__)[-1]
        _refuse(
            f"exact-verifier failed with {error!r} at {Path(place.filename).name}:{place.lineno}, "
            "and has decided nothing; please report this with your input",
            sys.argv,
        )
    finally:
        gc.freeze()  # or Python would search all of sympy for cycles on its way out
