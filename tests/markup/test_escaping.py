import html

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from verifier.documents.finding.delimiters import Delimiters, find_formulas
from verifier.markup.pages import MARKDOWN

PIECES = [*"\\`*_<>|$&#~!:()[]a", "&amp;", "<b>", "](x)", "]: x", "\\(", "\\)", "\\[", "\\]"]
READER = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join))
def test_a_markdown_reader_shows_words_as_they_were_given(text):
    written = MARKDOWN.words(text)
    assert READER.render(written) == f"<p>{html.escape(text, quote=False)}</p>\n"
    found = find_formulas(f"{written} $x$", "markdown", Delimiters())
    assert [formula.opening for formula in found] == [len(written) + 1]
