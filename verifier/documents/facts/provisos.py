"""What the words round a step say of its letters, against the way that they are usually taken."""

import re
from collections.abc import Collection
from contextlib import suppress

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
_RANDOM = (
    r"(?<![\w\\]){0}(?:_\S{{1,6}})?\s*\\sim"
    r"|\$\s*{0}\s*\$[^.]{{0,30}}\b(?:be|is|are)\s+(?:an? |independent )*(?:random|Poisson)"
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


def hides_dependence(tree: Node, recall: Recall) -> bool:
    """Whether the page defines a letter under a derivative or an integral by its variable."""
    for node in t.walk(tree):
        if isinstance(node, t.Derivative | t.Integral):
            names = set(spelled_in(node.body)) - {node.variable}
            for equation in recall.equations_for({one.stem for one in names}):
                is_defined = equation.head in names and not equation.is_solved
                if is_defined and mentions(equation.body, node.variable.text):
                    return True
    return False
