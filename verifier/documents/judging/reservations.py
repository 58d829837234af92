"""Why a step that holds on its instances may still be false: the page means other letters."""

from dataclasses import replace

from verifier.deciding.equalities import Decision, decide_step
from verifier.documents.claims import Ruling, withheld
from verifier.documents.doubts import Doubt
from verifier.documents.facts.provisos import said_to_be_random
from verifier.documents.facts.reach import Reach
from verifier.documents.prose import Prose
from verifier.meaning.environment import Budget
from verifier.meaning.generic.census import bound_by, is_capital, plain_letter, spelled_in
from verifier.meaning.generic.setting import Setting, Suppositions
from verifier.notation import tree as t

_WORK = 30_000
_MATRIX_LETTERS = (*"ABCM", "Sigma")


def reservation_about(setting: Setting, prose: Prose, reach: Reach) -> Ruling | None:
    if stem := _constant_that_may_be_random(setting, prose, reach):
        return withheld(Doubt.CUSTOM, f"{stem} is a constant")
    is_about_members = setting.findings.has_calculus or setting.premises.copies
    if is_about_members and prose.equates_indices:
        return withheld(Doubt.CUSTOM, "its indices differ")
    is_swept = setting.findings.has_calculus or setting.findings.sweeps
    if is_swept and not setting.findings.has_functions and prose.names_dependence:
        return withheld(Doubt.CUSTOM, "its other letters do not depend on the variable")
    if words := _unstated_reading(setting, prose):
        return withheld(Doubt.CUSTOM, words)
    if setting.census.shows_matrices:
        return None
    if _may_not_be_numbers(setting, prose):
        return withheld(Doubt.NOT_NUMBERS)
    if names := _capitals_that_must_commute(setting, prose):
        return withheld(Doubt.CUSTOM, f"{names} commute")
    return None


def _unstated_reading(setting: Setting, prose: Prose) -> str | None:
    nodes = [node for side in setting.written for node in t.walk(side)]
    for slope in (node for node in nodes if isinstance(node, t.Derivative)):
        members = (one for one in spelled_in(slope.body) if one.stem == slope.variable.stem)
        indices = {one.subscript for one in (slope.variable, *members)} & set("ijkl")
        if len(indices.difference(*map(bound_by, nodes))) > 1 and not prose.parts_indices:
            return "its indices differ"
    has_log = any(isinstance(one, t.Operation) and one.function == "log" for one in nodes)
    is_natural = setting.findings.has_calculus or setting.findings.sweeps or t.Name("e") in nodes
    if has_log and is_natural and prose.names_log_base:
        return "its logarithms are natural"
    raised = (one.exponent for one in nodes if isinstance(one, t.Power))
    if any(x.text in "lkt" for one in raised for x in spelled_in(one)) and prose.names_stages:
        return "its superscripts are powers"
    return None


def _again(setting: Setting, premises: Suppositions) -> Decision:
    return decide_step(lambda _: setting.written, "=", premises, Budget(limit=_WORK), 1)


def _constant_that_may_be_random(setting: Setting, prose: Prose, reach: Reach) -> str | None:
    census = setting.census
    if census.measures != {""}:  # there is no operator, or it says what it averages, as E_x does
        return None
    fixed = set().union(*census.averaged) - setting.random - census.called
    stem = said_to_be_random(fixed, reach, prose.sentence_end)
    if stem is None or stem in census.sizes:
        return stem
    premises = replace(setting.premises, random=frozenset([stem]))
    return None if _again(setting, premises).holds else stem


def _may_not_be_numbers(setting: Setting, prose: Prose) -> bool:
    letters = {one.stem for one in setting.unknowns() if not one.arguments}
    are_small = len(letters) > 1 and not any(map(is_capital, letters))
    if {"f", "g"} <= letters or (are_small and prose.opens_with_matrices):
        return True
    if not setting.census.whole and prose.names_other_algebra:
        return True
    if letters.isdisjoint(_MATRIX_LETTERS):
        return False
    # Bars, exponentials and logarithms of a matrix are not those of a number.
    nodes = (node for side in setting.written for node in t.walk(side))
    parts = (
        getattr(one, "exponent", one) for one in nodes if isinstance(one, t.Power | t.Operation)
    )
    stems = {name.stem for part in parts for name in spelled_in(part)} - setting.random
    return not stems.isdisjoint(_MATRIX_LETTERS) and prose.names_matrices


def _capitals_that_must_commute(setting: Setting, prose: Prose) -> str:
    """Capitals that are multiplied may be matrices, though nothing in the step shows it."""
    capitals = {
        one.stem
        for one in setting.unknowns()
        if is_capital(one.stem) and one.kind == "real" and not one.arguments
    }
    if len(capitals) > 1 and not prose.names_matrices:
        capitals = {
            one for one in capitals - setting.random if plain_letter(one) in "ABCDGHJKLMPQR"
        }
    if len(capitals) < 2:
        return ""
    other = _again(setting, replace(setting.premises, has_matrices=True))
    return " and ".join(sorted(map(plain_letter, capitals))) if other.refutations else ""
