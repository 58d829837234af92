"""Collecting the claims of the bundled proofs and of a user's proof file."""

import importlib
import inspect
import runpy
import sys
import traceback
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from verifier.exact.errors import VerifierError
from verifier.logic.propositions import Claim, Example, on_claim

Claims = dict[str, Claim | Example]
_PACKAGE = "verifier.proofs"
_TOPICS = """medians means projection nested least_squares tails sampling hoeffding selection
    finite_classes pitfalls examples"""


def bundled_claims() -> Claims:
    modules = map(bundled_topic, _TOPICS.split())
    return {name: claim for module in modules for name, claim in _claims(vars(module)).items()}


def bundled_topic(topic: str) -> ModuleType:
    if _PACKAGE not in sys.modules and find_spec(_PACKAGE) is None:
        _adopt_checkout_proofs()
    return importlib.import_module(f"{_PACKAGE}.{topic}")


def _adopt_checkout_proofs() -> None:
    """A wheel has the proofs inside the package. A checkout has them beside it."""
    spec = spec_from_file_location(_PACKAGE, Path(__file__).parents[2] / "proofs" / "__init__.py")
    if spec is not None:
        sys.modules[_PACKAGE] = module_from_spec(spec)


def file_claims(path: Path) -> Claims:
    """Run a Python file, as `python` would, and take every claim that it makes."""
    if not path.is_file():
        raise VerifierError(f"{path} is not a file; give the path of a Python proof file")
    made: list[tuple[int, Claim]] = []

    def note(claim: Claim) -> None:
        stack = traceback.walk_stack(inspect.currentframe())
        frame, line = next(entry for entry in stack if entry[0].f_code.co_name == "<module>")
        if frame.f_code.co_filename == str(path):  # and not a module that the file imports
            made.append((line, claim))

    sys.path.insert(0, str(path.parent))
    listening = on_claim.set(note)
    try:
        named = _claims(runpy.run_path(str(path)))
    except (Exception, SystemExit) as error:
        raise VerifierError(failure_in(path, error)) from error
    finally:
        on_claim.reset(listening)
        sys.path.remove(str(path.parent))
    if not (named or made):
        raise VerifierError(f"{path} states nothing; write a line such as name = theorem(...)")
    return _with_unnamed(named, made)


def _with_unnamed(named: Claims, made: Sequence[tuple[int, Claim]]) -> Claims:
    """A claim with no name is named for its line. A statement gives way to its proof."""
    argued = {claim.statement for _, claim in made if claim.argument}
    outdone = [claim for _, claim in made if not claim.argument and claim.statement in argued]
    claims = {name: claim for name, claim in named.items() if claim not in outdone}
    on_line: Counter[int] = Counter()
    for line, claim in made:
        if claim not in outdone and claim not in claims.values():
            on_line[line] += 1
            claims[f"line_{line}" + (f"_{on_line[line]}" if on_line[line] > 1 else "")] = claim
    return claims


def failure_in(path: Path, error: BaseException) -> str:
    """What went wrong in a user's code, and on which of its lines."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f":{frame.lineno}" for frame in frames if frame.filename == str(path)]
    cause = "" if isinstance(error, VerifierError) else f"{type(error).__name__}: "
    return f"{path}{''.join(lines[-1:])}: {cause}{error}"


def _claims(namespace: Mapping[str, Any]) -> Claims:
    return {name: value for name, value in namespace.items() if isinstance(value, Claim | Example)}
