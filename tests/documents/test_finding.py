"""Which text is mathematics, in each format."""

import json

import pytest

from tests.documents.verdicts import decided, outcomes, verdicts
from verifier.documents.checker import check_text
from verifier.documents.finding.finder import Finder

FOUND = [
    ("a.tex", r"\[ 2+2=5 \]"),
    ("a.tex", r"100\% sure: $2+2=5$"),
    ("a.tex", "\\begin{align}\n2+2 % a remark\n% another\n&=5\n\\end{align}"),
    ("a.tex", r"$P(\text{is $x$}) = 2+2=5$"),
    ("a.tex", "A stray $ sign and then $2+2=5$."),
    ("a.tex", "A stray $$ sign.\n\nThen $$2+2=5$$"),
    ("a.tex", "An open \\[ one.\n\nAnd then \\[2+2=5\\]"),
    ("a.tex", r"\verb|$| and \url{a%b} $2+2=5$"),
    ("a.tex", r"\iffalse $1+1=3$ \else $2+2=5$ \fi"),
    ("a.tex", r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be 2+2=5 \ee"),
    ("a.tex", r"\def\open{\par\[} \def\shut{\]} \open 2+2=5 \shut"),
    ("a.tex", r"\ensuremath{2+2=5}"),
    ("a.tex", r"\newcommand{\m}[1]{$\displaystyle #1$} \m{ \m{2+2=5}"),
    ("a.tex", r"\newcommand{\eq}[2]{\begin{align}\label{#1}#2\end{align}} \eq{1+1=3}{2+2=5}"),
    ("a.tex", r"\newcommand{\eq}[2][a]{\[#2\tag{#1}\]} \eq[b]{2+2=5}"),
    ("a.tex", r"\newenvironment{sum}{\begin{center}\[}{\]\end{center}} \begin{sum}2+2=5\end{sum}"),
    ("a.tex", "\\ifx\\a\\b\\endinput\\fi\n$2+2=5$"),
    ("a.md", ":::{math}\n:label: sum\n2+2=5\n:::"),
    ("a.md", '=== "A tab"\n\n    $2+2=5$'),
    ("a.md", "A stray $$\n\nwhere\n\n$$2+2=5$$"),
    ("a.tex", "$$a = 2+2$$\n\n$$= 5$$"),
    ("a.md", "$2+2=5.1$ in 2008"),
    ("a.md", "It costs $5, and $2+2=5$."),
    ("a.md", "A $10 bet: $(2+2)=5$"),
    ("a.md", "| $5 | $x = 2+2=5$ |"),
    ("a.md", r"$5 or **$\sqrt4+2=5$**"),
    ("a.md", "<td>$5</td><td>$x = 2+2=5$</td>"),
    ("a.md", "- data$x\n- $x = 2+2=5$"),
    ("a.md", "$2 $and $2+2=5$"),
    ("a.md", "- A lone ` tick\n- $2+2=5$\n- `code`"),
    ("a.md", "> ```\n> code\n\n$2+2=5$"),
    ("a.md", "#. An item.\n\n    $2+2=5$"),
    ("a.md", "```{Sidenote}\n$2+2=5$\n```"),
    ("a.md", "```{math} 2+2=5\n```"),
    ("a.md", "```{math}\n---\nlabel: sum\n---\n2+2=5\n```"),
    ("a.md", "$ SE = 2+2 = 5 $"),
    ("a.md", "$$\n~~~ x\n$$\n\n$2+2=5$"),
    ("a.md", r"\\(2+2=5\\)"),
    ("a.md", "$`2+2=5`$"),
    ("a.md", "{math}`2+2=5`"),
    ("a.md", "```math\n2+2=5\n```"),
    ("a.md", "```{math}\n:label: sum\n2+2=5\n```"),
    ("a.md", "````{note}\n```\n$1+1=3$\n```\n$2+2=5$\n````"),
    ("a.md", "> $$\n> 2+2\n> =5\n> $$"),
    ("a.md", "1. An item.\n\n    $2+2=5$"),
    ("a.md", "$$\n\n2+2=5\n\n$$"),
    ("a.md", "A lone ` tick.\n\n$2+2=5$ and `code`"),
    ("a.Rmd", "```{r}\nx$a <- y$b\n```\n```{example, label='a'}\n$2+2=5$\n```"),
    ("a.qmd", "::: {.callout-note}\n$$2+2=5$$ {#eq-sum}\n:::"),
    ("a.qmd", "A rate of 5\n% gives $2+2=5$."),
    ("a.md", "A rate of 5\n% gives $2+2=5$."),
    ("a.qmd", "$$\n2+2\n% + 7\n=5\n$$"),
    ("a.md", "```\n> ```\n$2+2=4$\n```\n\nafter $2+2=5$"),
    ("a.md", "```\n    ```\n$2+2=4$\n```\n\nafter $2+2=5$"),
    ("a.md", "The tag <code> is special, and $2+2=5$.\n\nUse <code>x</code>."),
    ("a.md", "A comment starts with <!-- and $2+2=5$.\n\n<!-- $1+1=3$ -->"),
    ("a.md", "<!--\n```\n-->\n\n$2+2=5$"),
    ("a.md", "1) A lone ` tick\n2) $2+2=5$\n3) `code`"),
    ("a.md", "# A lone ` tick\n$2+2=5$ and `code`"),
    ("a.md", "| a | ` |\n|---|---|\n| $2+2=5$ | `b` |"),
    ("a.md", "```{proof:theorem}\n$2+2=5$\n```"),
    ("a.md", "```{some-directive} A title\n$2+2=5$\n```"),
    ("a.md", "- a\n\n  ```\n  $1+1=3$\n- $2+2=5$"),
    ("a.md", "(a) An item.\n\n    ```\n    $1+1=3$\n\n    ```\n\n    $2+2=5$"),
    ("a.md", "Text.\n\n[^1]: A note.\n\n    $2+2=5$"),
    ("a.md", "Term\n\n:   A meaning.\n\n    $2+2=5$"),
    ("a.md", "<table>\n  <tr>\n    <td>a</td>\n\n    <td>$2+2=5$</td>"),
    ("a.md", "<div>\n\n        $2+2=5$\n\n</div>"),
    ("a.md", "$$\nx\n=\n    2+2=5\n$$"),
    ("a.md", "$$\n2\n+      2\n=5\n$$"),
    ("a.md", "\\begin{align}\nx &= y\\\\\n\n    2+2 &=5\n\\end{align}"),
    ("a.Rmd", "1. a\n   ```{r}\nx$a\n```\n\n$2+2=5$\n\n```{r}\n```"),
    ("a.Rmd", "<center>\n```{r}\na\n\n$1+1=3$\n```\n</center>\n\n$2+2=5$"),
    ("a.txt", "So\n  2^2 = 5\nand so on."),
]
HIDDEN = [
    ("a.tex", r"a \\% $2+2=5$"),
    ("a.tex", "\\begin{lstlisting}\n$2+2=5$\n\\end{lstlisting}"),
    ("a.tex", "\\end{document}\n$2+2=5$"),
    ("a.tex", r"\newcommand{\sample}{$2+2=5$}"),
    ("a.tex", "\\endinput\n$2+2=5$"),
    ("a.tex", r"\if0 $2+2=5$ \fi"),
    ("a.tex", r"\newcommand{\chance}[1]{$P(#1)$} \chance{2+2=5}"),
    ("a.tex", r"\newcommand{\share}[1]{$#1\%$} \share{1/4=30}"),
    ("a.tex", r"\lstnewenvironment{r}{}{} \begin{r} $2+2=5$ \end{r}"),
    ("a.tex", r"\DefineVerbatimEnvironment{out}{Verbatim}{} \begin{out} $2+2=5$ \end{out}"),
    ("a.tex", r"\newminted{r}{} \begin{rcode} $2+2=5$ \end{rcode}"),
    ("a.tex", r"\newminted[shell]{sh}{} \begin{shell} $2+2=5$ \end{shell}"),
    ("a.tex", r"\newenvironment{out}{\verbatim}{\endverbatim} \begin{out} $2+2=5$ \end{out}"),
    ("a.md", ":::{code-block} r\n$2+2=5$\n:::"),
    ("a.md", "{% highlight r %}\n$2+2=5$\n{% endhighlight %}"),
    ("a.Rnw", "<<a>>=\n$2+2=5$\n@"),
    ("a.md", "`$2+2=5$`"),
    ("a.md", "~~~python\n$2+2=5$\n~~~"),
    ("a.md", "Code:\n\n    $2+2=5$"),
    ("a.md", "<!-- $2+2=5$ -->"),
    ("a.Rmd", "\\begin{verbatim}\n$2+2=5$\n\\end{verbatim}"),
    ("a.md", "<pre>$2+2=5$</pre>"),
    ("a.md", "From $2+2=$5 up"),
    ("a.md", "- An item.\n\n      $2+2=5$"),
    ("a.md", ">     $2+2=5$"),
    ("a.md", "$$x$$\n\n    $2+2=5$"),
    ("a.md", "A sentence.\n% $2+2=5$"),
    ("a.md", "```{code-cell} python\n$2+2=5$\n```"),
    ("a.md", "```{.python .input}\n$2+2=5$\n```"),
    ("a.qmd", "```{haskell}\n$2+2=5$\n```"),
]


@pytest.mark.parametrize(("name", "text"), FOUND)
def test_found_and_placed_at_its_sign(name, text):
    [claim] = decided(text, name)
    assert claim.verdict == "wrong"
    assert text.split("\n")[claim.line - 1][claim.column - 1 :].replace(" ", "").startswith("=5")


@pytest.mark.parametrize(("name", "text"), HIDDEN)
def test_not_taken_for_a_claim(name, text):
    assert outcomes(f"$1+1=2$\n\n{text}", name) == ["exact"]


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("5 $- 3 + 1 = 3$", "starts-in-prose"),
        ("$1 + 2 = 1$ + 2", "ends-in-prose"),
        ("$.6/.4 = 3$ to 2", "ends-in-prose"),
        (r"$1/36 \approx 1$ in $36$", "ends-in-prose"),
    ],
)
def test_prose_may_hold_a_part_of_a_side(text, rule):
    assert outcomes(text, "a.md") == [rule]


@pytest.mark.parametrize(
    "text", [r"$1/4 = 25$\%", r"$2 + 3 = 5$\%", "$3 \\cdot 400000 = 1.2$ million"]
)
def test_prose_may_give_the_scale(text):
    assert verdicts(text) == ["exact"]


@pytest.mark.parametrize(
    "text",
    [r"$1/3 \fallingdotseq 0.5$", r"$x = 8 \pm 2 \rightarrow (6, 11)$", r"$8 \pm 2 → (6, 11)$"],
)
def test_rarer_signs_are_not_passed_over(text):
    assert verdicts(text) == ["wrong"]


def test_displays_that_repeat_their_left_side_are_one_chain():
    assert verdicts("$$z = (72-70)/4$$\n\n$$z = 0.5$$", "a.md") == ["exact"]
    assert outcomes("$z = (72-70)/4$ $z = 0.5$", "a.md") == ["given", "given"]


def test_a_fence_that_hides_the_rest_of_a_file_gets_a_warning():
    assert [warning.line for warning in check_text("a\n```\n\n$2+2=5$", "a.md").warnings] == [2]
    assert check_text("a\n```\n\n$2+2=5$\n```", "a.md").warnings == []


def test_braces_are_matched_once_however_they_nest():
    finder = Finder(r"{{a}{\}{}} {")
    assert finder.group_end(0) is None
    finder.text = ""
    assert [finder.group_end(start) for start in (1, 4, 7, 11)] == [4, 10, 9, None]


@pytest.mark.parametrize("is_old_format", [False, True])
def test_a_notebook_counts_all_cells_and_shares_macros(is_old_format):
    cells = [
        {"cell_type": "markdown", "source": r"$\newcommand{\n}{4}$"},
        {"cell_type": "code", "source": ["'$1+1=3$'"]},
        {"cell_type": "markdown", "source": ["Title\n", r"é $\n+1=6$"]},
    ]
    notebook = {"worksheets": [{"cells": cells}]} if is_old_format else {"cells": cells}
    [claim] = decided(json.dumps(notebook), "a.ipynb")
    assert (claim.cell, claim.line, claim.column, claim.true_value) == (3, 2, 8, "5")


@pytest.mark.parametrize(
    ("name", "marker"),
    [
        ("a.tex", "% verifier: ignore"),
        ("a.md", "<!-- verifier: ignore -->"),
        ("a.txt", "verifier: ignore"),
    ],
)
def test_a_marker_covers_one_formula_and_is_reported_if_unused(name, marker):
    report = check_text(f"{marker}\n$1+1=3$ and $2+2=5$\n{marker}\n$1+1=2$\n{marker}\n", name)
    assert [claim.verdict for claim in report.claims] == ["unchecked", "wrong", "exact"]
    assert [warning.line for warning in report.warnings] == [3, 5]
