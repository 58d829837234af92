"""The ways in which students spell answers. The practice page is given these same patterns.

So each pattern keeps to what Python and JavaScript read alike, and ignores no case by a flag.
"""

from typing import NamedTuple


class Respelling(NamedTuple):
    pattern: str
    replacement: str
    # For a second guess: why an answer that it makes right is left to a person.
    doubt: str = ""


def _any_case(words: str) -> str:
    spelled = "".join(f"[{c}{c.upper()}]" if c.isalpha() else c for c in words)
    return f"(?:{spelled})"


_LETTER = "[A-Za-zα-ωΑ-Ω]"
_NAME = rf"\\?{_LETTER}[A-Za-z0-9_*]*"
_END = r"[^<>=≤≥,;]+?"
_AS_INTERVAL = "it is right if it means an interval"
_FUNCTIONS = ("sqrt", "exp", "ln", "log", "abs", "pi", "sin", "cos", "tan", "min", "max")

# Applied in order to the whole answer.
TIDYING = (
    Respelling(r"\s+|\\[,;: ]", " "),
    Respelling(r"[−–‐‑]", "-"),
    Respelling(r"[⁄∕]", "/"),
    Respelling(r"\\(?:left|right)(?![a-z])|\\!|\\displaystyle|[\u200b\ufeff]", ""),
    Respelling(r"\\([{}%])", r"\1"),
    Respelling(r"\{,\}", ","),
    Respelling(r"^(?:[ $']|\\[(\[])+|(?:[ $]|\\[)\]]|(?<!\.)\.(?![.0-9]))+$", ""),
    Respelling(r"^\\boxed\{(.*)\}$", r"\1"),
    Respelling(r" ?\\text\{ ?([A-Za-z ]*?) ?\}$", r" \1"),
    Respelling(r"\\approx|[~≃≅]", "≈"),
    Respelling(r"<=|\\leq?(?![a-z])", "≤"),
    Respelling(r">=|\\geq?(?![a-z])", "≥"),
    Respelling(rf"^(?:[A-Za-z ]+ is |{_any_case('answer|ans')} ?: ?)", ""),
    Respelling(rf"^{_any_case('about|approximately|approx|roughly|ca')}\.? ", ""),
    Respelling(r"(?<=[0-9%]) (?:\((?:to )?|to )[0-9] ?(?:d\.? ?p|s\.? ?f)\.?\)?$", ""),
    Respelling(rf" ?{_any_case('percent|per cent')}$", "%"),
    Respelling(r"^ ?(-?) ?[€£] ?|(?<=[0-9]) ?[€£]$", r"\1"),
    *(Respelling(rf"(?<![A-Za-z\\]){_any_case(word)}(?![A-Za-z])", word) for word in _FUNCTIONS),
    Respelling(r"(?<![A-Za-z])(?:C|nCr|comb) ?\(([^(),;]+)[,;]([^(),;]+)\)", r"binom(\1, \2)"),
    Respelling(r"(?<![0-9A-Za-z.^])([0-9]+) ?(?:C|nCr|choose) ?([0-9]+)", r"binom(\1, \2)"),
    Respelling(r"(?<![A-Za-z\\])(sqrt|ln)([0-9]+(?:\.[0-9]+)?)", r"\1(\2)"),
)  # fmt: skip

# Applied to each side of an answer whose key is made of numbers.
NUMERALS = (
    Respelling(r"(?<=[0-9)]) ?[xX] ?(?=[0-9(]|binom)", "*"),
    Respelling(r"^(-?) ?([0-9]+) ([0-9]+/[0-9]+)$", r"\1(\2 + \3)"),
    Respelling(r"^(-?[0-9]{1,3})[ '’]([0-9]{3})(?:[ '’]([0-9]{3}))?(?=$|[.,][0-9]+$)", r"\1\2\3"),
    Respelling(r"^(-?[0-9]{1,3})\.([0-9]{3})(?:\.([0-9]{3}))?,(?=[0-9]+$)", r"\1\2\3."),
    Respelling(rf"^({_END}) ?≤ ?{_NAME} ?≤ ?({_END})$", r"[\1; \2]"),
    Respelling(rf"^({_END}) ?≥ ?{_NAME} ?≥ ?({_END})$", r"[\2; \1]"),
    Respelling(rf"^(?:{_NAME}|any [a-z]+) ?(?:∈| in|\\in) ?(?=[\[{{])", ""),
    Respelling(rf"^(?:any [a-z]+ )?{_any_case('between')} ({_END}) and ({_END})$", r"[\1; \2]"),
    Respelling(rf"^(?:[Ff]rom )?({_END})(?: to |(?<!\.)\.\.(?!\.))({_END})$", r"[\1; \2]"),
    Respelling(r",? (?:and|or|&) ", "; "),
)  # fmt: skip

# Where the key is the least whole number that is enough.
THRESHOLDS = (Respelling(rf"^(?:[nNm] ?≥|≥|{_any_case('at least')}) ?", ""),)
ASKS_THRESHOLD = _any_case("least|smallest|minimum|minimal|fewest|enough|need|must|suffic")

# Where the key is the number of a candidate: `f_2 = 1` names the second.
POSITIONS = (
    Respelling(rf"^[^=]*= ?(?={_LETTER}_?\{{?[0-9₁-₉])", ""),
    *(Respelling(low, f"_{digit}") for digit, low in enumerate("₁₂₃₄₅₆₇₈₉", 1)),
    Respelling(
        rf"(?:{_any_case('candidate|model|predictor|number|no')}s?\.? ?#?|#"
        rf"|(?:\\(?:wide)?hat[ {{])?(?<![A-Za-z]){_LETTER}\}}?_?)(?:\{{([0-9]+)\}}|([0-9]+))"
        r"(?:\(x\))?(?: ?[=≈](?:(?!,|;| and | or ).)*)?",
        r"\1\2",
    ),
    Respelling(rf"^{_any_case('candidate')} (?=[0-9])", ""),
)
ASKS_POSITION = r"[Ww]hich (?:\w+ ){0,2}(?:candidate|model|predictor)(?![^.?]*\b(?:value|risk) of)"

# What may stand before `=` as the name of the answer: `t`, `\hat p`, `the mean`, `P(A | B)`.
LABEL = (
    rf"^(?!\\?(?:sqrt|exp|ln|log|abs|frac|binom|sin|cos|tan)(?![a-z]))(?:\\[a-z]+ ?)?\{{?"
    rf"{_LETTER}(?:{_LETTER}|[ 0-9_{{}}*'\\\u0300-\u036f₀-₉])*(?:[(\[].*[)\]])?$"
)

DECIMAL = r"\.[0-9]"
THOUSANDS = r"(?<![0-9.,])[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9,])"
DECIMAL_COMMA = r"(?<![0-9.,])([0-9]+),([0-9]+)(?![0-9.,])"

# A word after a number is its unit if it is one of these, or of the part's own.
UNIT = r" ([A-Za-z]{2,})$"
COUNTED = ("way", "outcome", "observation", "sample", "case", "unit", "time", "trial", "people")
TIMES = "second minute hour day week month year"
# These change the number, or what is said of it.
NOT_UNITS = (
    "pi exp log ln sqrt sigma sd squared cubed factorial half halve third quarter fourth fifth "
    "sixth seventh eighth ninth tenth hundredth thousandth dozen hundred thousand million billion "
    "not no or and more less fewer least most above below over under plus minus max min is was "
    "the of to than"
)

# Tried on an answer that is not right as it stands.
SECOND_GUESSES = (
    Respelling(r" ?%$", "", "it is right without the percent sign"),
    Respelling(r"log ?\(", "log10(", "it is right if log is to base 10, but log is natural"),
    Respelling(r"^(-?[0-9]{1,3})\.([0-9]{3})$", r"\1\2", "it is right if . marks thousands"),
    Respelling(r"^(-?[0-9]+)·([0-9]+%?)$", r"\1.\2", "it is right if · is a decimal point"),
    Respelling(r"\^(-?[0-9.]+/[0-9]+)", r"^(\1)", "it is right if the whole fraction is the power"),
    Respelling(r" ?\(-?[0-9./]+%?\)$", "", "it is right without what is in brackets"),
    Respelling(r"(\.[0-9]*)\(([0-9]+)\)$", r"\1\2\2\2\2...", "it is right if those digits recur"),
    Respelling(r"^([0-9]+)(?:; |-)([0-9]+/[0-9]+)$", r"\1 + \2", "it is right as a mixed number"),
    Respelling(r"^(-?[0-9./]+) ?- ?([0-9./]+)$", r"[\1; \2]", _AS_INTERVAL),
    Respelling(r"^([^;,]+)(?:;|, )([^;,]+)$", r"[\1; \2]", _AS_INTERVAL),
)  # fmt: skip

TRUTH_WORDS = {
    "true": "true t yes y wahr vrai verdadero",
    "false": "false f no n falsch faux falso",
}
CHOICE = rf"^(?:{_any_case('option|choice')} )?\(?([A-Za-z])[).]?$"
