"""What a rule finds, and what it may ask about the rest of the chain."""

from collections.abc import Callable
from typing import NamedTuple

from verifier.notation.tree import Node


class LoneSlip(NamedTuple):
    """The report points at `mark`. It is no slip if the page defines the letter `stray`."""

    reason: str
    mark: Node
    stray: str = ""


# The letters that the rest of a chain holds. It is asked for only when a slip is likely.
Elsewhere = Callable[[], set[str]]
