"""Every formula has one meaning or is refused. The values are worked by hand."""

import pytest

from verifier import Model, VerifierError, solve
from verifier.exact.errors import Ambiguous, Undecided
from verifier.meaning.resolved import Binder, Index, Parameter, Query, Sort, sort_of
from verifier.meaning.resolver import resolve
from verifier.notation.grammar import parse
from verifier.notation.tree import Call, Derivative, Limit, Primed, Spelled, Subscript, walk

Y = "Y ~ sample(1, 2, 6)"
ROWS = "(X, Y) ~ sample((1, 2), (1, 4), (4, 3), (5, 8))"
COLOURS = "Y ~ {red: 0.2, blue: 0.5, green: 0.3}"
GROUPS = "(G, Y) ~ sample((morning, 6), (evening, 4))"
APART = "X ~ Bernoulli(1/2)\nY ~ Bernoulli(1/4)"
THREE = "X ~ {-1: p, 0: 1 - 2p, 1: p}\nS = [1, x]"

ANSWERS = [
    # Subscripts
    ("b = [1, 2, 3]", r"\sum_{i=1}^{2} b_{i+1}", "5"),
    ("b = [1, 2, 3, 4]", r"\sum_{i=0}^{1} b_{2^{i+1}}", "6"),
    ("", r"\sum_{i=1}^{3} a_i", "a_1 + a_2 + a_3"),
    ("a_1 = 5", r"\sum_{i=1}^{2} a_i", "a_2 + 5"),
    ("M = [[1, 2], [3, 4]]", r"\sum_{i=1}^2 \sum_{j=1}^2 i M_{ij}", "17"),
    ("M = [[1, 2], [3, 4]]", "M_{21} + M_{1,2}", "5"),
    ("x_{obs} = 2", r"\sum_{s=1}^3 x_{obs}", "6"),
    ("c_j = j^2\nc_2 = 0\nn = 3", r"c_n + \sum_{k=1}^2 c_k", "10"),
    ("X_1 ~ {0, 2}\nX_2 ~ {0, 4}", r"\sum_{i=1}^2 E[X_i^2]", "10"),
    ("n = 5\na_n = 2n + 1", "[a_n, a_2]", "[11, 5]"),
    ("n = 4\np_n = 1/n\nY ~ Bernoulli(p_n)", "E[Y]", "1/4"),
    ("a ~ [1, 2, 6]\nv_a = Var(a)", "v_a", "14/3"),
    (
        "A = [[1, 2], [3, 4]]",
        r"[\sum_{i=1}^2 A_{i1}, \sum_{i=1}^2 A_{1i}, \sum_{i=1}^2 A_{2i}]",
        "[4, 3, 7]",
    ),
    ("b = [1, 2, 3, 4]", r"\sum_{i=1}^2 b_{2i}", "6"),
    ("b_2 = 1\nb_4 = 5\nb_21 = 9", r"\sum_{i=1}^2 b_{2*i}", "6"),
    ("", r"\sum_{i=1}^2 (c_{i1} - c_{1i})", "-c_12 + c_21"),
    ("", r"\sum_{i=1}^2 a_i'", "a'_1 + a'_2"),
    ("Y ~ Bernoulli(x)\nR(x) = Var(Y)", "R(1/4)", "3/16"),
    # The valid range
    ("K ~ Binomial(10, p)", r"\arg\max_p P(K = 8)", "4/5"),
    ("K ~ Binomial(3, p)", r"[\arg\max_p P(K = 3), \min_p E[K]]", "[1, 0]"),
    (
        "X ~ {1: (2 + t)/4, 2: (1 - t)/2, 3: t/4}",
        r"\arg\max_t P(X = 1) P(X = 2) P(X = 3)^2",
        "-3/8 + sqrt(73)/8",
    ),
    ("", r"\min_h (h^2 - 2h)", "-1"),
    (Y + "\nR = risk(h, squared)", r"\arg\min_h R", "3"),
    # Numbers and formulas are one arithmetic
    ("", r"\int_0^1 x^2 dx", "1/3"),
    ("", r"\int_0^b a x dx", "a*b^2/2"),
    (THREE, "gram(S)^(-1) target_products(x^2, S)", "[2*p, 0]"),
    ("", "entry([[1, a], [b, 1]]^(-1), 1, 2)", "a/(a*b - 1)"),
    ("", r"\det\begin{pmatrix} a & 2 \\ 3 & 4\end{pmatrix}", "4*a - 6"),
    ("M = [[1, 1], [0, 1]]\nt = 3", "[M^t, M']", "[[[1, 3], [0, 1]], [[1, 0], [1, 1]]]"),
    ("", "Phi^(-1)(1/2) + sin^(-1)(0)", "0"),
    # Signs and separators with one meaning
    ("", "1/2 x", "x/2"),
    ("", "30% * 10^2 + 7 mod 2", "31"),
    ("Y ~ sample(1,2,6)\nU ~ Uniform(0,100)", "E[Y] + E[U]", "53"),
    ("", r"[6/\sum_{i=1}^3 i, 1/2 |-4|, √4/2, log 8/log 2, 2½]", "[1, 2, 1, log(8)/log(2), 5/2]"),
    ("Y ~ {0:1/2,1:1/4, 2:1/4}", "E[Y]", "3/4"),
    ("q = 1 - p", "q(p + 1)", "1 - p^2"),
    (Y + "\nT = Y^2\nF(y) = E[(Y - y)^2]", "risk(t, squared) - F(t) + F(y) - F(y)", "0"),
    # Small letters that can only be parameters
    (ROWS, "E[(X - x)^2]", "x^2 - 11*x/2 + 43/4"),
    (Y + "\nmean = 4", "mean + mean(Y)", "7"),
    (ROWS, "entry(coefficients([1, x - E[x]]), 1)", "17/4"),
    (Y + "\nL(a, y) = |a - y|", "minimizers(L)", "2"),
    # Labels
    (GROUPS, 'P(morning = G) + P(G in {morning, "evening"})', "3/2"),
    (GROUPS, "P(G = evening given G = morning)", "0"),
    (GROUPS + "\nm(g) = E[Y given G = g]", "m(morning)", "6"),
    (
        COLOURS,
        "[bayes_risk(zero_one), risk(red, zero_one), minimizers(zero_one)]",
        '[1/2, 4/5, "blue"]',
    ),
    # What needs no more than is declared
    (APART, "E[X + Y]", "3/4"),
    (APART + "\nW = X - 2Y", "E[(3W + 1)/2]", "1/2"),
    ("X ~ Uniform(0, 1)", "quantile(3 - 2X, 0.9)", "14/5"),
    (ROWS + "\nloss = absolute", "total_risk([1], squared)", "83/16"),
]


@pytest.mark.parametrize(("declarations", "query", "exact"), ANSWERS)
def test_answers(declarations, query, exact):
    assert solve(declarations, query)[0].exact == exact


@pytest.mark.parametrize(
    ("declarations", "query", "first", "second"),
    [
        (ROWS + "\nm = E[Y given X]", "E[m(X)]", "m*(X)", "declaring m(t)"),
        (Y + "\nR = risk(h, squared)", "R(2)", "R*(2)", "declaring R(t)"),
        (ROWS, "project([1, x])(3)", "project([1, x])*(3)", "declaring g"),
        ("f(t) = t + 1", "f^2(5)", "f^2*(5)", "declaring g"),
        ("", r"\min_h h^2 - 2h", "(h^2 + ...)", "h^2) + ..."),
        ("", r"\sum_{i=1}^3 i + i^2", "(i + ...)", "i) + ..."),
        (Y, r"\arg\min_h E[(Y - h)^2] + 3h^2", "+ ...)", ") + ..."),
        ("K ~ Binomial(3, p)", r"\max_p P(K = 1) + P(K = 2)", "+ ...)", ") + ..."),
        ("X ~ DU(1, 6)", "P(X % 2 = 0)", "X mod 2", "X% * 2"),
        ("Y ~ sample(1.5 2.5 4.0)", "1", "1.5, 2.5", "1.5*2.5"),
        ("Y ~ sample(1,000, 2,000)", "1", "1000", "1, 000"),
        ("Y ~ sample(1,500, 2,500)", "1", "1500", "1, 500"),
        ("Y ~ sample(1,5; 2,5)", "1", "1.5", "1, 5"),
        ("p = 0,5", "p", "0.5", "0, 5"),
        ("Y ~ Bernoulli(0.333...)", "1", "0.333", "1/3"),
        ("b = [1, 2]\nx = 2", "b_1x", "b_1*x", "b_{1x}"),
        ("Y ~ Bernoulli(p)\nv = Var(Y)", "v(1/4)", "v*(1/4)", "declaring v(t)"),
        ("f(x) = 2x", "(2f)(3)", "(2*f)*(3)", "declaring g"),
        (ROWS, "coefficients([1, x])[2]", "*[2]", "entry(coefficients([1, x]), 2)"),
        ("", r"\sum_{i=1}^2 \sum_{j=1}^2 i + j", "+ ...)", ") + ..."),
        ("X ~ [1, 2]\nY | X ~ Bernoulli(x/4)", "E[Y]", "write X", "another letter"),
        ("", "e^-2x", "e^(-2*x)", "e^-2*x"),
        ("", "4!=25", "4! =", "4 !="),
        ("Y ~ sample(1 -2 -3)", "1", "1, -2", "(1-2)"),
        ("c = 12,345,678", "c", "12345", "12, 345"),
        ("", "52C5", "choose(52, 5)", "52*C5"),
        ("", "1/2x", "1/2*x", "1/(2*x)"),
        ("", "e^2t", "e^(2*t)", "e^2*t"),
        ("", "log 8/2", "log(8)/2", "log(8/2)"),
        ("", "1/6 / 1/2", "(1/6)/(1/2)", "1/6/1/2"),
        (Y + "\nL(t, y) = 3 max(y - t, 0) + max(t - y, 0)", "minimizers(L)", "L(y, t)", "if t is"),
    ],
)
def test_two_meanings_are_refused_with_both_spellings(declarations, query, first, second):
    with pytest.raises(Ambiguous) as refusal:
        solve(declarations, query)
    assert first in str(refusal.value) and second in str(refusal.value)


@pytest.mark.parametrize(
    ("declarations", "query", "message"),
    [
        ("E(X) = 2X", "1", "reserved"),
        ("V(X) = 4", "1", "states a fact"),
        ("median(y) = 4", "1", "reserved"),
        ("absolute = 3", "1", "reserved"),
        (ROWS, "E[Y | x = 1]", "did you mean X"),
        (ROWS, "E[Y | t > 0]", "nothing in the condition"),
        (ROWS, "E[Y | X = 1 and t > 0]", "nothing in the condition"),
        (ROWS, "E[Y | t]", "nothing in the condition"),
        (ROWS, "Var(x)", "did you mean X"),
        (ROWS, "Cov(x, X)", "did you mean X"),
        (ROWS + "\nW = X + Y", "E[w]", "did you mean W"),
        (ROWS + "\ng = x^2", "E[g]", "did you mean X"),
        (ROWS, "Var(t)", "not random in Var"),
        (ROWS, "coefficients([1, t])", "write the function t in x"),
        (ROWS, "risk(Y, squared)", "no covariate"),
        (ROWS, "penalty(200, 2, 0.05, 2 | X = 1)", "takes no condition"),
        (ROWS + "\nloss = absolute", "total_risk([1, x])", "for squared loss"),
        (GROUPS, 'P(G = "Morning")', "not a value of G"),
        (GROUPS, "P(G in {morning, evning})", "not a value of G"),
        (GROUPS, "P((G, Y) = (mornin, 6))", "not a value of G"),
        (GROUPS + "\nm(g) = P(G = g)", 'm("noon")', "not a value"),
        ("p(A) = 0.3", "1", "states a fact"),
        ("c = 1/4 = 0.25", "4c", "two values"),
        ("X_i ~ Bernoulli(1/2)", r"Var(\sum_{i=1}^3 X_i)", "one variable"),
        ("X_1 ~ {0, 1}", r"Var(X_1 + \sum_{i=1}^2 x_i)", "did you mean X_i"),
        ("p = 1/2\nY ~ Bernoulli(p)\nR(p) = Var(Y)", "R(1/4)", "cannot vary"),
        (Y, r"Cov(Y, \hat Y)", "not declared"),
        (Y, "E[u(Y + 1)]", "u is not declared"),
        ("", r"\sum_{i=1}^3 f_i(2)", "not declared"),
        ("", "det(2C) - 2 det(C)", "needs numbers"),
        (COLOURS, 'risk("Red", zero_one)', "not a value"),
        ("X ~ N(0, 1)", "P(sqrt(X)^2 < 1)", "no meaning"),
        ("x = [1, 2]\ny = [1, 1]", r"\sum_{i=1}^2 x_iy_i", "not an index"),
        (Y, "E[Y] = 3 or 6", "6 is not an event"),
        (APART, "E[X Y + 1]", "joint law"),
        ("b = [1, 2]", "b_i", "must be an integer"),
        ("f_1(x) = x", r"\sum_{j=1}^2 f_j(1)", "f_2 is not declared"),
        ("", "g(1/2)", "g is not declared"),
        ("Y ~ Bernoulli(p)", r"\int_0^2 E[Y] dp", "needs p <= 1"),
        ("", r"\min_t (t^2 + t/t)", "not reached"),
    ],
)
def test_refusals(declarations, query, message):
    with pytest.raises(VerifierError, match=message):
        solve(declarations, query)


@pytest.mark.parametrize(
    ("table", "query", "exact"),
    [
        ("x,y\n1,52\n1,60\n2,61\n3,70\n", "Var(x)", "11/16"),
        ("x,y\n1,52\n1,60\n2,61\n3,70\n", "risk(x - E[x], squared) - E[(y - x + 7/4)^2]", "0"),
        ("hours,score\n1,50\n2,56\n3,59\n", "entry(coefficients([1, hours]), 2)", "9/2"),
    ],
)
def test_a_heading_is_its_column(tmp_path, table, query, exact):
    (tmp_path / "t.csv").write_text(table)
    assert solve([], query, table=tmp_path / "t.csv")[0].exact == exact


def test_a_condition_that_a_heading_makes_empty_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,52\n2,61\n")
    with pytest.raises(VerifierError, match="x beside X"):
        solve([], "E[Y | X = x]", table=tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("query", "exact", "provisos"),
    [
        ("tan(a)", "tan(a)", ["cos(a) != 0"]),
        ("n!", "factorial(n)", ["n is whole", "n >= 0"]),
        ("choose(n, 2)", "n*(n - 1)/2", []),
        ("[[a, 1], [1, 0]]^(-1)", "[[0, 1], [1, -a]]", []),
    ],
)
def test_functions_of_symbols(query, exact, provisos):
    (answer,) = solve([], query)
    assert (answer.exact, answer.provisos()) == (exact, provisos)
    assert solve([], answer.exact)[0].value == answer.value


def test_a_value_that_is_not_worked_out_is_not_called_undefined():
    with pytest.raises(Undecided, match="only if its top is rational"):
        solve([], "choose(sqrt(2), 2)")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("a_{i+1}", Subscript),
        ("f'", Primed),
        (r"\frac{dy}{dx}", Derivative),
        (r"\lim_{n \to 0} n", Limit),
    ],
)
def test_scripts_are_nodes(text, kind):
    assert type(parse(text, typed=False)) is kind


def test_no_name_or_call_is_left_unresolved():
    model = Model()
    for line in (ROWS, "A = Y > 3", "f(t) = t + a", "S = [1, x]"):
        model.declare(line)
    tree = resolve(parse(r"\sum_{k=1}^2 k P(A) + f(b) E[X]"), model.scope)
    kinds = set(map(type, walk(tree)))
    assert kinds >= {Binder, Index, Parameter, Query}
    assert not any(issubclass(kind, Spelled | Call) for kind in kinds)
    sorts = {
        "a": Sort.NUMBER,
        "Y": Sort.VARIABLE,
        "A": Sort.EVENT,
        "S": Sort.LIST,
        '"z"': Sort.LABEL,
        "project(S)": Sort.FUNCTION,
    }
    assert {text: sort_of(resolve(parse(text), model.scope)) for text in sorts} == sorts
