"""The total mass of a density or a mass function that a page gives by a formula."""

from verifier.documents.claims import Ruling
from verifier.documents.facts.density_formulas import masses_of, total_of
from verifier.documents.judging.page_numbers import rounded_ruling
from verifier.meaning.generic.census import spelled_in
from verifier.notation import tree as t
from verifier.notation.tree import Node


def mass_ruling(head: Node, formula: Node, *, is_discrete: bool) -> Ruling | None:
    if not (isinstance(head, t.Call) and isinstance(formula, t.Piecewise)):
        return None
    letters = [one.text for one in head.bracket.items if type(one) is t.Name]
    is_plain = len(letters) == len(head.bracket.items) <= 2 and not head.bracket.given
    names = {one.text for one in spelled_in(formula)} - {"e", "pi", "∞"}
    if not is_plain or head.name.stem not in ("f", "p", "g") or not names <= set(letters):
        return None
    if not (masses := masses_of(formula, letters, is_discrete=is_discrete)):
        return None
    decision = total_of(masses)
    if decision.holds:
        return Ruling("exact" if decision.status == "proved" else "tested", "its total mass is 1")
    ruling = rounded_ruling(decision.refutations[0]) if decision.refutations else None
    if ruling and ruling.verdict == "wrong":
        return Ruling("suspect", f"its total mass is {ruling.true_value}, not 1", ruling.true_value)
    return None
