"""Models by their declarations. Variants share many, so each is built and asked once."""

from copy import copy
from functools import lru_cache

from verifier.solving.answers import Answer
from verifier.solving.model import Model


class SharedModel:
    """A model that no longer changes."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.answer = lru_cache(maxsize=256)(self._answer)

    def _answer(self, query: str) -> Answer:
        return self._model.answer(query)

    def extended(self, declaration: str) -> "SharedModel":
        model = copy(self._model)
        model.declare(declaration)
        return SharedModel(model)


@lru_cache(maxsize=512)
def declared(declarations: tuple[str, ...]) -> SharedModel:
    if not declarations:
        return SharedModel(Model())
    return declared(declarations[:-1]).extended(declarations[-1])
