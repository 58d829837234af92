"""The different exercises that one level of a kind can give."""

from collections import Counter, deque
from typing import Self

from verifier.exact.errors import VerifierError
from verifier.exercises.attempt import Attempt
from verifier.exercises.draws import Draw
from verifier.exercises.exercise import Exercise, Wording
from verifier.exercises.kind import Kind
from verifier.exercises.limits import MAX_ATTEMPTS
from verifier.exercises.recipes import Require
from verifier.exercises.urn import Urn


class Variants:
    """They depend only on the kind, the level and the seed, so any process may draw them."""

    def __init__(self, kind: Kind, level: int, seed: int) -> None:
        self._name, self._recipe = kind.name, kind.recipes[level]
        self._urn = Urn(f"{seed} {level} {kind.name}")
        self._seen: set[Wording] = set()
        self._ahead: deque[Exercise | VerifierError | None] = deque()

    @property
    def are_exhausted(self) -> bool:
        return self._urn.is_empty

    def take(self) -> Exercise | None:
        """The next exercise, or None if no new one turns up."""
        outcome = self._ahead.popleft() if self._ahead else self._next()
        if isinstance(outcome, VerifierError):
            raise outcome
        return outcome

    def drawn_ahead(self, count: int) -> Self:
        """Do the work of `count` takes now. A refusal waits for the take that would meet it."""
        for _ in range(count):
            try:
                self._ahead.append(self._next())
            except VerifierError as error:
                self._ahead.append(error)
            if not isinstance(self._ahead[-1], Exercise):
                break
        return self

    def _next(self) -> Exercise | None:
        rejections: Counter[Draw | Require] = Counter()
        for _ in range(MAX_ATTEMPTS):
            if self._urn.is_empty:
                break
            outcome = Attempt(self._recipe).run(self._name, self._urn, self._seen)
            self._urn.finish()
            if isinstance(outcome, Exercise):
                self._seen.add(outcome.wording)
                return outcome
            if outcome is not None:
                rejections[outcome] += 1
        if not self._seen:
            raise self._impossible(rejections)
        return None

    def _impossible(self, rejections: Counter[Draw | Require]) -> VerifierError:
        # Every draw that got as far as the last obstacle was stopped by it.
        last = max(rejections, key=self._recipe.setup.index)
        total = rejections.total()
        draws = f"{total:,} draw{'s' * (total > 1)}"
        if self._urn.is_empty:
            draws += ", and there are no others"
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
