"""How large a number or a formula, and how hard a comparison, is accepted."""

from verifier.exact.errors import LimitExceeded

# The numerator or denominator of one number read or computed from a formula: about 60,000 digits.
MAX_BITS = 200_000
MAX_DIGITS = MAX_BITS * 3 // 10

# A power of one of the library's numbers, which may be a moment of a long one.
MAX_POWER_BITS = 10 * MAX_BITS

# Working precision, in bits, at which an open comparison is given up.
MAX_PRECISION = 2**15
# Radicals are cheap, so an equality between them is pursued further.
MAX_ALGEBRAIC_PRECISION = 2**20

# Terms that an expression may expand to when it is simplified.
MAX_EXPANDED_TERMS = 2_000
# Terms of one result in roots, logarithms and parameters.
MAX_RESULT_TERMS = 20_000

# Digits printed of one value.
MAX_PRINTED_DIGITS = 5_000

# Brackets, arguments and operations inside one another.
MAX_NESTING = 60
# Symbols in one expression.
MAX_TOKENS = 20_000
# Terms of the sums and products in one expression, all together.
MAX_TERMS = 10_000
# Operations in one evaluation. One on long numbers counts as many.
MAX_WORK = 300_000
# Work on the case splits and algebraic roots of one query, in units of about 4 microseconds.
MAX_EFFORT = 1_200_000
# Rows or columns of a matrix.
MAX_MATRIX_SIZE = 30
# Degree of a formula in parameters.
MAX_DEGREE = 200


def too_deep() -> LimitExceeded:
    return LimitExceeded(f"the formula is nested past the limit of {MAX_NESTING} levels")
