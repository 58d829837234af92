"""How large a formula is accepted."""

from verifier.exact.errors import LimitExceeded

# Brackets, arguments and operations inside one another.
MAX_NESTING = 60
# Symbols in one expression.
MAX_TOKENS = 20_000
# Terms of the sums and products in one expression, all together.
MAX_TERMS = 10_000
# Operations in one evaluation. One on long numbers counts as many.
MAX_WORK = 300_000
# Rows or columns of a matrix.
MAX_MATRIX_SIZE = 30
# Terms and degree of a polynomial in an integral or an identity.
MAX_POLYNOMIAL_TERMS = 500
MAX_DEGREE = 200


def too_deep() -> LimitExceeded:
    return LimitExceeded(f"the formula is nested past the limit of {MAX_NESTING} levels")
