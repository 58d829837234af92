"""Filling the package's own templates. An exercise's text is only ever a value in them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2

TEMPLATES = Path(__file__).parent.with_name("templates")
# Braces are TeX's, so its templates use these.
_TEX_SYNTAX: dict[str, Any] = {
    "block_start_string": "<%",
    "block_end_string": "%>",
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "comment_start_string": "<#",
    "comment_end_string": "#>",
}


def render(name: str, filters: dict[str, Callable[..., Any]], **values: Any) -> str:
    """HTML and XML templates escape every value that is not marked as markup."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **(_TEX_SYNTAX if name.endswith(".tex") else {}),
    )
    environment.filters.update(filters)
    return environment.get_template(name).render(values)
