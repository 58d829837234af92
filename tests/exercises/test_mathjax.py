"""Every accepted command, as a course system gets it, typeset by the MathJax 2.7 of Moodle."""

import os
import re
from pathlib import Path

import pytest

from tests.exercises.browsers import started, visit
from verifier.exercises import prose
from verifier.exercises.prose.canonical import from_markdown
from verifier.exercises.prose.to_html import for_course_system, for_page

MATHJAX = Path(os.environ.get("MATHJAX", "/usr/share/javascript/mathjax")) / "MathJax.js"
NAMES = Path(prose.__file__).with_name("commands.txt").read_text().split()
# How to use the commands that do not take groups, or nothing, after them. @ is the command.
USES = {
    "a @ 1pt b": "above",
    "a @ () 1pt b": "abovewithdelims",
    "a @ () b": "atopwithdelims",
    "a @( b": "Big big Bigg bigg Biggl biggl Biggm biggm Biggr biggr Bigl bigl Bigm bigm Bigr bigr",
    r"\left( a \middle| b \right)": "left middle right",
    "@(){0pt}{0}{a}{b}": "genfrac",
    r"\begin{array}{c} a \\ @ b \end{array}": "hline",
    "a @ 1em b": "hskip kern",
    "a @ 3mu b": "mkern mskip",
    "a @{1em} b": "hspace",
    "a @{3mu} b": "mspace",
    r"@ 1pt \hbox{a}": "lower raise",
    r"\sum@_a": "limits nolimits",
    r"\sqrt[@{2} n]{a}": "leftroot uproot",
    "{a @ b}": "atop brace brack choose over",
    "@{1em}{1pt}": "rule",
    r"@{_a}{_b}\sum": "sideset",
    r"@{3}\hat{a}": "skew",
}
USE_OF = {name: use for use, names in USES.items() for name in names.split()}
TYPESET = """const done = arguments[0];
MathJax.Hub.Queue(() => done([...document.querySelectorAll("script[type^='math/tex']")].map(
    (script) => [script.text, script.MathJax.elementJax?.texError ?? false])));"""
PAGE = """<meta charset="utf-8"><script type="text/x-mathjax-config">MathJax.Hub.Config({
  jax: ["input/TeX", "output/NativeMML"], extensions: ["tex2jax.js"], messageStyle: "none",
  TeX: {extensions: ["AMSmath.js", "AMSsymbols.js"]}, showMathMenu: false});
  MathJax.Hub.processSectionDelay = 0;</script><script src="%s"></script>"""


def formulas():
    uses = [USE_OF.get(name, "@{a}{b}{c}{d}").replace("@", "\\" + name) for name in NAMES]
    signs = [rf"a \{sign} b" for sign in "%#&$_{}| ,:;>!"]
    return [f"${use}$" for use in (*uses, *signs)]


def test_the_page_leaves_no_accepted_command_as_source():
    pages = {formula: for_page(from_markdown(formula)) for formula in formulas()}
    assert [key for key, page in pages.items() if re.search(r"\\[A-Za-z]", page)] == []


@pytest.mark.skipif(not MATHJAX.exists(), reason="needs MathJax 2.7, or its folder in $MATHJAX")
def test_mathjax_typesets_every_accepted_command_and_every_built_in_kind(tmp_path, every_level):
    texts = [from_markdown(formula) for formula in formulas()]
    texts += [text for one in every_level[:16] for text in (one.statement, one.solution)]
    body = "".join(map(for_course_system, [*texts, r"$\nosuchcommand$"]))
    (tmp_path / "page.html").write_text(PAGE % MATHJAX.as_uri() + body, encoding="utf-8")
    with started("chromium", tmp_path) as browser:
        visit(browser, tmp_path / "page.html")
        results = browser.execute_async_script(TYPESET)
    assert len(results) > len(NAMES)
    assert [latex for latex, has_failed in results if has_failed] == [r"\nosuchcommand"]
