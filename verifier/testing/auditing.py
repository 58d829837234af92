"""`audit` and `assert_conforms`: float code against exact answers."""

from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from verifier.exact.errors import VerifierError
from verifier.exact.reading import shown
from verifier.testing.calling import Reply, silenced
from verifier.testing.contracts.base import Contract
from verifier.testing.judging import Failure, Judge
from verifier.testing.options import Options
from verifier.testing.pasting import Origin, call_source, pasteable_test
from verifier.testing.reports import Finding, Report

# Examples on which a failed function must pass before another setting is suggested.
HINT_EXAMPLES = 1000
MAX_RECEIVED_LENGTH = 400


def audit(function: Callable[..., Any], contract: str | Contract, **options: Any) -> Report:
    """Run a function on inputs built to be hard, and compare its answers with the exact ones.

    The options are the fields of `Options`. The same seed gives the same report.

    >>> import statistics
    >>> audit(statistics.median, "median", convention="midpoint").passed
    True
    >>> audit(statistics.mean, "median").counterexample.property
    'interpolation'
    """
    return run_audit(function, contract, Options.read(options), Origin.of(function))


def assert_conforms(function: Callable[..., Any], contract: str | Contract, **options: Any) -> None:
    """`audit` as one line of a test: a finding is raised as an AssertionError."""
    __tracebackhide__ = True  # pytest then shows the caller's line, not this one
    report = audit(function, contract, **options)
    if not report.passed:
        raise AssertionError(str(report))


def run_audit(
    function: Callable[..., Any], contract: str | Contract, options: Options, origin: Origin
) -> Report:
    if not callable(function):
        raise VerifierError(f"{shown(function)} cannot be called; give a function")
    with silenced():
        judge = Judge(function, contract, options)
        examples, failure = judge.search()
        finding = None
        if failure is not None:
            shrunk = judge.shrink(failure)
            property = _property(judge, shrunk)
            hints = [] if shrunk.timed_out else _hints(judge, contract, property, examples)
            finding = _finding(judge, shrunk, origin, property, hints)
    named = ", ".join(f"{option}={value}" for option, value in options.of_contract.items())
    return Report(
        function=str(origin),
        contract=judge.problems.contract.name + (f" ({named})" if named else ""),
        call=call_source("f", {name: name for name in judge.call.binding.slots}, judge.call),
        seed=options.seed,
        examples=examples,
        counterexample=finding,
    )


def _property(judge: Judge, failure: Failure) -> str:
    symptom, cause = failure.breach.property, judge.cause(failure)
    if cause is None:
        return symptom
    return f"{symptom} ({cause})" if symptom == "rank truncation" else cause


def _finding(
    judge: Judge, failure: Failure, origin: Origin, property: str, hints: list[str]
) -> Finding:
    case, expectation = failure.problem
    arguments = judge.problems.contract.arguments
    received = _received(failure.outcome)
    if failure.twin is not None:
        twin = ", ".join(f"{name}={value}" for name, value in arguments(failure.twin.case).items())
        received += f", but {_received(failure.twin.outcome)} for the same distribution as {twin}"
    return Finding(
        property=property,
        input=arguments(case),
        exact=expectation.describe(),
        received=received,
        tolerance=float(expectation.tolerance),
        tolerance_reason=expectation.reason,
        notes=hints,
        test=pasteable_test(failure, judge.call, origin, property),
    )


def _received(outcome: Reply) -> str:
    error = outcome.error
    text = repr(outcome.returned) if error is None else f"{type(error).__name__}: {error}"
    line = " ".join(text.split())
    return line if len(line) <= MAX_RECEIVED_LENGTH else f"{line[:MAX_RECEIVED_LENGTH]} ..."


def _hints(judge: Judge, contract: str | Contract, property: str, examples: int) -> list[str]:
    """The first other setting under which the function passes: the fault may be a convention."""
    options, choices = judge.problems.options, judge.problems.choices
    settings = [(name, value) for name, values in choices.items() for value in values]
    if find_spec("numpy") and not options.wants_arrays:
        settings.append(("arrays", True))
    if find_spec("numpy") and property == "lost precision":
        settings.append(("dtype", "float32"))
    count = max(examples, HINT_EXAMPLES)
    for name, value in settings:
        if getattr(options, name) == value or (value == "any" and options.convention):
            continue
        if _passes(judge.call.function, contract, replace(options, count=count, **{name: value})):
            flag = f"--{name}" if value is True else f"--{name} {value}"
            return [f"it passes {count:,} examples with {name}={value!r} ({flag})"]
    return []


def _passes(function: Callable[..., Any], contract: str | Contract, options: Options) -> bool:
    try:
        return Judge(function, contract, options).search()[1] is None
    except VerifierError:
        # The setting contradicts the user's own, as ddof does normalised weights.
        return False
