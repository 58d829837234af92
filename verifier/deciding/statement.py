"""A typed formula as a term of the kernel, for a proof file."""

from verifier.logic.kernel.terms import Term
from verifier.meaning.context import Dialect
from verifier.meaning.formalising import formalised
from verifier.meaning.resolver import resolve
from verifier.meaning.scope import Scope
from verifier.meaning.typed import read
from verifier.solving.queries import VOCABULARY


def statement(text: str, *, moments: int = 2) -> Term:
    """Capitals are random variables with that many moments, and small letters are constants."""
    scope = Scope(VOCABULARY)
    return formalised(resolve(read(text, scope), scope, Dialect.CLAIM), moments)
