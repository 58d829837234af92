"""Matching a contract's arguments to a function's parameters, so that few need an adapter."""

import inspect
import re
from collections.abc import Callable, Sequence
from inspect import Parameter
from typing import Any, NamedTuple

from verifier.exact.errors import VerifierError

_CLEAR_NAMES = {
    "weights": re.compile(r".*(weight|mass|count|freq).*|w|ws|wts?|wgts?|w_.*", re.IGNORECASE),
    "level": re.compile(r"(.*_)?(level|quantile|alpha|tau|q)s?"),
    "ddof": re.compile("ddof"),
}
# `p` is a level if one is still wanted, and otherwise masses.
_VAGUE_NAMES = {
    "level": re.compile(r"ps?|probs?|probability"),
    "weights": re.compile(r"p[sk]?|prob.*"),
}
_OPTIONS = ("weights", "level", "ddof")
_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)

Places = dict[str, Parameter]


class Binding(NamedTuple):
    """Where each argument goes: its keyword, or None for the next position."""

    slots: dict[str, str | None]
    optional_weights: bool = False

    def arrange(self, arguments: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        given = [(slot, arguments[name]) for name, slot in self.slots.items() if name in arguments]
        positional = [value for slot, value in given if slot is None]
        return positional, {slot: value for slot, value in given if slot is not None}


def in_order(names: Sequence[str]) -> Binding:
    return Binding(dict.fromkeys(names))


def bind(
    function: Callable[..., Any], names: Sequence[str], weighted: bool | None
) -> Binding | None:
    """How to pass `names` to the function, or None if its signature does not say.

    Weights are passed if the function has a place for them, unless `weighted` decides otherwise.
    """
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return None
    parameters = list(signature.parameters.values())
    if any(parameter.kind is Parameter.VAR_POSITIONAL for parameter in parameters):
        return None
    tables = [name for name in names if name not in _OPTIONS]
    named = [parameter for parameter in parameters if parameter.kind is not Parameter.VAR_KEYWORD]
    places = {parameter.name: parameter for parameter in named if parameter.name in names}
    places |= dict(zip(_missing(tables, places), _free(named, places), strict=False))
    _place_options(places, named, [name for name in names if name in _OPTIONS], weighted)
    if weighted is False:
        places.pop("weights", None)
    needed = {*tables, *({"level"} & set(names)), *(["weights"] if weighted else [])}
    unfilled = [p for p in named if _is_required(p) and p not in places.values()]
    if unfilled or not needed <= places.keys():
        call = ", ".join(
            n for n in names if n != "ddof" and (n != "weights" or weighted is not False)
        )
        raise VerifierError(
            f"a function that takes ({', '.join(signature.parameters)}) cannot be called as "
            f"f({call}); choose another contract, or wrap it in a function that can"
        )
    ordered = sorted(places.items(), key=lambda place: named.index(place[1]))
    return Binding(
        {
            name: _keyword(parameter, is_leading_table=name in tables and named[i] is parameter)
            for i, (name, parameter) in enumerate(ordered)
        },
        optional_weights="weights" in places and places["weights"].default is None,
    )


def _place_options(
    places: Places, parameters: list[Parameter], wanted: list[str], weighted: bool | None
) -> None:
    """By name where the names say, and then by position."""
    _place_by_name(places, parameters, wanted, _CLEAR_NAMES)
    positional = [parameter for parameter in parameters if parameter.kind in _POSITIONAL]
    wanted = [name for name in wanted if name != "ddof"]
    # In f(values, probs, p), the order says more than the names do.
    if len(_missing(wanted, places)) < 2 or not _has_room(_free(positional, places), 2):
        _place_by_name(places, parameters, wanted, _VAGUE_NAMES)
    free, missing = _free(positional, places), _missing(wanted, places)
    if "weights" in missing and not weighted and not _has_room(free, len(missing)):
        missing.remove("weights")
    places.update(zip(missing, free, strict=False))


def _place_by_name(
    places: Places,
    parameters: list[Parameter],
    wanted: list[str],
    patterns: dict[str, re.Pattern[str]],
) -> None:
    for name in _missing([name for name in patterns if name in wanted], places):
        for parameter in _free(parameters, places):
            # Such as `weighted=False` or `min_count=1`.
            is_setting = name == "weights" and isinstance(parameter.default, int | float | str)
            if patterns[name].fullmatch(parameter.name) and not is_setting:
                places.setdefault(name, parameter)


def _missing(names: list[str], places: Places) -> list[str]:
    return [name for name in names if name not in places]


def _free(parameters: list[Parameter], places: Places) -> list[Parameter]:
    return [parameter for parameter in parameters if parameter not in places.values()]


def _has_room(free: list[Parameter], count: int) -> bool:
    """An optional parameter of unknown name is no argument, unless it defaults to a level."""
    if len(free) < count:
        return False
    first, last = free[0], free[count - 1]
    return _is_required(first) and (_is_required(last) or isinstance(last.default, float))


def _is_required(parameter: Parameter) -> bool:
    return parameter.default is Parameter.empty


def _keyword(parameter: Parameter, *, is_leading_table: bool) -> str | None:
    if parameter.kind is Parameter.POSITIONAL_OR_KEYWORD:
        return None if is_leading_table or _is_required(parameter) else parameter.name
    return parameter.name if parameter.kind is Parameter.KEYWORD_ONLY else None
