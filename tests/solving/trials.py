"""One random case, put to `solve` and to `check`. A trial returns its outcomes or raises."""

import logging
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import product
from logging.handlers import BufferingHandler

import sympy

from tests.solving import damaging, terms
from tests.solving.drawing import Drawing
from tests.solving.terms import Interval, NoValue, Unsure, numeral
from verifier import Model, Undefined, VerifierError, check_text
from verifier.exact.cases import Cases
from verifier.meaning.symbolic import in_sympy
from verifier.meaning.values import Lookup, Members, Span

POINTS = 4
NUDGE = Fraction(1, 10**12)


class Disagreement(AssertionError):
    """Its arguments are the kind of fault, and then what was seen."""


def answer_to(declarations, query, log):
    """The answer, after it has been shown in every form."""
    log[:] = [*declarations, query]
    model = Model()
    for declaration in declarations:
        model.declare(declaration)
    answer = model.answer(query)
    for show in (
        lambda: (answer.exact, answer.latex, answer.query_latex),
        lambda: (answer.decimal(), answer.decimal(latex=True)),
        lambda: (answer.provisos(), answer.provisos(latex=True)),
        answer.remarks,
        lambda: [step.render(style) for step in answer.steps for style in ("text", "latex")],
    ):
        with suppress(VerifierError):
            show()
    return answer


@contextmanager
def faults_raised():
    """A check logs an internal error and goes on to the next formula."""
    logger, handler = logging.getLogger("verifier"), BufferingHandler(capacity=1000)
    level = logger.level
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
    for record in handler.buffer:
        if record.exc_info:
            raise record.exc_info[1]


def verdicts_on(declarations, line, log):
    log[:] = [*(f"% verifier: let {declaration}" for declaration in declarations), line]
    with faults_raised():
        report = check_text("\n".join(log) + "\n", "page.tex")
    return [claim.verdict for claim in report.claims]


def substituted(formula, point):
    values = {symbol: sympy.Rational(point[symbol.name]) for symbol in formula.free_symbols}
    try:
        return formula.xreplace(values)
    except (TypeError, ValueError, ZeroDivisionError):  # sympy met a value that is not real
        raise NoValue from None


def holds(condition, point):
    try:
        return bool(substituted(condition, point))
    except NoValue:
        return False
    except TypeError:
        raise Unsure from None


def plain(value, point):
    """A value of the package at the point, as the brute force would give it."""
    match value:
        case bool() | Fraction():
            return value
        case tuple():
            return tuple(plain(item, point) for item in value)
        case Span(low, high):
            low, high = plain((low, high), point)
            return Interval(low, high) if terms.sign(high - low) else low
        case Members(items):
            return terms.one_of(list(set(plain(items, point))))
        case Lookup(pairs):
            return terms.masses([(mass, key) for key, mass in plain(pairs, point)])
    number = substituted(in_sympy(value), point)
    if not number.is_Rational:
        number = number.evalf(70, chop=1e-60)
    terms.need(number.is_Rational or number.is_Float)
    return Fraction(str(number))


def claimed(answer, point):
    """What the answer says at the point: None outside its provisos and its cases."""
    if not all(holds(condition, point) for condition in answer.conditions):
        return None
    value = answer.value
    if isinstance(value, Cases):
        found = [piece for where, piece in value if holds(value.condition(where), point)]
        if found[1:]:
            raise Disagreement("cases overlap", answer, point)
        if not found:
            return None
        (value,) = found
    try:
        return plain(value, point)
    except NoValue:
        return "no value"


def agree(first, second, error=Fraction(1, 10**30)):
    if isinstance(first, Fraction) and isinstance(second, Fraction):
        return abs(first - second) <= error * (1 + abs(first))
    if type(first) is not type(second) or isinstance(first, bool | str):
        return first == second
    if isinstance(first, dict | frozenset):
        first, second = (sorted(v.items() if type(v) is dict else v) for v in (first, second))
    pairs = zip(first, second, strict=False)
    return len(first) == len(second) and all(agree(a, b, error) for a, b in pairs)


def truth_of(term, point):
    try:
        value = term.at(point)
    except NoValue:
        return None
    return Fraction(value) if type(value) is int else value


def is_removable(term, point, value):
    """Whether the value is the limit from some side."""
    for steps in product((0, NUDGE, -NUDGE * 2 / 3), repeat=len(point)):
        near = {name: at + step for (name, at), step in zip(point.items(), steps, strict=True)}
        if agree(truth_of(term, near), value, Fraction(1, 10**4)):
            return True
    return False


def compare(drawing, term, answer, point):
    value, truth = claimed(answer, point), truth_of(term, point)
    if value is None:
        return "point outside the provisos"
    seen = f"{answer.exact}, provided {answer.provisos()}", f"at {point}", f"truth {truth}"
    if truth is None:
        if drawing.pinned or not is_removable(term, point, value):
            raise Disagreement("answered where there is no value", *seen)
        return "point removable"
    if not agree(truth, value):
        raise Disagreement("wrong answer", *seen)
    return "point agrees"


def solved(drawing, term, is_latex, points, log):
    try:
        answer = answer_to(drawing.declarations, term.latex if is_latex else term.typed, log)
    except VerifierError as error:
        if isinstance(error, Undefined) and len(points) == 1:
            with suppress(Unsure):
                # A declaration is refused even if the query does not use it.
                if all(truth_of(part, points[0]) is not None for _, part in drawing.queries):
                    raise Disagreement("called undefined", error) from None
        return ["solve refused"]
    outcomes = ["solve answered"]
    for point in points:
        with suppress(Unsure):
            outcomes.append(compare(drawing, term, answer, point))
    return outcomes


def solve_trial(rng, log):
    drawing = Drawing(rng)
    term, is_latex = drawing.query(), rng.random() < 0.4
    is_free = drawing.parameters and not drawing.pinned
    points = [drawing.point() for _ in range(POINTS if is_free else 1)]
    try:
        return solved(drawing, term, is_latex, points, log)
    except Disagreement:
        for kind, part in drawing.queries:  # the smallest part that fails
            try:
                solved(drawing, part, is_latex, points, log)
            except Disagreement as fault:
                raise Disagreement(f"{fault.args[0]} ({kind})", *fault.args[1:]) from None
        raise


def check_trial(rng, log):
    """A true claim and a false one. With free parameters, the false one fails at one point."""
    drawing = Drawing(rng, pinning=0.6)
    term = drawing.number(rng.choice([1, 2, 2, 3]), "")
    try:
        value = truth_of(term, drawing.point())
    except Unsure:
        value = None
    if value is None:
        return ["check skipped"]
    near = value.limit_denominator(10**12)
    false = "#1 = #2", numeral(near + Fraction(1, 7))
    if drawing.parameters and not drawing.pinned:
        true = rng.choice(["(#1 + 1)^2 - 1 = (#1)^2 + 2 * #1", "#1 + 1 > #1"]), term
        with suppress(VerifierError):
            answer = answer_to(drawing.declarations, term.typed, log)
            if not isinstance(answer.value, Cases):
                true = "#1 = #2", terms.Term(answer.exact, answer.latex, None)
    else:
        true = ("#1 = #2", numeral(value)) if near == value else ("#1 < #2", false[1])
    is_latex, outcomes = rng.random() < 0.6, []
    for name, (template, side), barred in (("true", true, "wrong"), ("false", false, "exact")):
        claim = terms.written(template, None, [term, side], None)
        line = f"${claim.latex}$" if is_latex else f"% verifier: claim {claim.typed}"
        verdicts = verdicts_on(drawing.declarations, line, log)
        if barred in verdicts:
            kind = drawing.queries[-1][0]
            raise Disagreement(f"a {name} claim is {barred} ({kind})", f"one value is {near}")
        outcomes.append(f"{name} claim {verdicts[0] if verdicts else 'not found'}")
    return outcomes


def survived(declarations, query, log):
    verdicts_on(declarations, f"% verifier: claim {query} = 1\n${query} = 1$", log)
    try:
        answer_to(declarations, query, log)
    except VerifierError:
        return ["bad input refused"]
    return ["bad input answered"]


def ill_sorted_trial(rng, log, word=None):
    return survived(*damaging.ill_sorted(rng, word), log)


def damaged_trial(rng, log):
    return survived(*damaging.damaged(rng), log)


TRIALS = (solve_trial, check_trial, ill_sorted_trial, damaged_trial)
