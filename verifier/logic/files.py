"""Collecting the claims of the bundled proofs and of a user's proof file."""

import importlib
import runpy
import sys
import traceback
from collections.abc import Mapping
from contextlib import redirect_stdout
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from verifier.exact.errors import VerifierError
from verifier.logic.claims import Claim, Example

Claims = dict[str, Claim | Example]
_PACKAGE = "verifier.proofs"
_TOPICS = ("medians", "means", "projection", "nested", "selection", "pitfalls", "examples")


def bundled_claims() -> Claims:
    if _PACKAGE not in sys.modules and find_spec(_PACKAGE) is None:
        _adopt_checkout_proofs()
    modules = (importlib.import_module(f"{_PACKAGE}.{topic}") for topic in _TOPICS)
    return {name: claim for module in modules for name, claim in _claims(vars(module)).items()}


def _adopt_checkout_proofs() -> None:
    """A wheel has the proofs inside the package. A checkout has them beside it."""
    spec = spec_from_file_location(_PACKAGE, Path(__file__).parents[2] / "proofs" / "__init__.py")
    if spec is not None:
        sys.modules[_PACKAGE] = module_from_spec(spec)


def file_claims(path: Path) -> Claims:
    """Run a Python file, as `python` would, and take the claims that it names."""
    if not path.is_file():
        raise VerifierError(f"{path} is not a file; give the path of a Python proof file")
    sys.path.insert(0, str(path.parent))
    try:
        with redirect_stdout(sys.stderr):
            claims = _claims(runpy.run_path(str(path)))
    except (Exception, SystemExit) as error:
        raise VerifierError(failure_in(path, error)) from error
    finally:
        sys.path.remove(str(path.parent))
    if not claims:
        raise VerifierError(f"{path} states nothing; write a line such as name = theorem(...)")
    return claims


def failure_in(path: Path, error: BaseException) -> str:
    """What went wrong in a user's code, and on which of its lines."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f":{frame.lineno}" for frame in frames if frame.filename == str(path)]
    cause = "" if isinstance(error, VerifierError) else f"{type(error).__name__}: "
    return f"{path}{''.join(lines[-1:])}: {cause}{error}"


def _claims(namespace: Mapping[str, Any]) -> Claims:
    return {name: value for name, value in namespace.items() if isinstance(value, Claim | Example)}
