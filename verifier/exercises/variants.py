"""The different exercises that one level of a kind can give."""

from collections import Counter

from verifier.exact.errors import VerifierError
from verifier.exercises.attempt import Attempt
from verifier.exercises.draws import Draw
from verifier.exercises.exercise import Exercise
from verifier.exercises.kind import Kind
from verifier.exercises.limits import MAX_ATTEMPTS
from verifier.exercises.recipes import Require
from verifier.exercises.urn import Urn


class Variants:
    """`seen` holds the wording of every exercise of the run so far."""

    def __init__(self, kind: Kind, level: int, seed: int, seen: set[object]) -> None:
        self._name, self._recipe, self._seen = kind.name, kind.recipes[level], seen
        self._urn = Urn(f"{seed} {level} {kind.name}")
        self._is_possible = False

    @property
    def are_exhausted(self) -> bool:
        return self._urn.is_empty

    def take(self) -> Exercise | None:
        """The next exercise, or None if no new one turns up."""
        rejections: Counter[Draw | Require] = Counter()
        for _ in range(MAX_ATTEMPTS):
            if self._urn.is_empty:
                break
            outcome = Attempt(self._recipe).run(self._name, self._urn)
            self._urn.finish()
            if not isinstance(outcome, Exercise):
                rejections[outcome] += 1
                continue
            self._is_possible = True
            if self._is_new(outcome):
                return outcome
        if not self._is_possible:
            raise self._impossible(rejections)
        return None

    def _is_new(self, exercise: Exercise) -> bool:
        wording = (exercise.statement, *(part.question for part in exercise.parts))
        if wording in self._seen:
            return False
        self._seen.add(wording)
        return True

    def _impossible(self, rejections: Counter[Draw | Require]) -> VerifierError:
        # Every draw that got as far as the last obstacle was stopped by it.
        last = max(rejections, key=self._recipe.setup.index)
        total = rejections.total()
        draws = (
            f"{total:,} draw{'s' * (total > 1)}" + ", and there are no others" * self._urn.is_empty
        )
        problem = (
            f"`require {last.source}` never held"
            if isinstance(last, Require)
            else "this draw never had enough values to choose from"
        )
        earlier = total - rejections[last]
        others = f" (earlier lines rejected {earlier:,} of them)" if earlier else ""
        return VerifierError(
            f"{last.place}: {problem} in {draws}{others}; loosen it, or draw from other ranges"
        )
