"""What a name stands for, alone or before a bracket."""

from __future__ import annotations

import difflib
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy

from verifier.exact.errors import Undecided, VerifierError
from verifier.notation.evaluation import CONSTANTS, NAMED_FUNCTIONS, Evaluator, UnknownName
from verifier.notation.modelling.definitions import Definition, Formula, is_letter
from verifier.notation.modelling.lists import entry_of, look_up
from verifier.notation.modelling.losses import named_loss
from verifier.notation.modelling.observing import Unobserved, is_random
from verifier.notation.modelling.queries import QUERY_WORDS, find_query
from verifier.notation.modelling.values import Vector
from verifier.notation.modelling.writing import write
from verifier.notation.tree import Bracket, Call, Name, Node, Number, Pair, Product, walk

if TYPE_CHECKING:
    from verifier.notation.modelling.interpreter import Interpreter

_TRUTHS = {"true": True, "false": False}


class Undeclared(UnknownName):
    def __init__(self, name: str, remedy: str) -> None:
        VerifierError.__init__(self, f"{name} is not declared; {remedy}")
        self.name = name


def find(context: Interpreter, name: Name) -> tuple[str, Definition, dict[str, Any]] | None:
    """The declaration behind a name, and the value that the name gives to its index."""
    definitions = context.scope.definitions
    if not name.subscript:
        same = name.text if name.text in definitions else _with_subscript(name.text)
        return (same, definitions[same], {}) if same in definitions else None
    index = _index(context, name.subscript)
    spelled = name.text if index is None else f"{name.stem}_{index}"
    for text in (spelled, spelled.replace("_", "")):
        if text in definitions:
            return text, definitions[text], {}
    if index is not None:
        for text, formula in reversed(list(definitions.items())):
            if isinstance(formula, Formula) and text == f"{name.stem}_{formula.index}":
                return text, formula, {str(formula.index): index}
    return (name.text, definitions[name.text], {}) if name.text in definitions else None


def _with_subscript(text: str) -> str:
    """`X1` is another way to type `X_1`."""
    return re.sub(r"(?<=[A-Za-z])(?=\d+$)", "_", text)


def _index(context: Interpreter, subscript: str) -> Fraction | None:
    if subscript.isdecimal() and len(subscript) < 10:
        return Fraction(int(subscript))
    value = context.bindings.get(subscript)
    if value is None:
        # A subscript is spelled without braces and carets, so `\hat j` and `j^*` differ there.
        for text, formula in context.scope.definitions.items():
            is_constant = isinstance(formula, Formula) and not formula.arguments
            if is_constant and re.sub("[{}]", "", text) == subscript.replace("^", ""):
                with context.isolated():
                    value = context.evaluate(Name(text))
    return value if isinstance(value, Fraction) and value.denominator == 1 else None


def covariate_named(context: Interpreter, text: str) -> str | None:
    """In a predictor, `x` is the covariate, and `x1`, `x2`, ... are those of several."""
    for place, covariate in enumerate(context.covariates, start=1):
        usual = ("x",) if len(context.covariates) == 1 else (f"x{place}", f"x_{place}")
        is_free = text not in context.scope.definitions and text not in context.scope.parameters
        if text in usual or (text == covariate.lower() and is_free):
            return covariate
    return None


def value_of_name(context: Interpreter, name: Name) -> Any:
    text = name.text
    if text in context.frame:
        return context.frame[text]
    if (covariate := covariate_named(context, text)) not in (None, text):
        return context.evaluate(Name(str(covariate)))
    if found := find(context, name):
        text, definition, indices = found
        if text in context.frame:
            return context.frame[text]
        if not isinstance(definition, Formula):
            raise Unobserved(text)
        names = definition.arguments or ()
        if len(names) == len(context.covariates) and not covariate_named(
            context, "".join(names[:1])
        ):
            names = context.covariates
        if not context.covariates and any(name in context.scope.definitions for name in names):
            raise Undecided(f"{text} is a function; give its argument in brackets")
        arguments = [context.evaluate(Name(argument)) for argument in names]
        return apply(context, text, definition, arguments, indices)
    if (entry := _list_entry(context, name)) is not None:
        return entry
    for table in (CONSTANTS, _TRUTHS):
        if text in table:
            return table[text]
    if text == "∞":
        return sympy.oo
    if (loss := named_loss(text)) is not None:
        return loss
    if text == "noise":
        return value_of_call(context, Call(name, Bracket("()", ())))
    if find_query(text) and text not in {"V", "I", *context.scope.parameters}:
        raise Undeclared(text, f"the query of that name needs brackets: {text}(...)")
    return _parameter(context, name)


def _list_entry(context: Interpreter, name: Name) -> Any:
    """`b_2` or `G_{12}`, where the stem is a declared list."""
    if not name.subscript or name.stem not in context.scope.definitions:
        return None
    if not isinstance(context.scope.definitions[name.stem], Formula):
        return None
    parts = name.subscript.split(",")
    if any(_index(context, part) is None for part in parts):
        return None
    whole = context.evaluate(Name(name.stem))
    if not isinstance(whole, tuple):
        return None
    if isinstance(whole[0], tuple) and len(name.subscript) == 2:
        parts = list(name.subscript)
    return entry_of(whole, [_index(context, part) for part in parts])


def _parameter(context: Interpreter, name: Name) -> sympy.Symbol:
    text, scope = name.text, context.scope
    if not is_letter(name):
        close = difflib.get_close_matches(text, [*scope.definitions, *QUERY_WORDS], 1, 0.7)
        raise Undeclared(
            text,
            f"did you mean {close[0]}?"
            if close
            else "declare it, or use one letter for a parameter",
        )
    looks_random = name.stem in ("X", "Y") or (context.is_averaging and name.stem.isupper())
    if looks_random and text not in scope.parameters:
        raise Undeclared(text, f"declare its law, as in {text} ~ {{0: 1/4, 3: 3/4}}")
    if (
        context.is_averaging
        and text not in {"x", *scope.parameters}
        and scope.is_variable(text.upper())
    ):
        raise Undeclared(text, f"did you mean {text.upper()}?")
    symbol = sympy.Symbol(text, real=True)
    context.needs.parameters.add(symbol)
    return symbol


def is_function(context: Interpreter, name: Name) -> bool:
    found = find(context, name)
    definition = found[1] if found else None
    if isinstance(definition, Formula) and (definition.arguments or _is_table(definition)):
        return True
    if found and name.text in ("V", "I", *NAMED_FUNCTIONS):
        return False
    return name.text in NAMED_FUNCTIONS or find_query(name.text) is not None


def _is_table(formula: Formula) -> bool:
    match formula.body:
        case Bracket("{}", (Pair(), *_)) | Bracket("[]", (_, _, *_)):
            return True
    return False


def refuse_unknown_function(context: Interpreter, call: Call) -> None:
    """`p(1 - p)` is a product, but `g(0)` is meant as a call, and must not come out as 0."""
    name = call.name
    if context.knows(name) or name.text in context.scope.parameters or is_function(context, name):
        return
    match call.bracket:
        case Bracket(_, (Number() | Name(),)) | Bracket(_, (_, _, *_)) if is_letter(name):
            if name.text not in CONSTANTS:
                raise Undeclared(name.text, f"define it, as in {name.text}(t) = t^2")


def value_of_call(context: Interpreter, call: Call) -> Any:
    text, definition, indices = find(context, call.name) or (call.name.text, None, {})
    if not isinstance(definition, Formula) or not (definition.arguments or _is_table(definition)):
        query = find_query(call.name.text)
        if query is None:
            return Evaluator.call(context, call)
        if definition is not None and not call.name.text[1:]:
            _require_random(context, call)
        if context.frame:
            return query(context, call)
        return context.remembered(call, lambda: query(context, call))
    values = [_argument(context, definition, *pair) for pair in enumerate(call.bracket.items)]
    if definition.arguments is None:
        table = context.evaluate(call.name)
        return context.once_for_each(lambda *key: look_up(table, key, text), values)
    if len(values) != len(definition.arguments) or call.bracket.given:
        expected = f"{text}({', '.join(definition.arguments)})"
        raise VerifierError(f"{write(call)} does not fit the declaration of {expected}")
    return apply(context, text, definition, values, indices)


def _require_random(context: Interpreter, call: Call) -> None:
    """Beside a constant E, `E[Y]` is still an expectation, but `E(1 + 2)` is none."""
    if not is_random(context, call.bracket.items):
        product = write(Product((call.name, call.bracket)))
        raise Undecided(f"nothing in {write(call)} is random; for a product, write {product}")


def _argument(context: Interpreter, formula: Formula, place: int, tree: Node) -> Any:
    """A constant function has a value at X even where X has no law."""
    if isinstance(tree, Name) and not context.knows(tree) and place < len(formula.arguments or ()):
        name = (formula.arguments or ())[place]
        if not context.scope.is_parameter(name) and not any(
            isinstance(n, Name) and name in (n.text, n.subscript) for n in walk(formula.body)
        ):
            return None
    return context.evaluate(tree)


def apply(
    context: Interpreter,
    name: str,
    formula: Formula,
    values: Sequence[Any],
    indices: dict[str, Any],
) -> Any:
    def at(*point: Any) -> Any:
        bindings = dict(zip(formula.arguments or (), point, strict=True)) | indices
        with context.expanding(name), context.rebound(bindings):
            return context.evaluate(formula.body)

    # A query in the body has rows of its own, so it needs its arguments one value at a time.
    if Vector in map(type, values) and any(isinstance(node, Call) for node in walk(formula.body)):
        result = context.once_for_each(at, values)
        if Vector in map(type, result.cells):
            cells = enumerate(result.cells)
            return Vector([c.cells[i] if isinstance(c, Vector) else c for i, c in cells])
        return result
    return at(*values)
