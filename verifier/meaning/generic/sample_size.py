"""Beside x̄, a sum without limits runs over the sample, whose size is n."""

from collections.abc import Sequence
from dataclasses import replace

from verifier.meaning.generic.census import under_bar
from verifier.notation import tree as t
from verifier.notation.tree import Node


def with_sample_size(sides: Sequence[Node]) -> Sequence[Node]:
    nodes = [node for side in sides for node in t.walk(side)]
    sums = [one for one in nodes if isinstance(one, t.Indexed)]
    if not sums or any(one.above or one.operator != "sum" for one in sums):
        return sides
    means = {under_bar(one.text) for one in nodes if type(one) is t.Name}
    indices = {one.index for one in nodes if isinstance(one, t.Subscript) and one.stem in means}
    if len(indices) != 1 or (index := indices.pop()) not in list(map(t.Name, "ijkt")):
        return sides
    if any(one.below not in (None, index) for one in sums):
        return sides
    size = t.Name("N") if t.Name("N") in nodes and t.Name("n") not in nodes else t.Name("n")

    def limited(node: Node) -> Node:
        is_sum = isinstance(node, t.Indexed)
        return replace(node, below=t.equation(index, t.whole(1)), above=size) if is_sum else node  # type: ignore[call-arg]

    return [t.rewrite(side, limited) for side in sides]
