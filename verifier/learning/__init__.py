"""Selection, its bounds, and projection."""

from verifier.learning.bounds import loss_range, oracle_penalty, sample_size_for_penalty
from verifier.learning.projection import NestedProjections, Projection, project, project_nested
from verifier.learning.selection import Selection, SelectionLaw, select, selection_law

__all__ = [
    "NestedProjections",
    "Projection",
    "Selection",
    "SelectionLaw",
    "loss_range",
    "oracle_penalty",
    "project",
    "project_nested",
    "sample_size_for_penalty",
    "select",
    "selection_law",
]
