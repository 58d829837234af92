"""Running a function on problems: whether it fails, on how small an input, and why."""

import math
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from verifier import progress
from verifier.testing.calling import Caller, OutOfTime, Reply
from verifier.testing.contracts.base import Contract
from verifier.testing.expectations import Breach
from verifier.testing.inputs import Case
from verifier.testing.options import Options
from verifier.testing.problems import PosedCase, Problems
from verifier.testing.shrinking import (
    NamedCases,
    complexity,
    easier_regressions,
    easier_samples,
    same_distribution,
    simpler_cases,
)

# These run plainest first, so that a blatant fault never meets a weight of 2^70.
WARM_UP = 50
MAX_SHRINK_CALLS = 1500
# A function that breaks ties by a fair coin repeats itself this often once in 10^12 times.
REPEATS = 40


class Twin(NamedTuple):
    """Another way to write the same distribution, which got another answer."""

    case: Case
    outcome: Reply


class Failure(NamedTuple):
    problem: PosedCase
    outcome: Reply
    breach: Breach
    twin: Twin | None = None

    @property
    def timed_out(self) -> bool:
        return isinstance(self.outcome.error, OutOfTime)


class Judge:
    def __init__(
        self, function: Callable[..., Any], contract: str | Contract, options: Options
    ) -> None:
        self.problems = Problems(contract, options)
        self.call = Caller(function, self.problems.contract, options)

    def search(self) -> tuple[int, Failure | None]:
        """How many examples were run, and the failure that ended the run, if one did."""
        count = self.problems.options.count
        stream = islice(self.problems.stream(self.call.forms), count)
        warm_up = sorted(islice(stream, WARM_UP), key=lambda problem: complexity(problem.case))
        problems = progress.counted("Testing", chain(warm_up, stream), count)
        for examples, problem in enumerate(problems, start=1):
            if failure := self.failure(problem):
                return examples, failure
        return count, None

    def failure(self, problem: PosedCase) -> Failure | None:
        outcome = self.call(problem.case)
        if breach := _breach(problem, outcome):
            return Failure(problem, outcome, breach)
        return self._inconsistency(problem, outcome) if problem.expectation.free_choice else None

    def shrink(self, failure: Failure) -> Failure:
        """A plainer failure of the same kind. It stops at a time-out, as each costs the limit."""
        tried: set[Case] = set()
        candidates = self._simpler(failure, tried)
        for _ in range(0 if failure.timed_out else MAX_SHRINK_CALLS):
            if (problem := next(candidates, None)) is None:
                break
            found = self.failure(problem)
            if found and found.timed_out:
                break
            if found and _is_as_bad(found, failure):
                failure, candidates = found, self._simpler(found, tried)
        return failure

    def cause(self, failure: Failure) -> str | None:
        """The difficulty without which the function gets this case right."""
        if failure.twin or failure.timed_out:
            return None
        is_regression = "X" in self.problems.contract.parameters
        easier = easier_regressions if is_regression else easier_samples
        for name, problem in self._posed(failure.problem.case, easier):
            outcome = self.call(problem.case)
            # The same answer is no cure: that variant is only judged more leniently.
            if _breach(problem, outcome) is None and _breach(problem, failure.outcome):
                return name
        return None

    def _inconsistency(self, problem: PosedCase, outcome: Reply) -> Failure | None:
        read, tolerance = problem.expectation.read, problem.expectation.tolerance
        answer = read(outcome.returned)
        for name, other in self._posed(problem.case, same_distribution):
            twin = Twin(other.case, self.call(other.case))
            if breach := _breach(other, twin.outcome):
                return Failure(other, twin.outcome, breach)
            if math.dist(answer or (), read(twin.outcome.returned) or ()) <= 2 * tolerance:
                continue
            # A function that chooses at random is not swayed by how its input is written.
            if all(read(self.call(problem.case).returned) == answer for _ in range(REPEATS)):
                return Failure(problem, outcome, Breach(name), twin)
            break
        return None

    def _posed(
        self, case: Case, vary: Callable[[Case], NamedCases]
    ) -> Iterator[tuple[str, PosedCase]]:
        """The variants that differ from the case, and are valid as they stand."""
        for name, variant in vary(case):
            if (
                variant != case
                and (problem := self.problems.pose(variant))
                and problem.case == variant
            ):
                yield name, problem

    def _simpler(self, failure: Failure, tried: set[Case]) -> Iterator[PosedCase]:
        bound = complexity(failure.problem.case)
        for case in simpler_cases(failure.problem.case):
            if case not in tried and complexity(case) < bound:
                tried.add(case)
                if (problem := self.problems.pose(case)) and complexity(problem.case) < bound:
                    yield problem


def _breach(problem: PosedCase, outcome: Reply) -> Breach | None:
    if outcome.error is not None:
        return Breach("time limit" if isinstance(outcome.error, OutOfTime) else "exception")
    answer = problem.expectation.read(outcome.returned)
    return Breach("invalid answer") if answer is None else problem.expectation.breach(answer)


def _is_as_bad(found: Failure, failure: Failure) -> bool:
    return (
        type(found.outcome.error) is type(failure.outcome.error)
        and found.breach.severity >= failure.breach.severity
        and (failure.twin is not None or found.twin is None)
    )
