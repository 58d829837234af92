"""A paper for each student: the same problems, each in a variant that the student alone decides."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from typing import NamedTuple

from verifier import progress
from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exercises.exams.rosters import Student
from verifier.exercises.exercise import Exercise, Part, Wording
from verifier.exercises.generation import (
    MAX_COUNT,
    WORTH_A_PROCESS,
    KindName,
    Stock,
    drawing_pool,
    levels_of,
    read_kinds,
)
from verifier.exercises.recipes import Kind

_BATCHES_PER_WORKER = 4


class Paper(NamedTuple):
    student: Student
    problems: tuple[Exercise, ...]

    def named_parts(self) -> Iterator[tuple[str, Exercise, Part]]:
        """Each part under its name on the paper, such as 2b."""
        for number, problem in enumerate(self.problems, 1):
            for part in problem.parts:
                yield f"{number}{part.label}", problem, part


def draw_papers(
    kinds: KindName | Sequence[KindName],
    students: Sequence[Student],
    *,
    count: int | None = None,
    seed: int = 0,
    level: int | None = None,
    processes: int = 1,
) -> list[Paper]:
    """Papers of `count` problems, or of one for each kind. Kinds and levels take turns."""
    chosen = read_kinds(kinds)
    count = len(chosen) if count is None else count
    if count < 1:
        raise VerifierError(f"count={count}: a paper needs 1 problem or more")
    if (total := count * len(students)) > MAX_COUNT:
        raise LimitExceeded(
            f"{len(students):,} papers of {count:,} problems are past the limit of {MAX_COUNT:,} "
            "exercises in one run; split the roster"
        )
    turns: Counter[str] = Counter()
    plan = []
    for kind in islice(cycle(chosen), count):
        levels = levels_of(kind, level)
        plan.append((kind, levels[turns[kind.name] % len(levels)]))
        turns[kind.name] += 1
    draw = partial(_paper, plan, seed)
    progress.begin("Drawing", total)
    # The first paper meets any slip in the files, and loads what the workers then share.
    first, rest = draw(students[0]), students[1:]
    if (workers := min(processes, total // WORTH_A_PROCESS, len(rest))) <= 1:
        return [first, *map(draw, rest)]
    with drawing_pool(workers, total - count) as pool:
        batch = max(1, len(rest) // (workers * _BATCHES_PER_WORKER))
        return [first, *pool.map(draw, rest, chunksize=batch)]


def _paper(plan: list[tuple[Kind, int]], seed: int, student: Student) -> Paper:
    stocks = {
        (kind.name, level): Stock(kind, level, f"{seed} {student.identity}") for kind, level in plan
    }
    problems = []
    for kind, level in plan:
        if (problem := stocks[kind.name, level].take()) is None:
            raise VerifierError(
                f"{kind.name} has too few variants at level {level} to fill one paper; "
                "lower the count, or draw from wider ranges"
            )
        problems.append(problem)
    return Paper(student, tuple(problems))


def look_alikes(papers: Sequence[Paper]) -> list[list[Student]]:
    """The groups of students who drew one and the same paper."""
    groups: defaultdict[tuple[Wording, ...], list[Student]] = defaultdict(list)
    for paper in papers:
        groups[tuple(problem.wording for problem in paper.problems)].append(paper.student)
    return [group for group in groups.values() if group[1:]]
