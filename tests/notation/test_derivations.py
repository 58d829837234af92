"""The notation of symbolic steps, against plainer spellings of the same thing."""

import pytest

from verifier.documents.splitting.chains import split_chains
from verifier.documents.splitting.sides import expression_of
from verifier.exact.errors import VerifierError
from verifier.notation import readings
from verifier.notation import tree as t
from verifier.notation.grammar import parse, parse_tokens
from verifier.notation.printer import write
from verifier.notation.readings import Reading
from verifier.notation.tokens import tokenize

A, B, F, X, Y = map(t.Name, "abfxy")
ZERO, ONE, TWO = map(t.whole, range(3))


def read(text, reading=None):
    return parse(text, typed=False, reading=reading)


def sides(text):
    [chain] = split_chains(tokenize(text))
    expressions = [expression_of(side, False, lambda _: False) for side in chain.sides]
    return [parse_tokens(one.tokens, Reading()) for one in expressions]


CASES = t.Piecewise((X, ZERO), (t.Relation((">",), (X, ONE)),))
TREES = {
    t.Evaluated(None, A, B, F): [r"\left. f \right|_a^b", r"f \Big|^b_a", "[f]_a^b", "[f]^b_a"],
    t.Evaluated(X, ZERO, ONE, F): [r"f \Big|_{x=0}^{x=1}", r"\left[ f \right]_{x=0}^1"],
    t.Evaluated(X, A, None, F): ["f|_{x=a}", r"f \mid_{x=a}"],
    CASES: [
        r"\begin{cases} x, & \text{if } x > 1, \\ 0 & \text{otherwise.} \end{cases}",
        r"\left\{ \begin{array}{ll} 0 & \text{else} \\ x & \text{for $x>1$} \end{array} \right.",
        r"\begin{cases} x \quad x > 1 \\ 0 \text{ elsewhere} \\ \end{cases}",
    ],
    t.Component(read("(ax)"), t.Name("i")): ["(ax)_i"],
    t.Power(t.Component(read("[A]"), read("ij")), TWO): ["[A]_{ij}^2", "[A]^2_{ij}"],
    t.Operation("inner", (A, B)): [r"\langle a, b \rangle", r"\left< a, b \right>"],
    t.Operation("norm", (X, t.Name("F"))): [r"\|x\|_F", "||x||_F", r"\norm{x}_\mathrm{F}"],
    t.Power(t.Operation("norm", (X, ONE)), TWO): [r"\|x\|_1^2", r"\lVert x \rVert^2_1"],
    t.Operation("trace", (A,)): [r"\mathrm{tr}(a)", "Tr(a)", r"\operatorname{trace} a", r"\tr(a)"],
    t.Operation("hadamard", (A, B)): [r"a \odot b"],
    t.Operation("without", (A, B)): [r"a \setminus b", r"a \backslash b"],
    t.Derivative(X, F): [
        r"\frac{\mathrm{d}f}{\mathrm{d}x}",
        r"\frac{\partial}{\partial x} f",
        r"\partial_x f",
        r"\nabla_x f",
        "df/dx",
    ],
    t.Derivative(X, t.Derivative(X, F)): [r"\frac{d^2 f}{dx^2}", r"\partial_x^2 f"],
    t.Derivative(X, t.Derivative(Y, F)): [r"\frac{\partial^2}{\partial x \partial y} f"],
    t.Call(t.Name("∇f"), read("(x)")): [r"\nabla f(x)"],
    t.Indexed("sup", X, None, F): [r"\sup_x f", r"\underset{x}{\sup} f"],
    t.Indexed("or", X, None, F): [r"\bigcup_x f", r"\cup_x f"],
    t.Indexed("sum", read(r"x=1, x \ne y"), B, F): [
        r"\sum_{\substack{x=1 \\ x \ne y}}^b f",
        r"\sum_{x=1; x \ne y}^b f",
    ],
    t.Integral(Y, None, None, t.Integral(X, None, None, F)): [
        r"\iint f \,\mathrm{d}x \,\mathrm{d}y",
        r"\int \int f \cdot dxdy",
        r"\int dy \int dx f",
    ],
    t.Limit(X, t.Power(A, t.Name("+")), F): [r"\lim_{x \to a^+} f", r"\lim_{x \downarrow a} f"],
    t.Call(t.Name("indicator"), read(r"\{x > 0\}")): [r"\mathbb{1}\{x>0\}", r"1\{x > 0\}"],
}


@pytest.mark.parametrize(("tree", "text"), [(k, one) for k, v in TREES.items() for one in v])
def test_tree(tree, text):
    assert read(text) == tree


@pytest.mark.parametrize("tree", TREES)
def test_what_is_printed_reads_back(tree):
    assert t.rewrite(read(write(tree, latex=True)), t.unwrapped) == t.rewrite(tree, t.unwrapped)


@pytest.mark.parametrize(
    ("text", "plainer"),
    [
        (r"x^2 + x \big|_0^1", r"\left. x^2 + x \right|_0^1"),
        (r"1 - x^2 \big|_0^1", r"1 - \left. x^2 \right|_0^1"),
        (r"x|_0^1 + \ln|x| \big|_1^2", r"[x]_0^1 + [\ln|x|]_1^2"),
        (r"\int_0^1 y^2 \big|_0^x dx", r"\int_0^1 [y^2]_0^x dx"),
        ("||a| - |b||", r"\left| \lvert a \rvert - \lvert b \rvert \right|"),
        (r"P(\left. A \right| B)", r"P(A \mid B)"),
        (r"\int \frac{dx}{x}", r"\int \frac{1}{x} dx"),
        (r"\int x\,dF(x)", r"\int x \frac{dF(x)}{dx} dx"),
        (r"-\frac{d}{dx} 1/x", r"-{\frac{d}{dx} 1/x}"),
        (r"\frac{\partial f}{\partial s^2}", r"\frac{\frac{\partial f}{\partial s}}{2s}"),
        (r"\mathop{\arg\max}\limits_{x} f", r"\arg\max_x f"),
        (r"(x_1, \dots x_n)", r"(x_1, \dots, x_n)"),
        (r"x\_i + X^{*T} + (a + b)^{'}", r"x_i + {X^*}^T + (a + b)'"),
        (r"P(+ | D) P(D \mid -)", r"P(+ \mid D) P(D | -)"),
        (r"\operatorname{\mathbb{E}}_x[f]", "E_x[f]"),
        (r"f^{\prime\prime}(x)", "f''(x)"),
        (r"f_\mathrm{max}", r"f_{\text{max}}"),
        (r"\underbrace{a}_\text{bias} + b", "a + b"),
        (r"\mathbf{X^T X}", r"\mathbf{X}^T \mathbf{X}"),
        (r"nVar(X) + \E{X + 1} + SE", r"n \operatorname{Var}(X) + E[X + 1] + \mathrm{SE}"),
        (r"\begin{cases} 1 & x = 0, 1 \end{cases}", r"\begin{cases} 1 & x \in \{0, 1\}\end{cases}"),
        (r"\begin{cases} 1 & x, y > 0 \end{cases}", r"\begin{cases} 1 & x>0 \land y>0 \end{cases}"),
    ],
)
def test_spelling(text, plainer):
    assert read(text) == read(plainer)


@pytest.mark.parametrize(
    ("text", "question", "other"),
    [
        ("x^2 + x|_0^1", readings.BAR_REACH, "x^2 + [x]_0^1"),
        ("1 + x|_0^1", readings.CONSTANT_BEFORE_BAR, "[1 + x]_0^1"),
        (r"\frac{d}{dx} f \cdot g", readings.DERIVATIVE_REACH, r"\frac{df}{dx} g"),
    ],
)
def test_a_reach_that_is_not_clear_has_two_readings(text, question, other):
    assert read(text) != read(text, Reading({question: 1})) == read(other)


@pytest.mark.parametrize(
    "text",
    [
        r"\frac{d^n f}{dx^n}",
        r"\frac{\partial f}{x}",
        r"\frac{d}{dx}",
        r"\int_A f dx dy",
        "f|^2",
        r"\E X",
        r"\begin{cases} 1 & \text{else} \\ 0 & \text{else} \end{cases}",
    ],
)
def test_what_has_no_sure_tree_is_refused(text):
    with pytest.raises(VerifierError):
        read(text)


def test_a_mark_makes_another_name():
    spellings = ["X", r"\overset{\sim}{X}", r"\underset{\sim}{X}", r"\underline{X}", r"{\cal X}"]
    assert len(set(map(read, spellings))) == len(spellings)
    assert read(r"\overset{\sim}{X}_i {\bf x}") == read(r"\tilde{X}_i \mathbf{x}")
    assert read(r"\underset{n \times p}{X}") == read("X")


def test_an_event_that_is_left_open_is_doubted():
    [chain] = split_chains(tokenize(r"P(X < \frac12 = 0.3"))
    assert chain.sides[1].doubt


def test_a_dot_in_a_subscript_leaves_the_other_index():
    assert read(r"y_{i\cdot}").index == read(r"y_{i\bullet}").index == read("i•")


def test_cases_are_one_side_but_equations_in_them_are_claims():
    assert sides(r"f = \begin{cases} x & x > 1 \\ 0 & \text{else} \end{cases}") == [F, CASES]
    assert len(split_chains(tokenize(r"\begin{cases} a = 1 \\ b &= 2 \end{cases}"))) == 2


def test_comments_and_units_are_told_from_names():
    text = r"A \cap B &= 2\mathrm{RSS} x && \text{why} \\ &= 3x \text{ cm} & (\text{as } x = 1)"
    [chain, *_] = split_chains(tokenize(text))
    first, second, third = (expression_of(one, False, lambda _: False) for one in chain.sides)
    assert [token.text for token in first.tokens] == ["A", "∩", "B"]
    assert ([token.text for token in second.tokens], second.units) == (["2", "RSS", "x"], [])
    assert len(third.tokens) == 3


@pytest.mark.parametrize(
    ("text", "kind", "sign", "note"),
    [
        (r"\overset{iid}{\sim}", "RELATION", "~", "iid"),
        (r"\overset{\eqref{m}}{=}", "RELATION", "=", r"\eqref{m}"),
        (r"\stackrel{d}{=}", "ARROW", "⋈", "d"),
        (r"\perp\!\!\!\perp", "ARROW", "⊥", ""),
    ],
)
def test_a_sign_keeps_its_note(text, kind, sign, note):
    assert [(one.kind, one.text, one.script) for one in tokenize(text)] == [(kind, sign, note)]
