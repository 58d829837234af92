"""What the words round a step say of its letters, against the way that they are usually taken."""

import re
from collections.abc import Collection
from contextlib import suppress
from fractions import Fraction

from verifier.documents.claims import Fact
from verifier.documents.facts.listings import Tokenize
from verifier.documents.facts.reach import Reach
from verifier.documents.facts.recall import Recall, tree_of
from verifier.documents.prose import Prose
from verifier.exact.errors import VerifierError
from verifier.meaning.generic.census import is_capital, mentions, spelled_in
from verifier.notation import tree as t
from verifier.notation.tree import Node

_CONDITION = re.compile(
    r"(?:\b(?i:for(?: all| any| every)?|if|when(?:ever)?|let|where|with|since|as|provided|and"
    r"|(?:suppos|assum)(?:e|ing))(?: that)?)\s+(?:\$|\\\()([^$]{0,40}?(?:[<>]|\\[lg](?:t|eq?)\b)"
    r"[^$]{1,40}?)(?:\$|\\\))"
)
_NUMBER, _BELOW = r"(-?\d+(?:\.\d+)?)", r"\s*(?:<|\\leq?|\\lt)\s*"
_RANGE = re.compile(
    rf"[^=\d]{{0,30}}?(?:{_NUMBER}{_BELOW}[a-z]{_BELOW}{_NUMBER}|[\[(]{_NUMBER},\s*{_NUMBER}[\])])"
)
_RANDOM = (
    r"(?<![\w\\]){0}(?:_\S{{1,6}})?\s*\\sim"
    r"|\$\s*{0}\s*\$[^.]{{0,30}}\b(?:be|is|are)\s+(?:an? |independent )*(?:random|Poisson)"
    r"|\$\s*{0}(?:_\S{{1,4}})?\s*\$ (?:is|are) (?:[\w-]+ ){{0,4}}(?:estimator|stopping time)"
    r"|random (?:variable|vector)s?\s+\$\s*{0}\s*\$"
)


def conditions_on(
    names: Collection[str], prose: Prose, reach: Reach, tokenize: Tokenize
) -> dict[Node, Fact]:
    """Inequalities among the names, in the step's sentence or in the one before it."""
    found: dict[Node, Fact] = {}
    for start, end in prose.around:
        for match in _CONDITION.finditer(prose.text, start, end):
            with suppress(VerifierError):
                tree = tree_of(tokenize(match[1]))
                own = {one.text for one in spelled_in(tree)}
                is_plain = own <= set(names) and not any(map(is_capital, own))
                if isinstance(tree, t.Relation) and own and is_plain:
                    found[tree] = Fact(reach.source, *match.span(1))
    return found


def said_to_be_random(stems: Collection[str], reach: Reach, end: int) -> str | None:
    for stem in sorted(stems):
        pattern = re.compile(_RANDOM.format(re.escape("\\" * (len(stem) > 1) + stem)))
        if any(pattern.search(*passage[1:]) for passage in reach.passages(end)):
            return stem
    return None


def leaves_range(sides: Collection[Node], fact: Fact) -> bool:
    """Whether the fact gives a function on a range, and the step takes it at a number outside."""
    name, stated = fact.text.partition("(")[0], _RANGE.match(fact.source.text, fact.end)
    if not stated or name == fact.text:
        return False
    low, high = (Fraction(one) for one in stated.groups() if one)
    points: list[Node | None] = []
    for node in (node for side in sides for node in t.walk(side)):
        if isinstance(node, t.Call) and node.name.stem == name[:1]:
            points += node.bracket.items
        elif isinstance(node, t.Integral) and mentions(node.body, name[:1]):
            points += node.below, node.above
    values = (
        -x.operand.value
        if isinstance(x, t.Signed) and isinstance(x.operand, t.Number)
        else getattr(x, "value", low)
        for x in points
    )
    is_endless = any(one and t.Name("∞") in t.walk(one) for one in points)
    return is_endless or not all(low <= value <= high for value in values)


def hides_dependence(tree: Node, recall: Recall) -> bool:
    """Whether the page defines a letter under a derivative or an integral by its variable."""
    for node in t.walk(tree):
        if isinstance(node, t.Derivative | t.Integral | t.Limit):
            names = set(spelled_in(node.body)) - {node.variable}
            for equation in recall.equations_for({one.stem for one in names}):
                is_defined = equation.head in names and not equation.is_solved
                if is_defined and mentions(equation.body, node.variable.text):
                    return True
    return False
