"""The bridge from a resolved tree to a term of the kernel."""

from collections.abc import Callable, Mapping
from functools import reduce
from operator import add, mul

from verifier.exact.errors import Undecided
from verifier.logic import language
from verifier.logic.kernel.terms import FUNCTIONS, Sum, Term, real
from verifier.meaning.resolved import Binder, Entry, Index, Parameter, Query, Variable
from verifier.notation import tree as t
from verifier.notation.printer import write

_SIGNS = {"=": "=", "<": "<", ">": ">", "≤": "<=", "≥": ">="}
_QUERIES: dict[str, Callable[..., Term]] = {
    "E": language.E,
    "Var": language.Var,
    "Cov": language.Cov,
    "P": language.P,
}


def formalised(tree: t.Node, moments: int) -> Term:
    """Each random variable is any one with that many finite moments."""
    ends = (node.limits[-1] for node in t.walk(tree) if isinstance(node, Binder) and node.limits)
    sizes = {end.text for end in ends if isinstance(end, Parameter)}

    def named(text: str, *indices: Term) -> Term:
        name = text.replace("_", "")
        if text == language.COVARIATE and not indices:
            return language.X
        if text[0].isupper():
            return language.random_variable(name, *indices, moments=moments)
        return language.size(name) if text in sizes else language.constant(name, *indices)

    def term(node: t.Node, bound: Mapping[str, Term]) -> Term:
        def each(nodes: tuple[t.Node, ...]) -> list[Term]:
            return [term(one, bound) for one in nodes]

        match node := t.unwrapped(node):
            case t.Number(value):
                return real(value)
            case Parameter(text) | Variable(text) if text.partition("_")[2] not in sizes:
                return named(text)
            case Index(text):
                return bound[text]
            case Entry(indices=indices, stem=str(stem)):
                return named(stem, *each(indices))
            case t.Sum(terms):
                return reduce(add, each(terms))
            case t.Product(factors):
                return reduce(mul, each(factors))
            case t.Signed("+" | "-" as sign, operand):
                return term(operand, bound) if sign == "+" else -term(operand, bound)
            case t.Quotient(top, bottom):
                return term(top, bound) / term(bottom, bound)
            case t.Power(base, t.Number(count)) if count.denominator == 1:
                return term(base, bound) ** count.numerator
            case t.Operation(name, (operand,)) if name in ("abs", "ln", *FUNCTIONS):
                return Term(name.replace("ln", "log"), term(operand, bound))
            case t.Relation((sign,), sides) if sign in _SIGNS:
                return Term(_SIGNS[sign], *each(sides))
            case Binder("sum", letter, "integers", (t.Number(first), Parameter(size))) if (
                first == 1
            ):
                if letter not in bound:
                    index = language.index(letter, size)
                    return Sum(index, term(node.body, {**bound, letter: index}))
            case Query(target="indicator"):
                return language.indicator(*each(node.arguments))
            case Query(events=(), keys=() | (_,) as keys) if node.target in _QUERIES:
                given = term(keys[0], bound) if keys else None
                return _QUERIES[node.target](*each(node.arguments), given=given)
        raise Undecided(f"the kernel has no term for {write(node)}")

    return term(tree, {})
