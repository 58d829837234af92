"""How large a document is accepted. The limits of one formula are in `verifier.notation`."""

# One file. A notebook is mostly pictures, so it may be larger.
MAX_FILE_BYTES = 20 * 2**20
MAX_NOTEBOOK_BYTES = 200 * 2**20
# One formula, after its macros are expanded.
MAX_FORMULA_CHARACTERS = 50_000
# Macros inside macros, and all the macros of one formula.
MAX_MACRO_DEPTH = 40
MAX_EXPANSIONS = 2_000
# What macros may put into all the formulas of a document, and more for each character of those.
MAX_EXPANDED_CHARACTERS = 200_000
EXPANDED_PER_CHARACTER = 30
# Files that include one another.
MAX_INCLUDE_DEPTH = 40
# Combinations of readings tried on one chain, and its links under all of them together.
MAX_READINGS = 48
MAX_READ_LINKS = 500
