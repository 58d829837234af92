"""Settings, from `[tool.verifier]` in the nearest pyproject.toml that has that table."""

import os
from dataclasses import dataclass
from pathlib import Path

from verifier.exact.errors import VerifierError
from verifier.exact.reading import shown
from verifier.meaning.scope import LOG_BASES


@dataclass(frozen=True)
class Settings:
    """`exclude` holds patterns like those of .gitignore, relative to `root`."""

    exclude: tuple[str, ...] = ()
    log_base: str | None = None
    root: Path = Path()

    def __post_init__(self) -> None:
        if self.log_base not in (None, *LOG_BASES):
            raise VerifierError(f'log-base = {shown(self.log_base)}: give "e", 2 or 10')


def find_settings(start: Path) -> Settings:
    start = Path(os.path.abspath(start))
    for folder in (start, *start.parents):
        path = folder / "pyproject.toml"
        try:
            if os.path.isfile(path) and "verifier" in (
                text := path.read_text(encoding="utf-8-sig")
            ):
                import tomllib  # slow to load, and most books have no settings

                table = tomllib.loads(text).get("tool", {}).get("verifier")
                if table is not None:
                    return _from_table(table, folder)
        except (OSError, ValueError) as error:
            raise VerifierError(f"{path}: {error}") from error
    return Settings()


def _from_table(table: object, root: Path) -> Settings:
    if not isinstance(table, dict):
        raise VerifierError("tool.verifier must be a table")
    table = {key.replace("_", "-"): value for key, value in table.items()}
    if unknown := table.keys() - {"exclude", "log-base"}:
        raise VerifierError(f"{shown(min(unknown))} is not a setting; use exclude or log-base")
    exclude = table.get("exclude", [])
    if not isinstance(exclude, list) or not all(isinstance(one, str) for one in exclude):
        raise VerifierError(f'exclude = {shown(exclude)}: give a list, such as ["drafts/"]')
    log_base = str(table["log-base"]) if "log-base" in table else None
    return Settings(tuple(exclude), log_base, root)
