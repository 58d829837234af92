"""A model: declarations, and exact answers to queries about them."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

import sympy

from verifier.exact.cases import Cases
from verifier.exact.errors import LimitExceeded, Undecided, VerifierError
from verifier.exact.real import Irrational, Real
from verifier.notation.evaluation import UnknownName
from verifier.notation.matrices import Matrix
from verifier.notation.modelling.ambiguity import ProseInterpreter, require_clear_powers
from verifier.notation.modelling.answers import Answer
from verifier.notation.modelling.declaring import declared, with_table
from verifier.notation.modelling.definitions import Scope
from verifier.notation.modelling.outcomes import outcome_of
from verifier.notation.modelling.queries import QUERY_WORDS
from verifier.notation.modelling.reading import read
from verifier.notation.modelling.statements import as_matrix
from verifier.notation.modelling.working import has_names
from verifier.notation.modelling.writing import write, write_value
from verifier.notation.tree import Logic, Name, Node, Relation
from verifier.tables.loading import load_table
from verifier.tables.table import Choices, Table


class Model:
    """Declarations in force, of which a later one replaces an earlier one of the same name.

    >>> model = Model()
    >>> model.declare("Y ~ {0: 0.2, 4: 0.5, 10: 0.3}")
    >>> model.answer("E[|Y - 4|]").exact
    '13/5'
    """

    def __init__(self, log_base: str = "e") -> None:
        self.scope = Scope(log_base)

    def declare(self, text: str) -> None:
        """Add what follows `let`. A declaration that is refused leaves the model as it was."""
        with _bounded_depth():
            self.scope = declared(self.scope, re.sub(r"^\s*let\s+(?=[^=~\s])", "", text))

    def declare_table(self, table: Table) -> None:
        self.scope = with_table(self.scope, table)

    @property
    def words(self) -> frozenset[str]:
        """The runs of letters that are one name, where LaTeX would read a product."""
        stems = (Name(name).stem for name in self.scope.definitions)
        return QUERY_WORDS.union(stem for stem in stems if stem[1:] and stem.isalpha())

    def answer(self, query: str) -> Answer:
        tree = read(query, self.scope)
        require_clear_powers(tree, ("()",))
        with _bounded_depth():
            outcome = outcome_of(self.scope, tree)
        return Answer(query.strip(), outcome.value, outcome.conditions, tree, self.scope)

    def value(self, tree: Node) -> Real | Matrix:
        """The value of one side of an equation, which must be free of parameters."""
        require_clear_powers(tree, ("()", "[]"))
        context = ProseInterpreter(self.scope)
        with _bounded_depth():
            value = as_matrix(context.evaluate(tree))
        if context.needs.parameters:
            raise UnknownName(min(map(str, context.needs.parameters)))
        entries = value.entries if isinstance(value, Matrix) else [value]
        if not all(isinstance(entry, Fraction | Irrational) for entry in entries):
            raise Undecided(f"{write(tree)} is not one number")
        return value

    def decide(self, claim: str) -> tuple[bool, str]:
        """Whether a claim holds, for every valid value of its parameter, and what is true."""
        answer = self.answer(claim)
        holds = answer.value
        if isinstance(holds, Cases) and all(isinstance(truth, bool) for _, truth in holds):
            where = " or ".join(holds.describe(part) for part, truth in holds if truth)
            if not all(isinstance(part, sympy.FiniteSet) for part, truth in holds if truth):
                raise Undecided(f"it holds only if {where}")
            holds = False
        if not isinstance(holds, bool):
            raise VerifierError(f"{claim.strip()} is not a claim; write one such as median(Y) = 4")
        return holds, "; ".join(dict.fromkeys(self._facts(answer.tree)))

    def _facts(self, claim: Node) -> Iterator[str]:
        """The value of each side that has a name in it."""
        if isinstance(claim, Logic):
            for operand in claim.operands:
                yield from self._facts(operand)
        for side in claim.sides if isinstance(claim, Relation) else ():
            if has_names(side):
                with suppress(VerifierError):
                    yield f"{write(side)} is {write_value(outcome_of(self.scope, side).value)}"


@contextmanager
def _bounded_depth() -> Iterator[None]:
    """Each formula and each chain of definitions is bounded, but their depths multiply."""
    try:
        yield
    except RecursionError:
        raise LimitExceeded("the definitions are nested too deeply; simplify them") from None


def solve(
    declarations: str | Iterable[str],
    queries: str | Iterable[str],
    *,
    table: str | os.PathLike[str] | None = None,
) -> list[Answer]:
    """The answer to each query. A string holds one declaration or query a line.

    >>> solve("Y ~ sample(0, 0, 1, 3)", ["median(Y)", "E[Y given Y > 0]"])
    [median(Y) = [0, 1], E[Y given Y > 0] = 2]
    """
    lets, asked = _lines(declarations), _lines(queries)
    model = Model()
    if table is not None:
        model.declare_table(load_table(Path(table), Choices(mentioned=words_in([*lets, *asked]))))
    for declaration in lets:
        model.declare(declaration)
    return [model.answer(query) for query in asked]


def words_in(texts: Iterable[str]) -> frozenset[str]:
    """What could name a column of a table."""
    return frozenset(word for text in texts for word in re.findall(r"[^\W\d]\w*", text))


def _lines(texts: str | Iterable[str]) -> list[str]:
    return list(filter(str.strip, texts.splitlines() if isinstance(texts, str) else texts))
