"""Input that is damaged or ill-sorted, for which a refusal is as good as an answer."""

import re

from tests.solving.drawing import Drawing
from verifier.solving.queries import VOCABULARY


def pieces(text):
    return [piece.strip() for piece in text.split(";")]


WORDS = sorted(VOCABULARY.words)
FUNCTIONS = "tan choose det sqrt log abs floor gcd f h L c A Y unknown".split()  # noqa: SIM905
LAWS = [*sorted(VOCABULARY.families), "sample", "weights"]
MODELS = [
    ["(X, Y) ~ {(0, 1): 1/4, (0, 3): 1/4, (1, 2): 1/2}"],
    ["X ~ Bernoulli(p)", "Y given X ~ {X: 1/2, 2: 1/2}"],
    ["(X, Y) ~ sample((0, a), (1, 1), (1, sqrt(2)))"],
    ["X ~ Uniform(-1, 1)", "Y = X^2"],
    ["X ~ Normal(0, 1)", "Y ~ {0, a}", "independent(X, Y)"],
    ["(X, Y) ~ {(red, 1): 1/2, (blue, 2): 1/2}"],
    ["Y ~ {red, blue}"],
    [],
]
DEFINITIONS = {
    "c": "c = 3/2",
    "f": "f(x) = x/2",
    "h": "h(y, t) = (y - t)^2",
    "L": "L = [1, x]",
    "M": "M = [[1, 2], [3, a]]",
    "A": "A = Y > 1",
    "R": "R_j = j^2",
}
# One of each sort, and some of none.
ARGUMENTS = pieces(r"""
    X; Y; Y; Y; x; a; p; 0; 1; 2; -1; 1/2; sqrt(2); pi; c; f; h; L; M; A; R_1; R_j; R; L_3; M_1; Z;
    red; "blue"; Y > 1; X = 0; X = red; 1 < 2; a < 1; A^c; [1, x]; [1, 2]; [4, 5]; []; [[1], 2];
    [X, Y]; [f, h]; [a, 1]; (1, 2); (X, Y); {1, 2}; {}; {0: 1, 1: 2}; {a: red}; absolute; squared;
    zero_one; pinball(a); n=3; n=a; delta=0.05; ties=worst; B=0; median(Y); law(Y); project(L);
    E[Y given X]; Y given X; Y given X = 0; 1 given a; 1/0; \infty; 1 \pm 2; \ldots; f'(1); x^2
""")
# What suits each role, so that a call gets past the resolver.
SUITED = {
    "NUMBER": pieces("1; 2; 3; 1/2; 1/20; 0; a; sqrt(2)"),
    "WORD": pieces("first; uniform; worst"),
    "RANDOM": pieces("Y; X; X Y; |Y - a|; Y given X = 0; Y given Y > 0; sqrt(Y); E[Y given X]"),
    "EVENT": pieces("A; Y <= a; X = 0 given A; X < Y; Y in {0, 1}; 0 < Y <= 2"),
    "RESPONSE": pieces("; ; ; Y; X; Y^2"),
    "TARGET": pieces("; ; ; x^2; |x|; f; a x"),
    "PREDICTOR": pieces("1; a; x; f; {0: 1, 1: 2}; project(L); median(Y); red"),
    "CANDIDATES": pieces("L; [1, 2]; [a, 1]; [f, 1/2]; [1, 1]; [red, blue]; [sqrt(2), x]"),
    "BASIS": pieces("L; [1]; [0]; [1, x, x^2]; [x, 2x]; [a, f]; [1, |x|]; [indicator(x > 0)]"),
    "LOSS": pieces("absolute; squared; squared; zero_one; pinball(3/4); pinball(a); h"),
}
FORMS = pieces(r"""
    # + #; # * #; (#) / (#); (#)^(#); -#; (#)!; |#|; # < #; # = #; # in #; # and #; not #; [#, #];
    {#: #}; (#)^T; (#)^(-1); L_{#}; R_{#}; \sum_{k=#}^{#} #; \sum_{k=1}^{2} #; \int_{#}^{#} # dx;
    \min_a #; \arg\max_p #; \min_{t \in #} #; \lim_{a \to #} #; \frac{d}{da} #; E[#]; P(# given #)
""")
HEADS = ["Z ~ #", "(Z, W) ~ #", "Z given X ~ #", "Z given # ~ #", "Z = #", "Z(t) = #", "Z_j = #"]
HEADS += ["# = #", "# ~ #", "independent(#, #)", "loss = #", "Z ~ {#: #, #: #}", "Z ~ [#, #]"]


def filled(rng, template, depth):
    return re.sub("#", lambda _: formula(rng, depth), template)


def call(rng, word, depth):
    if (query := VOCABULARY.query(word)) and rng.random() < 0.6:
        slots = [slot for slot in query.slots if slot.default is None or rng.random() < 0.4]
        pools = [SUITED.get(slot.role.name) if rng.random() < 0.9 else None for slot in slots]
        arguments = (rng.choice(pool) if pool else formula(rng, depth) for pool in pools)
        return f"{word}({', '.join(filter(None, arguments))})"
    return filled(rng, f"{word}({', '.join('#' * rng.choice([0, 1, 1, 1, 2, 2, 2, 3, 4]))})", depth)


def formula(rng, depth):
    if depth <= 0 or rng.random() < 0.6:
        return rng.choice(ARGUMENTS)
    if rng.random() < 0.5:
        return filled(rng, rng.choice(FORMS), depth - 1)
    return call(rng, rng.choice(rng.choice([WORDS, FUNCTIONS])), depth - 1)


def ill_sorted(rng, word=None):
    """Declarations and a query, whose parts are well formed but are put together at random."""
    declarations = []
    if word or rng.random() < 0.55:
        query = call(rng, word or rng.choice(WORDS + FUNCTIONS), 1)
    elif rng.random() < 0.6:
        query = filled(rng, rng.choice(FORMS), 1)
    else:
        law = "Z ~ " + call(rng, rng.choice(LAWS), 0)
        declarations = [law if rng.random() < 0.3 else filled(rng, rng.choice(HEADS), 1)]
        query = rng.choice(["Z", "E[Z]", "Z(1)", "Z_1", "median(Z)", "E[X Z]", "risk(1)"])
    used = set(re.findall("[a-zA-Z]+", " ".join([*declarations, query])))
    definitions = [line for name, line in DEFINITIONS.items() if name in used]
    return [*rng.choice(MODELS), *definitions, *declarations], query


def damaged(rng):
    """A sound case in which one token is dropped, doubled, moved or replaced."""
    drawing = Drawing(rng)
    term = drawing.query()
    lines = [*drawing.declarations, rng.choice([term.typed, term.latex])]
    line = rng.choice([-1, rng.randrange(len(lines))])
    tokens = re.findall(r"\s*(?:\\?[A-Za-z]+|\d+|\S)", lines[line])
    here, there = (rng.randrange(len(tokens)) for _ in range(2))
    match rng.randrange(4):
        case 0:
            del tokens[here]
        case 1:
            tokens.insert(here, tokens[there])
        case 2:
            tokens[here], tokens[there] = tokens[there], tokens[here]
        case _:
            tokens[here] = " " + rng.choice(rng.choice([WORDS, ARGUMENTS])) + " "
    lines[line] = "".join(tokens)
    return lines[:-1], lines[-1]
