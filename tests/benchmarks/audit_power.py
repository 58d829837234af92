"""How reliably an audit catches planted faults and spares sound code, and how fast it is.

Run from the root of a checkout: python -m tests.benchmarks.audit_power [faults|sound|strategies]
"""

import sys
import time

from hypothesis import HealthCheck, given, settings

from tests.testing.implementations import ALL_FAULTY, ALL_SOUND, OF_NO_VALUE
from verifier import testing
from verifier.testing.calling import silenced
from verifier.testing.connecting import connect
from verifier.testing.contracts.catalog import find_contract
from verifier.testing.judging import Judge
from verifier.testing.options import Options
from verifier.testing.origins import Origin

SEEDS = range(20)
DRAWS = 2000


def first_failure(function, contract, given):
    """Its number. Failing where there is no value does not count, unless that is the fault."""
    options = Options.read(given)
    found, _ = find_contract(contract, options)
    caller = connect(function, Origin.of(function), found, options, options.passed_on)
    for number, failure in enumerate(Judge(caller).run(), start=1):
        if failure and (failure.problem.expectation.has_value or function in OF_NO_VALUE):
            return number
    return None


def faults():
    """The search alone: shrinking a failure cannot change whether there is one."""
    reliable = True
    for name, (function, contract, options, _) in ALL_FAULTY.items():
        with silenced():
            runs = [first_failure(function, contract, options | {"seed": seed}) for seed in SEEDS]
        caught = list(filter(None, runs))
        print(
            f"{name:<28} {len(caught)} of {len(SEEDS)} seeds, by example {max(caught, default='-')}"
        )
        reliable &= len(caught) == len(SEEDS)
    return reliable


def sound():
    quiet = True
    for seed, (name, (function, contract, options)) in enumerate(ALL_SOUND.items()):
        start = time.process_time()
        report = testing.audit(function, contract, seed=seed, **options)
        print(f"{name:<28} {time.process_time() - start:5.1f} s  {report}")
        quiet &= report.passed
    return quiet


def draws_a_second(strategy):
    drawn = []

    @settings(
        max_examples=DRAWS, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    @given(strategy)
    def draw(example):
        drawn.append(example)

    start = time.process_time()
    draw()
    return len(drawn) / (time.process_time() - start)


def strategies():
    names = [
        "distributions",
        "samples",
        "joint_laws",
        "dictionaries",
        "bases",
        "regression_problems",
    ]
    rates = {name: draws_a_second(getattr(testing, name)()) for name in names}
    for name, rate in rates.items():
        print(f"{name:<28} {rate:6,.0f} a second")
    return rates["distributions"] >= 1000


if __name__ == "__main__":
    parts = {"faults": faults, "sound": sound, "strategies": strategies}
    results = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(results))
