"""Run the random trials for a while: python -m tests.solving.fuzz --seconds 600 --seed 1"""

import argparse
import signal
import sys
import time
import traceback
from collections import Counter
from itertools import count, cycle
from pathlib import Path
from random import Random

from tests.solving.trials import TRIALS, Disagreement


class TooSlow(BaseException):
    """Not an `Exception`, so that nothing under trial can catch it."""


def _interrupt(*_):
    raise TooSlow


def fault_of(error):
    """What tells one failure from another."""
    if isinstance(error, Disagreement):
        return error.args[0]
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).parent.parent.name == "verifier"]
    frame = (own or frames)[-1]
    place = "/".join(Path(frame.filename).parts[-3:])
    return f"{type(error).__name__} at {place}:{frame.lineno} in {frame.name}"


def run(seconds, seed, limit):
    """The count of each outcome, and the shortest report of each distinct failure."""
    outcomes, reports = Counter(), {}
    signal.signal(signal.SIGALRM, _interrupt)
    end = time.monotonic() + seconds
    for number, trial in zip(count(), cycle(TRIALS)):
        if time.monotonic() > end:
            break
        log = []
        outcomes["cases"] += 1
        try:
            signal.setitimer(signal.ITIMER_REAL, limit)
            try:
                outcomes.update(trial(Random(f"{seed}:{number}"), log))
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
        except (Exception, TooSlow) as error:
            fault = fault_of(error)
            outcomes[f"FAILED: {fault}"] += 1
            seen = "; ".join(map(str, error.args))[:500]
            report = "\n    ".join([f'{trial.__name__}(Random("{seed}:{number}"), [])', *log, seen])
            reports[fault] = min(reports.get(fault, report), report, key=len)
    return outcomes, reports


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--limit", type=float, default=10, help="seconds for one case")
    outcomes, reports = run(**vars(parser.parse_args()))
    for fault, report in sorted(reports.items()):
        print(f"{fault}\n    {report}\n")
    for outcome, times in sorted(outcomes.items()):
        print(f"{times:7} {outcome}")
    return 1 if reports else 0


if __name__ == "__main__":
    sys.exit(main())
