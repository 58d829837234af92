"""Kinds of exercise. The built-in ones are files like any instructor's."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from verifier.documents.finding.sources import SYNTAXES
from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exact.reading import shown
from verifier.exercises.kind_files import Passage, RecipeLine, read_items
from verifier.exercises.prose.canonical import from_markdown
from verifier.exercises.prose.from_latex import from_latex
from verifier.exercises.recipes import Recipe, read_recipe

MAX_FILE_BYTES = 100_000
BUILT_IN_FOLDER = Path(__file__).with_name("kinds")
BUILT_IN = {
    "median-mean": "Median against mean",
    "risk": "Absolute and squared risk",
    "bayes-risk": "Conditional targets and Bayes risk from a joint table",
    "selection": "Selection from a sample",
    "winner-oracle": "Sample winner against oracle",
    "penalty": "The penalty of the oracle bound",
    "sample-size": "The sample size for a penalty",
    "projection": "Projection by the Gram formula",
    "nested": "Nested errors, with a direction that does not help",
    "noise": "Noise against approximation error",
}


@dataclass(frozen=True)
class Kind:
    name: str
    path: Path
    recipes: dict[int, Recipe]


def path_of(kind: str | PathLike[str]) -> Path:
    """The file of a built-in kind, or else the path as it was given."""
    name = kind.lower().replace("_", "-") if isinstance(kind, str) else None
    if name in BUILT_IN:
        return BUILT_IN_FOLDER / f"{name}.md"
    return Path(kind)


def read_kind(path: Path) -> Kind:
    is_latex = SYNTAXES.get(path.suffix.lower()) == "latex"
    leveled = list(_with_levels(read_items(str(path), _read(path), is_latex=is_latex)))
    named = {level for levels, _ in leveled for level in levels or ()}
    recipes = {}
    for level in sorted(named or {1}):
        chosen = (item for levels, item in leveled if levels is None or level in levels)
        recipes[level] = read_recipe(level, chosen, from_latex if is_latex else from_markdown)
        if not recipes[level].questions:
            example = "% exercise: ask E[Y]" if is_latex else "<!-- exercise: ask E[Y] -->"
            where = f" at level {level}" if named else ""
            raise VerifierError(f"{path} asks nothing{where}; start each question with {example}")
    return Kind("".join(filter(str.isprintable, path.stem)), path, recipes)


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise LimitExceeded(f"{path} is past the limit of {MAX_FILE_BYTES:,} bytes; split it")
        return re.sub("\r\n?", "\n", content.decode(json.detect_encoding(content)))
    except FileNotFoundError:
        raise VerifierError(
            f"{shown(str(path))} is neither a kind nor a file; the kinds are {', '.join(BUILT_IN)}"
        ) from None
    except OSError as error:
        raise VerifierError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise VerifierError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def _with_levels(
    items: Iterable[RecipeLine | Passage],
) -> Iterator[tuple[set[int] | None, RecipeLine | Passage]]:
    """Each item with the levels that it is for. None is all of them."""
    levels = None
    for item in items:
        if not isinstance(item, RecipeLine) or item.word != "level":
            yield levels, item
        elif item.rest.lower() == "all":
            levels = None
        elif re.fullmatch(r"[123](?:[ ,]+[123])*", item.rest):
            levels = set(map(int, re.findall("[123]", item.rest)))
        else:
            raise VerifierError(
                f"{item.place}: {shown(item.rest)} is not a level; write `level 1`, "
                "`level 2, 3` or `level all`"
            )
