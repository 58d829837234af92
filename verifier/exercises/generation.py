"""A run of different exercises, spread over kinds and levels."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from math import ceil
from os import PathLike

from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exercises.exercise import Exercise, Wording
from verifier.exercises.kind import BUILT_IN, Kind, path_of, read_kind
from verifier.exercises.limits import MAX_COUNT
from verifier.exercises.variants import Variants

Source = str | PathLike[str]
# About as many exercises as are drawn in the time that a process takes to start.
_WORTH_A_PROCESS = 100


def generate_exercises(
    kinds: Source | Sequence[Source] = (),
    *,
    count: int = 10,
    seed: int = 0,
    level: int | None = None,
    processes: int = 1,
) -> list[Exercise]:
    """`count` different exercises. A larger count gives the same ones first.

    Each kind is the name of a built-in one or the path of a file; with none, all the built-in
    ones are used. Kinds take turns, and so do the levels of a kind unless `level` names one.
    A long run is shared among up to `processes` processes, with the same result.

    >>> [exercise.kind for exercise in generate_exercises(["risk", "penalty"], count=3)]
    ['risk', 'penalty', 'risk']
    """
    if not isinstance(count, int) or count < 1:
        raise VerifierError(f"count={count!r}: ask for a whole number of exercises, 1 or more")
    if count > MAX_COUNT:
        raise LimitExceeded(f"count={count}: one run may have {MAX_COUNT:,} exercises")
    sources = [kinds] if isinstance(kinds, str | PathLike) else kinds or list(BUILT_IN)
    # A kind that the count does not reach is read too, so that its slips are reported.
    chosen = _read_kinds(sources)
    stocks = [[Variants(kind, each, seed) for each in _levels(kind, level)] for kind in chosen]
    if (workers := min(processes, count // _WORTH_A_PROCESS, sum(map(len, stocks)))) > 1:
        stocks = _drawn_ahead(stocks, count, workers)
    seen: set[Wording] = set()
    streams = [
        _exercises(kind.name, stock, seen) for kind, stock in zip(chosen, stocks, strict=True)
    ]
    return [next(stream) for stream in islice(cycle(streams), count)]


def _read_kinds(sources: Sequence[Source]) -> list[Kind]:
    kinds: dict[str, Kind] = {}
    for kind in map(read_kind, map(path_of, sources)):
        first = kinds.setdefault(kind.name, kind)
        if not first.path.samefile(kind.path):
            raise VerifierError(f"{first.path} and {kind.path} are both {kind.name}; rename one")
    return list(kinds.values())


def _levels(kind: Kind, level: int | None) -> list[int]:
    if level is None:
        return list(kind.recipes)
    if level not in kind.recipes:
        has = ", ".join(map(str, kind.recipes))
        raise VerifierError(f"{kind.name} has no level {level!r}; it has {has}")
    return [level]


def _drawn_ahead(stocks: list[list[Variants]], count: int, workers: int) -> list[list[Variants]]:
    from concurrent.futures import ProcessPoolExecutor  # short runs start faster without it

    with ProcessPoolExecutor(workers) as pool:
        # Higher levels take longer, so they start first.
        jobs = {
            variants: pool.submit(variants.drawn_ahead, ceil(count / len(stocks) / len(stock)))
            for stock in stocks
            for variants in reversed(stock)
        }
        return [[jobs[variants].result() for variants in stock] for stock in stocks]


def _exercises(name: str, stock: list[Variants], seen: set[Wording]) -> Iterator[Exercise]:
    """The levels by turns. One that runs out leaves its turns to the others."""
    remaining, supplied = list(stock), 0
    while remaining:
        variants = remaining.pop(0)
        if exercise := variants.take():
            remaining.append(variants)
            if exercise.wording not in seen:
                seen.add(exercise.wording)
                supplied += 1
                yield exercise
    certain = all(variants.are_exhausted for variants in stock)
    raise VerifierError(
        f"{name} {'has' if certain else 'gave'} only {supplied:,} different "
        f"exercise{'s' * (supplied != 1)}, and its share of the count is larger; "
        "lower the count, or draw from wider ranges and show the values in the text"
    )
