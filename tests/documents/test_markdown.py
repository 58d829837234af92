"""Code and prose in random Markdown, against a full parse by markdown-it."""

import os
import random
import re

from markdown_it import MarkdownIt

from tests.documents.verdicts import decided

MARGINS = [""] * 8 + [
    " ",
    "  ",
    "   ",
    "    ",
    "      ",
    "\t",
    "> ",
    ">",
    "- ",
    "1. ",
    "  * ",
    "> - ",
]
LINES = [
    *("", "", "", "", "```", "```", "````", "```r", "# Title @", "---", "====", "* * *"),
    *("so @", "so @", "@", "and ` so @", "so `@` or @", "so @ ` or", "or `` @ ` so", "so \\` @"),
]


def random_page(generator):
    """Each formula is wrong, and is known by its true value."""
    lines = (
        generator.choice(MARGINS) + generator.choice(LINES) for _ in range(generator.randint(1, 12))
    )
    return re.sub("@", lambda place: f"${place.start() + 1}+0=0$", "\n".join(lines) + "\n")


def in_prose(page):
    inlines = [token for token in MarkdownIt().parse(page) if token.type == "inline"]
    text = " ".join(
        one.content for token in inlines for one in token.children if one.type == "text"
    )
    return re.findall(r"\$(\d+)\+", text)


def test_the_formulas_are_those_that_the_parser_sets_as_prose():
    generator, found, hidden = random.Random(0), 0, 0
    for _ in range(int(os.environ.get("FUZZ_CASES", 1500))):
        page = random_page(generator)
        expected = in_prose(page)
        assert [claim.true_value for claim in decided(page, "a.md")] == expected, page
        found, hidden = found + len(expected), hidden + page.count("+") - len(expected)
    assert min(found, hidden) > 1000
