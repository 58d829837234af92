"""Adding a declaration, and trying it at once so that a mistake is reported where it is made."""

from contextlib import suppress
from itertools import combinations, product

from verifier.exact.errors import Undecided, VerifierError
from verifier.notation.modelling.ambiguity import require_clear_powers
from verifier.notation.modelling.definitions import (
    ConditionalLaw,
    Formula,
    JointLaw,
    Scope,
    extend,
    is_letter,
)
from verifier.notation.modelling.dependence import declared_space
from verifier.notation.modelling.interpreter import Interpreter
from verifier.notation.modelling.laws import law_space, table_space
from verifier.notation.modelling.observing import Unobserved
from verifier.notation.modelling.reading import read
from verifier.notation.modelling.values import NUMBER, symbols_in
from verifier.notation.tree import Call, Name, Node, walk
from verifier.probability.points import is_reserved
from verifier.tables.table import Table


def declared(scope: Scope, text: str) -> Scope:
    tree = read(text, scope, declaring=True)
    require_clear_powers(tree, ("()",))
    extended, names = extend(scope, tree)
    context = Interpreter(extended)
    if not names:
        _require_apart(scope, extended.independences[0])
        return extended
    name = names[0]
    match extended.definitions[name]:
        case JointLaw() as law:
            declared_space(context, name, law)
        case ConditionalLaw() as law:
            _try_branch(context, name, law)
        case Formula(body, None, None):
            if arguments := _covariates_used(context, name):
                return scope.defining({name: Formula(body, arguments)})
        case Formula(body):
            _require_known_functions(context, body)
    return extended


def with_table(scope: Scope, table: Table) -> Scope:
    law = JointLaw(tuple(table.columns), table_space(table), table.covariates)
    return scope.defining(dict.fromkeys(table.columns, law))


def _covariates_used(context: Interpreter, name: str) -> tuple[str, ...]:
    """`g = x^2` declares a function of x."""
    with suppress(Unobserved, Undecided):
        value = context.evaluate(Name(name))
        if isinstance(value, NUMBER):
            names = {str(symbol) for symbol in symbols_in(value)} - context.scope.parameters
            return tuple(sorted(filter(is_reserved, names)))
    return ()


def _try_branch(context: Interpreter, name: str, law: ConditionalLaw) -> None:
    """A law that does not use its parents can be checked before they are declared."""
    tree = law.branches[0].law
    parents = {spelled for parent in law.parents for spelled in (parent, parent.lower())}
    if not any(isinstance(node, Name) and node.text in parents for node in walk(tree)):
        with suppress(Unobserved):
            law_space(context, [name], tree)


def _require_known_functions(context: Interpreter, body: Node) -> None:
    """The body of a function is evaluated only when it is called, but its spelling can be seen."""
    for name in (node.name for node in walk(body) if isinstance(node, Call)):
        if not (is_letter(name) or context.knows(name) or context.is_function(name)):
            context.evaluate(name)


def _require_apart(scope: Scope, groups: tuple[frozenset[str], ...]) -> None:
    for first, second in combinations(groups, 2):
        for pair in product(sorted(first), sorted(second)):
            laws = [scope.definitions[name] for name in pair]
            parents = (law.parents for law in laws if isinstance(law, ConditionalLaw))
            if laws[0] is laws[1] or any(set(pair) & set(names) for names in parents):
                raise VerifierError(
                    f"the joint law of {' and '.join(pair)} is declared already; "
                    "independent(...) is for variables that are declared apart"
                )
