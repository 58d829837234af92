"""Worked steps for risk, selection and the oracle bound."""

from collections.abc import Sequence
from fractions import Fraction

from verifier.notation.modelling import calls, regression, risks
from verifier.notation.modelling.comparison import ends_of
from verifier.notation.modelling.definitions import Formula
from verifier.notation.modelling.explain_moments import expectation_chain, explain_quantile
from verifier.notation.modelling.reading import read
from verifier.notation.modelling.regression import Problem
from verifier.notation.modelling.risks import Request, read_request
from verifier.notation.modelling.trees import (
    call,
    equation,
    expected,
    minus,
    squared,
    summed,
    unexplained,
    whole,
)
from verifier.notation.modelling.values import Lookup, Members, from_library
from verifier.notation.modelling.working import MAX_SHOWN_TERMS, NoWorking, Working, map_children
from verifier.notation.modelling.writing import write_value
from verifier.notation.tree import Bracket, Call, Name, Node, Operation, Product, Quotient, Relation
from verifier.probability import losses


def in_variables(work: Working, problem: Problem, tree: Node) -> Node:
    """A function of x as a formula in the variables: `f` is f(X), and `1 + x` is 1 + X."""
    context = work.context
    formula = regression.formula_of(context, problem, tree)
    if regression.is_constant(problem, formula):
        return work.number(formula)
    variables = tuple(map(Name, problem.arguments))

    def renamed(node: Node) -> Node:
        if isinstance(node, Name):
            found = calls.find(context, node)
            if covariate := calls.covariate_named(context, node.text):
                return Name(covariate)
            if found and isinstance(found[1], Formula):
                is_function = found[1].arguments or isinstance(formula, Lookup)
                return (
                    Call(node, Bracket("()", variables)) if is_function else renamed(found[1].body)
                )
        if isinstance(node, Call):
            if work.query_of(node) is None and calls.covariate_named(context, node.name.text):
                raise NoWorking
            if work.query_of(node) and node.name.text not in ("indicator", "I"):
                return _as_tree(work, problem, node)
        return map_children(node, renamed)

    if isinstance(formula, Lookup) and not isinstance(tree, Name):
        raise NoWorking
    with context.predicting(problem.arguments):
        return renamed(tree)


def _as_tree(work: Working, problem: Problem, query: Call) -> Node:
    """A query that gives a function of x, such as a projection, written out."""
    formula = regression.formula_of(work.context, problem, query)
    if formula is None or isinstance(formula, Lookup):
        raise NoWorking
    return in_variables(work, problem, read(write_value(formula), work.context.scope))


def _loss_at(work: Working, request: Request, prediction: Node) -> Node:
    response, loss = request.problem.response, request.loss
    error = response if prediction == whole(0) else minus(response, prediction)
    if loss is losses.absolute:
        return Operation("abs", (error,))
    if loss is losses.squared:
        return squared(error)
    if loss is losses.zero_one:
        return call("indicator", Relation(("≠",), (response, prediction)))
    if isinstance(loss, losses.Pinball):
        level = from_library(loss.level)
        sides = (level, error), (1 - level, minus(prediction, response))
        return Operation("max", tuple(Product((work.number(w), e)) for w, e in sides))
    name = work.context.resolved(request.loss_tree)
    if not isinstance(name, Name):
        raise NoWorking
    return Call(name, Bracket("()", (response, prediction)))


def _risk_tree(work: Working, request: Request, tree: Node, events: Sequence[Node] = ()) -> Call:
    prediction = in_variables(work, request.problem, tree)
    return expected(_loss_at(work, request, prediction), (*events, *request.problem.events))


def risk(work: Working, query: Call) -> None:
    request = read_request(work.context, query, "predictor")
    chain = expectation_chain(work, _risk_tree(work, request, request.subject))
    work.say("The risk is the mean of the losses:", show=[chain])


def each_risk(work: Working, query: Call) -> tuple[Node, ...]:
    request = read_request(work.context, query, "candidates")
    candidates = regression.listed(work.context, request.subject)
    if len(candidates) > MAX_SHOWN_TERMS:
        raise NoWorking
    trees = [_risk_tree(work, request, candidate) for candidate in candidates]
    chains = [expectation_chain(work, tree) for tree in trees]
    work.say("The risk of each candidate is the mean of its losses:", show=chains)
    return tuple(map(work.shown, trees))


def all_risks(work: Working, query: Call) -> None:
    each_risk(work, query)


def select(work: Working, query: Call) -> None:
    each_risk(work, query)
    least, winners = work.shown(Call(Name("oracle_risk"), query.bracket)), work.value(query)
    if isinstance(winners, Members):
        *others, last = map(str, winners.items)
        work.say(f"Candidates {', '.join(others)} and {last} tie for the least risk, {{}}.", least)
    elif isinstance(winners, Fraction):
        work.say(f"The least risk is {{}}, so candidate {winners} is selected.", least)
    else:
        raise NoWorking


def oracle_risk(work: Working, query: Call) -> None:
    least = Operation("min", each_risk(work, query))
    work.say("The oracle risk is the least of them:", show=[equation(least, work.shown(query))])


def _explain_best(work: Working, request: Request, events: Sequence[Node]) -> None:
    response, loss = request.problem.response, request.loss
    if loss is losses.squared:
        work.say("Squared risk is least at the mean.")
        work.explain(expected(response, events))
    elif isinstance(loss, losses.Pinball):
        level = work.number(from_library(loss.level))
        if loss is losses.absolute:
            work.say("Absolute risk is least at a median.")
        else:
            work.say("Pinball risk is least at a quantile of level {}.", level)
        explain_quantile(work, response, level, events)
    elif loss is losses.zero_one:
        work.say("Zero-one risk is least at a value of greatest probability.")


def minimizers(work: Working, query: Call) -> None:
    request = read_request(work.context, query, None)
    _explain_best(work, request, request.problem.events)
    work.say("The best predictions are {}.", work.shown(query))


def bayes_risk(work: Working, query: Call) -> None:
    request = read_request(work.context, query, None)
    problem = request.problem
    if work.context.has_continuous_laws():
        work.explain(unexplained(problem.response, problem.covariates, problem.events))
        return
    variables = tuple(map(Name, problem.covariates))
    law = work.value(call("law", *variables, given=problem.events)) if variables else None
    points = law.pairs if law else (((), Fraction(1)),)
    if len(points) > MAX_SHOWN_TERMS // 2:
        raise NoWorking
    terms = []
    for point, mass in points:
        values = map(work.number, point if isinstance(point, tuple) else (point,))
        there = [equation(*pair) for pair in zip(variables, values, strict=True)]
        events = (*there, *problem.events)
        _explain_best(work, request, events)
        best = work.value(call("minimizers", problem.response, request.loss_tree, given=events))
        prediction = next((end for end in ends_of(best) if isinstance(end, Fraction)), None)
        if prediction is None:
            raise NoWorking
        tree = _risk_tree(work, request, work.number(prediction), there)
        sentence = f"The risk of predicting {{}}{' there' * bool(there)} is"
        work.say(sentence, work.number(prediction), show=[expectation_chain(work, tree)])
        terms.append(Product((work.number(mass), work.shown(tree))))
    if variables:
        sentence = "The Bayes risk weights these least risks by the probabilities of the covariate:"
        work.say(sentence, show=[equation(summed(terms), work.shown(query))])


def _complexity(work: Working, count: Node, delta: Node) -> tuple[Node, Node]:
    """2 log(2M/δ), as it is written and with its fraction worked out."""
    ratio = Quotient(Product((whole(2), count)), delta)
    first, second = (Operation("log", (inside,)) for inside in (ratio, work.shown(ratio)))
    return Product((whole(2), first)), Product((whole(2), second))


def _bound(length: Node, complexity: Node, size: Node) -> Node:
    return Product((length, Operation("sqrt", (Quotient(complexity, size),))))


def _general_bound() -> Node:
    ratio = Quotient(Product((whole(2), Name("M"))), Name("delta"))
    return _bound(Name("B"), Product((whole(2), Operation("log", (ratio,)))), Name("n"))


def penalty(work: Working, query: Call) -> None:
    size, count, delta, length = map(work.number, risks.bound_arguments(work.context, query, "n"))
    sides = [_bound(length, complexity, size) for complexity in _complexity(work, count, delta)]
    work.say("Put the numbers into {}:", _general_bound(), show=[work.chain(*sides)])


def sample_size(work: Working, query: Call) -> None:
    arguments = risks.bound_arguments(work.context, query, risks.WANTED_PENALTY)
    wanted, count, delta, length = map(work.number, arguments)
    scale = squared(Quotient(length, wanted))
    written, worked = _complexity(work, count, delta)
    sides = Product((scale, written)), Product((work.shown(scale), worked))
    chain = work.chain(*sides, digits=len(str(work.value(query))) + 2)
    sentence = "The penalty {} is at most {} once the sample size is at least"
    work.say(sentence, _general_bound(), wanted, show=[chain])
    work.say("The least such whole number is {}.", work.shown(query))


def from_selection_law(work: Working, query: Call) -> None:
    request = read_request(work.context, query, "candidates")
    arguments = request.problem.response, request.subject, request.loss_tree
    each_risk(work, call("risks", *arguments, given=request.problem.events))
    work.say(
        "A sample selects the candidate with the least sum of losses. "
        "Each possible sum has an exact probability, and the answer adds these up."
    )
