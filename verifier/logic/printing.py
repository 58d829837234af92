"""Terms as a textbook would print them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain, count

from verifier.exact.digits import significant
from verifier.exact.real import Real
from verifier.logic.kernel.terms import COMPARISONS, Term, entry, real, subterms
from verifier.logic.language import Cov, Var, X, index, positive_part
from verifier.logic.notations import LATEX, TEXT, Notation

# How tightly printed text holds together. A sum sign reaches to the end of its product.
_SUM, _OPEN, _PRODUCT, _POWER, _ATOM = range(5)
_MINUS_ONE, _DIGITS = real(-1), 8
Text = tuple[str, int]  # with how tightly it holds together


@dataclass(frozen=True)
class Printer:
    notation: Notation = TEXT
    names: Mapping[Term, str] = field(default_factory=dict)  # indices that print under a name
    taken: frozenset[str] = frozenset()  # letters that a bound index must not take

    def __call__(self, term: Term) -> str:
        return self._print(term)[0]

    def _within(self, term: Term, tightness: int) -> str:
        text, own = self._print(term)
        return text if own >= tightness else self.notation("group", text)

    def _print(self, term: Term) -> Text:
        write, op, args = self.notation, term.op, term.args
        if term in self.names:
            return write.name(self.names[term]), _ATOM
        if op in COMPARISONS:
            return write(op, *map(self, args)), _SUM
        match op:
            case "number":
                return self._product(term.data[0], [], [])
            case "variable" | "named":
                return self._labelled(term), _ATOM
            case "index":
                name = term.data[1]
                return write.name("ℓ" + "'" * int(name[1:]) if name[0] == "_" else name), _ATOM
            case "size":
                return write.name(term.data[0]), _ATOM
            case "add":
                return self._sum(term)
            case "mul" | "reciprocal":
                return self._factored(term)
            case "power":
                return self._power(args[0], term.data[0])
            case "E" | "E|X":
                return self._expectation(term), _ATOM
            case "average":
                return write(op, write.name(term.data[0]), self(args[0])), _ATOM
            case "sum" | "max" | "argmax":
                return self._binder(op, args[0])
            case "pick":
                return self._pick(*args)
            case "solve":
                product = write(op, self._whole(args[0]), self._whole(args[1]))
                return write("subscript", write("group", product), self(args[2])), _ATOM
            case "forall" | "independent":
                at, member = self.opened(args[0])
                return write(op, *map(self, (member, at) if op == "forall" else (member,))), _SUM
            case "invertible":
                return write(op, self._whole(args[0])), _SUM
        return write(op, self(args[0])), _ATOM

    def opened(self, members: Term) -> tuple[Term, Term]:
        """A family's member, at an index whose letter nothing else there has."""
        used = {part for term in subterms(members) for part in term.data}
        at = index(next(c for c in self.letters(members.range) if c not in used), members.range)
        return at, entry(members, at)

    def letters(self, over: str) -> Iterator[str]:
        letters = chain("ijkl" if over == "n" else "jkil", (f"j{n}" for n in count(1)))
        return (letter for letter in letters if letter not in self.taken)

    def _labelled(self, term: Term) -> str:
        write, shown = self.notation, term.args[1:] if term.op == "named" else term.args
        text = write.name(term.data[0])
        if subscripts := [self._within(arg, _ATOM) for arg in shown if arg.sort == "i"]:
            text = write("subscript", text, "".join(subscripts))
        if arguments := [self(arg) for arg in shown if arg.sort == "r"]:
            text += write("group", ", ".join(arguments))
        return text

    def _sum(self, term: Term) -> Text:
        if not term.args:
            return "0", _ATOM
        if len(term.args) == 1:
            return self._print(term.args[0])
        first, *rest = sorted(term.args, key=_is_negative) if _is_normal(term) else term.args
        text = self(first)
        for summand in rest:
            if _is_negative(summand):
                opposite = _negated(summand) if _is_negation(summand) else -summand
                text = self.notation("difference", text, self._within(opposite, _OPEN))
            else:
                text = f"{text} + {self._within(summand, _OPEN)}"
        return text, _SUM

    def _factored(self, term: Term) -> Text:
        if _is_positive_part(term):
            return self.notation("positive", self(term.args[0].args[0])), _ATOM
        if _is_minimum(term):
            return self._binder("max", _negated(term).args[0], negated=True)
        scale = Fraction(1)
        above, below = [], []
        for factor in _factors(term):
            if factor.op == "number":
                scale *= factor.data[0]
            elif factor.op == "reciprocal":
                below.append(factor.args[0])
            else:
                above.append(factor)
        return self._product(scale, above, below)

    def _product(self, scale: Fraction, above: list[Term], below: list[Term]) -> Text:
        write = self.notation
        if scale < 0:
            text, tightness = self._product(-scale, above, below)
            return write("minus", text if tightness > _SUM else write("group", text)), _SUM
        top = self._run(scale.numerator, above)
        if scale.denominator == 1 and not below:
            return top
        bottom = self._run(scale.denominator, below)
        if write is LATEX:
            return write("quotient", top[0], bottom[0]), _PRODUCT
        sides = zip((top, bottom), (_PRODUCT, _POWER), strict=True)
        return write("quotient", *(t if own >= n else f"({t})" for (t, own), n in sides)), _OPEN

    def _run(self, whole: int, factors: list[Term]) -> Text:
        """A whole number and then factors, with repeats as powers."""
        parts = [self._power(factor, factors.count(factor)) for factor in dict.fromkeys(factors)]
        if whole != 1 or not parts:
            parts.insert(0, (str(whole), _ATOM))
        text, tightness = parts[0]
        for following, own in parts[1:]:
            left = text if tightness >= _PRODUCT else self.notation("group", text)
            right = following if own >= _OPEN else self.notation("group", following)
            text = self.notation("dot" if right[0].isdigit() else "times", left, right)
            tightness = _OPEN if own == _OPEN else _PRODUCT
        return text, tightness

    def _power(self, base: Term, exponent: int) -> Text:
        if exponent == 1:
            return self._print(base)
        text, write = self._within(base, _ATOM), self.notation
        return write("square", text) if exponent == 2 else write("power", text, exponent), _POWER

    def _expectation(self, term: Term) -> str:
        (inner,), given = term.args, X if term.op == "E|X" else None
        factors = list(_factors(inner))
        centred = [part.args[0] for part in inner.args if part.op == "add" and part.args]
        if factors and all(factor.op == "indicator" for factor in factors):
            form, parts = "P", [factor.args[0] for factor in factors]
        elif len(centred) == 1 and centred[0].growth <= 0.5 and term == Var(*centred, given=given):
            form, parts = "Var", centred
        elif (
            len(centred) == 2
            and sum(part.growth for part in centred) <= 1
            and term == Cov(*centred, given=given)
        ):
            form, parts = "Cov", centred
        else:
            form, parts = "E", [inner]
        text = ", ".join(map(self, parts))
        return self.notation(form, text if given is None else self.notation("given", text))

    def _binder(self, op: str, members: Term, *, negated: bool = False) -> Text:
        at, member = self.opened(members)
        if negated or (op == "argmax" and _is_negation(member)):
            op, member = op.replace("max", "min"), _negated(member)
        inside = Printer(self.notation, self.names, self.taken | {at.data[1]})
        return self.notation(op, self(at), inside._within(member, _OPEN)), _OPEN

    def _pick(self, members: Term, chosen: Term) -> Text:
        at, member = self.opened(members)
        # E[L_j] at a random j is not the expectation of L at that j, so it is not printed so.
        if _under_expectation(member, at) or not (chosen in self.names or chosen.op == "index"):
            return self.notation("at", self(member), self(at), self(chosen)), _ATOM
        name = self.names.get(chosen) or chosen.data[1]
        inside = Printer(self.notation, {**self.names, at: name}, self.taken | {at.data[1], name})
        return inside._print(member)

    def _whole(self, members: Term) -> str:
        """A matrix or vector: its name, or its general entry in brackets."""
        indices, member = [], members
        while member.op == "family":
            at, member = self.opened(member)
            indices.append(at)
        shown = member.args[1:] if member.op == "named" else member.args
        if member.op in ("named", "variable") and list(shown) == indices:
            return self.notation.name(member.data[0])
        entries = self.notation("group", self(member))
        return self.notation("subscript", entries, "".join(map(self, indices)))


def show(term: Term) -> str:
    """A term or a fact in plain text."""
    return Printer()(term)


def number(value: Real | int, notation: Notation) -> str:
    """A rational number exactly, and any other by its certified digits."""
    if isinstance(value, Fraction | int):
        return Printer(notation)(real(value))
    return notation("approx", "", significant(value, _DIGITS)).strip()


def _factors(term: Term) -> Iterator[Term]:
    if term.op == "mul" and not _is_minimum(term) and not _is_positive_part(term):
        yield from chain.from_iterable(map(_factors, term.args))
    else:
        yield term


def _is_positive_part(term: Term) -> bool:
    total = term.args[0] if term.op == "mul" and term.args else term
    return total.op == "add" and bool(total.args) and term == positive_part(total.args[0])


def _is_negation(term: Term) -> bool:
    return term.op == "mul" and len(term.args) == 2 and term.args[0] == _MINUS_ONE


def _negated(negation: Term) -> Term:
    return negation.args[1]


def _is_minimum(term: Term) -> bool:
    if not (_is_negation(term) and _negated(term).op == "max"):
        return False
    return _is_negation(_negated(term).args[0].args[0])


def _is_negative(term: Term) -> bool:
    first = next(_factors(term), term)
    return first.op == "number" and first.data[0] < 0


def _is_normal(term: Term) -> bool:
    """Whether the order of a sum is the algebra's, and not its author's."""
    return all(arg.op == "mul" and arg.args and arg.args[0].op == "number" for arg in term.args)


def _under_expectation(term: Term, at: Term) -> bool:
    if term.op == "named" or at not in term.free:
        return False
    return term.op in ("E", "E|X", "average") or any(_under_expectation(a, at) for a in term.args)
