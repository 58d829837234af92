"""Documents that were built from others, whose slips are to be mended in their sources."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

BUILD_FOLDERS = ("_build", "_book", "_site", "_freeze", "_output", "site_libs")
_PAGES = (".html", ".htm", ".xhtml")
_KNITTED = (".rmd", ".qmd", ".rnw")
# The endings of what a file may have been built from.
_SOURCES = {
    **dict.fromkeys(_PAGES, (*_KNITTED, ".md", ".ipynb", ".rst", ".ptx", ".tex")),
    **dict.fromkeys((".md", ".tex"), _KNITTED),
}
_GENERATOR = re.compile(rb"""<meta[^<>]*name=["']?generator[^<>]*""", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"readme|licen[cs]e|contributing|change|news|requirements|robots")
_SUMMARY = re.compile(rb"claims? in \S+ files?: \S+ exact, .* unchecked.*\s*\Z")
_HEAD = 8000
_OWN = b"exact-verifier"


def built_copies(documents: Sequence[Path]) -> dict[Path, str]:
    """Why each of them is taken to be built. Without any sources, built pages are all there is."""
    by_name = {(one.with_suffix(""), one.suffix.lower()): one for one in documents}
    has_sources = any(
        one.suffix.lower() not in _PAGES and not _FRONT_MATTER.match(one.name.lower())
        for one in documents
    )
    built = {}
    for (name, ending), path in by_name.items():
        sources = (by_name.get((name, other)) for other in _SOURCES.get(ending, ()))
        if source := next(filter(None, sources), None):
            built[path] = f"it is built from {source.name}"
        elif ending in _PAGES and (maker := _generator_of(path)) and (has_sources or _OWN in maker):
            built[path] = "it names the program that built it"
        elif ending == ".txt" and _is_report(path):
            built[path] = "it is the report of a check"
    return built


def _is_report(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - _HEAD))
        return bool(_SUMMARY.search(stream.read()))
    return False


def _generator_of(page: Path) -> bytes | None:
    """The whole tag that names it."""
    with suppress(OSError), page.open("rb") as stream:
        return tag[0] if (tag := _GENERATOR.search(stream.read(_HEAD))) else None
    return None
