"""Matrices and tuples of real numbers, and their arithmetic."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from typing import Any

from verifier.exact.errors import LimitExceeded, Undefined
from verifier.exact.functions import integer
from verifier.exact.limits import MAX_MATRIX_SIZE
from verifier.exact.signs import sign

# How single numbers are combined: the evaluator's `operate`.
Operate = Callable[..., Any]


@dataclass(frozen=True)
class Matrix:
    """Entries row by row. A tuple is one row that does not say which way it points."""

    width: int
    entries: tuple[Any, ...]
    is_tuple: bool = False

    @property
    def height(self) -> int:
        return len(self.entries) // self.width

    @property
    def rows(self) -> list[tuple[Any, ...]]:
        return [self.entries[i : i + self.width] for i in range(0, len(self.entries), self.width)]

    @property
    def columns(self) -> list[tuple[Any, ...]]:
        return [self.entries[i :: self.width] for i in range(self.width)]

    def transposed(self) -> "Matrix":
        return Matrix(self.height, tuple(entry for column in self.columns for entry in column))

    def fits(self, other: "Matrix") -> bool:
        """Whether the two have the same shape. A tuple fits a row and a column."""
        if len(self.entries) != len(other.entries):
            return False
        vectors = all(1 in (matrix.width, matrix.height) for matrix in (self, other))
        return self.width == other.width or (vectors and (self.is_tuple or other.is_tuple))


def operate_on_matrices(operate: Operate, function: str, operands: Sequence[Any]) -> Any:
    match function, operands:
        case "add", (Matrix() as left, Matrix() as right) if left.fits(right):
            pairs = zip(left.entries, right.entries, strict=True)
            return replace(left, entries=tuple(operate("add", *pair) for pair in pairs))
        case "multiply", (Matrix() as left, Matrix() as right):
            return _multiply(operate, left, right)
        case ("multiply", (scalar, Matrix() as matrix)) | (
            "multiply" | "divide",
            (Matrix() as matrix, scalar),
        ) if not isinstance(scalar, Matrix):
            scaled = (operate(function, entry, scalar) for entry in matrix.entries)
            return replace(matrix, entries=tuple(scaled))
        case "negate", (matrix,):
            return operate("multiply", matrix, Fraction(-1))
        case "power", (Matrix() as matrix, exponent) if matrix.width == matrix.height:
            return _power(operate, matrix, integer(exponent, "the power of a matrix"))
        case "det", (matrix,) if matrix.width == matrix.height:
            return _eliminate(operate, matrix)[0]
        case "norm", (matrix,) if 1 in (matrix.width, matrix.height):
            return operate("sqrt", _dot(operate, matrix.entries, matrix.entries))
    raise Undefined(f"{function} is not defined for tuples or matrices of these shapes")


def _dot(operate: Operate, left: Iterable[Any], right: Iterable[Any]) -> Any:
    products = (operate("multiply", *pair) for pair in zip(left, right, strict=True))
    return reduce(lambda total, product: operate("add", total, product), products)


def _multiply(operate: Operate, left: Matrix, right: Matrix) -> Any:
    if right.is_tuple and left.width > 1:
        right = right.transposed()
    if left.width == right.width == 1:  # two columns have only their inner product
        left = left.transposed()
    if left.width != right.height:
        raise Undefined("the shapes of the matrices do not allow their product")
    columns = right.columns
    entries = tuple(_dot(operate, row, column) for row in left.rows for column in columns)
    return entries[0] if len(entries) == 1 else Matrix(right.width, entries)


def _identity(size: int) -> Matrix:
    return Matrix(size, tuple(Fraction(i == j) for i in range(size) for j in range(size)))


def _power(operate: Operate, matrix: Matrix, exponent: int) -> Matrix:
    if exponent < 0:
        inverse = _eliminate(operate, matrix)[1]
        if inverse is None:
            raise Undefined("the matrix has no inverse")
        matrix = inverse
    result = _identity(matrix.width)
    for bit in f"{abs(exponent):b}":
        result = operate("multiply", result, result)
        if bit == "1":
            result = operate("multiply", result, matrix)
    return result


def _eliminate(operate: Operate, matrix: Matrix) -> tuple[Any, Matrix | None]:
    """The determinant and the inverse, by Gauss-Jordan elimination."""
    size = matrix.width
    if size > MAX_MATRIX_SIZE:
        raise LimitExceeded(f"the matrix is past the limit of {MAX_MATRIX_SIZE} rows")
    rows = [[*row, *unit] for row, unit in zip(matrix.rows, _identity(size).rows, strict=True)]
    determinant: Any = Fraction(1)
    for step in range(size):
        found = next((i for i in range(step, size) if sign(rows[i][step])), None)
        if found is None:
            return Fraction(0), None
        rows[step], rows[found] = rows[found], rows[step]
        pivot = rows[step][step]
        determinant = operate("multiply", determinant, pivot if found == step else -pivot)
        rows[step] = [operate("divide", entry, pivot) for entry in rows[step]]
        for i, row in enumerate(rows):
            if i != step:
                multiples = (operate("multiply", -row[step], entry) for entry in rows[step])
                rows[i] = [operate("add", *pair) for pair in zip(row, multiples, strict=True)]
    return determinant, Matrix(size, tuple(entry for row in rows for entry in row[size:]))
