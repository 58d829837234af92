"""Terms and facts. A term that exists is well formed: shapes agree and expectations are finite.

A real term denotes a random variable. A comparison says that it holds almost surely. Each range
of indices is a finite set of any size from 1 up. Bound indices are numbered (de Bruijn), so
substitution cannot capture one.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any, NoReturn

from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exact.reading import read_fraction

CONSTANT, OF_X, GENERAL = 0, 1, 2
BOUNDED = -1  # in place of a number of finite moments
COMPARISONS = (">=", ">", "=", "<", "<=")
FUNCTIONS = ("reciprocal", "sqrt", "exp", "log")
RING_OPERATIONS = ("number", "add", "mul", "power")
POINTWISE = (*RING_OPERATIONS, *COMPARISONS, *FUNCTIONS, "abs", "indicator")
MAX_POWER, MAX_DEPTH, MAX_LENGTH = 64, 120, 2_000_000
EQUALITY_HINT = "write equal(a, b) for a = b and abs(a - b) > 0 for a ≠ b"

# Sorts: r real, i index, f fact, c covariate; V, M and Q are families of reals, of V and of facts.
_FAMILY_OF = {"r": "V", "V": "M", "f": "Q"}
# For each operation: its sort, the sorts of its arguments, and the types of its data.
_SIGNATURES: dict[str, tuple[str, str, tuple[type, ...]]] = {
    "number": ("r", "", (Fraction,)),
    "variable": ("r", "i*", (str, int, int)),  # name, level, finite moments
    "index": ("i", "", (str, str, int)),  # range, name, level
    "bound": ("i", "", (str, int)),  # range, families between here and its own
    "family": ("", "[rVf]", (str,)),  # range
    "size": ("r", "", (str,)),  # range
    "named": ("r", "r[ri]*", (str,)),  # its first argument, under a label
    "power": ("r", "r", (int,)),
    "finite": ("r", "r", (int,)),  # its argument if that has so many moments, and else 0
    "delta": ("r", "ii", ()),  # 1 if the indices are equal, and else 0
    "covariate": ("c", "", ()),
    "average": ("r", "r", (str,)),  # over independent copies, one for each index of the range
    "indicator": ("r", "f", ()),
    "argmax": ("i", "V", ()),  # the first, if several tie
    "pick": ("r", "Vi", ()),  # the entry at an index, which may be random
    "solve": ("r", "MVi", ()),  # an entry of (matrix)⁻¹(vector)
    "forall": ("f", "Q", ()),
    "independent": ("f", "V", ()),  # linearly: Σ vⱼφⱼ = 0 almost surely only for v = 0
    "⊥": ("f", "[rc]{2,}|V", ()),  # mutually independent
    "invertible": ("f", "M", ()),
    **dict.fromkeys(("add", "mul"), ("r", "r*", ())),
    **dict.fromkeys(("sum", "max"), ("r", "V", ())),
    **dict.fromkeys(("abs", "E", "E|X", *FUNCTIONS), ("r", "r", ())),
    **dict.fromkeys(COMPARISONS, ("f", "rr", ())),
}

# Terms that have passed their checks, by key. Most of those that a proof builds, it built before.
_MADE: dict[str, Term] = {}
_MOST_KEPT, _LONGEST_KEPT = 100_000, 4000


class Refused(VerifierError):
    """The kernel does not accept a term or a step. That does not make the claim false."""


def require(condition: bool, reason: str) -> None:
    if not condition:
        raise Refused(reason)


class Sealed:
    """Cannot be changed, copied, or imitated by a subclass."""

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        require(cls.__bases__ == (Sealed,), "the kernel's classes cannot be subclassed")

    def __setattr__(self, *_: object) -> NoReturn:
        raise Refused("terms and theorems cannot be changed or copied")

    __delattr__ = __reduce_ex__ = __setattr__


class Term(Sealed):
    """An operation, its arguments and its data. `==` compares whole structures, never names."""

    __slots__ = (
        "args", "data", "depth", "free", "growth", "key", "level", "loose", "op", "range", "sort",
    )  # fmt: skip
    op: str
    args: tuple[Term, ...]
    data: tuple[Any, ...]
    sort: str
    range: str  # of an index or a family
    level: int  # CONSTANT, OF_X or GENERAL
    growth: Fraction | float  # 1/p, where the p-th moment is known to be finite; 0 if bounded
    free: frozenset[Term]  # named indices
    loose: frozenset[tuple[str, int]]  # bound indices whose family lies outside this term
    depth: int
    key: str

    def __new__(cls, op: str, *args: Term, data: tuple[Any, ...] = ()) -> Term:
        key = f"{op}{data!r}({','.join([arg.key for arg in args if type(arg) is Term])})"
        if (made := _MADE.get(key)) is not None and len(made.args) == len(args):
            return made
        sort = _check(op, args, data)
        term = object.__new__(cls)
        depth = 1 + max((arg.depth for arg in args), default=0)
        if len(key) > MAX_LENGTH or depth > MAX_DEPTH:
            raise LimitExceeded("a term is too large or too deep; use Sum, or take smaller steps")
        loose = frozenset([data] if op == "bound" else ()).union(*(arg.loose for arg in args))
        if op == "family":
            require(all(r == data[0] for r, at in loose if at == 0), "ranges differ")
            loose = frozenset((r, at - 1) for r, at in loose if at > 0)
        span = data[0] if op in ("index", "bound", "family") else ""
        level = _level(op, args, data)
        fields = {
            "op": op, "args": args, "data": data, "sort": sort, "key": key, "loose": loose,
            "range": args[0].range if op == "argmax" else span,
            "level": level, "depth": depth,
            "growth": 0 if level == CONSTANT or sort in "ic" else _growth(op, args, data),
        }  # fmt: skip
        for name, value in fields.items():
            object.__setattr__(term, name, value)
        free = frozenset([term] if op == "index" else ()).union(*(arg.free for arg in args))
        object.__setattr__(term, "free", free)
        if len(_MADE) >= _MOST_KEPT:
            _MADE.clear()
        if len(key) <= _LONGEST_KEPT:
            _MADE[key] = term
        return term

    def __eq__(self, other: object) -> bool:
        return type(other) is Term and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __bool__(self) -> NoReturn:
        raise Refused("a formula has no truth value in Python; write a < b < c as two facts")

    # fmt: off
    def __add__(self, other: Any) -> Term: return Term("add", self, real(other))
    def __radd__(self, other: Any) -> Term: return real(other) + self
    def __neg__(self) -> Term: return -1 * self
    def __sub__(self, other: Any) -> Term: return self + -real(other)
    def __rsub__(self, other: Any) -> Term: return real(other) - self
    def __mul__(self, other: Any) -> Term: return Term("mul", self, real(other))
    def __rmul__(self, other: Any) -> Term: return real(other) * self
    def __truediv__(self, other: Any) -> Term: return self * Term("reciprocal", real(other))
    def __rtruediv__(self, other: Any) -> Term: return real(other) / self
    def __pow__(self, exponent: int) -> Term: return Term("power", self, data=(exponent,))
    def __abs__(self) -> Term: return Term("abs", self)
    def __ge__(self, other: Any) -> Term: return Term(">=", self, real(other))
    def __gt__(self, other: Any) -> Term: return Term(">", self, real(other))
    def __le__(self, other: Any) -> Term: return Term("<=", self, real(other))
    def __lt__(self, other: Any) -> Term: return Term("<", self, real(other))
    # fmt: on


def _check(op: str, args: tuple[Term, ...], data: tuple[Any, ...]) -> str:
    """The sort of the term, if it is well formed."""
    require(type(op) is str and op in _SIGNATURES, "there is no such operation")
    sort, sorts, types = _SIGNATURES[op]
    if not (
        all(type(arg) is Term for arg in args)
        and re.fullmatch(sorts, "".join(arg.sort for arg in args))
        and type(data) is tuple
        and tuple(map(type, data)) == types
    ):
        raise Refused(f"{op} cannot take this; facts go in P or indicator, and powers are ints")
    if op == "variable":
        require(CONSTANT <= data[1] <= GENERAL and data[2] >= BOUNDED, "bad level or moments")
        require(all(map(is_fixed, args)), "a random index goes through pick")
    elif op == "finite":
        require(data[0] >= BOUNDED, "bad moments")
    elif op == "delta":
        require(all(map(is_fixed, args)), "a random index goes through pick")
        require(args[0].range == args[1].range, "the ranges of the indices differ")
    elif op == "index":
        require(data[2] in (CONSTANT, GENERAL), "an index is fixed or random")
    elif op == "bound":
        require(data[1] >= 0, "bad bound index")
    elif op == "power":
        require(1 <= data[0] <= MAX_POWER, f"a power is a whole number from 1 to {MAX_POWER}")
    elif op == "indicator":
        require(args[0].op in COMPARISONS, "an event is a comparison")
    elif op in ("E", "E|X"):
        remedy = "declare more moments=, or mark a random quotient, exp or log as integrable()"
        require(args[0].growth <= 1, f"this expectation may be infinite; {remedy}")
    elif op == "average":
        sampled = (t.op == "average" or (t.op == "index" and t.level) for t in subterms(args[0]))
        require(not any(sampled), "a sample mean cannot hold a sample mean or a random index")
    elif op in ("pick", "solve", "invertible"):
        shapes = [*args, *(arg.args[0] for arg in args if arg.sort == "M")]
        require(len({shape.range for shape in shapes}) == 1, "the ranges of the indices differ")
        require(op == "pick" or not any(arg.level for arg in args), "a matrix must be constant")
    return sort or _FAMILY_OF[args[0].sort]


def _level(op: str, args: tuple[Term, ...], data: tuple[Any, ...]) -> int:
    if op in ("variable", "index"):
        return data[1] if op == "variable" else data[2]
    if op == "covariate":
        return OF_X
    ceiling = {"E": CONSTANT, "E|X": OF_X}.get(op, GENERAL)
    inner = max((arg.level for arg in (args[:1] if op == "named" else args)), default=CONSTANT)
    return GENERAL if op == "average" else min(inner, ceiling)


def _growth(op: str, args: tuple[Term, ...], data: tuple[Any, ...]) -> Fraction | float:
    """Hölder's inequality for products; Minkowski's and Jensen's for the rest."""
    if op in ("variable", "finite"):
        return 0 if data[-1] == BOUNDED else Fraction(1, data[-1]) if data[-1] else math.inf
    if op == "sqrt":
        return args[0].growth * Fraction(1, 2)
    if op in FUNCTIONS:
        return 0 if op == "exp" and args[0].growth == 0 else math.inf
    if op == "indicator":
        return 0
    if op == "mul":
        return sum(arg.growth for arg in args)
    if op in ("power", "named"):
        return args[0].growth * (data[0] if op == "power" else 1)
    return max(arg.growth for arg in args)


def real(value: Any) -> Term:
    """A term or a number as a term. Python's own `==` and `/` would change a statement unseen."""
    if type(value) is Term:
        return value
    require(type(value) is not bool, f"{EQUALITY_HINT}, since == and != compare formulas")
    number = read_fraction(value)
    if isinstance(value, float) and float(f"{value:.12g}") != value:
        raise Refused(f"the float {value} looks rounded; write Y / 3 or Fraction(1, 3), not 1 / 3")
    return Term("number", data=(number,))


def is_fixed(index: Term) -> bool:
    """Whether an index may be written into a term, under expectations too."""
    return index.op in ("index", "bound") and index.level == CONSTANT


def closed(term: Term, sorts: str) -> Term:
    """A term from outside the kernel, once it is seen to be whole and of the right sort."""
    require(type(term) is Term and term.sort in sorts and not term.loose, "wrong kind of term")
    return term


def subterms(term: Term) -> Iterator[Term]:
    yield term
    for arg in term.args:
        yield from subterms(arg)


def rebuilt(term: Term, args: Iterator[Term]) -> Term:
    return Term(term.op, *args, data=term.data)


def family(index: Term, body: Term) -> Term:
    """The function that takes `index` to `body`."""
    require(closed(index, "i").op == "index" and is_fixed(index), "a random index cannot be bound")

    def bind(term: Term, depth: int) -> Term:
        if term == index:
            return Term("bound", data=(index.range, depth))
        if index not in term.free:
            return term
        return rebuilt(term, (bind(arg, depth + (term.op == "family")) for arg in term.args))

    return Term("family", bind(closed(body, "rVf"), 0), data=(index.range,))


def entry(members: Term, index: Term) -> Term:
    """The member of a family at an index. A random index is never written under an expectation."""
    same_range = closed(members, "VMQ").range == closed(index, "i").range
    require(same_range, "the ranges of the indices differ")
    if not is_fixed(index):
        return Term("pick", members, index)

    def fill(term: Term, depth: int) -> Term:
        if not any(at == depth for _, at in term.loose):
            return term
        if term.op == "bound":
            return index
        return rebuilt(term, (fill(arg, depth + (term.op == "family")) for arg in term.args))

    return fill(members.args[0], 0)


def opened(members: Term, *others: Term) -> tuple[Term, Term]:
    """An index that occurs in none of the terms, and the family's member there."""
    taken = {index.data[1] for term in (members, *others) for index in term.free}
    name = next(f"_{n}" for n in range(len(taken) + 1) if f"_{n}" not in taken)
    index = Term("index", data=(members.range, name, CONSTANT))
    return index, entry(members, index)


def identity(variable: Term) -> tuple[Any, ...]:
    """What makes two occurrences one variable, whatever their subscripts."""
    return variable.data, tuple(index.range for index in variable.args)


def substituted(term: Term, values: Mapping[tuple[Any, ...], Term]) -> Term:
    """With each variable whose identity is a key replaced by its value, a term or a family."""
    if term.op == "variable" and identity(term) in values:
        return reduce(entry, term.args, values[identity(term)])
    if term.op == "family":
        index, member = opened(term, *values.values())
        return family(index, substituted(member, values))
    return rebuilt(term, (substituted(arg, values) for arg in term.args)) if term.args else term


def exchanged(term: Term, first: str, second: str) -> Term:
    """With the names of two ranges swapped."""
    data = term.data
    if term.op in ("index", "bound", "family", "size", "average"):
        data = ({first: second, second: first}.get(data[0], data[0]), *data[1:])
    return Term(term.op, *(exchanged(arg, first, second) for arg in term.args), data=data)


def equal(left: Any, right: Any) -> Term:
    """The fact that two terms are equal, almost surely."""
    return Term("=", real(left), real(right))


def forall(index: Term, fact: Term) -> Term:
    """The fact that `fact` holds for every value of `index`."""
    return Term("forall", family(index, fact))


def Sum(index: Term, term: Any) -> Term:
    """The sum of `term` over every value of `index`."""
    return Term("sum", family(index, real(term)))


ZERO, ONE = real(0), real(1)
