import pytest

from verifier import VerifierError
from verifier.exercises.prose.canonical import from_markdown, take_formulas
from verifier.exercises.prose.from_latex import from_latex


@pytest.mark.parametrize(
    ("source", "formulas"),
    [
        ("It costs $5, or $6 with $x$.", ["$x$"]),
        ("Between 5$ and 10$ or US$ 5 to US$ 7 is $x$.", ["$x$"]),
        (r"\$1 and $x$ and `$y$`", ["$x$"]),
        ("```\n$y$\n```\n\n$x$", ["$x$"]),
        (r"\( x \), \[ y \], $$ z $$, $a$$b$", ["$x$", "$$y$$", "$$z$$", "$a$", "$b$"]),
        (r"\begin{equation*} x \end{equation*}", ["$$x$$"]),
        (r"\begin{align} x &= 1 \end{align}", [r"$$\begin{aligned} x &= 1 \end{aligned}$$"]),
        (r"$\text{if $x>0$}$", [r"${\text{if }{x>0}}$"]),
        (r"$x_\text{a \emph{b} c}$", [r"$x_{\text{a }\textit{b}\text{ c}}$"]),
    ],
)
def test_the_formulas_of_markdown(source, formulas):
    assert list(map(str, take_formulas(from_markdown(source))[1])) == formulas


def test_in_latex_a_formula_may_be_padded():
    assert from_latex(r"Take $ x $ and \$5.") == r"Take $x$ and \$5."


def test_a_stray_dollar_cannot_turn_prose_into_a_formula():
    with pytest.raises(VerifierError, match="out of place"):
        from_markdown(r"\(a$b\)\input{secret}\(c\)")
