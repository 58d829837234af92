"""The verdicts on a whole chain, under the one reading that serves it best."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from verifier.documents.chains import Chain
from verifier.documents.claims import Finding
from verifier.documents.identities import is_identity
from verifier.documents.limits import MAX_READINGS
from verifier.documents.links import judge_congruence, judge_link
from verifier.documents.sides import SYMBOLIC, Expression, Term, expression_of, read_term
from verifier.exact.errors import VerifierError
from verifier.notation.evaluation import Evaluator, UnknownName
from verifier.notation.grammar import parse_tokens
from verifier.notation.readings import BRACKETED_COMMA, COMMA, LISTED_COMMA, Question, Reading
from verifier.notation.tree import Name, Node, walk

if TYPE_CHECKING:
    from verifier.notation.model import Model

_EQUALITIES = ("=", "≈", "≡")
# How many sides back a counterpart is looked for.
_MEMORY = 6
_TOO_PLAIN_TO_NAME = (COMMA, BRACKETED_COMMA, LISTED_COMMA)


@dataclass
class Context:
    """What a document has established by the time a chain is reached."""

    log_base: str | None
    is_uncertain: Callable[[str], bool]
    model: "Model | None" = None


@dataclass(slots=True)
class Link:
    """A finding on the sign before side `right`. `left` may lie beyond symbolic sides."""

    left: int
    right: int
    finding: Finding


def judge_chain(chain: Chain, context: Context) -> list[Link]:
    expressions = [expression_of(side, context.is_uncertain) for side in chain.sides]
    _doubt_events(chain, expressions)
    best: tuple[tuple[int, int], list[Link], Reading] | None = None
    pending: list[dict[Question, int]] = [{}]
    for answers in pending:
        reading = Reading(answers)
        links = list(_Attempt(chain, expressions, context, reading).links())
        held = sum(link.finding.holds for link in links)
        loose = sum(link.finding.verdict == "loose" for link in links)
        # A decimal comma would make rounded inputs of integers, so it must do better than loose.
        score = (held + (0 if answers.get(COMMA) else loose), held)
        if best is None or score > best[0]:
            best = score, links, reading
        if held == len(links):
            break
        for other in _neighbours(answers, reading, chain):
            if other not in pending and len(pending) < MAX_READINGS:
                pending.append(other)
    assert best is not None
    return _with_reading(best[1], best[2], len(pending) > 1)


def _neighbours(
    answers: dict[Question, int], reading: Reading, chain: Chain
) -> Iterator[dict[Question, int]]:
    for question in reading.asked.keys() - answers.keys():
        numerals = (t.text for side in chain.sides for t in side.tokens if t.kind == "NUMBER")
        if question != COMMA or not any("." in numeral for numeral in numerals):
            yield from ({**answers, question: n} for n in range(1, len(question.answers)))


def _with_reading(links: list[Link], reading: Reading, tried_others: bool) -> list[Link]:
    named = [
        f"{question.topic} as {question.answers[answer]}"
        for question, answer in reading.asked.items()
        if answer or question not in _TOO_PLAIN_TO_NAME
    ]
    for link in links if named else ():
        if link.finding.verdict != "unchecked":
            link.finding.reason += f", reading {' and '.join(named)}"
        if link.finding.verdict == "wrong" and tried_others:
            link.finding.reason += "; no other reading makes the chain hold"
    return links


def _doubt_events(chain: Chain, expressions: list[Expression]) -> None:
    """In `P X ≥ 2 = 0.3` the 2 belongs to the event, and is no side of the equation."""
    for place in range(1, len(chain.signs)):
        side, before, after = chain.sides[place], chain.signs[place - 1], chain.signs[place]
        previous = expressions[place - 1]
        if (
            side.is_numeral
            and after.text in _EQUALITIES
            and (previous.has_names or previous.obstacle)
        ):
            is_integer = all(token.text.isdigit() for token in side.tokens)
            if before.text not in _EQUALITIES or (is_integer and chain.sides[place + 1].is_numeral):
                expressions[place].doubt = "the number before the sign may belong to an event"


class _Attempt:
    """The links of a chain under one reading."""

    def __init__(
        self, chain: Chain, expressions: list[Expression], context: Context, reading: Reading
    ) -> None:
        self.chain, self.expressions, self.context, self.reading = (
            chain,
            expressions,
            context,
            reading,
        )
        self.evaluator = Evaluator(log_base=context.log_base, reading=reading)
        self.terms: dict[int, Term | str] = {}

    def evaluate(self, tree: Node) -> Any:
        model = self.context.model
        if model and any(isinstance(node, Name) for node in walk(tree)):
            self.evaluator.spend(1000)
            return model.value(tree)
        self.evaluator.terms = 0
        try:
            return self.evaluator.evaluate(tree)
        except UnknownName:
            raise VerifierError(SYMBOLIC) from None

    def obstacle(self, place: int) -> str | None:
        """Why a side has no value, if that can be told without parsing it."""
        expression = self.expressions[place]
        symbolic = expression.has_names and self.context.model is None
        return expression.obstacle or (SYMBOLIC if symbolic else None)

    def term(self, place: int) -> Term | str:
        if place not in self.terms:
            self.evaluator.work = 0
            found = self.obstacle(place)
            self.terms[place] = found or read_term(
                self.expressions[place], self.reading, self.evaluate
            )
        return self.terms[place]

    def links(self) -> Iterator[Link]:
        # The sides so far that are equal up to rounding, and the same before the last slip.
        equal: list[int] = []
        slip: tuple[Finding, list[int]] | None = None
        for right, sign in enumerate((token.text for token in self.chain.signs), 1):
            left = right - 1
            if not self.obstacle(left) and (equal or not self.obstacle(right)):
                if left not in equal and isinstance(self.term(left), Term):
                    equal = [*equal, left]
            elif not self.obstacle(left) and sign in _EQUALITIES:
                equal = [left] if self.has_value_beyond(right) else []
            if equal and equal[-1] != left and sign in _EQUALITIES and not self.obstacle(right):
                left = equal[-1]
            finding = self.judge(left, sign, right, [place for place in equal if place < left])
            if finding.verdict == "wrong" and slip and sign in _EQUALITIES:
                *earlier, last = slip[1]
                if self.judge(last, sign, right, earlier).verdict in ("exact", "rounded", "loose"):
                    slip[0].reason += "; the ends of the chain agree, so the slip is in this step"
                    finding = Finding("unchecked", "it follows from the slip reported before it")
                    equal, slip = slip[1], None
            if sign not in _EQUALITIES:
                equal, slip = [], None
            elif finding.verdict == "wrong":
                equal, slip = [], (finding, equal or [left])
            equal = equal[-_MEMORY:]
            yield Link(left, right, finding)

    def has_value_beyond(self, place: int) -> bool:
        beyond = range(place + 1, min(place + _MEMORY, len(self.expressions)))
        return any(not self.obstacle(later) for later in beyond) and isinstance(
            self.term(place - 1), Term
        )

    def judge(self, left: int, sign: str, right: int, earlier: list[int]) -> Finding:
        if sign == "?":
            return Finding("unchecked", "it is put as a question or a supposition")
        first: Term | str | None = self.obstacle(left) or self.obstacle(right)
        first = first or self.term(left)
        second = first if isinstance(first, str) else self.term(right)
        if isinstance(first, str) or isinstance(second, str):
            return self.judge_symbolic(right - 1, sign, right, str(second))
        self.evaluator.work = 0
        try:
            finding = self.judge_terms(first, sign, second, earlier)
        except VerifierError as error:
            return Finding("unchecked", str(error))
        if finding.holds or finding.verdict == "unchecked":
            return self.unless_name(finding, first, sign, second)
        if self.chain.withdrawn and sign == "=":
            return Finding("unchecked", "the next row takes this equality back")
        if any(self.may_be_two_sides(place) for place in range(left + 1, right)):
            return Finding("unchecked", "a side between the two numbers may be two statements")
        if finding.verdict == "wrong":
            finding.reason += _missing_braces(first) or _missing_braces(second)
        return finding

    def judge_terms(self, left: Term, sign: str, right: Term, earlier: list[int]) -> Finding:
        modulus = right.expression.modulus or self.expressions[-1].modulus
        tokens = right.expression.tokens
        if not modulus and len(tokens) > 2 and tokens[-2].kind == "MOD":
            modulus = tokens[-1:]  # 9 + 8 = 5 mod 12
        if modulus and sign in _EQUALITIES:
            return judge_congruence(left, right, self.evaluate(parse_tokens(modulus, self.reading)))
        if modulus:
            return Finding("unchecked", "only equalities are checked under a modulus")
        if sign == "≡":
            left, sign = replace(left, doubt="≡ may be a congruence or a definition"), "="
        before = [term for place in earlier if isinstance(term := self.term(place), Term)]
        return judge_link(left, sign, right, before, self.evaluate)

    def judge_symbolic(self, left: int, sign: str, right: int, reason: str) -> Finding:
        pair = self.expressions[left], self.expressions[right]
        has_names = pair[0].has_names or pair[1].has_names
        if sign == "=" and has_names and not (pair[0].obstacle or pair[1].obstacle):
            if is_identity(*pair):
                return Finding("exact", "an identity, for all values of its letters")
        return Finding("unchecked", reason)

    def may_be_two_sides(self, place: int) -> bool:
        """As in `a = 1 + 2 = 3 b = 4`, where only white space parts two statements."""
        kinds = [token.kind for token in self.expressions[place].tokens]
        return (
            kinds[:1] not in (["NAME"], ["WORDS"], ["FRACTION"])
            or kinds[-1] in ("NUMBER", "NAME")
            and len(kinds) > 1
        )

    @staticmethod
    def unless_name(finding: Finding, left: Term, sign: str, right: Term) -> Finding:
        """`e > 0` and `π = 3` happen to hold of the constants, but are rarely about them."""
        for term, other in ((left, right), (right, left)):
            tokens = term.expression.tokens
            if term.doubt and any(token.text in ("e", "pi") for token in tokens):
                is_integer = all(token.text.isdigit() for token in other.expression.tokens)
                if sign not in _EQUALITIES or (is_integer and len(tokens) == 1):
                    return Finding("unchecked", term.doubt)
        return finding


def _missing_braces(term: Term) -> str:
    tokens = term.expression.tokens
    for digit, brace, rest in zip(tokens, tokens[1:], tokens[2:], strict=False):
        touching = digit.end == brace.end == rest.start
        if touching and (digit.kind, brace.kind, rest.kind) == ("NUMBER", "RBRACE", "NUMBER"):
            return f"; TeX takes only the first digit of {digit.text}{rest.text}, so add braces"
    return ""
