"""Running a function on problems: whether it fails, on how small an input, and why."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from verifier.testing.calling import Caller, OutOfTime, Reply
from verifier.testing.expectations import Breach
from verifier.testing.inputs import Case
from verifier.testing.problems import PosedCase, Problems
from verifier.testing.shrinking import complexity, same_distribution, simpler_cases

# These run plainest first, so that a blatant fault never meets a weight of 2^70.
WARM_UP = 50
# A run that is shorter than this has no large cases.
LEAST_COUNT_FOR_LARGE = 200
MAX_LARGE = 128
LONG_INPUTS_OF_A_SIZE = 5
# The next size is tried only if its calls are expected to take less than this.
LARGE_SECONDS = 1.5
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
    def __init__(self, caller: Caller) -> None:
        self.call, self.problems = caller, Problems(caller.contract, caller.options)

    def run(self) -> Iterator[Failure | None]:
        """The outcome of each example in turn."""
        count = self.problems.count
        stream = self.problems.stream(self.call.forms)
        warm_up = sorted(islice(stream, min(count, WARM_UP)), key=lambda one: complexity(one.case))
        ordinary = map(self.failure, chain(warm_up, stream))
        if count < LEAST_COUNT_FOR_LARGE:
            return islice(ordinary, count)
        # Late, since a fault that shows on a small case too is cheaper to shrink from there.
        return islice(chain(islice(ordinary, count - MAX_LARGE), self._large(), ordinary), count)

    def _large(self) -> Iterator[Failure | None]:
        """Sound code may be slow, so its time and memory only say when to stop."""
        before = math.inf
        has_rows = self.call.contract.has_rows
        for size in self.call.contract.large_sizes:
            spent = 1e-6
            problems = self.problems.large(size, self.call.forms)
            for problem in islice(problems, LONG_INPUTS_OF_A_SIZE if has_rows else None):
                outcome = self.call(problem.case)
                if isinstance(outcome.error, OutOfTime | MemoryError):
                    return
                yield self._judged(problem, outcome, is_large=True)
                spent += outcome.seconds
                if spent > LARGE_SECONDS:
                    return
            if spent * min(max(4, spent / before), 64) > LARGE_SECONDS:
                return
            before = spent

    def failure(self, problem: PosedCase) -> Failure | None:
        return self._judged(problem, self.call(problem.case))

    def _judged(
        self, problem: PosedCase, outcome: Reply, *, is_large: bool = False
    ) -> Failure | None:
        if breach := breach_of(problem, outcome):
            return Failure(problem, outcome, breach)
        is_free = problem.expectation.free_choice and outcome.error is None and not is_large
        return self._inconsistency(problem, outcome) if is_free else None

    def shrink(self, failure: Failure) -> Failure:
        """A plainer failure of the same kind. It stops at a time-out, as each costs the limit."""
        tried: set[Case] = set()
        candidates = self._simpler(failure, tried)
        calls = 0 if failure.timed_out else MAX_SHRINK_CALLS
        while calls > 0 and (problem := next(candidates, None)):
            calls -= 1 + self.call.contract.work(problem.case)
            found = self.failure(problem)
            if found and found.timed_out:
                break
            if found and _is_as_bad(found, failure):
                failure, candidates = found, self._simpler(found, tried)
        return failure

    def easier(
        self, failure: Failure, is_wanted: Callable[[str], bool]
    ) -> Iterator[tuple[str, PosedCase]]:
        """The case without one difficulty at a time."""
        if failure.twin or failure.timed_out or failure.breach.is_final:
            return
        case = failure.problem.case
        as_floats = [("integer type", replace(case, integers=False))]
        variants = chain(as_floats, self.call.contract.easier(case, failure.breach))
        for name, problem in self._posed(case, (pair for pair in variants if is_wanted(pair[0]))):
            if problem.expectation.has_value:
                yield name, problem

    def cause(self, failure: Failure, is_wanted: Callable[[str], bool] = bool) -> str | None:
        """The difficulty without which the function gets this case right."""
        for name, problem in self.easier(failure, is_wanted):
            outcome = self.call(problem.case)
            is_wrong = problem.expectation.seems_wrong
            if outcome.error is not None or is_wrong(outcome.returned):
                continue
            # The same answer for the same data is no cure: that variant is only judged leniently.
            if (
                not problem.case.columns
                or failure.outcome.error
                or is_wrong(failure.outcome.returned)
            ):
                return name
        return None

    def _inconsistency(self, problem: PosedCase, outcome: Reply) -> Failure | None:
        read, tolerance = problem.expectation.read, problem.expectation.tolerance
        answer = read(outcome.returned)
        variants = (
            (name, case)
            for name, case in same_distribution(problem.case)
            if (case.weights is not None) in self.call.forms
        )
        for name, other in self._posed(problem.case, variants):
            twin = Twin(other.case, self.call(other.case))
            if breach := breach_of(other, twin.outcome):
                return Failure(other, twin.outcome, breach)
            if answer is None or (again := read(twin.outcome.returned)) is None:
                break
            if math.dist(answer, again) <= 2 * tolerance:
                continue
            # A function that chooses at random is not swayed by how its input is written.
            if all(read(self.call(problem.case).returned) == answer for _ in range(REPEATS)):
                return Failure(problem, outcome, Breach(name), twin)
            break
        return None

    def _posed(
        self, case: Case, variants: Iterable[tuple[str, Case]]
    ) -> Iterator[tuple[str, PosedCase]]:
        """The variants that differ from the case, and are valid as they stand."""
        for name, variant in variants:
            if (
                variant != case
                and (problem := self.problems.pose(variant))
                and problem.case == variant
            ):
                yield name, problem

    def _simpler(self, failure: Failure, tried: set[Case]) -> Iterator[PosedCase]:
        bound = complexity(failure.problem.case)
        for case in simpler_cases(failure.problem.case):
            keeps_type = case.integers or not self.problems.precision.ends
            can_pass = (case.weights is not None) in self.call.forms or not case.columns
            if case not in tried and keeps_type and can_pass and complexity(case) < bound:
                tried.add(case)
                if (problem := self.problems.pose(case)) and complexity(problem.case) < bound:
                    yield problem


def breach_of(problem: PosedCase, outcome: Reply) -> Breach | None:
    if outcome.error is None:
        return problem.expectation.verdict(outcome.returned)
    if isinstance(outcome.error, OutOfTime):
        return Breach("time limit")
    return None if problem.expectation.excuses(outcome.error) else Breach("exception")


def _is_as_bad(found: Failure, failure: Failure) -> bool:
    is_final = found.breach.is_final or failure.breach.is_final
    return (
        (found.breach.property == failure.breach.property or not is_final)
        and type(found.outcome.error) is type(failure.outcome.error)
        and found.breach.severity >= failure.breach.severity
        and (failure.twin is not None or found.twin is None)
    )
