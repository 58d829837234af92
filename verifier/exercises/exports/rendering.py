"""Filling the package's own templates. An exercise's text is only ever a value in them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2

from verifier.exercises.tolerances import numeral

TEMPLATES = Path(__file__).parent.with_name("templates")
_ANGLES: dict[str, Any] = {
    "block_start_string": "<%",
    "block_end_string": "%>",
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "comment_start_string": "<#",
    "comment_end_string": "#>",
}


def render(name: str, filters: dict[str, Callable[..., Any]], **values: Any) -> str:
    """In HTML and XML, every value that is not marked as markup is escaped.

    LaTeX and Markdown have braces of their own, so their templates have angle brackets.
    """
    is_tagged = name.endswith((".html", ".xml"))
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=is_tagged,
        **({} if is_tagged else _ANGLES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(filters, ord=ord, numeral=numeral)
    return environment.get_template(name).render(values)
