"""The Greek alphabet: what each spelling of a letter is called, and how LaTeX writes it."""

import unicodedata

_NAMES = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho
    sigma tau upsilon phi chi psi omega"""
LETTERS = {
    name: unicodedata.lookup(f"GREEK {case} LETTER {small.replace('lambda', 'lamda')}")
    for small in _NAMES.split()
    for name, case in ((small, "SMALL"), (small.title(), "CAPITAL"))
}

# The name of each spelling: "theta" for θ, \theta and \vartheta.
GREEK = {
    spelling: name
    for name, letter in LETTERS.items()
    for spelling in (f"\\{name}", f"\\var{name}", letter)
}

# The names that are commands. TeX has none for a capital that looks like a Latin one.
GREEK_COMMANDS = frozenset(
    name for name, letter in LETTERS.items() if name.islower() or letter in "ΓΔΘΛΞΠΣΥΦΨΩ"
)

# The command that draws each character.
LATEX_LETTERS = {LETTERS[name]: f"\\{name}" for name in GREEK_COMMANDS} | {
    "ε": r"\varepsilon",
    "ℓ": r"\ell",
}
