import operator
import random
import shutil
import subprocess
from fractions import Fraction

import pytest

from verifier import Model
from verifier.logic import E, Family, Sum, argmin, constant, index, random_variable, show
from verifier.logic.kernel.terms import real
from verifier.logic.printing import Naming, typeset
from verifier.markup.pages import LATEX

VALUES = {"a": Fraction(3, 7), "b": Fraction(-5, 2), "c": Fraction(11)}
BINARY = [operator.add, operator.sub, operator.mul, operator.truediv]
UNARY = [operator.neg, abs, lambda x: x**2, lambda x: x**3]


def drawn(dice, depth):
    """A term, and its value by Python's own arithmetic."""
    if depth == 0:
        leaf = dice.choice([*VALUES, *VALUES, Fraction(2), Fraction(-3), Fraction(2, 5)])
        return (constant(leaf), VALUES[leaf]) if leaf in VALUES else (real(leaf), leaf)
    operation = dice.choice(BINARY * 2 + UNARY)
    parts = [drawn(dice, dice.randrange(depth)) for _ in range(1 + (operation in BINARY))]
    if operation is operator.truediv and parts[1][1] == 0:
        return parts[0]
    return tuple(operation(*operands) for operands in zip(*parts, strict=True))


@pytest.mark.parametrize("latex", [False, True])
def test_what_is_printed_has_the_value_of_the_term(latex):
    dice, model = random.Random(0), Model()
    for name, value in VALUES.items():
        model.declare(f"{name} = {value}")
    for _ in range(300):
        term, value = drawn(dice, 4)
        printed = typeset(Naming().tree(term), latex)
        assert model.answer(printed).value == value, printed


def test_a_sum_sign_shows_where_it_ends():
    j, a = index("j", "d"), constant("a")
    v = constant("v", j)
    terms = [
        Sum(j, v * a),
        Sum(j, v) * a,
        Sum(j, v + a),
        Sum(j, v) + a,
        Sum(j, v) / a,
        Sum(j, v) ** 2,
    ]
    assert list(map(show, terms)) == [
        "Σ_j v_j a", "(Σ_j v_j) a", "Σ_j (v_j + a)", "Σ_j v_j + a", "(Σ_j v_j)/a", "(Σ_j v_j)²",
    ]  # fmt: skip


def test_a_random_index_is_not_written_under_an_expectation():
    j = index("j", "M")
    loss = random_variable("L", j)
    assert show(E(Family(loss)[argmin(j, loss)])) == "E[[L_j]_(j = argmin_j L_j)]"


@pytest.mark.skipif(shutil.which("pdflatex") is None, reason="needs pdflatex")
def test_every_form_of_name_takes_scripts_in_latex(tmp_path):
    j = index("j", "d")
    names = [
        "β*",
        "t2",
        "t2*",
        "t2'",
        "f'",
        "R\u0302",
        "μ\u03041*",
        "αβ",
        "loss",
        "loss2*",
        "ℓ",
        "Ω",
    ]
    terms = [constant(name, *at) ** 2 for name in names for at in ([], [j])]
    formulas = [typeset(Naming().tree(term), latex=True) for term in terms]
    assert len(set(formulas)) == len(terms)
    (tmp_path / "names.tex").write_text(LATEX.document(map(LATEX.math, formulas)), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "names.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0
