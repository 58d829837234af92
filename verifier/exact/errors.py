"""The one family of refusals."""

import importlib
from types import ModuleType


class VerifierError(ValueError):
    """A refusal. Its message shows the offending value and the remedy."""


class Undefined(VerifierError):
    """The value does not exist: a division by zero, the logarithm of a negative number."""


class Undecided(VerifierError):
    """The question has an answer, but it could not be certified."""


class Ambiguous(Undecided):
    """The input has two ordinary meanings, and the message gives a spelling for each."""

    def __init__(self, written: str, first: str, second: str) -> None:
        super().__init__(f"{written} has two readings; write {first} or {second}")


class LimitExceeded(VerifierError):
    """The job is past a stated limit, and was refused before it started."""


def import_extra(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or refuse with the command that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise VerifierError(
            f"{purpose} needs {module.partition('.')[0]}, which is not installed; "
            f'in a checkout of exact-verifier, run: pip install ".[{extra}]"'
        ) from error
