"""What each LaTeX command, sign and word stands for."""

from verifier.exact.elementary import BY_WORD
from verifier.markup.greek import GREEK


def _kinds(kind: str, spellings: dict[str, str]) -> dict[str, tuple[str, str]]:
    return {one: (kind, text) for text, several in spellings.items() for one in several.split()}


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


# Words that are built-in functions, with the name of each.
FUNCTIONS = {word: function.name for word, function in BY_WORD.items()} | {
    "log2": "log2",
    "log10": "log10",
}

# Functions that a page calls by these words. In typed input, such a word is a query or a name.
PAGE_FUNCTIONS = {
    **dict.fromkeys(("tr", "Tr", "trace", "Trace"), "trace"),
    **dict.fromkeys(("diag", "Diag"), "diag"),
    **dict.fromkeys(("sgn", "sign"), "sign"),
}
# Signs that bind as a times sign does, with the operation of each.
OPERATORS = {"⊙": "hadamard", "⊗": "kronecker", "∘": "compose", "∖": "without"}

# A spelling, and the kind and canonical text of its token.
SYMBOLS = {
    **_kinds("SIGN", {"+": "+", "-": "- − –", "±": r"± \pm", "∓": r"∓ \mp"}),
    **_kinds("TIMES", {"*": r"* × · ⋅ ∙ ∗ \times \cdot \ast \centerdot \bullet \cdotp \*"}),
    **_kinds(
        "TIMES",
        {"⊙": r"⊙ \odot", "⊗": r"⊗ \otimes", "∘": r"∘ \circ", "∖": r"∖ \setminus \backslash"},
    ),
    **_kinds("DIVIDE", {"/": r"/ ⁄ ∕ \slash", "÷": r"÷ \div"}),
    **_kinds("MOD", {"mod": r"\bmod \mod"}),
    **_kinds("POSTFIX", {"!": "!", "!!": "!!", "%": r"% \% \percent", "°": r"° \degree"}),
    **_kinds(
        "RELATION",
        {
            "=": r"= == ＝",
            "≈": r"≈ ≃ ≅ ≐ \approx \simeq \cong \doteq \approxeq \thickapprox \fallingdotseq",
            "<": r"< \lt &lt; \ngeq",
            ">": r"> \gt &gt; \nleq",
            "≤": r"≤ ⩽ <= \le \leq \leqslant \leqq \ngtr",
            "≥": r"≥ ⩾ >= \ge \geq \geqslant \geqq \nless",
            "≠": r"≠ \ne \neq",
            "≡": r"≡ \equiv",
            "~": r"∼ \sim \thicksim",
            "∈": r"∈ \in",
            "∉": r"∉ \notin",
        },
    ),
    # Relations that say nothing about equal or ordered numbers.
    **_kinds(
        "ARROW",
        {
            "→": r"→ \to \rightarrow \longrightarrow",
            "⇒": r"""⇒ ⇔ ⟹ => \Rightarrow \Longrightarrow \implies \iff \Leftrightarrow \therefore
                \Longleftrightarrow \Leftarrow \impliedby \because \leftrightarrow
                \longleftrightarrow""",
            "≔": r":= ≔ \coloneqq \triangleq",
            "↑": r"↑ \uparrow \nearrow",
            "↓": r"↓ \downarrow \searrow",
            "↦": r"↦ \mapsto",
            "⊂": r"⊂ \subset",
            "⊆": r"⊆ \subseteq",
            "⊃": r"⊃ \supset",
            "⊇": r"⊇ \supseteq",
            "⋈": r"""=: \leftarrow \gets \propto ∝ \ll \gg \lesssim \gtrsim \asymp \prec \succ
                \preceq \succeq \leadsto \rightsquigarrow \nsim \nrightarrow \subsetneq""",
        },
    ),
    **_kinds("OPEN", {"(": "( （", "[": r"[ \lbrack", "{": r"\{ \lbrace"}),
    **_kinds("CLOSE", {")": ") ）", "]": r"] \rbrack", "}": r"\} \rbrace"}),
    **_kinds(
        "LEFT",
        {"floor": r"⌊ \lfloor", "ceiling": r"⌈ \lceil", "abs": r"\lvert", "norm": r"\lVert"},
    ),
    **_kinds(
        "RIGHT",
        {"floor": r"⌋ \rfloor", "ceiling": r"⌉ \rceil", "abs": r"\rvert", "norm": r"\rVert"},
    ),
    **_kinds("LEFT", {"inner": r"⟨ \langle"}),
    **_kinds("RIGHT", {"inner": r"⟩ \rangle"}),
    **_kinds("WORDS", {" for all ": r"∀ \forall"}),
    **_kinds("BAR", {"abs": r"| \vert", "norm": r"‖ \| \Vert"}),
    **_kinds("GIVEN", {"|": r"∣ \mid"}),
    **_kinds("AND", {"and": r"∧ \land \wedge", "∩": r"∩ \cap"}),
    **_kinds("OR", {"or": r"∨ \lor \vee", "∪": r"∪ \cup \sqcup \uplus"}),
    **_kinds("NOT", {"not": r"¬ \neg \lnot"}),
    **_kinds("INFIX", {"frac": r"\over", "binom": r"\choose"}),
    **_kinds("FUNCTION", {"sqrt": r"√ \surd"}),
    **_kinds("COMMA", {",": ", ，"}),
    **_kinds("COLON", {":": r": \colon"}),
    **_kinds("STOP", {".": ".", ";": r"; \eqno \leqno"}),
    **_kinds("DOTS", {"…": r"… ⋯ ... \ldots \dots \cdots \dotsb \dotsc \dotsm \hdots"}),
    **_kinds("DOTS", {"⋮": r"\vdots \ddots"}),
    **_kinds("COLUMN", {"&": "& &amp;"}),
    **_kinds("GAP", {" ": r"\quad \qquad \hfill"}),
    **_kinds("STRIKE", {"\\cancel": r"\cancel \bcancel \xcancel \sout"}),
    **_kinds("CURRENCY", {"$": r"$ \$ \textdollar", "£": r"£ \pounds", "€": r"€ \euro", "¥": "¥"}),
}

# Words with a meaning in typed input, and in LaTeX when set as text.
KEYWORDS = {
    "and": ("AND", "and"),
    "or": ("OR", "or"),
    "not": ("NOT", "not"),
    "given": ("GIVEN", "|"),
    "in": ("RELATION", "∈"),
    "mod": ("MOD", "mod"),
}

NAMES = {
    **GREEK,
    r"\partial": "∂",
    "∂": "∂",
    r"\nabla": "∇",
    r"\bigtriangledown": "∇",
    r"\triangledown": "∇",
    "∇": "∇",
    r"\complement": "c",
    r"\emptyset": "∅",
    r"\varnothing": "∅",
    "∅": "∅",
    "•": "•",
    r"\infty": "∞",
    "∞": "∞",
    r"\top": "⊤",
    r"\intercal": "⊤",
    r"\prime": "⊤",
    r"\Pr": "P",
    r"\ell": "ell",
    "µ": "mu",
    "ϵ": "epsilon",
    "ϕ": "phi",
    "𝔼": "E",
    "ℙ": "P",
}
BIG_OPERATORS = {
    r"\sum": "sum",
    "∑": "sum",
    r"\prod": "prod",
    "∏": "prod",
    r"\int": "int",
    "∫": "int",
    **dict.fromkeys((r"\bigcup", r"\bigvee", "⋃"), "or"),
    **dict.fromkeys((r"\bigcap", r"\bigwedge", "⋂"), "and"),
}
FRACTIONS = {
    **dict.fromkeys(commands("frac dfrac tfrac cfrac nicefrac sfrac"), "frac"),
    **dict.fromkeys(commands("binom dbinom tbinom"), "binom"),
}
ACCENTS = {
    **{f"\\{name}": name for name in ["hat", "bar", "tilde", "dot", "ddot", "vec", "check"]},
    r"\widehat": "hat",
    r"\overline": "bar",
    r"\widetilde": "tilde",
    r"\overrightarrow": "vec",
    **{f"\\{name.title()}": name for name in ["hat", "bar", "tilde", "vec"]},
}
BOLD = commands("mathbf boldsymbol bm pmb mathbfit symbf bold")
ALPHABETS = commands("mathbb mathcal mathscr mathfrak mathbbm mathds Bbb")
TEXT = commands(
    """text textrm textnormal textup textit textbf textsf texttt textsc emph mbox hbox
    mathrm mathit mathsf mathtt operatorname"""
)
SIZES = commands(
    """left right middle big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm
    mleft mright"""
)
SPACES = commands(", ; : > ! enspace thinspace medspace thickspace space") | {"\\ ", "\\\n"}
# Commands that change only the look of what follows.
INVISIBLE = commands(
    """displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag strut
    mathstrut bf rm it sf tt cal boldmath small footnotesize scriptsize tiny normalsize large Large
    relax allowbreak nobreak displaybreak qedhere qed checkmark hline /
    boxed fbox underline ensuremath mathrel mathbin mathop mathord smash lefteqn eqalign
    displaylines num numprint
    phantomsection pause mit xspace protect noindent centering mathclap mathllap mathrlap"""
) | {"\u200b"}
# Commands whose first argument is not part of the mathematics.
ANNOTATIONS = commands(
    "label tag color textcolor colorbox phantom hphantom vphantom vspace index footnote eqref ref"
)
# Environments whose \begin takes an argument, and those that may take an option.
WITH_ARGUMENT = frozenset(
    ["array", "tabular", "alignat", "alignedat", "xalignat", "xxalignat", "IEEEeqnarray", "empheq"]
)
WITH_OPTION = WITH_ARGUMENT | {"aligned", "gathered", "multlined", "dmath"}
MATRICES = frozenset(["matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "smallmatrix"])
